//! The fully connected layer.

use super::{Fill, Init, Layer, Module, Param, Setup};
use crate::device::Float;
use crate::error::ensure;
use crate::shape::{Const, Dim, Ends, WithLast};
use crate::{Result, Tensor};
use shapegrad_macros::differentiable;

/// A fully connected layer from `I` features to `O`, of fixed sizes. See [`LinearOf`].
///
/// ```
/// # use shapegrad::prelude::*;
/// let layer = Linear::<2, 1>::from_tensors(Tensor::new([[1.0, 2.0]]), Some(Tensor::new([10.0])))?;
/// let y: Tensor<shape![2, 1]> = layer.forward(&Tensor::new([[1.0, 1.0], [0.0, 3.0]]));
/// assert_eq!(y.to_vec(), [13.0, 16.0]);
/// # Ok::<(), shapegrad::Error>(())
/// ```
pub type Linear<const I: usize, const O: usize, E = f32> = LinearOf<Const<I>, Const<O>, E>;

/// `x @ weight.t() + bias`, from `[.., I]` to `[.., O]`. Either axis can be fixed or named.
///
/// As in PyTorch, both parameters start uniform within `1 / sqrt(I)`. For no bias in a derived model, mark the field
/// `#[module(adjust = Linear::without_bias)]`.
///
/// ```
/// # use shapegrad::prelude::*;
/// dims!(Width);
/// let layer = nn::LinearOf::<Width, Const<10>>::init_with(Width(48), &mut Rng::new(0))?;
/// assert_eq!(layer.weight.sizes(), [10, 48]);
/// # Ok::<(), shapegrad::Error>(())
/// ```
#[derive(Clone, Debug, Module)]
#[module(custom_init)]
#[non_exhaustive]
pub struct LinearOf<I: Dim, O: Dim, E: Float = f32> {
    /// One row for each output.
    pub weight: Param<(O, I), E>,
    /// One entry for each output.
    pub bias: Option<Param<(O,), E>>,
}

impl<I: Dim, O: Dim, E: Float> LinearOf<I, O, E> {
    /// A layer with these values.
    ///
    /// # Errors
    /// If they differ in the size of a named `O`.
    pub fn from_tensors(weight: Tensor<(O, I), E>, bias: Option<Tensor<(O,), E>>) -> Result<Self> {
        if let Some(bias) = &bias {
            let (own, given) = (weight.sizes(), bias.sizes());
            ensure!(sizes: own[0] == given[0], "a weight of shape {own:?} does not fit a bias of shape {given:?}");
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

#[differentiable]
impl<I: Dim, O: Dim, S: Ends<I>, E: Float> Layer<Tensor<S, E>> for LinearOf<I, O, E> {
    type Output = Tensor<WithLast<S, O>, E>;

    #[track_caller]
    fn forward(&self, x: &Tensor<S, E>) -> Self::Output {
        LinearOf::forward(self, x)
    }
}

#[diagnostic::do_not_recommend]
impl<I: Dim, O: Dim, E: Float> Init for LinearOf<I, O, E> {
    fn build(setup: &mut Setup<'_>) -> Result<Self> {
        let fill = Fill::fan_in(setup.axis::<I>()?.size());
        Ok(LinearOf { weight: setup.param(fill)?, bias: Some(setup.param(fill)?) })
    }
}
