//! The derivative of an operator of which one side or both is a tensor.

use super::{At, Combine};
use crate::adjoint::{Adjoint, Inert, Slot};
use crate::device::{DType, Device, Dims};
use crate::graph::{AnyTensor, Origin, Parts, Rule, Saved, Wanted};
use crate::number::{Erased, Formula, Kept};
use crate::rules::Mapped;
use crate::tensor::as_number;
use std::panic::Location;
use std::sync::Arc;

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
        let Some((dtype, device)) = found.filter(|(dtype, _)| dtype.is_float()) else { return Slot::lazy_zero() };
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
