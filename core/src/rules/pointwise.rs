//! Formulas as tensor ops, with broadcasting.

use crate::Result;
use crate::device::{Array, DType, Dims, kernels};
use crate::few::CollectFew;
use crate::graph::{
    AnyTensor, Call, Form, FormulaRef, Keeps, Op, Parts, Saved, Wanted, accumulate, parts, same_device, trace,
};
use crate::number::{Formula, Pointwise, Step, table};
use smallvec::SmallVec;
use std::sync::OnceLock;

/// A formula over inputs that broadcast against each other.
#[track_caller]
pub(crate) fn pointwise(formula: &'static Pointwise, inputs: &[&AnyTensor]) -> Call {
    let name = formula.name;
    if let Some(other) = inputs.iter().find(|input| input.dtype() != inputs[0].dtype()) {
        panic!("{name}: cannot mix {} and {} tensors; `cast` one of them", inputs[0].dtype(), other.dtype());
    }
    let shapes: SmallVec<[_; 3]> = inputs.iter().map(|input| input.dims()).collect_few();
    Call::new(name, Mapped::new(formula, &shapes), inputs.iter().copied())
}

/// Runs a formula of the table.
#[track_caller]
pub(crate) fn apply<F: Formula<N>, const N: usize>(_: F, inputs: [&AnyTensor; N]) -> AnyTensor {
    pointwise(F::op(), &inputs).run()
}

/// The sizes that all the shapes broadcast to.
#[track_caller]
pub(crate) fn broadcast(name: &str, shapes: &[&Dims]) -> Dims {
    let mut dims = *shapes[0];
    for &shape in shapes[1..].iter().filter(|&&shape| shape != shapes[0]) {
        dims = match Dims::broadcast(&dims, shape) {
            Some(dims) => dims,
            None => panic!("{name}: cannot broadcast shapes {dims:?} and {shape:?}"),
        };
    }
    dims
}

pub(crate) struct Mapped {
    formula: &'static Pointwise,
    dims: Dims,
    /// The sizes of each input, if any was broadcast.
    input_dims: Vec<Dims>,
    /// Set if the forward pass is to compute the slope too, and filled when it has.
    slope: OnceLock<OnceLock<Array>>,
}

impl Mapped {
    #[track_caller]
    pub fn new(formula: &'static Pointwise, shapes: &[&Dims]) -> Mapped {
        let dims = broadcast(formula.name, shapes);
        let same = shapes.iter().all(|&shape| *shape == dims);
        let input_dims = if same { vec![] } else { shapes.iter().map(|&&shape| shape).collect() };
        Mapped { formula, dims, input_dims, slope: OnceLock::new() }
    }

    /// `factor` times one slope, in tensor ops. `lines` keeps what earlier slopes computed.
    fn times_slope(
        &self,
        input: usize,
        factor: &AnyTensor,
        saved: &Saved,
        lines: &mut Vec<Option<AnyTensor>>,
    ) -> Option<AnyTensor> {
        let program = &*self.formula.slopes;
        match program.steps[program.slopes[input]] {
            Step::Constant(0.0) => return None,
            Step::Constant(1.0) => return Some(factor.clone()),
            Step::Constant(slope) => return Some(factor * slope),
            Step::Input(other) => return Some(self.scaled(factor, saved.input(other))),
            Step::Output => return Some(self.scaled(factor, saved.output())),
            Step::Apply(..) => lines.resize(program.steps.len(), None),
        }
        for (line, step) in program.steps.iter().enumerate() {
            if program.needs[input][line] && lines[line].is_none() {
                lines[line] = Some(match step {
                    Step::Input(input) => saved.input(*input).clone(),
                    Step::Output => saved.output().clone(),
                    Step::Constant(value) => factor.scalar_like(*value),
                    Step::Apply(formula, operands) => {
                        let operands: SmallVec<[_; 3]> = operands.iter().flat_map(|&line| &lines[line]).collect();
                        pointwise(formula, &operands).run()
                    }
                });
            }
        }
        Some(apply(table::Chain, [factor, lines[program.slopes[input]].as_ref()?]))
    }

    /// A product by an operand. Where this op lets a zero absorb a NaN, so must its derivative.
    fn scaled(&self, factor: &AnyTensor, slope: &AnyTensor) -> AnyTensor {
        let absorbs = [table::Scale::op(), table::Chain::op()].into_iter().any(|own| std::ptr::eq(own, self.formula));
        if absorbs { apply(table::Chain, [factor, slope]) } else { apply(table::Scale, [factor, slope]) }
    }

