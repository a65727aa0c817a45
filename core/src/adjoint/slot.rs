//! The adjoint of a tensor.

use super::{Adjoint, Leaf};
use crate::graph::{AnyTensor, accumulate};

/// A tensor's gradient so far. It is the same whatever the tensor's type.
#[derive(Clone, Default)]
pub struct Slot(State);

#[derive(Clone, Default)]
enum State {
    #[default]
    Zero,
    /// Zero, for this tensor.
    Blank(AnyTensor),
    /// Zero for good: this tensor is a frozen parameter, so no rule need work for it.
    Frozen(AnyTensor),
    Sum(AnyTensor),
}

impl From<Option<AnyTensor>> for Slot {
    #[inline]
    fn from(sum: Option<AnyTensor>) -> Slot {
        Slot(sum.map_or(State::Zero, State::Sum))
    }
}

impl Slot {
    #[inline]
    pub(crate) fn blank(tensor: &AnyTensor) -> Slot {
        Slot(State::Blank(tensor.clone()))
    }

    #[inline]
    pub(crate) fn frozen(tensor: &AnyTensor) -> Slot {
        Slot(State::Frozen(tensor.clone()))
    }

    #[inline]
    pub(crate) fn from_gradient(gradient: AnyTensor) -> Slot {
        Slot(if gradient.is_unreached() { State::Blank(gradient) } else { State::Sum(gradient) })
    }

    #[inline]
    pub(crate) fn is_frozen(&self) -> bool {
        matches!(self.0, State::Frozen(_))
    }

    /// The tensor that this is still the blank of.
    #[inline]
    pub(crate) fn primal(&self) -> Option<&AnyTensor> {
        match &self.0 {
            State::Blank(tensor) | State::Frozen(tensor) => Some(tensor),
            State::Zero | State::Sum(_) => None,
        }
    }

    #[inline]
    pub(crate) fn sum(&self) -> Option<&AnyTensor> {
        if let State::Sum(sum) = &self.0 { Some(sum) } else { None }
    }

    #[inline]
    pub(crate) fn sum_mut(&mut self) -> Option<&mut AnyTensor> {
        if let State::Sum(sum) = &mut self.0 { Some(sum) } else { None }
    }

    #[inline]
    pub(crate) fn into_sum(self) -> Option<AnyTensor> {
        if let State::Sum(sum) = self.0 { Some(sum) } else { None }
    }

    #[inline(never)]
    #[track_caller]
    fn gain_tensor(&mut self, part: AnyTensor) {
        if let State::Blank(own) | State::Frozen(own) | State::Sum(own) = &self.0 {
            let (own, given) = (own.dims(), part.dims());
            assert!(own == given, "a tensor of shape {own:?} was given a gradient or tangent of shape {given:?}");
        }
        if matches!(self.0, State::Zero | State::Blank(_)) {
            self.0 = State::Sum(part);
        } else if !self.is_frozen() {
            let mut sum = std::mem::take(self).into_sum();
            accumulate(&mut sum, part);
            *self = sum.into();
        }
    }

    pub(crate) fn into_gradient(self) -> AnyTensor {
        match self.0 {
            State::Sum(sum) => sum,
            State::Blank(tensor) | State::Frozen(tensor) => tensor.unreached_gradient(),
            State::Zero => unreachable!("a gradient is made from an adjoint that grew from a blank"),
        }
    }
}

impl Adjoint for Slot {
    #[inline]
    fn lazy_zero() -> Slot {
        Slot::default()
    }

    #[inline]
    #[track_caller]
    fn gain(&mut self, other: Slot) {
        if let Some(part) = other.into_sum() {
            self.gain_tensor(part);
        }
    }

    #[inline]
    fn widen_to(&mut self, _: &Slot) {}

    fn leaves(&mut self, visit: &mut impl FnMut(Leaf<'_>)) {
        visit(Leaf::Tensor(self));
    }
}
