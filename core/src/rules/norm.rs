//! Layer norm, RMS norm and group norm.

use super::fused::Gradients;
use super::{Fused, Over, composed, fused};
use crate::Result;
use crate::device::{Array, Dims, RowNorm, kernels};
use crate::graph::{AnyTensor, Call, Form, Saved, Wanted};

/// A norm's weight and bias, if it has them.
pub(crate) type Affine<'a> = [Option<&'a AnyTensor>; 2];

/// Which of a weight and a bias end a call's inputs.
#[derive(Clone, Copy)]
pub(super) struct AffineInputs(pub [bool; 2]);

impl AffineInputs {
    /// Checks that each has the sizes `expected`.
    #[track_caller]
    pub fn checked(name: &str, x: &AnyTensor, affine: Affine, expected: &[usize], eps: f64) -> AffineInputs {
        assert!(eps >= 0.0, "{name}: eps must be 0 or more, not {eps}");
        for (role, part) in ["weight", "bias"].into_iter().zip(affine) {
            if let Some(found) = part.map(AnyTensor::dims).filter(|found| ***found != *expected) {
                panic!("{name}: an input of shape {:?} needs a {role} of shape {expected:?}, not {found:?}", x.dims());
            }
        }
        AffineInputs(affine.map(|part| part.is_some()))
    }

    pub fn pick<T>(self, inputs: &[T]) -> [Option<&T>; 2] {
        let [has_weight, has_bias] = self.0;
        let end = inputs.len() - usize::from(has_bias);
        [has_weight.then(|| &inputs[end - 1]), has_bias.then(|| &inputs[end])]
    }

    /// Scales and shifts `normal` by the weight and the bias, seen with the sizes `dims`.
    pub fn apply(self, normal: AnyTensor, inputs: &[AnyTensor], dims: Dims) -> AnyTensor {
        let [weight, bias] = self.pick(inputs);
        let scaled = weight.into_iter().fold(normal, |normal, weight| normal * weight.reshape(dims));
        bias.into_iter().fold(scaled, |scaled, bias| scaled + bias.reshape(dims))
    }

    /// Those of the two gradients that have an input.
    pub fn present<T>(self, gradients: [T; 2]) -> impl Iterator<Item = T> {
        gradients.into_iter().zip(self.0).filter_map(|(gradient, is_present)| is_present.then_some(gradient))
    }
}

/// `x` less its mean. A constant estimate goes first, so that a large offset costs no digits.
pub(super) fn centred(x: &AnyTensor, over: Over) -> AnyTensor {
    let near_zero = x - x.detach().mean(over);
    &near_zero - near_zero.mean(over)
}

pub(super) fn over_root_mean_square(x: &AnyTensor, over: Over, eps: f64) -> AnyTensor {
    x * (x.square().mean(over) + eps).rsqrt()
}

/// The sizes under which one value per channel broadcasts against `[batch, channels, ..]`.
pub(super) fn per_channel(dims: &Dims) -> Dims {
    Dims::filled(dims.len() - 1, 1).with(0, dims[1])
}

/// Normalises over the last `axes` axes.
#[track_caller]
pub(crate) fn layer_norm(x: &AnyTensor, axes: usize, affine: Affine, eps: f64) -> Call {
    trailing("layer_norm", x, axes, affine, RowNorm { centred: true, eps })
}

#[track_caller]
pub(crate) fn rms_norm(x: &AnyTensor, axes: usize, weight: Option<&AnyTensor>, eps: f64) -> Call {
    trailing("rms_norm", x, axes, [weight, None], RowNorm { centred: false, eps })
}

#[track_caller]
fn trailing(name: &'static str, x: &AnyTensor, axes: usize, affine: Affine, norm: RowNorm) -> Call {
    let (leading, normalised) = x.dims().split_at(x.rank() - axes);
    let op = Trailing {
        axes,
        norm,
        affine: AffineInputs::checked(name, x, affine, normalised, norm.eps),
        matrix: [leading.iter().product(), normalised.iter().product()].into(),
    };
    fused(name, op, [x].into_iter().chain(affine.into_iter().flatten()))
}

struct Trailing {
    axes: usize,
    norm: RowNorm,
    affine: AffineInputs,
    /// The input's sizes with each set of values that is normalised together as one row.
    matrix: Dims,
}

impl Trailing {
    /// A weight or a bias as a contiguous row, or the row that has no effect.
    fn row(&self, x: &Array, part: Option<&Array>, neutral: f64) -> Result<Array> {
        part.map_or_else(|| x.filled([self.matrix[1]].into(), neutral), Array::contiguous)
    }
}

impl Fused for Trailing {
    fn form(&self) -> Form {
        Form::RowNorm { axes: self.axes, centred: self.norm.centred, eps: self.norm.eps, affine: self.affine.0 }
    }

    fn plain(&self, inputs: &[AnyTensor]) -> AnyTensor {
        let (rows, over) = (inputs[0].reshape(self.matrix), Over::axis(1).keeping());
        let rows = if self.norm.centred { centred(&rows, over) } else { rows };
        let normal = over_root_mean_square(&rows, over, self.norm.eps);
        self.affine.apply(normal, inputs, [self.matrix[1]].into()).reshape(*inputs[0].dims())
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let (x, [weight, bias]) = (inputs[0], self.affine.pick(inputs));
        let (weight, bias) = (self.row(x, weight.copied(), 1.0)?, self.row(x, bias.copied(), 0.0)?);
        kernels::row_norm(self.norm, &x.reshaped(self.matrix)?, &weight, &bias)?.into_reshaped(*x.dims())
    }

    fn run_backward(&self, saved: &Saved, cotangent: &Array, wanted: Wanted) -> Result<Gradients> {
        let inputs = saved.all_inputs();
        let (x, [weight, _]) = (inputs[0].array().reshaped(self.matrix)?, self.affine.pick(&inputs));
        let weight = self.row(&x, weight.map(AnyTensor::array), 1.0)?;
        let [of_x, of_weight, of_bias] =
            kernels::row_norm_backward(self.norm, &x, &weight, &cotangent.reshaped(self.matrix)?)?;
        let gradients = [of_x].into_iter().chain(self.affine.present([of_weight, of_bias])).enumerate();
        gradients.map(|(i, part)| wanted.has(i).then(|| part.into_reshaped(*inputs[i].dims())).transpose()).collect()
    }
}

/// Normalises each item of `[batch, channels, ..]` over each of `groups` runs of channels.
#[track_caller]
pub(crate) fn group_norm(x: &AnyTensor, groups: usize, affine: Affine, eps: f64) -> Call {
    let dims = *x.dims();
    let (batch, channels, plane) = dims.around(1);
    assert!(
        groups > 0 && channels.is_multiple_of(groups),
        "group_norm: the {channels} channels of shape {dims:?} do not split into {groups} equal groups"
    );
    let parts = AffineInputs::checked("group_norm", x, affine, &[channels], eps);
    composed("group_norm", [x].into_iter().chain(affine.into_iter().flatten()), move |inputs| {
        let normal = layer_norm(&inputs[0].reshape([batch, groups, channels / groups * plane]), 1, [None; 2], eps);
        parts.apply(normal.run().reshape(dims), inputs, per_channel(&dims))
    })
}
