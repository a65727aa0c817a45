//! The two places where values cross between a tensor and the memory that files are read into and written from.

use crate::Result;
use crate::device::{Array, Device};
use crate::graph::AnyTensor;

/// A tensor's values, row-major and in host memory.
pub(crate) fn fetch(tensor: &AnyTensor) -> Result<Array> {
    tensor.array().on(Device::CPU)?.contiguous()
}

/// Values that were read, as a tensor that can stand where `neighbour` does.
pub(super) fn place(values: Array, neighbour: &AnyTensor) -> Result<AnyTensor> {
    Ok(values.on(neighbour.device())?.into())
}
