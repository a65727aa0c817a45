//! The derivative of an operator in derived code, on numbers and on tensors alike.

mod conversion;
mod on_tensors;

pub use conversion::{FromCompanion, converted};

use super::Tensor;
use crate::adjoint::{Adjoint, Derivative, Differentiable, Inert, Slot};
use crate::device::{DType, Device, Dims, Element};
use crate::graph::{AnyTensor, Wanted};
use crate::number::{Erased, Formula, Kept, Operand, Real};
use crate::shape::Shape;
use std::marker::PhantomData;
use std::panic::Location;

/// A tensor that a slope reads. It is empty only in the slot of a loop that never ran.
#[derive(Default)]
pub struct WholeTensor(Option<AnyTensor>);

/// A tensor that no slope reads.
pub struct TensorOutline(Dims, DType, Device);

impl Kept for WholeTensor {
    type Adjoint = Slot;
    fn erased(&self) -> Erased<'_> {
        Erased::Tensor(self.0.as_ref().expect("the operand was kept before its step ran"))
    }
}

impl Kept for TensorOutline {
    type Adjoint = Slot;
    fn erased(&self) -> Erased<'_> {
        Erased::Outline(&self.0, self.1, self.2)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape, E: Element> Operand for Tensor<S, E> {
    type Whole = WholeTensor;
    type Outline = TensorOutline;
    #[inline]
    fn whole(&self) -> WholeTensor {
        WholeTensor(Some(self.raw.clone()))
    }
    #[inline]
    fn outline(&self) -> TensorOutline {
        outline(&self.raw)
    }
}

#[inline(never)]
fn outline(tensor: &AnyTensor) -> TensorOutline {
    TensorOutline(*tensor.dims(), tensor.dtype(), tensor.device())
}

/// Carries a constant's type to the sweeps, which evaluate it again instead of saving it.
#[inline(always)]
pub fn type_of<T>(_: &T) -> PhantomData<fn() -> T> {
    PhantomData
}

#[inline(always)]
pub fn again<T: Operand>(_: &PhantomData<fn() -> T>, constant: T) -> T::Whole {
    constant.whole()
}

/// The type that a float literal takes to the right of a value with this adjoint.
pub trait LeftOfLiteral {
    type Literal;
}

impl LeftOfLiteral for Slot {
    type Literal = f64;
}

impl<R: Real> LeftOfLiteral for R {
    type Literal = R;
}

/// Gives a literal the type that it would get in the end. Left open, each would slow the checking of all that follows.
#[inline(always)]
pub fn settle<T: Differentiable<Adjoint: LeftOfLiteral>>(_: &T, _: &<T::Adjoint as LeftOfLiteral>::Literal) {}

/// The formula `F` at what was kept of its two operands.
pub struct Operator<'a, F, A, B> {
    left: &'a A,
    right: &'a B,
    location: &'static Location<'static>,
    formula: PhantomData<F>,
}

#[inline(always)]
#[track_caller]
pub fn operator<'a, F, A, B>(_: F, left: &'a A, right: &'a B) -> Operator<'a, F, A, B> {
    Operator { left, right, location: Location::caller(), formula: PhantomData }
}

impl<F: Formula<2>, A: Kept<Adjoint: Combine<B::Adjoint>>, B: Kept> Derivative for Operator<'_, F, A, B> {
    type In = (A::Adjoint, B::Adjoint);
    type Out = <A::Adjoint as Combine<B::Adjoint>>::Out;
    #[inline(always)]
    fn pull(&self, cotangent: Self::Out, inputs: (&mut A::Adjoint, &mut B::Adjoint), wanted: Wanted) {
        Combine::pull(self, cotangent, inputs, wanted)
    }
    #[inline(always)]
    fn push(&self, inputs: (&mut A::Adjoint, &mut B::Adjoint)) -> Self::Out {
        Combine::push(self, inputs)
    }
}

/// The pairs of adjoints that an operator can join.
pub trait Combine<Right>: Sized {
    type Out: Adjoint;
    fn pull<F: Formula<2>>(
        at: &At<F, impl Kept<Adjoint = Self>, impl Kept<Adjoint = Right>>,
        cotangent: Self::Out,
        inputs: (&mut Self, &mut Right),
        wanted: Wanted,
    );
    fn push<F: Formula<2>>(
        at: &At<F, impl Kept<Adjoint = Self>, impl Kept<Adjoint = Right>>,
        inputs: (&mut Self, &mut Right),
    ) -> Self::Out;
}

type At<'a, F, A, B> = Operator<'a, F, A, B>;

impl<R: Real> Combine<R> for R {
    type Out = R;
    #[inline(always)]
    fn pull<F: Formula<2>>(
        at: &At<F, impl Kept<Adjoint = R>, impl Kept<Adjoint = R>>,
        cotangent: R,
        inputs: (&mut R, &mut R),
        _: Wanted,
    ) {
        let [left, right] = F::slopes([at.left.number(), at.right.number()], R::lazy_zero());
        *inputs.0 += cotangent.scaled(left);
        *inputs.1 += cotangent.scaled(right);
    }
    #[inline(always)]
    fn push<F: Formula<2>>(at: &At<F, impl Kept<Adjoint = R>, impl Kept<Adjoint = R>>, inputs: (&mut R, &mut R)) -> R {
        let [left, right] = F::slopes([at.left.number(), at.right.number()], R::lazy_zero());
        inputs.0.scaled(left) + inputs.1.scaled(right)
    }
}

impl Combine<Inert> for Inert {
    type Out = Inert;
    #[inline(always)]
    fn pull<F: Formula<2>>(_: &At<F, impl Kept, impl Kept>, _: Inert, _: (&mut Inert, &mut Inert), _: Wanted) {}
    #[inline(always)]
    fn push<F: Formula<2>>(_: &At<F, impl Kept, impl Kept>, _: (&mut Inert, &mut Inert)) -> Inert {
        Inert
    }
}
