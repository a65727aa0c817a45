//! The fully connected layer.

use super::{Fill, Init, Module, Param, Setup};
use crate::device::Float;
use crate::error::ensure;
use crate::shape::{Const, Dim, Ends, WithLast};
use crate::{Result, Tensor};
use shapegrad_macros::differentiable;

/// A fully connected layer from `I` features to `O`, of fixed sizes.
pub type Linear<const I: usize, const O: usize, E = f32> = LinearOf<Const<I>, Const<O>, E>;

/// `x @ weight.t() + bias`, from `[.., I]` to `[.., O]`. Either axis can be fixed or named.
///
/// As in PyTorch, both parameters start uniform within `1 / sqrt(I)`. For no bias in a derived model, mark the field
/// `#[module(adjust = Linear::without_bias)]`.
#[derive(Clone, Debug, Module)]
#[module(custom_init)]
pub struct LinearOf<I: Dim, O: Dim, E: Float = f32> {
    /// One row for each output.
    pub weight: Param<(O, I), E>,
    /// One entry for each output.
    pub bias: Option<Param<(O,), E>>,
}

impl<I: Dim, O: Dim, E: Float> LinearOf<I, O, E> {
    /// A layer with these values. It is an error if they differ in the size of a named `O`.
    pub fn from_tensors(weight: Tensor<(O, I), E>, bias: Option<Tensor<(O,), E>>) -> Result<Self> {
        if let Some(bias) = &bias {
            let (own, given) = (weight.sizes(), bias.sizes());
            ensure!(own[0] == given[0], "a weight of shape {own:?} does not fit a bias of shape {given:?}");
        }
        Ok(LinearOf { weight: Param::new(weight), bias: bias.map(Param::new) })
    }

    /// The same layer with no bias.
    #[must_use]
    pub fn without_bias(self) -> Self {
        LinearOf { bias: None, ..self }
    }
}

#[differentiable]
impl<I: Dim, O: Dim, E: Float> LinearOf<I, O, E> {
    /// Applies the layer to the last axis.
    #[track_caller]
    pub fn forward<S: Ends<I>>(&self, x: &Tensor<S, E>) -> Tensor<WithLast<S, O>, E> {
        x.linear(&self.weight, self.bias.as_deref())
    }
}

#[diagnostic::do_not_recommend]
impl<I: Dim, O: Dim, E: Float> Init for LinearOf<I, O, E> {
    fn build(setup: &mut Setup<'_>) -> Result<Self> {
        let fill = Fill::fan_in(setup.axis::<I>()?.size());
        Ok(LinearOf { weight: setup.param(fill)?, bias: Some(setup.param(fill)?) })
    }
}
