//! The two places where values cross between a tensor and the memory that files are read into and written from.

use crate::Result;
use crate::device::Array;
use crate::graph::AnyTensor;

/// A tensor's values, row-major and in host memory.
pub(super) fn fetch(tensor: &AnyTensor) -> Result<Array> {
    tensor.array().contiguous()
}

/// Values that were read, as a tensor that can stand where `neighbour` does.
pub(super) fn place(values: Array, _neighbour: &AnyTensor) -> Result<AnyTensor> {
    Ok(values.into())
}
