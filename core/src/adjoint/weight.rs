//! Decides which derivatives go on the heap.
//!
//! A function's record holds its callees' derivatives inline, which is what makes scalar code fast. A deep call tree
//! would then outgrow any stack, and its type any compiler. Stable Rust cannot choose a type by `size_of`, so each
//! function has a constant *weight*, an estimate of the steps in its record, and a heavy one is boxed and erased.

use super::{Adjoint, Derivative, Inputs};
use crate::graph::Wanted;

const MOST_INLINE_STEPS: usize = 256;

pub const fn is_heavy(steps: usize) -> bool {
    steps > MOST_INLINE_STEPS
}

/// What a function of so many steps adds to its caller's record.
pub const fn weight(steps: usize) -> usize {
    if is_heavy(steps) { 1 } else { steps }
}

pub struct IfHeavy<const IS_HEAVY: bool>;

pub trait Holder {
    type Held<D: Derivative + 'static>;
    fn hold<D: Derivative + 'static>(derivative: D) -> Self::Held<D>;
}

impl Holder for IfHeavy<false> {
    type Held<D: Derivative + 'static> = D;
    #[inline(always)]
    fn hold<D: Derivative + 'static>(derivative: D) -> D {
        derivative
    }
}

impl Holder for IfHeavy<true> {
    type Held<D: Derivative + 'static> = Boxed<D::In, D::Out>;
    #[inline]
    fn hold<D: Derivative + 'static>(derivative: D) -> Boxed<D::In, D::Out> {
        Boxed(Box::new(derivative))
    }
}

pub struct Boxed<In: Inputs, Out: Adjoint>(Box<dyn Erased<In, Out>>);

trait Erased<In: Inputs, Out> {
    fn pull(&self, cotangent: Out, inputs: In::Places<'_>, wanted: Wanted);
    fn push(&self, inputs: In::Places<'_>) -> Out;
}

impl<D: Derivative> Erased<D::In, D::Out> for D {
    fn pull(&self, cotangent: D::Out, inputs: <D::In as Inputs>::Places<'_>, wanted: Wanted) {
        Derivative::pull(self, cotangent, inputs, wanted)
    }
    fn push(&self, inputs: <D::In as Inputs>::Places<'_>) -> D::Out {
        Derivative::push(self, inputs)
    }
}

impl<In: Inputs, Out: Adjoint> Derivative for Boxed<In, Out> {
    type In = In;
    type Out = Out;
    #[inline]
    fn pull(&self, cotangent: Out, inputs: In::Places<'_>, wanted: Wanted) {
        self.0.pull(cotangent, inputs, wanted)
    }
    #[inline]
    fn push(&self, inputs: In::Places<'_>) -> Out {
        self.0.push(inputs)
    }
}
