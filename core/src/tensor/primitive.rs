//! What `#[primitive]` expands to: one declaration of an op gives its method and the companion for derived code.

use super::Tensor;
use crate::Result;
use crate::adjoint::{Adjoint, Derivative, Differentiable, Inputs, Leaf, Slot, gather, scatter};
use crate::device::{Array, DType, Device, Element, cpu};
use crate::few::CollectFew;
use crate::graph::{AnyTensor, Call, Linearized, Parts, Wanted, accumulate};
use crate::shape::Shape;
use smallvec::SmallVec;

/// One `Call` for each tensor of the result `R`. Each call's first inputs are the method's tensors and floats, in
/// the order of its arguments.
pub trait Calls<R> {
    /// Runs each call, in order.
    fn finish(self, run: &mut impl Runner) -> R;
}

pub trait Runner {
    fn run(&mut self, call: Call) -> AnyTensor;
}

/// Runs calls and keeps nothing.
impl Runner for () {
    #[inline]
    #[track_caller]
    fn run(&mut self, call: Call) -> AnyTensor {
        call.run()
    }
}

impl<S: Shape, E: Element> Calls<Tensor<S, E>> for Call {
    #[inline]
    #[track_caller]
    fn finish(self, runner: &mut impl Runner) -> Tensor<S, E> {
        Tensor::from_raw(runner.run(self))
    }
}

impl<R, C: Calls<R>> Calls<Vec<R>> for Vec<C> {
    #[track_caller]
    fn finish(self, runner: &mut impl Runner) -> Vec<R> {
        let mut results = Vec::with_capacity(self.len());
        for call in self {
            results.push(call.finish(runner));
        }
        results
    }
}

impl<R, C: Calls<R>, const N: usize> Calls<[R; N]> for [C; N] {
    #[track_caller]
    fn finish(self, runner: &mut impl Runner) -> [R; N] {
        Vec::from(self).finish(runner).try_into().unwrap_or_else(|_| unreachable!("each call gives one result"))
    }
}

impl<A, B, First: Calls<A>, Second: Calls<B>> Calls<(A, B)> for (First, Second) {
    #[track_caller]
    fn finish(self, runner: &mut impl Runner) -> (A, B) {
        (self.0.finish(runner), self.1.finish(runner))
    }
}

impl<R, C: Calls<R>> Calls<Result<R>> for Result<C> {
    #[track_caller]
    fn finish(self, runner: &mut impl Runner) -> Result<R> {
        Ok(self?.finish(runner))
    }
}

/// The derivative of each call that a method made.
#[derive(Default)]
struct Steps {
    each: SmallVec<[Linearized; 1]>,
    /// The element type of each input.
    dtypes: SmallVec<[DType; 8]>,
    device: Option<Device>,
}

impl Runner for Steps {
    #[track_caller]
    fn run(&mut self, call: Call) -> AnyTensor {
        self.dtypes.clear();
        call.inputs().iter().for_each(|input| self.dtypes.push(input.dtype()));
        self.device = call.inputs().first().map(AnyTensor::device);
        let (output, step) = call.linearize();
        self.each.push(step);
        output
    }
}

impl Steps {
    fn pull(&self, cotangents: Parts, wanted: Wanted) -> Parts {
        let mut sums: Parts = self.dtypes.iter().map(|_| None).collect_few();
        for (step, cotangent) in self.each.iter().zip(cotangents) {
            let parts = cotangent.map(|cotangent| step.pull(cotangent, wanted)).unwrap_or_default();
            sums.iter_mut().zip(parts).for_each(|(sum, part)| part.into_iter().for_each(|part| accumulate(sum, part)));
        }
        sums
    }
}

/// What the one tensor of an adjoint holds.
#[inline]
fn take_only(mut adjoint: impl Adjoint) -> Option<AnyTensor> {
    let mut only = None;
    adjoint.leaves(&mut |leaf| {
        if let Leaf::Tensor(slot) = leaf {
            only = std::mem::take(slot).into_sum();
        }
    });
    only
}

