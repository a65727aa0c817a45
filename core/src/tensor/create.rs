//! Making tensors.

use super::Tensor;
use crate::Result;
use crate::device::{Array, Device, Dims, Element, kernels};
use crate::graph::{AnyTensor, Call, Origin};
use crate::shape::{Dim, Named, Shape, SizeList, Sizes, check};
use shapegrad_macros::primitive;

/// A form that ends in `_with` takes the sizes of run-time axes.
impl<S: Shape, E: Element> Tensor<S, E> {
    /// A tensor of zeros.
    ///
    /// Shape: `S`, every axis of which must be fixed.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::<shape![2, 3]>::zeros().to_array(), [[0.0; 3]; 2]);
    /// ```
    ///
    /// # Panics
    /// If the tensor is too large to allocate.
    #[track_caller]
    pub fn zeros() -> Self {
        const { check::enforce(check::fixed("zeros", S::AXES)) };
        or_fail("zeros", Self::zeros_with(()))
    }

    /// [`zeros`](Self::zeros) for a shape with run-time axes.
    ///
    /// Shape: `S`, whose run-time axes take their sizes from `sizes`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Batch);
    /// let x = Tensor::<shape![Batch, 2]>::zeros_with(Batch(3))?;
    /// assert_eq!((x.sizes(), x.to_vec()), ([3, 2], vec![0.0; 6]));
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `sizes` lacks an axis, or the tensor is too large to allocate.
    pub fn zeros_with(sizes: impl Sizes) -> Result<Self> {
        Self::full_with(sizes, E::default())
    }

    /// A tensor of ones.
    ///
    /// Shape: `S`, every axis of which must be fixed.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::<shape![2, 3]>::ones().to_array(), [[1.0; 3]; 2]);
    /// ```
    ///
    /// # Panics
    /// If the tensor is too large to allocate.
    #[track_caller]
    pub fn ones() -> Self {
        const { check::enforce(check::fixed("ones", S::AXES)) };
        or_fail("ones", Self::ones_with(()))
    }

    /// [`ones`](Self::ones) for a shape with run-time axes.
    ///
    /// Shape: `S`, whose run-time axes take their sizes from `sizes`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Batch, Seq);
    /// let x = Tensor::<shape![Batch, Seq]>::ones_with((Batch(3), Seq(2)))?;
    /// assert_eq!((x.sizes(), x.to_vec()), ([3, 2], vec![1.0; 6]));
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `sizes` lacks an axis, or the tensor is too large to allocate.
    pub fn ones_with(sizes: impl Sizes) -> Result<Self> {
        Self::full_with(sizes, E::from_integer(1))
    }

    /// A tensor with `value` everywhere.
    ///
    /// Shape: `S`, every axis of which must be fixed.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::<shape![3]>::full(0.5).to_array(), [0.5, 0.5, 0.5]);
    /// ```
    ///
    /// # Panics
    /// If the tensor is too large to allocate.
    #[track_caller]
    pub fn full(value: E) -> Self {
        const { check::enforce(check::fixed("full", S::AXES)) };
        or_fail("full", Self::full_with((), value))
    }

    /// [`full`](Self::full) for a shape with run-time axes.
    ///
    /// Shape: `S`, whose run-time axes take their sizes from `sizes`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::<shape![Dyn]>::full_with(Dyn(2), 0.5)?.to_vec(), [0.5, 0.5]);
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `sizes` lacks an axis, or the tensor is too large to allocate.
    pub fn full_with(sizes: impl Sizes, value: E) -> Result<Self> {
        Ok(Tensor::from_raw(
            kernels::full(Device::default(), Self::dims_from(&sizes.list())?, value)?.or_fault()?.into(),
        ))
    }

    /// The numbers 0, 1, 2 and so on in row-major order, converted as `as` does.
    ///
    /// Shape: `S`, every axis of which must be fixed.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::<shape![2, 3], i64>::arange().to_array(), [[0, 1, 2], [3, 4, 5]]);
    /// ```
    ///
    /// # Panics
    /// If the tensor is too large to allocate.
    #[track_caller]
    pub fn arange() -> Self {
        const { check::enforce(check::fixed("arange", S::AXES)) };
        or_fail("arange", Self::arange_with(()))
    }

