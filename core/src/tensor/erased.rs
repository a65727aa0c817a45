//! Values into and out of a tensor whose type is known only at run time.

use crate::Result;
use crate::device::{Array, Element, MAX_RANK, cpu};
use crate::error::ensure;
use crate::graph::AnyTensor;

impl AnyTensor {
    /// A tensor of these sizes, with the values in row-major order. It is an error if they do not fill it.
    pub fn from_slice<E: Element>(sizes: &[usize], values: &[E]) -> Result<AnyTensor> {
        ensure!(sizes.len() <= MAX_RANK, "a tensor has at most {MAX_RANK} axes, not {}", sizes.len());
        let dims = crate::device::Dims::from(sizes);
        ensure!(dims.checked_count() == Some(values.len()), "{} elements do not fill shape {sizes:?}", values.len());
        Ok(Array::from_fn(dims, |position| values[position])?.placed()?.into())
    }

    /// The elements in row-major order, converted to `E` as `as` does.
    #[track_caller]
    pub fn to_vec<E: Element>(&self) -> Vec<E> {
        cpu::to_vec(&self.detach().cast(E::DTYPE).read("to_vec"))
    }
}
