//! What every optimiser shares: pairing parameters with gradients, and keeping state by identity.

use super::gradients::paired;
use super::{Range, Schedule};
use crate::adjoint::Differentiable;
use crate::graph::{AnyTensor, no_grad};
use crate::nn::Module;
use crate::nn::visit::{Places, each_place, place_names};
use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::Arc;

/// How one parameter changes in one step. Implement it to write an optimiser.
///
/// ```
/// use shapegrad::AnyTensor;
/// use shapegrad::optim::{Optimizer, Step, Update};
///
/// struct Adagrad;
///
/// impl Update for Adagrad {
///     fn state_names(&self) -> &[&'static str] {
///         &["sum"]
///     }
///     fn update(&self, param: &mut AnyTensor, grad: &AnyTensor, state: &mut [AnyTensor], step: Step) {
///         state[0] = &state[0] + grad * grad;
///         *param = &*param - step.learning_rate * grad / (state[0].sqrt() + 1e-10);
///     }
/// }
/// let adagrad = Optimizer::with_rule(Adagrad, 0.01);
/// ```
pub trait Update {
    #[doc(hidden)]
    const ONE_KERNEL: Option<OneKernel> = None;

    /// The name of each tensor of state that a parameter has. Each starts as zeros of the parameter's shape.
    fn state_names(&self) -> &[&'static str] {
        &[]
    }

    /// The rule's settings by name. A checkpoint records them, and refuses to resume with others.
    fn settings(&self) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    /// Changes a parameter and its state, and keeps their shape. It runs under [`no_grad`].
    ///
    /// All the tensors are `f32` or all are `f64`: a half parameter is widened first, and rounded afterwards.
    fn update(&self, param: &mut AnyTensor, grad: &AnyTensor, state: &mut [AnyTensor], step: Step);
}

/// Marks a rule that leaves everything as it was after a GPU's fault. Users cannot name it, so only ours can claim so.
pub struct OneKernel;

/// What an [`Update`] is told about this step.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step {
    /// The rate of the parameter's group, times the schedule's factor.
    pub learning_rate: f64,
    /// How often this parameter has been stepped, this time included.
    pub count: u64,
}

/// An [`Update`] rule with a learning rate, and its state for each parameter that it has stepped.
///
/// [`Sgd`](super::Sgd), [`Adam`](super::Adam), [`AdamW`](super::AdamW) and [`RmsProp`](super::RmsProp) are aliases of
/// it. Each setting panics on a value that makes no sense, such as a negative rate.
#[derive(Clone)]
pub struct Optimizer<R> {
    pub(super) base: Group<R>,
    pub(super) groups: Vec<(Chooser, Group<R>)>,
    pub(crate) schedule: Schedule,
    pub(crate) steps: u64,
    pub(crate) states: BTreeMap<u64, State>,
}

type Chooser = Arc<dyn Fn(&str) -> bool + Send + Sync>;

#[derive(Clone, Debug)]
pub(crate) struct Group<R> {
    pub rule: R,
    pub learning_rate: f64,
}

#[derive(Clone, Default)]
pub(crate) struct State {
    /// An index into the groups. `None` is the base.
    pub group: Option<usize>,
    pub count: u64,
    pub tensors: Vec<AnyTensor>,
}

impl<R: Update> Optimizer<R> {
    /// An optimiser with a rule of your own.
    ///
    /// # Panics
    /// If the rate is negative or not finite.
    #[track_caller]
    pub fn with_rule(rule: R, learning_rate: f64) -> Self {
        let base = Group { rule, learning_rate: Range::NotNegative.check("the learning rate", learning_rate) };
        Optimizer { base, groups: Vec::new(), schedule: Schedule::constant(), steps: 0, states: BTreeMap::new() }
    }

    /// Gives the parameters whose names `chosen` accepts the rate and settings of `like`. The first match wins.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let adamw = optim::AdamW::new(1e-3).group(|name| name.ends_with("bias"), optim::AdamW::new(1e-3).weight_decay(0.0));
    /// ```
    ///
    /// # Panics
    /// After the first step, or if `like` has groups or a schedule. This optimiser's schedule serves every group.
    #[must_use]
    #[track_caller]
    pub fn group(mut self, chosen: impl Fn(&str) -> bool + Send + Sync + 'static, like: Self) -> Self {
        assert!(self.steps == 0, "group: add groups before the first step");
        let is_plain = like.groups.is_empty() && like.schedule.is_constant();
        assert!(is_plain, "group: a group cannot have groups or a schedule; give those to the outer optimiser");
        self.groups.push((Arc::new(chosen), like.base));
        self
    }

    /// Multiplies every group's learning rate by the schedule's factor. Each [`step`](Self::step) advances it.
    #[must_use]
    pub fn schedule(self, schedule: Schedule) -> Self {
        Optimizer { schedule, ..self }
    }

    /// The rate of parameters in no group, before the schedule's factor.
    pub fn learning_rate(&self) -> f64 {
        self.base.learning_rate
    }

    /// The rate that the next step will use for parameters in no group.
    #[doc(alias = "get_last_lr")]
    #[track_caller]
    pub fn scheduled_learning_rate(&self) -> f64 {
        self.base.learning_rate * self.schedule.factor(self.steps)
    }

    /// Sets the [`learning_rate`](Self::learning_rate).
    ///
    /// # Panics
    /// If the rate is negative or not finite.
    #[track_caller]
    pub fn set_learning_rate(&mut self, learning_rate: f64) {
        self.base.learning_rate = Range::NotNegative.check("the learning rate", learning_rate);
    }

