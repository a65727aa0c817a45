//! Random tensors, and dropout. With its mask fixed by a key, that is linear and its own transpose.

use super::{Linear, linear};
use crate::device::{Array, Noise, kernels};
use crate::graph::{AnyTensor, Call, Form, Origin, Saved, replay, trace};
use crate::{Result, Rng};

#[track_caller]
pub(crate) fn dropout(x: &AnyTensor, probability: f64, key: u64) -> Call {
    #[derive(Clone)]
    struct Dropout(f64, u64);
    impl Linear for Dropout {
        fn form(&self) -> Form {
            if self.0 == 0.0 { Form::Identity } else { Form::Opaque }
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            if self.0 == 0.0 { Ok(inputs[0].clone()) } else { kernels::dropout(inputs[0], self.0, self.1) }
        }
        fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
            linear("dropout", self.clone(), [&cotangent]).run()
        }
    }
    check_probability(probability);
    if probability > 0.0 {
        trace::refuse("dropout", "draws random numbers; call `eval` on the model first");
    }
    linear("dropout", Dropout(probability, key), [x])
}

#[track_caller]
pub(crate) fn check_probability(probability: f64) {
    assert!((0.0..=1.0).contains(&probability), "dropout: the probability must be from 0 to 1, not {probability}");
}

/// Random numbers of this tensor's sizes, which are made on its device.
#[track_caller]
pub(crate) fn noise(name: &'static str, like: &AnyTensor, noise: Noise, rng: &mut Rng) -> Call {
    trace::refuse(name, crate::random::DRAWS);
    let (origin, key) = (Origin::here(name), replay::draw(|| rng.bits()));
    match origin.blamed(|| kernels::cast(&kernels::noise(like.array(), noise, key)?, like.dtype())) {
        Ok(array) => Call::composed(name, [like], |_| array.into()),
        Err(error) => origin.fail(error),
    }
}
