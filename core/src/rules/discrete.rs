//! Ops whose results are integers or bools, and so have no derivative.

use super::broadcast;
use crate::Result;
use crate::device::{Array, Comparison, Logic, kernels};
use crate::graph::{AnyTensor, Call, Form, Keeps, Op, Parts, Saved, Wanted};

struct Discrete<K> {
    kernel: K,
    reads_as_stored: bool,
}

impl<K: Fn(&[&Array]) -> Result<Array> + Send + Sync + 'static> Op for Discrete<K> {
    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        (self.kernel)(inputs)
    }

    fn only_moves(&self) -> bool {
        self.reads_as_stored
    }

    fn keeps(&self, _: Wanted) -> Keeps {
        Keeps::NOTHING
    }

    fn pull(&self, saved: &Saved, _: AnyTensor, _: Wanted) -> Parts {
        saved.inputs.iter().map(|_| None).collect()
    }

    fn push(&self, _: &Saved, _: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        None
    }
}

/// An op that is its kernel and nothing else. The inputs arrive widened, as [`Op::run`] says.
#[track_caller]
pub(crate) fn discrete<'a>(
    name: &'static str,
    inputs: impl IntoIterator<Item = &'a AnyTensor>,
    kernel: impl Fn(&[&Array]) -> Result<Array> + Send + Sync + 'static,
) -> Call {
    Call::new(name, Discrete { kernel, reads_as_stored: false }, inputs)
}

/// Two operands that broadcast. Integers of different types compare exactly.
#[track_caller]
pub(crate) fn compare(name: &'static str, comparison: Comparison, a: &AnyTensor, b: &AnyTensor) -> Call {
    let dims = broadcast(name, &[a.dims(), b.dims()]);
    discrete(name, [a, b], move |inputs| kernels::compare(comparison, dims, inputs[0], inputs[1]))
        .described(|| Form::Compare(comparison))
}

/// Two masks that broadcast.
#[track_caller]
pub(crate) fn logic(name: &'static str, logic: Logic, a: &AnyTensor, b: &AnyTensor) -> Call {
    let dims = broadcast(name, &[a.dims(), b.dims()]);
    let kernel = move |inputs: &[&Array]| kernels::logic(logic, dims, inputs[0], inputs[1]);
    Call::new(name, Discrete { kernel, reads_as_stored: true }, [a, b]).described(|| Form::Logic(logic))
}

#[track_caller]
pub(crate) fn logical_not(mask: &AnyTensor) -> Call {
    logic("logical_not", Logic::Xor, mask, &mask.scalar_like(1.0))
}

impl AnyTensor {
    #[track_caller]
    pub(crate) fn compare(&self, comparison: Comparison, other: &AnyTensor) -> AnyTensor {
        compare("compare", comparison, self, other).run()
    }
}