    /// How many steps this has taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Moves each parameter against its gradient.
    ///
    /// A tied parameter moves once, by the sum of its gradients. One that is frozen, or that the loss did not
    /// depend on, is left alone with its state, as PyTorch leaves one whose gradient is `None`.
    ///
    /// # Panics
    /// Before any change, if the gradient's run-time sizes are not the model's, or a parameter is tied to one outside it.
    #[track_caller]
    pub fn step<M: Module + Differentiable>(&mut self, model: &mut M, grads: &M::Gradient) {
        let gradients = paired("step", model, grads);
        if gradients.iter().flatten().next().is_some_and(|gradient| gradient.device().has_fault()) {
            return;
        }
        if !self.groups.is_empty() {
            self.assign_groups(model);
        }
        self.step_places(&mut Places::of(model), &gradients);
    }

    fn assign_groups(&mut self, model: &dyn Module) {
        let mut newcomers = Vec::new();
        each_place(model, |path, param| {
            if !self.states.contains_key(&param.holder.id()) {
                newcomers.push((param.holder.id(), path.to_string()));
            }
        });
        for &(id, _) in &newcomers {
            let names = || newcomers.iter().filter(|(other, _)| *other == id).map(|(_, name)| name);
            let group = self.groups.iter().position(|(chosen, _)| names().any(|name| chosen(name)));
            self.states.insert(id, State { group, count: 0, tensors: Vec::new() });
        }
    }

    #[track_caller]
    fn step_places(&mut self, places: &mut Places<'_>, gradients: &[Option<AnyTensor>]) {
        let factor = self.schedule.factor(self.steps);
        let Optimizer { base, groups, states, .. } = self;
        places.change(
            "step",
            |place| gradients[place].is_some(),
            |sharing, param| {
                let gradient = gradients[sharing[0]].as_ref().expect("a tied gradient is in the first place");
                let state = states.entry(param.holder.id()).or_default();
                let group = state.group.map_or(&*base, |group| &groups[group].1);
                state.count += 1;
                let step = Step { learning_rate: group.learning_rate * factor, count: state.count };
                no_grad(|| apply(&group.rule, param.value_mut(), gradient, &mut state.tensors, step));
                param.reclaim();
            },
        );
        self.steps += 1;
    }

    /// The state that this keeps for a model's parameters, under names such as `hidden.weight.exp_avg`.
    ///
    /// Each parameter that has been stepped also has `step`, its count of steps.
    pub fn named_state(&self, model: &impl Module) -> Vec<(String, AnyTensor)> {
        let (mut names, mut seen, mut found) = (place_names(model).into_iter(), HashSet::new(), Vec::new());
        each_place(model, |_, param| {
            let (name, id) = (names.next().unwrap_or_default(), param.holder.id());
            let Some(state) = self.states.get(&id).filter(|state| state.count > 0 && seen.insert(id)) else { return };
            let rule = self.rule_of(state.group);
            let count = AnyTensor::constant(crate::Device::CPU, crate::DType::I64, [].into(), state.count as f64);
            let tensors = rule.state_names().iter().zip(&state.tensors).chain([(&"step", &count)]);
            found.extend(tensors.map(|(part, tensor)| (format!("{name}.{part}"), tensor.clone())));
        });
        found
    }

    /// Changes a setting of the rule.
    #[track_caller]
    pub(super) fn with(mut self, change: impl FnOnce(&mut R)) -> Self {
        assert!(self.steps == 0, "an optimiser's settings cannot change after its first step, except the rate");
        change(&mut self.base.rule);
        self
    }
}

fn apply<R: Update>(rule: &R, param: &mut AnyTensor, gradient: &AnyTensor, state: &mut Vec<AnyTensor>, step: Step) {
    let (dims, dtype, wide, device) = (*param.dims(), param.dtype(), param.dtype().computed_as(), param.device());
    // The state follows a model that has moved.
    state.iter_mut().filter(|tensor| tensor.device() != device).for_each(|tensor| *tensor = tensor.on(device));
    state.resize_with(rule.state_names().len(), || AnyTensor::constant(device, wide, dims, 0.0));
    let before = (!device.is_cpu() && (R::ONE_KERNEL.is_none() || dtype != wide))
        .then(|| (param.clone(), R::ONE_KERNEL.is_none().then(|| state.clone())));
    let mut widened = (dtype != wide).then(|| (param.cast(wide), gradient.cast(wide)));
    let (target, gradient) = widened.as_mut().map_or((&mut *param, gradient), |(param, gradient)| (param, gradient));
    rule.update(target, gradient, state, step);
    if *target.dims() != dims || target.dtype() != wide {
        // The old values may be gone, and the parameter must not keep a shape that its type denies.
        let found = std::mem::replace(target, AnyTensor::constant(device, wide, dims, f64::NAN));
        panic!("step: the rule turned a parameter {dims:?} of {wide} into {:?} of {}", found.dims(), found.dtype());
    }
    state.iter_mut().filter(|tensor| tensor.top_level().is_some()).for_each(|tensor| *tensor = tensor.detach());
    if let Some((updated, _)) = widened {
        *param = updated.cast(dtype);
    }
    // A GPU that has run out of memory must not cost the model its values.
    if let Some((old, old_state)) = before.filter(|_| device.has_fault()) {
        *param = old;
        old_state.into_iter().for_each(|old_state| *state = old_state);
    }
}

impl<R: fmt::Debug> fmt::Debug for Optimizer<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Optimizer")
            .field("rule", &self.base.rule)
            .field("learning_rate", &self.base.learning_rate)
            .field("groups", &self.groups.iter().map(|(_, group)| group).collect::<Vec<_>>())
            .field("steps", &self.steps)
            .finish_non_exhaustive()
    }
}
