//! Reading at the indices that a tensor holds, and its transpose, adding at them.

use super::{Linear, linear};
use crate::Result;
use crate::device::{Array, Dims, cpu};
use crate::graph::{AnyTensor, Call, Saved};

/// The entries of an axis at `indices`, whose axes take its place.
#[track_caller]
pub(crate) fn index_select(x: &AnyTensor, axis: usize, indices: &AnyTensor) -> Call {
    #[derive(Clone)]
    struct Select(usize, Dims);
    impl Linear for Select {
        const ONLY_MOVES: bool = true;
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let Select(axis, dims) = *self;
            let indices = cpu::checked_indices(inputs[1], dims[axis], "index")?;
            let result = [&dims[..axis], indices.dims(), &dims[axis + 1..]].into_iter().flatten().copied().collect();
            cpu::index_select(inputs[0], axis, indices.values())?.into_reshaped(result)
        }
        fn transpose(&self, saved: &Saved, cotangent: AnyTensor) -> AnyTensor {
            linear("index_add", Add(self.0, self.1), [&cotangent, saved.input(1)]).run()
        }
    }

    #[derive(Clone)]
    struct Add(usize, Dims);
    impl Linear for Add {
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let Add(axis, dims) = *self;
            cpu::index_add(inputs[0], axis, cpu::checked_indices(inputs[1], dims[axis], "index")?.values(), dims)
        }
        fn transpose(&self, saved: &Saved, cotangent: AnyTensor) -> AnyTensor {
            index_select(&cotangent, self.0, saved.input(1)).run()
        }
    }
    linear("index_select", Select(axis, *x.dims()), [x, indices])
}