    /// [`arange`](Self::arange) for a shape with run-time axes.
    ///
    /// Shape: `S`, whose run-time axes take their sizes from `sizes`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::<shape![Dyn], i64>::arange_with(Dyn(3))?.to_vec(), [0, 1, 2]);
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `sizes` lacks an axis, or the tensor is too large to allocate.
    pub fn arange_with(sizes: impl Sizes) -> Result<Self> {
        Self::generate(&sizes.list(), |position| E::from_integer(position as i64))
    }

    pub(super) fn generate(sizes: &SizeList, element: impl FnMut(usize) -> E) -> Result<Self> {
        Ok(Tensor::from_raw(Array::from_fn(Self::dims_from(sizes)?, element)?.placed()?.into()))
    }
}

impl<Rows: Dim, Columns: Dim, E: Element> Tensor<(Rows, Columns), E> {
    /// A matrix with ones on its diagonal and zeros elsewhere.
    ///
    /// Shape: `[Rows, Columns]`, both of which must be fixed.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::<shape![2, 3]>::eye().to_array(), [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    /// ```
    ///
    /// # Panics
    /// If the tensor is too large to allocate.
    #[doc(alias = "identity")]
    #[track_caller]
    pub fn eye() -> Self {
        const { check::enforce(check::fixed("eye", <(Rows, Columns)>::AXES)) };
        or_fail("eye", Self::eye_with(()))
    }

    /// [`eye`](Self::eye) for a shape with run-time axes.
    ///
    /// Shape: `[Rows, Columns]`, whose run-time axes take their sizes from `sizes`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::<shape![Dyn, Dyn]>::eye_with(Dyn(2))?.to_vec(), [1.0, 0.0, 0.0, 1.0]);
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `sizes` lacks an axis, or the tensor is too large to allocate.
    pub fn eye_with(sizes: impl Sizes) -> Result<Self> {
        let sizes = sizes.list();
        let columns = Self::dims_from(&sizes)?[1];
        Self::generate(&sizes, |position| E::from_integer((position / columns == position % columns).into()))
    }
}

/// For functions that panic rather than return an error.
#[track_caller]
pub(super) fn or_fail<T>(name: &'static str, result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => Origin::here(name).fail(error),
    }
}

impl<S: Shape, E: Element> Tensor<S, E> {
    /// A tensor of these elements in row-major order.
    ///
    /// Shape: `S`. One run-time axis is inferred from the number of elements.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Batch);
    /// let x = Tensor::<shape![Batch, 2]>::from_slice(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    /// assert_eq!((x.sizes(), x.at([2, 0])), ([3, 2], 5.0));
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the elements do not fill the shape.
    pub fn from_slice(values: &[E]) -> Result<Self> {
        const { check::enforce(check::sized("from_slice", S::AXES, &[], 1)) };
        Self::from_slice_with((), values)
    }

    /// [`from_slice`](Self::from_slice) for a shape with more run-time axes.
    ///
    /// Shape: `S`, whose run-time axes take their sizes from `sizes`. One that it leaves out is inferred.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Batch, Seq);
    /// let x = Tensor::<shape![Batch, Seq], u32>::from_slice_with(Seq(3), &[1, 2, 3, 4, 5, 6])?;
    /// assert_eq!((x.sizes(), x.at([1, 0])), ([2, 3], 4));
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `sizes` leaves out more than one axis, or the elements do not fill the shape.
    pub fn from_slice_with(sizes: impl Sizes, values: &[E]) -> Result<Self> {
        let dims = sizes.list().dims_holding::<S>(values.len())?;
        let mut array = Array::stale(E::DTYPE, dims.as_slice().into())?;
        array.values_mut::<E::Bits>().iter_mut().zip(values).for_each(|(slot, value)| *slot = value.to_bits());
        Ok(Tensor::from_raw(array.placed()?.into()))
    }

    /// [`from_slice`](Self::from_slice) for a `Vec`.
    ///
    /// Shape: `S`. One run-time axis is inferred from the number of elements.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::<shape![2, 2], u8>::from_vec(vec![1, 2, 3, 4])?;
    /// assert_eq!(x.to_array(), [[1, 2], [3, 4]]);
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the elements do not fill the shape.
    pub fn from_vec(values: Vec<E>) -> Result<Self> {
        const { check::enforce(check::sized("from_vec", S::AXES, &[], 1)) };
        Self::from_slice_with((), &values)
    }

