//! The traits that `#[derive(Differentiable)]` implements.

use super::Slot;
use crate::graph::{AnyTensor, Parts};
use std::borrow::Borrow;
use std::fmt::Debug;

/// A value that a derivative can be taken through.
///
/// Tensors, parameters, floats and integers are, and so are tuples, arrays, slices, `Vec`, `Option` and `Box` of
/// them. For a struct, derive `Differentiable` or `Module`; an `impl` by hand is not supported.
///
/// The gradient of a layer has the layer's fields, and its type is named through this trait:
///
/// ```
/// # use shapegrad::prelude::*;
/// let layer = Linear::<3, 2>::init(&mut Rng::new(0));
/// layer.forward(&Tensor::<shape![5, 3]>::ones()).sum().backward();
/// let grads: <Linear<3, 2> as Differentiable>::Gradient = layer.take_grads();
/// assert_eq!(grads.bias.unwrap().to_array(), [5.0, 5.0]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not differentiable",
    label = "a gradient would have to pass through this",
    note = "for a model, write `#[derive(Module)]`; for other data, `#[derive(Differentiable)]`",
    note = "if it needs no gradient, write `#[constant]` on an argument, `#[differentiable(skip)]` on a field, or \
            `constant!(..)` around an expression"
)]
pub trait Differentiable {
    /// The type of this value's gradient, and of its tangent. A struct's has the same fields.
    type Gradient: Gradient<Adjoint = Self::Adjoint>;
    #[doc(hidden)]
    type Adjoint: Adjoint;
    /// A zero that remembers this value's lengths and shapes.
    #[doc(hidden)]
    fn blank(&self) -> Self::Adjoint;
}

/// The gradient of a [`Differentiable`] value. The derives implement it; an `impl` by hand is not supported.
pub trait Gradient: Clone + Debug + 'static {
    #[doc(hidden)]
    type Adjoint: Adjoint;
    /// The adjoint must have grown from a [`blank`](Differentiable::blank).
    #[doc(hidden)]
    fn from_adjoint(adjoint: Self::Adjoint) -> Self;
    #[doc(hidden)]
    fn into_adjoint(self) -> Self::Adjoint;

    /// Adds another gradient to this one, as for several batches before one step.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let mut sum = (Tensor::new([1.0_f32, 2.0]), 0.5_f64);
    /// sum.accumulate((Tensor::new([10.0, 20.0]), 0.25));
    /// assert_eq!((sum.0.to_array(), sum.1), ([11.0, 22.0], 0.75));
    /// ```
    ///
    /// # Panics
    /// If two tensors have different run-time sizes.
    fn accumulate(&mut self, other: Self) {
        let mut sum = self.clone().into_adjoint();
        sum.gain(other.into_adjoint());
        *self = Self::from_adjoint(sum);
    }
}

pub trait Adjoint: Clone + 'static {
    /// Not `zero`, which generic code over `Real` would find here, or confuse with that of another trait.
    fn lazy_zero() -> Self;
    /// `self += other`.
    fn gain(&mut self, other: Self);
    /// Visits each tensor and float, in the order of the fields.
    fn leaves(&mut self, visit: &mut impl FnMut(Leaf<'_>));

    #[inline]
    fn is_zero(&mut self) -> bool {
        let mut is_zero = true;
        self.leaves(&mut |leaf| {
            is_zero &= match leaf {
                Leaf::Tensor(slot) => slot.sum().is_none(),
                Leaf::Number(number) => *number == 0.0,
            }
        });
        is_zero
    }

    /// Gives a lazy zero the lengths of `zeros`, so that the leaves of the two line up.
    #[inline]
    fn widen_to(&mut self, zeros: &Self) {
        let sum = std::mem::replace(self, zeros.clone());
        self.gain(sum);
    }
}

pub enum Leaf<'a> {
    Tensor(&'a mut Slot),
    Number(&'a mut f64),
}

/// What each tensor of an adjoint holds, in order.
pub(crate) fn gather(adjoint: &mut impl Adjoint) -> Parts {
    let mut parts = Parts::new();
    adjoint.leaves(&mut |leaf| {
        if let Leaf::Tensor(slot) = leaf {
            parts.push(slot.sum().cloned());
        }
    });
    parts
}

/// Adds one part to each tensor of an adjoint, in order.
pub(crate) fn scatter(adjoint: &mut impl Adjoint, parts: impl IntoIterator<Item = Option<AnyTensor>>) {
    let mut parts = parts.into_iter();
    adjoint.leaves(&mut |leaf| {
        if let Leaf::Tensor(slot) = leaf {
            slot.gain(parts.next().flatten().into());
        }
    });
}

/// What a gradient can be asked for.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no gradient",
    label = "the gradient is taken with respect to this",
    note = "only floats have gradients; choose another argument with `#[differentiable(wrt(..))]`",
    note = "a struct needs `#[derive(Module)]` if it is a model, and `#[derive(Differentiable)]` if not"
)]
pub trait Variable {}

/// A result that `grad` accepts.
#[diagnostic::on_unimplemented(
    message = "`grad` needs a single float as the result, not `{Self}`",
    note = "reduce it with `.sum()` or `.mean()`, or use `vjp` or `jacobian`",
    note = "to return more values beside a loss, write `#[differentiable(aux)]` and put the loss first in a tuple"
)]
pub trait Seed: Differentiable {
    fn seed(&self) -> Self::Adjoint;
}

/// How [`Rebuild`] makes each part of the copy.
pub struct Rebuilder<'a> {
    pub(crate) tensor: &'a mut dyn FnMut(&AnyTensor) -> AnyTensor,
    /// With none, floats are copied. With one, they are made anew, so a dual number loses its tangent.
    pub(crate) number: Option<&'a mut dyn FnMut(f64) -> f64>,
}

impl<'a> Rebuilder<'a> {
    pub(crate) fn new(tensor: &'a mut dyn FnMut(&AnyTensor) -> AnyTensor) -> Self {
        Rebuilder { tensor, number: None }
    }
}

/// Copies a value with each tensor replaced, in the order of [`Adjoint::leaves`]. Unlike a clone, the copy stands
/// for the original: its parameters keep their identities, and it shares any running state.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be kept for a later derivative",
    note = "derive `Differentiable` or `Module` for it; its skipped fields must be `Clone`, and it may hold no reference"
)]
pub trait Rebuild: Differentiable {
    type Owned: Borrow<Self> + Rebuild<Owned = Self::Owned, Adjoint = Self::Adjoint, Gradient = Self::Gradient>;
    fn rebuild(&self, with: &mut Rebuilder<'_>) -> Self::Owned;
}

/// A value whose floats are all in tensors, where the tape can follow them.
#[diagnostic::on_unimplemented(
    message = "the tape follows tensors, and would lose the gradient of `{Self}`",
    note = "use a `Scalar` tensor in place of a plain float, or differentiate the code with `#[differentiable]`"
)]
pub trait TensorsOnly {}