    /// Fills in the cotangent times each slope in `computed`, in one pass.
    fn gradients_by_kernel(&self, saved: &Saved, cotangent: &Array, computed: Wanted, parts: &mut Parts) -> Result<()> {
        let (mut operands, mut gradients) = (SmallVec::<[_; 5]>::new(), SmallVec::<[_; 3]>::new());
        for kept in saved.inputs.iter().chain([&saved.output]) {
            // No slope that is kept reads an unsaved value, so anything of the right size can take its place.
            operands.push(kept.as_ref().map_or(cotangent, AnyTensor::array));
        }
        operands.push(cotangent);
        same_device(operands.iter().copied())?;
        for input in 0..parts.len() {
            gradients.push(if computed.has(input) {
                Some(cotangent.fresh(cotangent.dtype(), self.dims)?)
            } else {
                None
            });
        }
        self.formula.gradients(self.dims, &operands, &mut gradients)?;
        parts.iter_mut().zip(&mut gradients).for_each(|(part, gradient)| *part = gradient.take().map(AnyTensor::from));
        Ok(())
    }
}

impl Op for Mapped {
    fn form(&self) -> Form {
        Form::Pointwise(FormulaRef(self.formula))
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        if !inputs[0].dtype().is_float() {
            return kernels::integer_op(self.formula.name, self.dims, inputs);
        }
        let fresh = || inputs[0].fresh(inputs[0].dtype(), self.dims);
        // A GPU computes a slope again faster than it could store one.
        let keeps_slope = self.slope.get().is_some() && inputs[0].device().is_cpu();
        let mut outputs = [Some(fresh()?), keeps_slope.then(fresh).transpose()?];
        self.formula.value(self.dims, inputs, &mut outputs)?;
        let [value, slope] = outputs;
        self.slope.get().zip(slope).into_iter().for_each(|(kept, slope)| drop(kept.set(slope)));
        Ok(value.expect("the output was just made"))
    }

    fn takes_halves_on_gpu(&self) -> bool {
        true
    }

    fn expect_derivative(&self) {
        if self.formula.keeps_slope() {
            self.slope.get_or_init(OnceLock::new);
        }
    }

    fn keeps(&self, wanted: Wanted) -> Keeps {
        let reads = self.formula.slopes.reads.iter().enumerate().filter(|(input, _)| wanted.has(*input));
        reads.fold(Keeps::NOTHING, |all, (_, own)| Keeps {
            inputs: Wanted(all.inputs.0 | own.inputs.0),
            output: all.output | own.output,
        })
    }

    fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        let program = &*self.formula.slopes;
        let outer_level =
            saved.inputs.iter().chain([&saved.output]).flatten().chain([&cotangent]).any(AnyTensor::is_live);
        let takes_type = matches!(cotangent.dtype(), DType::F32 | DType::F64) || !cotangent.device().is_cpu();
        let has_kernel = !outer_level && !trace::is_on() && takes_type;
        if let Some(slope) = self.slope.get().and_then(OnceLock::get).filter(|_| has_kernel) {
            let slope = AnyTensor::from(slope.clone());
            // Under a sum that is the loss, the slope is the gradient.
            if cotangent.array().is_ones() && !cotangent.is_off_tape() && cotangent.top_level().is_none() {
                return wanted.each(1, |_| slope.clone());
            }
            return wanted.each(1, |_| apply(table::Chain, [&cotangent, &slope]));
        }
        let computed =
            Wanted::from_flags(program.slopes.iter().enumerate().map(|(input, &line)| {
                has_kernel && wanted.has(input) && matches!(program.steps[line], Step::Apply(..))
            }));
        let mut parts = parts(saved.inputs.len(), |_| None);
        if computed != Wanted::NONE
            && let Err(error) = self.gradients_by_kernel(saved, cotangent.array(), computed, &mut parts)
        {
            panic!("backward: {error}");
        }
        let mut lines = Vec::new();
        for (input, part) in parts.iter_mut().enumerate().filter(|(input, _)| wanted.has(*input)) {
            let whole = part.take().or_else(|| self.times_slope(input, &cotangent, saved, &mut lines));
            *part = match self.input_dims.get(input) {
                Some(dims) => whole.map(|whole| whole.sum_to(dims)),
                None => whole,
            };
        }
        parts
    }

    fn push(&self, saved: &Saved, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        let (mut sum, mut lines) = (None, Vec::new());
        for (input, tangent) in tangents.iter().enumerate() {
            if let Some(term) = tangent.as_ref().and_then(|tangent| self.times_slope(input, tangent, saved, &mut lines))
            {
                accumulate(&mut sum, term.expand(self.dims));
            }
        }
        sum
    }
}

/// `x` to an integer power, by multiplication.
#[track_caller]
pub(crate) fn powi(x: &AnyTensor, exponent: i32) -> Call {
    fn power(x: &AnyTensor, exponent: u32) -> AnyTensor {
        match exponent {
            1 => x.clone(),
            _ if exponent.is_multiple_of(2) => power(x, exponent / 2).square(),
            _ => power(x, exponent - 1) * x,
        }
    }
    match exponent {
        2 => pointwise(table::Square::op(), &[x]).named("powi"),
        _ => super::composed("powi", [x], move |x| match exponent {
            0 | 1 => x[0].pow(&x[0].scalar_like(exponent.into())),
            ..0 => power(&x[0].reciprocal(), exponent.unsigned_abs()),
            _ => power(&x[0], exponent.unsigned_abs()),
        }),
    }
}
