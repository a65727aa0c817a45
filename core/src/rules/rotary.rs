//! Rotary position embedding. It is a rotation, so its transpose turns back.

use super::{Linear, linear};
use crate::Result;
use crate::device::{Array, Rotation, kernels};
use crate::graph::{AnyTensor, Call, Form, Saved};

#[track_caller]
pub(crate) fn rotary(x: &AnyTensor, rotation: Rotation) -> Call {
    let (dims, base) = (x.dims(), rotation.base);
    assert!(
        dims[dims.len() - 1].is_multiple_of(2),
        "rotary: the last axis of shape {dims:?} does not split into pairs"
    );
    assert!(base > 0.0 && base.is_finite(), "rotary: the base must be a positive number, not {base}");
    linear("rotary", rotation, [x])
}

impl Linear for Rotation {
    fn form(&self) -> Form {
        let Rotation { interleaved, base, first_position, direction } = *self;
        Form::Rotary { interleaved, base, first_position: first_position as isize, direction }
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        kernels::rotate(inputs[0], *self)
    }

    fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
        rotary(&cotangent, Rotation { direction: -self.direction, ..*self }).run()
    }
}
