//! Making tensors.

use super::Tensor;
use crate::device::{Array, Device, Dims, Element, Float, Noise, kernels};
use crate::graph::{AnyTensor, Call, Origin, trace};
use crate::random::DRAWS;
use crate::shape::{Dim, Shape, SizeList, Sizes, check};
use crate::{Result, Rng, rules};
use shapegrad_macros::primitive;

/// A form that ends in `_with` takes the sizes of run-time axes. It returns an error if one is missing, or if the tensor
/// is too large to allocate.
impl<S: Shape, E: Element> Tensor<S, E> {
    /// A tensor of zeros. Every axis must be fixed.
    #[track_caller]
    pub fn zeros() -> Self {
        const { check::enforce(check::fixed("zeros", S::AXES)) };
        or_fail("zeros", Self::zeros_with(()))
    }

    /// [`zeros`](Self::zeros) for a shape with run-time axes.
    pub fn zeros_with(sizes: impl Sizes) -> Result<Self> {
        Self::full_with(sizes, E::default())
    }

    /// A tensor of ones. Every axis must be fixed.
    #[track_caller]
    pub fn ones() -> Self {
        const { check::enforce(check::fixed("ones", S::AXES)) };
        or_fail("ones", Self::ones_with(()))
    }

    /// [`ones`](Self::ones) for a shape with run-time axes.
    pub fn ones_with(sizes: impl Sizes) -> Result<Self> {
        Self::full_with(sizes, E::from_integer(1))
    }

    /// A tensor with `value` everywhere. Every axis must be fixed.
    #[track_caller]
    pub fn full(value: E) -> Self {
        const { check::enforce(check::fixed("full", S::AXES)) };
        or_fail("full", Self::full_with((), value))
    }

    /// [`full`](Self::full) for a shape with run-time axes.
    pub fn full_with(sizes: impl Sizes, value: E) -> Result<Self> {
        Ok(Tensor::from_raw(
            kernels::full(Device::default(), Self::dims_from(&sizes.list())?, value)?.or_fault()?.into(),
        ))
    }

    /// The numbers 0, 1, 2 and so on in row-major order, converted as `as` does. Every axis must be fixed.
    #[track_caller]
    pub fn arange() -> Self {
        const { check::enforce(check::fixed("arange", S::AXES)) };
        or_fail("arange", Self::arange_with(()))
    }

    /// [`arange`](Self::arange) for a shape with run-time axes.
    pub fn arange_with(sizes: impl Sizes) -> Result<Self> {
        Self::generate(&sizes.list(), |position| E::from_integer(position as i64))
    }

    fn generate(sizes: &SizeList, element: impl FnMut(usize) -> E) -> Result<Self> {
        Ok(Tensor::from_raw(Array::from_fn(Self::dims_from(sizes)?, element)?.placed()?.into()))
    }
}

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Uniform random numbers from 0 up to, but not including, 1. Every axis must be fixed.
    #[track_caller]
    pub fn rand(rng: &mut Rng) -> Self {
        const { check::enforce(check::fixed("rand", S::AXES)) };
        or_fail("rand", Self::rand_with((), rng))
    }

    /// [`rand`](Self::rand) for a shape with run-time axes.
    #[track_caller]
    pub fn rand_with(sizes: impl Sizes, rng: &mut Rng) -> Result<Self> {
        trace::refuse("rand", DRAWS);
        Self::generate(&sizes.list(), |_| uniform(rng))
    }

    /// Random numbers from the standard normal distribution. Every axis must be fixed.
    #[track_caller]
    pub fn randn(rng: &mut Rng) -> Self {
        const { check::enforce(check::fixed("randn", S::AXES)) };
        or_fail("randn", Self::randn_with((), rng))
    }

    /// [`randn`](Self::randn) for a shape with run-time axes.
    #[track_caller]
    pub fn randn_with(sizes: impl Sizes, rng: &mut Rng) -> Result<Self> {
        trace::refuse("randn", DRAWS);
        Self::generate(&sizes.list(), |_| E::from_float(rng.normal()))
    }
}

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Uniform random numbers from 0 up to, but not including, 1, with this tensor's sizes.
    ///
    /// They are made on its device from one draw of `rng`, and are the same on every device.
    #[primitive]
    pub fn rand_like(&self, #[constant] rng: &mut Rng) -> Self {
        rules::noise("rand_like", &self.raw, Noise::Uniform, rng)
    }

    /// Random numbers from the standard normal distribution, made as those of [`rand_like`](Self::rand_like) are.
    #[primitive]
    pub fn randn_like(&self, #[constant] rng: &mut Rng) -> Self {
        rules::noise("randn_like", &self.raw, Noise::Normal, rng)
    }
}

impl<Rows: Dim, Columns: Dim, E: Element> Tensor<(Rows, Columns), E> {
    /// A matrix with ones on its diagonal and zeros elsewhere. Every axis must be fixed.
    #[track_caller]
    pub fn eye() -> Self {
        const { check::enforce(check::fixed("eye", <(Rows, Columns)>::AXES)) };
        or_fail("eye", Self::eye_with(()))
    }

    /// [`eye`](Self::eye) for a shape with run-time axes.
    pub fn eye_with(sizes: impl Sizes) -> Result<Self> {
        let sizes = sizes.list();
        let columns = Self::dims_from(&sizes)?[1];
        Self::generate(&sizes, |position| E::from_integer((position / columns == position % columns).into()))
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
        Ok(Tensor::from_raw(array.placed()?.into()))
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