    /// [`from_slice_with`](Self::from_slice_with) for a `Vec`.
    ///
    /// Shape: `S`, whose run-time axes take their sizes from `sizes`. One that it leaves out is inferred.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Batch, Seq);
    /// let x = Tensor::<shape![Batch, Seq], u32>::from_vec_with(Batch(3), vec![1, 2, 3, 4, 5, 6])?;
    /// assert_eq!((x.sizes(), x.at([1, 0])), ([3, 2], 3));
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `sizes` leaves out more than one axis, or the elements do not fill the shape.
    pub fn from_vec_with(sizes: impl Sizes, values: Vec<E>) -> Result<Self> {
        Self::from_slice_with(sizes, &values)
    }

    /// Zeros of this tensor's sizes.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([3, 4]).zeros_like().to_array(), [0, 0]);
    /// ```
    #[primitive]
    pub fn zeros_like(&self) -> Self {
        self.beside("zeros_like", Ok(*self.raw.dims()), E::default())
    }

    /// Ones of this tensor's sizes.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([3, 4]).ones_like().to_array(), [1, 1]);
    /// ```
    #[primitive]
    pub fn ones_like(&self) -> Self {
        self.beside("ones_like", Ok(*self.raw.dims()), E::from_integer(1))
    }

    /// A tensor of this one's sizes with `value` everywhere.
    ///
    /// No gradient reaches `value`.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([3, 4]).full_like(7).to_array(), [7, 7]);
    /// ```
    #[primitive]
    pub fn full_like(&self, #[constant] value: E) -> Self {
        self.beside("full_like", Ok(*self.raw.dims()), value)
    }

    /// Zeros of another shape, with this tensor's device and element type.
    ///
    /// Shape: `T`, whose run-time axes have the sizes that they have in this tensor.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Batch);
    /// let x = Tensor::<shape![Batch, 784]>::ones_with(Batch(2))?;
    /// let state: Tensor<shape![Batch, 3]> = x.new_zeros();
    /// assert_eq!(state.to_vec(), [0.0; 6]);
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Panics
    /// If the tensor is too large to allocate.
    #[primitive]
    pub fn new_zeros<T: Shape>(&self) -> Tensor<T, E> {
        const { check::enforce(check::sized("new_zeros", T::AXES, S::AXES, 0)) };
        self.beside("new_zeros", Tensor::<T, E>::dims_from(&self.size_list()), E::default())
    }

    /// [`new_zeros`](Self::new_zeros) for a shape with run-time axes that this tensor lacks.
    ///
    /// Shape: `T`, whose run-time axes take their sizes from `sizes`, or else from this tensor.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Seq);
    /// let y: Tensor<shape![Seq, 3]> = Tensor::new([1.0]).new_zeros_with(Seq(2));
    /// assert_eq!(y.to_vec(), [0.0; 6]);
    /// ```
    ///
    /// # Panics
    /// If neither `sizes` nor this tensor has an axis, or the result is too large to allocate.
    #[primitive]
    pub fn new_zeros_with<T: Shape>(&self, sizes: impl Sizes) -> Tensor<T, E> {
        self.beside("new_zeros_with", Tensor::<T, E>::dims_from(&sizes.list().or(self.size_list())), E::default())
    }

    /// A constant that is made beside this tensor. It is a call so that derived code can make one too.
    #[track_caller]
    fn beside(&self, name: &'static str, dims: Result<Dims>, value: E) -> Call {
        let array = or_fail(name, dims.and_then(|dims| kernels::full(self.device(), dims, value)));
        Call::composed(name, [&self.raw], |_| AnyTensor::from(array))
    }

    pub(super) fn dims_from(sizes: &SizeList) -> Result<Dims> {
        Ok(sizes.dims::<S>()?.as_slice().into())
    }

    /// What this tensor says about the sizes of its run-time axes.
    pub(super) fn size_list(&self) -> SizeList {
        SizeList::of::<S>(self.raw.dims())
    }
}

/// A vector whose one axis is a named one.
///
/// ```
/// # use shapegrad::prelude::*;
/// let squares: Tensor<shape![Dyn], u32> = (1..4).map(|n| n * n).collect();
/// assert_eq!(squares.to_vec(), [1, 4, 9]);
/// ```
impl<D: Named, E: Element> FromIterator<E> for Tensor<(D,), E> {
    #[track_caller]
    fn from_iter<I: IntoIterator<Item = E>>(elements: I) -> Self {
        or_fail("collect", Self::from_slice_with((), &Vec::from_iter(elements)))
    }
}
