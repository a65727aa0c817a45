//! Conversions to and from the `ndarray` crate.

use crate::device::Element;
use crate::graph::AnyTensor;
use crate::shape::Shape;
use crate::{Result, Tensor};
use ndarray::{Array, ArrayRef, Dimension, IntoDimension};

impl<S: Shape, E: Element> Tensor<S, E> {
    /// A copy of an array or a view, in any layout.
    ///
    /// Shape: `S`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::<shape![2, 2], i32>::from_ndarray(&ndarray::array![[1, 2], [3, 4]])?;
    /// assert_eq!(x.to_array(), [[1, 2], [3, 4]]);
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the array's shape is not `S`.
    pub fn from_ndarray(array: &ArrayRef<E, impl Dimension>) -> Result<Self> {
        let row_major = array.as_standard_layout();
        AnyTensor::from_slice(array.shape(), row_major.as_slice().expect("the layout is standard"))?.try_into()
    }

    /// A copy as an array of the same rank.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([[1, 2], [3, 4]]).to_ndarray(), ndarray::array![[1, 2], [3, 4]]);
    /// ```
    pub fn to_ndarray(&self) -> Array<E, <S::Index as IntoDimension>::Dim>
    where
        S::Index: IntoDimension,
    {
        Array::from_shape_vec(self.sizes(), self.to_vec()).expect("a tensor's elements fill its shape")
    }
}
