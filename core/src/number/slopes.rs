//! What derived code saves of a scalar op and of an operator's operands.

use super::{Formula, Real};
use crate::adjoint::{Adjoint, Derivative, Inert, Inputs};
use crate::device::{DType, Device, Dims};
use crate::graph::{AnyTensor, Wanted};
use std::marker::PhantomData;

/// The derivative of a function of one number. `In` also lists any integer arguments.
pub struct Slope<R, In = (R,)>(R, PhantomData<In>);

impl<R, In> Slope<R, In> {
    #[inline(always)]
    pub(crate) fn new(slope: R) -> Self {
        Slope(slope, PhantomData)
    }
}

macro_rules! slope {
    ($($rest:ident)?) => {
        impl<R: Real> Derivative for Slope<R, (R, $($rest)?)> {
            type In = (R, $($rest)?);
            type Out = R;
            #[inline(always)]
            fn pull(&self, cotangent: R, inputs: (&mut R, $(&mut $rest)?), _: Wanted) {
                *inputs.0 += cotangent.chain(self.0);
            }
            #[inline(always)]
            fn push(&self, inputs: (&mut R, $(&mut $rest)?)) -> R {
                inputs.0.chain(self.0)
            }
        }
    };
}
slope!();
slope!(Inert);

/// The derivative of a formula of several numbers. It keeps the inputs, so that an unused slope costs nothing.
pub struct Partials<F, At>(At, PhantomData<F>);

impl<F, R: Real, const N: usize> Partials<F, [R; N]> {
    #[inline(always)]
    pub(crate) fn new(inputs: [R; N]) -> Self {
        Partials(inputs, PhantomData)
    }

    #[inline(always)]
    fn slopes(&self) -> [R; N]
    where
        F: Formula<N>,
    {
        F::slopes(self.0, R::evaluate::<F, N>(self.0))
    }
}

macro_rules! partials {
    ($count:literal: $($R:ident $i:tt)*) => {
        impl<F: Formula<$count>, R: Real> Derivative for Partials<F, [R; $count]> {
            type In = ($($R,)*);
            type Out = R;
            #[inline(always)]
            fn pull(&self, cotangent: R, inputs: ($(&mut $R,)*), _: Wanted) {
                let slopes = self.slopes();
                $(*inputs.$i += cotangent.chain(slopes[$i]);)*
            }
            #[inline(always)]
            fn push(&self, inputs: ($(&mut $R,)*)) -> R {
                let slopes = self.slopes();
                <R as Adjoint>::lazy_zero() $(+ inputs.$i.chain(slopes[$i]))*
            }
        }
    };
}
partials!(2: R 0 R 1);
partials!(3: R 0 R 1 R 2);

/// The slopes of a scalar function, from its derivative.
#[inline(always)]
pub fn slopes_of<D: Derivative<Out: Real>>(derivative: &D) -> D::In {
    let mut slopes = D::In::lazy_zero();
    derivative.pull(Real::of(1.0), slopes.places(), Wanted::ALL);
    slopes
}

/// The derivative of `sin_cos`.
pub struct SineAndCosine<R>(Slope<R>, Slope<R>);

impl<R: Real> Derivative for SineAndCosine<R> {
    type In = (R,);
    type Out = (R, R);
    #[inline(always)]
    fn pull(&self, cotangent: (R, R), (input,): (&mut R,), wanted: Wanted) {
        self.0.pull(cotangent.0, (input,), wanted);
        self.1.pull(cotangent.1, (input,), wanted);
    }
    #[inline(always)]
    fn push(&self, (input,): (&mut R,)) -> (R, R) {
        (self.0.push((input,)), self.1.push((input,)))
    }
}

/// Methods of plain floats that are no formula of the table.
pub trait RealCompanions: Real {
    #[inline(always)]
    fn derivative_of_sin_cos(self) -> ((Self, Self), SineAndCosine<Self>) {
        let (sine, cosine) = (self.derivative_of_sin(), self.derivative_of_cos());
        ((sine.0, cosine.0), SineAndCosine(sine.1, cosine.1))
    }
}

impl<R: Real> RealCompanions for R {}

/// A value on one side of `+`, `-`, `*`, `/` or `%` in derived code.
#[diagnostic::on_unimplemented(
    message = "this operator has no derivative for `{Self}`",
    note = "operators are differentiated on floats and tensors; for another type, call a `#[differentiable]` method"
)]
pub trait Operand {
    /// What is kept when a slope reads the operand.
    type Whole: Kept + Default;
    /// What is kept otherwise.
    type Outline: Kept;
    fn whole(&self) -> Self::Whole;
    fn outline(&self) -> Self::Outline;
}

#[diagnostic::do_not_recommend]
impl<T: Operand> Operand for &T {
    type Whole = T::Whole;
    type Outline = T::Outline;
    #[inline(always)]
    fn whole(&self) -> T::Whole {
        T::whole(self)
    }
    #[inline(always)]
    fn outline(&self) -> T::Outline {
        T::outline(self)
    }
}

/// An operand as a rule for tensors sees it.
pub enum Erased<'a> {
    Number(f64),
    Tensor(&'a AnyTensor),
    Outline(&'a Dims, DType, Device),
}

/// What is kept of an operand.
pub trait Kept: 'static {
    type Adjoint: Adjoint;
    /// The operand of a scalar rule.
    #[inline(always)]
    fn number(&self) -> Self::Adjoint {
        Adjoint::lazy_zero()
    }
    fn erased(&self) -> Erased<'_>;
}

/// A number whose value no wanted slope reads. It takes no room.
#[derive(Default)]
pub struct Unread<R>(PhantomData<R>);

impl<R: Kept> Kept for Unread<R> {
    type Adjoint = R::Adjoint;
    fn erased(&self) -> Erased<'_> {
        Erased::Number(0.0)
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Operand for $ty {
            type Whole = Self;
            type Outline = Unread<Self>;
            #[inline(always)]
            fn whole(&self) -> Self { *self }
            #[inline(always)]
            fn outline(&self) -> Unread<Self> { Unread::default() }
        }
        impl Kept for $ty {
            type Adjoint = Inert;
            fn erased(&self) -> Erased<'_> { Erased::Number(*self as f64) }
        }
    )*};
}
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