/// A gradient that a tensor op made for a plain float.
pub(crate) fn as_number(gradient: &AnyTensor) -> f64 {
    cpu::cast(&gradient.read("the gradient of a plain float"), DType::F64)
        .as_ref()
        .map_or(f64::NAN, |number: &Array| number.element(&[]))
}

/// The derivative of a method of [`Tensor`]. It is one pointer, which keeps the code that unwinds past it short.
pub struct Primitive<In, Out>(Box<(Steps, In, Out)>);

/// Keeps an adjoint's lengths, but not the tensors that it was the blank of.
fn outline<A: Adjoint>(blank: &mut A) {
    blank.leaves(&mut |leaf| {
        if let Leaf::Tensor(slot) = leaf {
            *slot = Slot::lazy_zero();
        }
    });
}

/// Runs a method's calls, and returns their derivative with the result. `arguments` holds the blank of each argument.
#[inline]
#[track_caller]
pub fn linearize<In: Inputs, R: Differentiable>(arguments: In, calls: impl Calls<R>) -> (R, Primitive<In, R::Adjoint>) {
    let mut derivative = Primitive::new(arguments);
    let result = calls.finish(&mut derivative.0.0);
    derivative.end(result.blank());
    (result, derivative)
}

impl<In: Inputs, Out: Adjoint> Primitive<In, Out> {
    #[inline(never)]
    fn new(arguments: In) -> Self {
        let mut boxed = Box::new((Steps::default(), arguments, Out::lazy_zero()));
        outline(&mut boxed.1);
        Primitive(boxed)
    }

    #[inline(never)]
    fn end(&mut self, result: Out) {
        self.0.2 = result;
        outline(&mut self.0.2);
    }
}

impl<In: Inputs, Out: Adjoint> Derivative for Primitive<In, Out> {
    type In = In;
    type Out = Out;

    #[inline(never)]
    fn pull(&self, mut cotangent: Out, mut inputs: In::Places<'_>, wanted: Wanted) {
        let (steps, arguments, result) = &*self.0;
        let (mut asked, mut dtypes) = (Wanted::NONE, steps.dtypes.iter().enumerate());
        In::each_leaf(&mut inputs, arguments, &mut |argument, leaf| {
            let is_frozen = matches!(leaf, Leaf::Tensor(slot) if slot.is_frozen());
            if let Some((input, dtype)) = dtypes.next() {
                asked = asked.with(input, wanted.has(argument) && dtype.is_float() && !is_frozen);
            }
        });
        if asked == Wanted::NONE {
            return;
        }
        cotangent.widen_to(result);
        let mut gradients = match &*steps.each {
            [step] => match take_only(cotangent) {
                Some(cotangent) => step.pull(cotangent, asked),
                None => return,
            },
            _ => steps.pull(gather(&mut { cotangent }), asked),
        };
        let mut gradients = gradients.iter_mut().map(Option::take);
        In::each_leaf(&mut inputs, arguments, &mut |_, leaf| match (leaf, gradients.next().flatten()) {
            (Leaf::Tensor(slot), gradient) => slot.gain(gradient.into()),
            (Leaf::Number(sum), gradient) => *sum += gradient.as_ref().map_or(0.0, as_number),
        });
    }

    #[inline(never)]
    fn push(&self, mut inputs: In::Places<'_>) -> Out {
        let (steps, arguments, result) = &*self.0;
        let (mut tangents, mut dtypes) = (Parts::new(), steps.dtypes.iter());
        In::each_leaf(&mut inputs, arguments, &mut |_, leaf| {
            let dtype = dtypes.next().copied().filter(|dtype| dtype.is_float());
            tangents.push(dtype.and_then(|dtype| {
                match leaf {
                    Leaf::Tensor(slot) => slot.sum().cloned(),
                    Leaf::Number(&mut value) => steps
                        .device
                        .filter(|_| value != 0.0)
                        .map(|device| AnyTensor::constant(device, dtype, [].into(), value)),
                }
            }));
        });
        tangents.resize(steps.dtypes.len(), None);
        let mut tangent = result.clone();
        scatter(&mut tangent, steps.each.iter().map(|step| step.push(&tangents)));
        tangent
    }
}
