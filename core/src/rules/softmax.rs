//! Softmax and its logarithm.

use super::fused::Gradients;
use super::{Fused, Over, extreme, fused};
use crate::Result;
use crate::device::{Array, Reduction, Scale, kernels};
use crate::graph::{AnyTensor, Call, Form, Saved, Wanted};

#[track_caller]
pub(crate) fn softmax(x: &AnyTensor, axis: usize) -> Call {
    fused("softmax", Softmax { axis, scale: Scale::Probability }, [x])
}

#[track_caller]
pub(crate) fn log_softmax(x: &AnyTensor, axis: usize) -> Call {
    fused("log_softmax", Softmax { axis, scale: Scale::Logarithm }, [x])
}

struct Softmax {
    axis: usize,
    scale: Scale,
}

impl Fused for Softmax {
    const READS_OUTPUT: bool = true;

    fn form(&self) -> Form {
        Form::Softmax { axis: self.axis, logarithm: self.scale == Scale::Logarithm }
    }

    fn plain(&self, inputs: &[AnyTensor]) -> AnyTensor {
        let (x, over) = (&inputs[0], Over::axis(self.axis).keeping());
        let shifted =
            if x.dims().count() == 0 { x.clone() } else { x - extreme(&x.detach(), over, Reduction::Max).run() };
        let weights = shifted.exp();
        match self.scale {
            Scale::Probability => &weights / weights.sum(over),
            Scale::Logarithm => shifted - weights.sum(over).log(),
        }
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        Ok(kernels::softmax(&inputs[0].with_last(self.axis), self.scale)?.with_last(self.axis))
    }

    fn run_backward(&self, saved: &Saved, cotangent: &Array, _: Wanted) -> Result<Gradients> {
        let [output, cotangent] = [saved.output().array(), cotangent].map(|array| array.with_last(self.axis));
        let gradient = kernels::softmax_backward(&output, &cotangent, self.scale)?;
        Ok([Some(gradient.with_last(self.axis))].into_iter().collect())
    }
}
