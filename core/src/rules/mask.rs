//! Choosing between two tensors by a mask. Nothing is multiplied, so an infinity that is not chosen makes no NaN.

use super::broadcast;
use crate::Result;
use crate::device::{Array, Dims, kernels};
use crate::graph::{AnyTensor, Call, Form, Keeps, Op, Parts, Saved, Wanted};

/// `x` where the mask is set, and `other` elsewhere. All three broadcast.
#[track_caller]
pub(crate) fn choose(x: &AnyTensor, mask: &AnyTensor, other: &AnyTensor) -> Call {
    let dims = broadcast("where", &[x.dims(), mask.dims(), other.dims()]);
    Call::new("where", Choose { keeps_set: true, dims, operands: [*x.dims(), *other.dims()] }, [x, mask, other])
}

/// `x` with `value` where the mask is set. The mask and the value broadcast to `x`.
#[track_caller]
pub(crate) fn masked_fill(x: &AnyTensor, mask: &AnyTensor, value: &AnyTensor) -> Call {
    let dims = *x.dims();
    for other in [mask.dims(), value.dims()] {
        assert!(Dims::broadcast(&dims, other) == Some(dims), "masked_fill: cannot expand {other:?} to {dims:?}");
    }
    Call::new("masked_fill", Choose { keeps_set: false, dims, operands: [dims, *value.dims()] }, [x, mask, value])
}

/// The inputs are a tensor, the mask and the other tensor.
#[derive(Clone)]
struct Choose {
    /// Whether the first tensor is taken where the mask is set, or where it is clear.
    keeps_set: bool,
    dims: Dims,
    operands: [Dims; 2],
}

impl Choose {
    /// The same choice between two other tensors, of which a missing one is zero.
    fn between(&self, first: Option<&AnyTensor>, mask: &AnyTensor, second: Option<&AnyTensor>) -> Option<AnyTensor> {
        let zero = first.or(second)?.scalar_like(0.0);
        let (first, second) = (first.unwrap_or(&zero), second.unwrap_or(&zero));
        let op = Choose { operands: [*first.dims(), *second.dims()], ..*self };
        Some(Call::new("where", op, [first, mask, second]).run())
    }
}

impl Op for Choose {
    fn form(&self) -> Form {
        Form::Choose { keeps_set: self.keeps_set }
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let (then, otherwise) = if self.keeps_set { (inputs[0], inputs[2]) } else { (inputs[2], inputs[0]) };
        kernels::choose(self.dims, then, inputs[1], otherwise)
    }

    fn only_moves(&self) -> bool {
        true
    }

    fn keeps(&self, _: Wanted) -> Keeps {
        Keeps { inputs: Wanted(0b010), output: false }
    }

    fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        let first = self.between(wanted.has(0).then_some(&cotangent), saved.input(1), None);
        let second = self.between(None, saved.input(1), wanted.has(2).then_some(&cotangent));
        [first.map(|part| part.sum_to(&self.operands[0])), None, second.map(|part| part.sum_to(&self.operands[1]))]
            .into()
    }

    fn push(&self, saved: &Saved, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        self.between(tangents[0].as_ref(), saved.input(1), tangents[2].as_ref())
    }
}

impl AnyTensor {
    /// This tensor where the mask is set, and `other` elsewhere.
    #[track_caller]
    pub(crate) fn choose(&self, mask: &AnyTensor, other: &AnyTensor) -> AnyTensor {
        choose(self, mask, other).run()
    }
}
