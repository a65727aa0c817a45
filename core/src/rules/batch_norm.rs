//! Batch norm, by a batch's own statistics or by given ones.

use super::fused::Gradients;
use super::norm::{Affine, AffineInputs, centred, over_root_mean_square, per_channel};
use super::{Fused, Over, fused};
use crate::Result;
use crate::device::{Array, ChannelNorm, Statistics, kernels};
use crate::graph::{AnyTensor, Call, Form, Origin, Saved, Wanted, same_device, trace};

/// Normalises each channel of `[batch, channels, ..]` by a given mean and variance.
#[track_caller]
pub(crate) fn batch_norm(x: &AnyTensor, statistics: [&AnyTensor; 2], affine: Affine, eps: f64) -> Call {
    let op = BatchNorm { affine: checked(x, statistics, affine, eps), eps, measured: None };
    fused("batch_norm", op, [x].into_iter().chain(statistics).chain(affine.into_iter().flatten()))
}

/// Normalises each channel by the batch's own mean and variance. Also returns the running ones, moved towards them.
#[track_caller]
pub(crate) fn batch_norm_train(
    x: &AnyTensor,
    running: [&AnyTensor; 2],
    affine: Affine,
    momentum: f64,
    eps: f64,
) -> (Call, [AnyTensor; 2]) {
    trace::refuse("batch_norm", "is in training mode; call `eval` on the model first");
    let (parts, (batch, _, plane)) = (checked(x, running, affine, eps), x.dims().around(1));
    assert!((0.0..=1.0).contains(&momentum), "batch_norm: the momentum must be from 0 to 1, not {momentum}");
    assert!(
        batch * plane != 1,
        "batch_norm: shape {:?} has one value per channel, which has no variance; \
         train on larger batches, or use evaluation mode",
        x.dims()
    );
    let measure = || -> Result<_> {
        same_device([x, running[0], running[1]].map(AnyTensor::array))?;
        let wide = |tensor: &AnyTensor| kernels::cast(tensor.array(), x.dtype().computed_as());
        let (statistics, moved) =
            kernels::measure_channels(&wide(x)?, [&wide(running[0])?, &wide(running[1])?], momentum)?;
        let narrow = |part: usize| kernels::cast(&moved[part], running[part].dtype()).map(AnyTensor::from);
        Ok((statistics, [narrow(0)?, narrow(1)?]))
    };
    let origin = Origin::here("batch_norm");
    let (statistics, running) = match origin.blamed(measure) {
        Ok(measured) => measured,
        Err(error) => origin.fail(error),
    };
    let op = BatchNorm { affine: parts, eps, measured: Some(statistics) };
    (fused("batch_norm", op, [x].into_iter().chain(affine.into_iter().flatten())), running)
}

#[track_caller]
fn checked(x: &AnyTensor, statistics: [&AnyTensor; 2], affine: Affine, eps: f64) -> AffineInputs {
    let (dims, expected) = (x.dims(), &x.dims()[1..2]);
    for (role, found) in ["mean", "variance"].into_iter().zip(statistics.map(AnyTensor::dims)) {
        assert!(
            **found == *expected,
            "batch_norm: an input of shape {dims:?} needs a {role} of shape {expected:?}, not {found:?}"
        );
    }
    AffineInputs::checked("batch_norm", x, affine, expected, eps)
}

struct BatchNorm {
    affine: AffineInputs,
    eps: f64,
    /// The batch's own statistics. Without them, the second and third inputs are the mean and the variance.
    measured: Option<Statistics>,
}

impl BatchNorm {
    fn with_kernel<R>(&self, inputs: &[&Array], body: impl FnOnce(ChannelNorm<'_>) -> R) -> R {
        let given = || Statistics { mean: inputs[1].clone(), rest_of_mean: None, variance: inputs[2].clone() };
        let statistics = &self.measured.clone().unwrap_or_else(given);
        body(ChannelNorm { x: inputs[0], statistics, weight: self.affine.pick(inputs)[0].copied(), eps: self.eps })
    }
}

impl Fused for BatchNorm {
    fn form(&self) -> Form {
        if self.measured.is_some() { Form::Opaque } else { Form::BatchNorm { eps: self.eps, affine: self.affine.0 } }
    }

    fn plain(&self, inputs: &[AnyTensor]) -> AnyTensor {
        let (x, aligned) = (&inputs[0], per_channel(inputs[0].dims()));
        let normal = if self.measured.is_some() {
            let over = Over { axes: (0..x.rank()).filter(|&axis| axis != 1).collect(), keepdim: true };
            over_root_mean_square(&centred(x, over), over, self.eps)
        } else {
            (x - inputs[1].reshape(aligned)) * (inputs[2].reshape(aligned) + self.eps).rsqrt()
        };
        self.affine.apply(normal, inputs, aligned)
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        self.with_kernel(inputs, |norm| kernels::batch_norm(norm, self.affine.pick(inputs)[1].copied()))
    }

    fn run_backward(&self, saved: &Saved, cotangent: &Array, wanted: Wanted) -> Result<Gradients> {
        let inputs: Vec<&Array> = saved.inputs.iter().flatten().map(AnyTensor::array).collect();
        let (of_x, [of_mean, of_variance, of_weight, of_bias]) =
            self.with_kernel(&inputs, |norm| kernels::batch_norm_backward(norm, cotangent, wanted.has(0)))?;
        let statistics = [of_mean, of_variance].into_iter().filter(|_| self.measured.is_none());
        let vectors = (1..).zip(statistics.chain(self.affine.present([of_weight, of_bias])));
        Ok([of_x].into_iter().chain(vectors.map(|(input, vector)| wanted.has(input).then_some(vector))).collect())
    }
}
