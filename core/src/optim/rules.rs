//! The built-in optimisers. Their formulas, defaults and names of state are PyTorch's.

use super::optimizer::OneKernel;
use super::{Optimizer, Range, Step, Update};
use crate::Result;
use crate::device::{AdamStep, Array, RmsPropStep, SgdStep, kernels};
use crate::graph::AnyTensor;
use smallvec::SmallVec;
use std::cell::Cell;

/// Stochastic gradient descent, with optional momentum.
pub type Sgd = Optimizer<SgdRule>;
/// Adam (Kingma and Ba, 2015). Weight decay joins the gradient.
pub type Adam = Optimizer<AdamRule<false>>;
/// Adam with decoupled weight decay (Loshchilov and Hutter, 2019), which starts at 0.01.
pub type AdamW = Optimizer<AdamRule<true>>;
/// RMSprop: each step is divided by the running root mean square of the gradient.
pub type RmsProp = Optimizer<RmsPropRule>;

/// The settings of [`Sgd`].
#[derive(Clone, Debug)]
pub struct SgdRule {
    momentum: f64,
    nesterov: bool,
    weight_decay: f64,
}

/// The settings of [`Adam`] and [`AdamW`].
#[derive(Clone, Debug)]
pub struct AdamRule<const DECOUPLED: bool> {
    betas: (f64, f64),
    eps: f64,
    weight_decay: f64,
}

/// The settings of [`RmsProp`].
#[derive(Clone, Debug)]
pub struct RmsPropRule {
    alpha: f64,
    eps: f64,
    momentum: f64,
    centered: bool,
    weight_decay: f64,
}

macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident: $range:ident;)*) => {$(
        $(#[$doc])*
        #[must_use]
        #[track_caller]
        pub fn $name(self, $name: f64) -> Self {
            Range::$range.check(concat!("`", stringify!($name), "`"), $name);
            self.with(|rule| rule.$name = $name)
        }
    )*};
}

impl Sgd {
    /// Plain descent at this learning rate.
    #[track_caller]
    pub fn new(learning_rate: f64) -> Self {
        Optimizer::with_rule(SgdRule { momentum: 0.0, nesterov: false, weight_decay: 0.0 }, learning_rate)
    }

    settings! {
        /// Sets the share of the last step's direction that carries over. It starts at 0.
        momentum: UpToOne;
        /// Adds this multiple of each parameter to its gradient. It starts at 0.
        weight_decay: NotNegative;
    }

    /// Uses Nesterov's form of momentum, with this share.
    #[must_use]
    #[track_caller]
    pub fn nesterov(self, momentum: f64) -> Self {
        self.momentum(Range::Positive.check("Nesterov momentum", momentum)).with(|rule| rule.nesterov = true)
    }
}

impl<const DECOUPLED: bool> Optimizer<AdamRule<DECOUPLED>> {
    /// Adam or AdamW at this learning rate.
    #[track_caller]
    pub fn new(learning_rate: f64) -> Self {
        let weight_decay = if DECOUPLED { 0.01 } else { 0.0 };
        Optimizer::with_rule(AdamRule { betas: (0.9, 0.999), eps: 1e-8, weight_decay }, learning_rate)
    }

    /// Sets how slowly the running means of the gradient and of its square forget. They start at 0.9 and 0.999.
    #[must_use]
    #[track_caller]
    pub fn betas(self, first: f64, second: f64) -> Self {
        let betas = (Range::BelowOne.check("the first beta", first), Range::BelowOne.check("the second beta", second));
        self.with(|rule| rule.betas = betas)
    }

    settings! {
        /// Sets what is added to the divisor, after bias correction. It starts at 1e-8.
        eps: Positive;
        /// Sets the weight decay.
        weight_decay: NotNegative;
    }
}

impl RmsProp {
    /// RMSprop at this learning rate.
    #[track_caller]
    pub fn new(learning_rate: f64) -> Self {
        let rule = RmsPropRule { alpha: 0.99, eps: 1e-8, momentum: 0.0, centered: false, weight_decay: 0.0 };
        Optimizer::with_rule(rule, learning_rate)
    }

    settings! {
        /// Sets how slowly the running mean square forgets. It starts at 0.99.
        alpha: BelowOne;
        /// Sets what is added to the divisor. It starts at 1e-8.
        eps: Positive;
        /// Sets the share of the last step's direction that carries over. It starts at 0.
        momentum: UpToOne;
        /// Adds this multiple of each parameter to its gradient. It starts at 0.
        weight_decay: NotNegative;
    }

    /// Divides by the gradient's running standard deviation instead.
    #[must_use]
    #[track_caller]
    pub fn centered(self) -> Self {
        self.with(|rule| rule.centered = true)
    }
}

type Kernel<S> = fn(&mut Array, &Array, &mut [&mut Array], &S) -> Result<()>;

