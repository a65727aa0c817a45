//! Giving a new model its first values.

use super::{Buffer, Module, Param};
use crate::device::{Array, Device, Dims, Element, Float};
use crate::error::ensure;
use crate::graph::AnyTensor;
use crate::shape::{Dim, Shape, SizeList, Sizes};
use crate::{Result, Rng, Tensor};

/// A module that can make itself from random numbers, through [`Module::init`] and [`Module::init_with`].
///
/// `#[derive(Module)]` implements it field by field. For other starting values, mark the struct `#[module(custom_init)]`
/// and write it:
///
/// ```
/// use shapegrad::prelude::*;
///
/// #[derive(Module)]
/// #[module(custom_init)]
/// struct Gain<D: Dim>(Param<shape![D]>);
///
/// impl<D: Dim> nn::Init for Gain<D> {
///     fn build(setup: &mut nn::Setup<'_>) -> shapegrad::Result<Self> {
///         let width = setup.axis::<D>()?.size();
///         Ok(Gain(setup.param(nn::Fill::Constant(1.0 / width as f64))?))
///     }
/// }
/// assert_eq!(Gain::<Const<2>>::init(&mut Rng::new(0)).0.to_vec(), [0.5, 0.5]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`init` does not know how to make a `{Self}`",
    label = "this needs a starting value for every field of the model",
    note = "give the field one, as in `#[module(init = nn::Fill::Normal(0.02))]` for a `Param` or \
            `#[module(init = 0.1)]` for a number",
    note = "a `Vec` has no length in its type: use an array, or write the struct out and `init` each layer"
)]
pub trait Init: Module + Sized {
    /// Makes the module. Its parts come from `setup`, or from their own `build`.
    fn build(setup: &mut Setup<'_>) -> Result<Self>;
}

/// How a new tensor is filled, as in `#[module(init = nn::Fill::Normal(0.02))]` on a [`Param`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fill {
    /// All 0.
    Zeros,
    /// All 1.
    Ones,
    /// All this value.
    Constant(f64),
    /// Uniform between minus this bound and plus it.
    Uniform(f64),
    /// Normal with mean 0 and this standard deviation.
    Normal(f64),
}

impl Fill {
    /// PyTorch's default for a weight or bias whose outputs each read `fan_in` inputs: uniform within `1 / sqrt(fan_in)`.
    pub fn fan_in(fan_in: usize) -> Fill {
        if fan_in == 0 { Fill::Zeros } else { Fill::Uniform((fan_in as f64).sqrt().recip()) }
    }
}

/// What [`Init::build`] draws on: the generator, and the sizes of the named axes.
pub struct Setup<'a> {
    sizes: SizeList,
    rng: &'a mut Rng,
    /// Whether the values are about to be replaced, so that drawing them would be wasted.
    is_empty: bool,
}

impl<'a> Setup<'a> {
    /// A setup with these sizes, such as `(Width(64), Heads(4))`, or `()` for none.
    pub fn new(sizes: impl Sizes, rng: &'a mut Rng) -> Self {
        Setup { sizes: sizes.list(), rng, is_empty: false }
    }

    pub(super) fn empty(sizes: impl Sizes, rng: &'a mut Rng) -> Self {
        Setup { is_empty: true, ..Setup::new(sizes, rng) }
    }

    /// The generator.
    pub fn rng(&mut self) -> &mut Rng {
        self.rng
    }

    /// An axis with its size.
    ///
    /// # Errors
    /// If that was not given.
    pub fn axis<D: Dim>(&self) -> Result<D> {
        Ok(D::resolve(&self.sizes)?)
    }

    /// A new tensor.
    ///
    /// # Errors
    /// If a size was not given, the fill makes no sense, or there is no memory for it.
    pub fn tensor<S: Shape, E: Element>(&mut self, fill: Fill) -> Result<Tensor<S, E>> {
        let dims: Dims = self.sizes.dims::<S>()?[..].into();
        if let Fill::Uniform(spread) | Fill::Normal(spread) = fill {
            ensure!(spread.is_finite() && spread >= 0.0, "`{fill:?}` needs a finite number that is not negative");
            if self.is_empty && dims.checked_count().is_some() {
                return Ok(Tensor::from_raw(AnyTensor::constant(Device::default(), E::DTYPE, dims, 0.0)));
            }
        }
        let element = |_| {
            E::from_float(match fill {
                Fill::Zeros => 0.0,
                Fill::Ones => 1.0,
                Fill::Constant(value) => value,
                Fill::Uniform(bound) => (2.0 * self.rng.uniform() - 1.0) * bound,
                Fill::Normal(deviation) => self.rng.normal() * deviation,
            })
        };
        Ok(Tensor::from_raw(Array::from_fn(dims, element)?.placed()?.into()))
    }

    /// A new parameter.
    ///
    /// # Errors
    /// If a size was not given, the fill makes no sense, or there is no memory for it.
    pub fn param<S: Shape, E: Float>(&mut self, fill: Fill) -> Result<Param<S, E>> {
        self.tensor(fill).map(Param::new)
    }

    /// A new buffer.
    ///
    /// # Errors
    /// If a size was not given, the fill makes no sense, or there is no memory for it.
    pub fn buffer<S: Shape, E: Element>(&mut self, fill: Fill) -> Result<Buffer<S, E>> {
        self.tensor(fill).map(Buffer::new)
    }
}

impl std::fmt::Debug for Setup<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Setup").finish_non_exhaustive()
    }
}

/// What `#[module(init = ..)]` accepts for a field of type `T`.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot start a field of type `{T}`",
    note = "give a value of the field's type, a `Fill` for a `Param` or a `Buffer`, or a probability for a `Dropout`"
)]
pub trait Start<T> {
    /// The value of the field.
    fn start(self, setup: &mut Setup<'_>) -> Result<T>;
}

#[diagnostic::do_not_recommend]
impl<T> Start<T> for T {
    fn start(self, _: &mut Setup<'_>) -> Result<T> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape, E: Float> Start<Param<S, E>> for Fill {
    fn start(self, setup: &mut Setup<'_>) -> Result<Param<S, E>> {
        setup.param(self)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape, E: Float> Start<Option<Param<S, E>>> for Fill {
    fn start(self, setup: &mut Setup<'_>) -> Result<Option<Param<S, E>>> {
        setup.param(self).map(Some)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape, E: Element> Start<Buffer<S, E>> for Fill {
    fn start(self, setup: &mut Setup<'_>) -> Result<Buffer<S, E>> {
        setup.buffer(self)
    }
}

/// Applies a field's `#[module(adjust = ..)]`, and tells a closure the type of its argument.
pub fn adjusted<T>(value: T, adjust: impl FnOnce(T) -> T) -> T {
    adjust(value)
}
