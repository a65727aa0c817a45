//! Dropout. With its mask fixed by a key, it is linear and its own transpose.

use super::{Linear, linear};
use crate::Result;
use crate::device::{Array, cpu};
use crate::graph::{AnyTensor, Call, Form, Saved, trace};

#[track_caller]
pub(crate) fn dropout(x: &AnyTensor, probability: f64, key: u64) -> Call {
    #[derive(Clone)]
    struct Dropout(f64, u64);
    impl Linear for Dropout {
        fn form(&self) -> Form {
            if self.0 == 0.0 { Form::Identity } else { Form::Opaque }
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            if self.0 == 0.0 { Ok(inputs[0].clone()) } else { cpu::dropout(inputs[0], self.0, self.1) }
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