/// [`Update::update`] is public, so this checks what an [`Optimizer`] would have made sure of.
fn launch<R: Update, S>(rule: &R, kernel: Kernel<S>, tensors: (&mut AnyTensor, &AnyTensor, &mut [AnyTensor]), step: S) {
    let (param, grad, state) = tensors;
    let fits = |other: &AnyTensor| {
        (other.dims(), other.dtype(), other.device()) == (param.dims(), param.dtype(), param.device())
    };
    assert!(
        matches!(param.dtype(), crate::DType::F32 | crate::DType::F64)
            && state.len() == rule.state_names().len()
            && fits(grad)
            && state.iter().all(fits),
        "update: expected a parameter of f32 or f64, with a gradient and the state {:?} of the same shape, type and device",
        rule.state_names()
    );
    let mut arrays = SmallVec::<[_; 3]>::new();
    state.iter_mut().for_each(|tensor| arrays.push(tensor.array_mut()));
    if let Err(error) = kernel(param.array_mut(), grad.array(), &mut arrays, &step) {
        panic!("step: {error}");
    }
}

impl Update for SgdRule {
    const ONE_KERNEL: Option<OneKernel> = Some(OneKernel);

    fn state_names(&self) -> &[&'static str] {
        if self.momentum > 0.0 { &["momentum_buffer"] } else { &[] }
    }

    fn settings(&self) -> Vec<(&'static str, f64)> {
        vec![("momentum", self.momentum), ("nesterov", self.nesterov.into()), ("weight_decay", self.weight_decay)]
    }

    fn update(&self, param: &mut AnyTensor, grad: &AnyTensor, state: &mut [AnyTensor], step: Step) {
        let &SgdRule { momentum, nesterov, weight_decay } = self;
        let step = SgdStep { rate: step.learning_rate, momentum, nesterov, weight_decay };
        launch(self, kernels::sgd, (param, grad, state), step);
    }
}

impl<const DECOUPLED: bool> Update for AdamRule<DECOUPLED> {
    const ONE_KERNEL: Option<OneKernel> = Some(OneKernel);

    fn state_names(&self) -> &[&'static str] {
        &["exp_avg", "exp_avg_sq"]
    }

    fn settings(&self) -> Vec<(&'static str, f64)> {
        let decay = if DECOUPLED { "decoupled_weight_decay" } else { "weight_decay" };
        vec![("beta1", self.betas.0), ("beta2", self.betas.1), ("eps", self.eps), (decay, self.weight_decay)]
    }

    fn update(&self, param: &mut AnyTensor, grad: &AnyTensor, state: &mut [AnyTensor], step: Step) {
        let &AdamRule { betas, eps, weight_decay } = self;
        let [of_mean, spread] = bias_corrections(betas, step.count);
        let step = AdamStep {
            step_size: step.learning_rate / of_mean,
            spread,
            betas,
            eps,
            weight_decay: if DECOUPLED { 0.0 } else { weight_decay },
            shrink: if DECOUPLED { 1.0 - step.learning_rate * weight_decay } else { 1.0 },
        };
        launch(self, kernels::adam, (param, grad, state), step);
    }
}

/// What Adam's mean is divided by, and what the root of its mean square is multiplied by.
fn bias_corrections(betas: (f64, f64), count: u64) -> [f64; 2] {
    type Asked = ((f64, f64), u64);
    // They take as long as the update of a small parameter, and nearly all parameters of a step share them.
    thread_local!(static LAST: Cell<Option<(Asked, [f64; 2])>> = const { Cell::new(None) });
    if let Some((_, corrections)) = LAST.get().filter(|(asked, _)| *asked == (betas, count)) {
        return corrections;
    }
    let corrections = [1.0 - power(betas.0, count), (1.0 - power(betas.1, count)).sqrt().recip()];
    LAST.set(Some(((betas, count), corrections)));
    corrections
}

/// A power of a fraction, by squaring. Unlike `powi` it has the same bits everywhere, and stops short of denormals.
fn power(mut base: f64, mut exponent: u64) -> f64 {
    let mut result = 1.0;
    while exponent > 0 {
        if base < 1e-30 {
            return 0.0;
        }
        result *= if exponent & 1 == 1 { base } else { 1.0 };
        (base, exponent) = (base * base, exponent >> 1);
    }
    result
}

impl Update for RmsPropRule {
    const ONE_KERNEL: Option<OneKernel> = Some(OneKernel);

    fn state_names(&self) -> &[&'static str] {
        match (self.centered, self.momentum > 0.0) {
            (false, false) => &["square_avg"],
            (false, true) => &["square_avg", "momentum_buffer"],
            (true, false) => &["square_avg", "grad_avg"],
            (true, true) => &["square_avg", "grad_avg", "momentum_buffer"],
        }
    }

    fn settings(&self) -> Vec<(&'static str, f64)> {
        vec![("alpha", self.alpha), ("eps", self.eps), ("momentum", self.momentum), ("weight_decay", self.weight_decay)]
    }

    fn update(&self, param: &mut AnyTensor, grad: &AnyTensor, state: &mut [AnyTensor], step: Step) {
        let &RmsPropRule { alpha, eps, momentum, centered, weight_decay } = self;
        let step = RmsPropStep { rate: step.learning_rate, alpha, eps, momentum, centered, weight_decay };
        launch(self, kernels::rms_prop, (param, grad, state), step);
    }
}
