//! Ops that are linear in their first input. Each is its own forward derivative, so it states only its transpose.

use crate::Result;
use crate::device::Array;
use crate::graph::{AnyTensor, Call, Form, Keeps, Op, Parts, Saved, Wanted, parts};

/// Any further inputs are constants, such as indices.
pub(crate) trait Linear: Clone + Send + Sync + 'static {
    /// See [`Op::only_moves`].
    const ONLY_MOVES: bool = false;
    /// See [`Op::form`].
    fn form(&self) -> Form {
        Form::Opaque
    }
    fn run(&self, inputs: &[&Array]) -> Result<Array>;
    /// `saved` holds the inputs after the first.
    fn transpose(&self, saved: &Saved, cotangent: AnyTensor) -> AnyTensor;
}

#[track_caller]
pub(crate) fn linear<'a>(
    name: &'static str,
    map: impl Linear,
    inputs: impl IntoIterator<Item = &'a AnyTensor>,
) -> Call {
    Call::new(name, LinearOp(map, name), inputs)
}

/// See [`Call::now`].
#[inline]
#[track_caller]
pub(super) fn linear_now(name: &'static str, map: impl Linear, input: &AnyTensor) -> AnyTensor {
    Call::now(name, LinearOp(map, name), [input])
}

struct LinearOp<L>(L, &'static str);

impl<L: Linear> Op for LinearOp<L> {
    fn form(&self) -> Form {
        self.0.form()
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        self.0.run(inputs)
    }

    fn only_moves(&self) -> bool {
        L::ONLY_MOVES
    }

    fn keeps(&self, _: Wanted) -> Keeps {
        Keeps { inputs: Wanted(!1), output: false }
    }

    fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        let mut gradient = wanted.has(0).then(|| self.0.transpose(saved, cotangent));
        parts(saved.inputs.len(), |_| gradient.take())
    }

    fn push(&self, saved: &Saved, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        let inputs = [tangents[0].as_ref()?].into_iter().chain(saved.inputs[1..].iter().flatten());
        Some(linear(self.1, self.0.clone(), inputs).run())
    }
}
