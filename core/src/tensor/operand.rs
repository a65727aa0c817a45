//! The derivative of an operator or a cast in derived code, on numbers and on tensors alike.

use super::{Tensor, as_number};
use crate::adjoint::{Adjoint, Derivative, Differentiable, Inert, Slot};
use crate::device::{DType, Device, Dims, Element};
use crate::graph::{AnyTensor, Origin, Parts, Rule, Saved, Wanted};
use crate::number::{Erased, Formula, Kept, Operand, Real};
use crate::rules::Mapped;
use crate::shape::Shape;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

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
        let [left, right] = F::slopes([at.left.number(), at.right.number()], R::zero());
        *inputs.0 += cotangent.scaled(left);
        *inputs.1 += cotangent.scaled(right);
    }
    #[inline(always)]
    fn push<F: Formula<2>>(at: &At<F, impl Kept<Adjoint = R>, impl Kept<Adjoint = R>>, inputs: (&mut R, &mut R)) -> R {
        let [left, right] = F::slopes([at.left.number(), at.right.number()], R::zero());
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

/// The adjoint of an operand of a tensor op.
pub trait Side {
    fn is_open(&self) -> bool;
    fn receive(&mut self, gradient: AnyTensor, dtype: DType);
    fn tangent(&self, dtype: DType, device: Device) -> Option<AnyTensor>;
}

impl Side for Slot {
    fn is_open(&self) -> bool {
        !self.is_frozen()
    }
    fn receive(&mut self, gradient: AnyTensor, dtype: DType) {
        self.gain(Some(if gradient.dtype() == dtype { gradient } else { gradient.cast(dtype) }).into());
    }
    fn tangent(&self, dtype: DType, _: Device) -> Option<AnyTensor> {
        self.sum().map(|tangent| tangent.cast(dtype))
    }
}

impl Side for Inert {
    fn is_open(&self) -> bool {
        false
    }
    fn receive(&mut self, _: AnyTensor, _: DType) {}
    fn tangent(&self, _: DType, _: Device) -> Option<AnyTensor> {
        None
    }
}

macro_rules! sides {
    ($($float:ty)*) => {$(
        impl Side for $float {
            fn is_open(&self) -> bool { true }
            fn receive(&mut self, gradient: AnyTensor, _: DType) { *self += as_number(&gradient) as $float }
            fn tangent(&self, dtype: DType, device: Device) -> Option<AnyTensor> {
                (*self != 0.0).then(|| AnyTensor::constant(device, dtype, [].into(), (*self).into()))
            }
        }
    )*};
}
sides!(f32 f64);

/// An operator of which one side or both is a tensor.
struct OnTensors<'a> {
    formula: &'static crate::number::Pointwise,
    operands: [Erased<'a>; 2],
    location: &'static Location<'static>,
}

impl<'a> OnTensors<'a> {
    #[inline]
    fn new<F: Formula<2>>(at: &At<'a, F, impl Kept, impl Kept>) -> Self {
        OnTensors { formula: F::op(), operands: [at.left.erased(), at.right.erased()], location: at.location }
    }

    /// The type that the operator ran in. Beside a number, half floats are widened, so that it is not rounded.
    fn working_type(&self, dtype: DType) -> DType {
        if self.operands.iter().any(|operand| matches!(operand, Erased::Number(_))) {
            dtype.computed_as()
        } else {
            dtype
        }
    }

    /// The very rule that the tape would have recorded.
    fn rule(&self, dtype: DType, device: Device) -> Rule {
        let scalar = Dims::default();
        let (shapes, inputs): (Vec<_>, Parts) = self
            .operands
            .iter()
            .map(|operand| match *operand {
                Erased::Number(value) => (&scalar, Some(AnyTensor::constant(device, dtype, scalar, value))),
                Erased::Tensor(tensor) => (tensor.dims(), Some(tensor.cast(dtype))),
                Erased::Outline(dims, ..) => (dims, None),
            })
            .unzip();
        let origin = Origin { name: self.formula.name, location: self.location };
        Rule { op: Arc::new(Mapped::new(self.formula, &shapes)), saved: Saved { inputs, output: None }, origin, device }
    }

    #[inline(never)]
    fn pull(self, cotangent: Slot, sides: [&mut dyn Side; 2], wanted: Wanted) {
        let wanted = Wanted::from_flags([0, 1].map(|side| wanted.has(side) && sides[side].is_open()));
        let Some(cotangent) = cotangent.into_sum().filter(|_| wanted != Wanted::NONE) else { return };
        let (dtype, working) = (cotangent.dtype(), self.working_type(cotangent.dtype()));
        let cotangent = if working == dtype { cotangent } else { cotangent.cast(working) };
        for (side, gradient) in sides.into_iter().zip(self.rule(working, cotangent.device()).pull(cotangent, wanted)) {
            gradient.into_iter().for_each(|gradient| side.receive(gradient, dtype));
        }
    }

    #[inline(never)]
    fn push(self, sides: [&dyn Side; 2]) -> Slot {
        let found = self.operands.iter().find_map(|operand| match *operand {
            Erased::Number(_) => None,
            Erased::Tensor(tensor) => Some((tensor.dtype(), tensor.device())),
            Erased::Outline(_, dtype, device) => Some((dtype, device)),
        });
        let Some((dtype, device)) = found.filter(|(dtype, _)| dtype.is_float()) else { return Slot::zero() };
        let working = self.working_type(dtype);
        let tangent = self.rule(working, device).push(&sides.map(|side| side.tangent(working, device)));
        tangent.map(|tangent| tangent.cast(dtype)).into()
    }
}

macro_rules! on_tensors {
    ($([$($generics:tt)*] $left:ty, $right:ty;)*) => {$(
        impl<$($generics)*> Combine<$right> for $left {
            type Out = Slot;
            #[inline]
            fn pull<F: Formula<2>>(at: &At<F, impl Kept, impl Kept>, cotangent: Slot, inputs: (&mut Self, &mut $right), wanted: Wanted) {
                OnTensors::new(at).pull(cotangent, [inputs.0, inputs.1], wanted)
            }
            #[inline]
            fn push<F: Formula<2>>(at: &At<F, impl Kept, impl Kept>, inputs: (&mut Self, &mut $right)) -> Slot {
                OnTensors::new(at).push([inputs.0, inputs.1])
            }
        }
    )*};
}
on_tensors!([S: Side] Slot, S; [] f32, Slot; [] f64, Slot; [] Inert, Slot;);

/// The derivative of `as` between numbers.
pub struct Converted<From, To>(PhantomData<fn(From) -> To>);

#[inline(always)]
pub fn converted<A: Differentiable, B: Differentiable>(_: &A, _: &B) -> Converted<A::Adjoint, B::Adjoint> {
    Converted(PhantomData)
}

/// `f64::from(x)` has the derivative of `x as f64`.
pub trait FromCompanion<T: Differentiable>: Differentiable + From<T> {
    /// The converted number, with its derivative.
    #[inline(always)]
    fn derivative_of_from(value: T) -> (Self, Converted<T::Adjoint, Self::Adjoint>) {
        (Self::from(value), Converted(PhantomData))
    }
}

impl<T: Differentiable> FromCompanion<T> for f32 where f32: From<T> {}
impl<T: Differentiable> FromCompanion<T> for f64 where f64: From<T> {}

macro_rules! conversions {
    ($($from:ident => $to:ident: |$value:pat_param| $back:expr, $forth:expr;)*) => {$(
        impl Derivative for Converted<$from, $to> {
            type In = ($from,);
            type Out = $to;
            #[inline(always)]
            fn pull(&self, $value: $to, (input,): (&mut $from,), _: Wanted) { input.gain($back) }
            #[inline(always)]
            fn push(&self, (&mut $value,): (&mut $from,)) -> $to { $forth }
        }
    )*};
}
conversions! {
    f32 => f32: |x| x, x;
    f64 => f64: |x| x, x;
    f32 => f64: |x| x as f32, x.into();
    f64 => f32: |x| x.into(), x as f32;
    Inert => f32: |_| Inert, Adjoint::zero();
    Inert => f64: |_| Inert, Adjoint::zero();
    Inert => Inert: |_| Inert, Inert;
}
