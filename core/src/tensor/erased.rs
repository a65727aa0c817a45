//! Values into and out of a tensor whose type is known only at run time.

use crate::Result;
use crate::device::{Array, Element, MAX_RANK, cpu};
use crate::error::ensure;
use crate::graph::AnyTensor;

impl AnyTensor {
    /// A tensor of these sizes, with the values in row-major order.
    ///
    /// Shape: `sizes`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x: Tensor<shape![2, 2], i32> = shapegrad::AnyTensor::from_slice(&[2, 2], &[1, 2, 3, 4])?.try_into()?;
    /// assert_eq!(x.to_array(), [[1, 2], [3, 4]]);
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the values do not fill the sizes, there are more than eight axes, or the tensor is too large to allocate.
    pub fn from_slice<E: Element>(sizes: &[usize], values: &[E]) -> Result<AnyTensor> {
        ensure!(sizes: sizes.len() <= MAX_RANK, "a tensor has at most {MAX_RANK} axes, not {}", sizes.len());
        let dims = crate::device::Dims::from(sizes);
        ensure!(sizes: dims.checked_count() == Some(values.len()), "{} elements do not fill shape {sizes:?}", values.len());
        Ok(Array::from_fn(dims, |position| values[position])?.placed()?.into())
    }

    /// The elements in row-major order, converted to `E` as `as` does.
    ///
    /// Shape: any. The result is flat.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(shapegrad::AnyTensor::from(Tensor::new([1.5, 2.5])).to_vec::<i64>(), [1, 2]);
    /// ```
    ///
    /// # Panics
    /// If the tensor's GPU has had a fault since it was last read.
    #[track_caller]
    pub fn to_vec<E: Element>(&self) -> Vec<E> {
        cpu::to_vec(&self.detach().cast(E::DTYPE).read("to_vec"))
    }
}
