//! Making tensors. A form that ends in `_with` takes the sizes of run-time axes.

use super::Tensor;
use crate::device::{Array, Dims, Element, Float};
use crate::graph::{AnyTensor, Call, Origin};
use crate::shape::{Dim, Shape, SizeList, Sizes, check};
use crate::{Result, Rng};
use shapegrad_macros::primitive;

/// Declares a constructor for fixed shapes and its `_with` form. `$element` gives the element at a row-major position.
macro_rules! constructors {
    ($(
        $(#[$doc:meta])*
        $name:ident, $with:ident ($($argument:ident: $ty:ty),*) = |$dims:pat_param, $position:pat_param| $element:expr;
    )*) => {$(
        $(#[$doc])*
        ///
        /// Every axis must be fixed, which `cargo build` checks.
        #[track_caller]
        pub fn $name($($argument: $ty),*) -> Self {
            const { check::enforce(check::sized(stringify!($name), Self::AXES, &[], 0)) };
            or_fail(stringify!($name), Self::$with((), $($argument),*))
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") for a shape with run-time axes.")]
        ///
        /// # Errors
        /// If `sizes` lacks an axis, or the tensor is too large to allocate.
        pub fn $with(sizes: impl Sizes, $($argument: $ty),*) -> Result<Self> {
            let dims = Self::dims_from(&sizes.list())?;
            let $dims = &dims;
            Ok(Tensor::from_raw(Array::from_fn::<E>(dims, |$position| $element)?.into()))
        }
    )*};
}

impl<S: Shape, E: Element> Tensor<S, E> {
    constructors! {
        /// A tensor of zeros.
        zeros, zeros_with() = |_, _| E::default();
        /// A tensor of ones.
        ones, ones_with() = |_, _| E::from_integer(1);
        /// A tensor with `value` everywhere.
        full, full_with(value: E) = |_, _| value;
        /// The numbers 0, 1, 2 and so on in row-major order, converted as `as` does.
        arange, arange_with() = |_, position| E::from_integer(position as i64);
    }
}

impl<S: Shape, E: Float> Tensor<S, E> {
    constructors! {
        /// Uniform random numbers from 0 up to, but not including, 1.
        rand, rand_with(rng: &mut Rng) = |_, _| uniform(rng);
        /// Random numbers from the standard normal distribution.
        randn, randn_with(rng: &mut Rng) = |_, _| E::from_float(rng.normal());
    }
}

impl<Rows: Dim, Columns: Dim, E: Element> Tensor<(Rows, Columns), E> {
    constructors! {
        /// A matrix with ones on its diagonal and zeros elsewhere.
        eye, eye_with() = |dims, position| E::from_integer((position / dims[1] == position % dims[1]).into());
    }
}

/// Draws again when a narrow type rounds up to 1.
fn uniform<E: Float>(rng: &mut Rng) -> E {
    loop {
        let value = E::from_float(rng.uniform());
        if value.to_float() < 1.0 {
            return value;
        }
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
    /// A tensor of these elements in row-major order. One run-time axis is inferred from their number.
    ///
    /// # Errors
    /// If the elements do not fill the shape.
    pub fn from_slice(values: &[E]) -> Result<Self> {
        const { check::enforce(check::sized("from_slice", S::AXES, &[], 1)) };
        Self::from_slice_with((), values)
    }

    /// [`from_slice`](Self::from_slice) for a shape with more run-time axes. `sizes` may leave one out.
    pub fn from_slice_with(sizes: impl Sizes, values: &[E]) -> Result<Self> {
        let dims = sizes.list().dims_holding::<S>(values.len())?;
        let mut array = Array::stale(E::DTYPE, dims.as_slice().into())?;
        array.values_mut::<E::Bits>().iter_mut().zip(values).for_each(|(slot, value)| *slot = value.to_bits());
        Ok(Tensor::from_raw(array.into()))
    }

    /// [`from_slice`](Self::from_slice) for a `Vec`.
    pub fn from_vec(values: Vec<E>) -> Result<Self> {
        const { check::enforce(check::sized("from_vec", S::AXES, &[], 1)) };
        Self::from_slice_with((), &values)
    }

    /// [`from_slice_with`](Self::from_slice_with) for a `Vec`.
    pub fn from_vec_with(sizes: impl Sizes, values: Vec<E>) -> Result<Self> {
        Self::from_slice_with(sizes, &values)
    }

    /// Zeros of this tensor's sizes.
    #[primitive]
    pub fn zeros_like(&self) -> Self {
        self.beside("zeros_like", Ok(*self.raw.dims()), E::default())
    }

    /// Ones of this tensor's sizes.
    #[primitive]
    pub fn ones_like(&self) -> Self {
        self.beside("ones_like", Ok(*self.raw.dims()), E::from_integer(1))
    }

    /// A tensor of this one's sizes with `value` everywhere. No gradient reaches `value`.
    #[primitive]
    pub fn full_like(&self, #[constant] value: E) -> Self {
        self.beside("full_like", Ok(*self.raw.dims()), value)
    }

    /// Zeros of shape `T`, whose run-time axes have the sizes that they have in this tensor.
    #[primitive]
    pub fn new_zeros<T: Shape>(&self) -> Tensor<T, E> {
        const { check::enforce(check::sized("new_zeros", T::AXES, S::AXES, 0)) };
        self.beside("new_zeros", Tensor::<T, E>::dims_from(&self.size_list()), E::default())
    }

    /// [`new_zeros`](Self::new_zeros) for a shape with run-time axes that this tensor lacks.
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
        let array = or_fail(name, dims.and_then(|dims| Array::from_fn(dims, |_| value)));
        Call::composed(name, [&self.raw], |_| AnyTensor::from(array))
    }

    const AXES: &[check::Formula] = S::AXES;

    pub(super) fn dims_from(sizes: &SizeList) -> Result<Dims> {
        Ok(sizes.dims::<S>()?.as_slice().into())
    }

    /// What this tensor says about the sizes of its run-time axes.
    pub(super) fn size_list(&self) -> SizeList {
        SizeList::of::<S>(self.raw.dims())
    }
}
