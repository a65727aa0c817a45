//! What a layer keeps besides its parameters. None of it has a gradient.

use super::visit::{Part, PartMut, Path, Visit, VisitMut};
use super::{Convert, Converter, Init, Module, Setup};
use crate::adjoint::{Differentiable, Inert, Rebuild, Rebuilder, TensorsOnly};
use crate::device::Element;
use crate::graph::{AnyTensor, replay, trace};
use crate::shape::Shape;
use crate::{Result, Rng, Tensor};
use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

/// A [`Buffer`] with its types erased.
pub struct Cell(Arc<Mutex<AnyTensor>>);

impl Cell {
    fn new(value: &AnyTensor) -> Cell {
        Cell(Arc::new(Mutex::new(value.array().clone().into())))
    }

    pub(crate) fn get(&self) -> AnyTensor {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The buffer stays on its device.
    #[track_caller]
    pub(crate) fn set(&self, value: &AnyTensor) {
        // A GPU that has run out of memory must not cost the buffer its values.
        if !value.array().is_lost() {
            self.replace(&AnyTensor::from(value.array().clone()).on(self.get().device()));
        }
    }

    pub(crate) fn replace(&self, value: &AnyTensor) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = value.array().clone().into();
    }
}

/// A tensor that belongs to a model but has no gradient, such as a running mean or a mask.
///
/// It is a cell, so `forward` can change it through `&self`. A clone has its own.
pub struct Buffer<S, E = f32> {
    cell: Cell,
    types: PhantomData<fn() -> (S, E)>,
}

impl<S: Shape, E: Element> Buffer<S, E> {
    /// A buffer with these values.
    pub fn new(value: Tensor<S, E>) -> Self {
        Buffer { cell: Cell::new(&value.raw), types: PhantomData }
    }

    /// The present values, as a constant.
    pub fn get(&self) -> Tensor<S, E> {
        Tensor::from_raw(self.cell.get())
    }

    /// Replaces the values. It does nothing while `checkpoint` runs a function for the second time.
    ///
    /// # Panics
    /// If a run-time size differs.
    #[track_caller]
    pub fn set(&self, value: &Tensor<S, E>) {
        let (own, given) = (*self.cell.get().dims(), *value.raw.dims());
        assert!(own == given, "set: the buffer has shape {own:?}, but the value has shape {given:?}");
        trace::refuse("set", "changes a buffer");
        if !replay::is_replaying() && !trace::is_on() {
            self.cell.set(&value.raw);
        }
    }
}

impl<S, E> Clone for Buffer<S, E> {
    fn clone(&self) -> Self {
        Buffer { cell: Cell::new(&self.cell.get()), types: PhantomData }
    }
}

impl<S, E> fmt::Debug for Buffer<S, E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.cell.get();
        write!(formatter, "Buffer({:?}, {})", value.dims(), value.dtype())
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape, E: Element> Module for Buffer<S, E> {
    fn visit<'a>(&'a self, path: &Path<'_>, visit: &mut Visit<'a, '_>) {
        visit(path, Part::Buffer(&self.cell));
    }
    fn visit_mut<'a>(&'a mut self, _: &mut VisitMut<'a, '_>) {}
}

impl<S: Shape, E: Element, To: Element> Convert<Buffer<S, To>> for Buffer<S, E> {
    fn convert_with(&self, converter: &mut Converter) -> Buffer<S, To> {
        Buffer::new(self.get().convert_with(converter))
    }
}

/// Whether a layer is training or being evaluated. [`Module::train`] and [`Module::eval`] set each field of this type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Dropout drops, and batch norm learns its statistics. Layers start this way.
    #[default]
    Train,
    /// The layer is a fixed function of its input.
    Eval,
}

impl Mode {
    /// Whether this is [`Mode::Train`].
    pub fn is_training(self) -> bool {
        self == Mode::Train
    }
}

#[diagnostic::do_not_recommend]
impl Module for Mode {
    fn visit<'a>(&'a self, _: &Path<'_>, _: &mut Visit<'a, '_>) {}
    fn visit_mut<'a>(&'a mut self, visit: &mut VisitMut<'a, '_>) {
        visit(PartMut::Mode(self));
    }
}

#[diagnostic::do_not_recommend]
impl Init for Mode {
    fn build(_: &mut Setup<'_>) -> Result<Mode> {
        Ok(Mode::Train)
    }
}

/// A layer's own source of randomness: a key and a count of draws, which `forward` can advance through `&self`.
///
/// A clone goes on from the same point, so it draws the same seeds.
#[derive(Debug)]
pub struct RandomStream {
    key: u64,
    drawn: Arc<AtomicU64>,
}

impl RandomStream {
    /// A stream whose key comes from `rng`.
    pub fn new(rng: &mut Rng) -> RandomStream {
        let key = (0..4).fold(0, |key, _| key << 16 | rng.below(1 << 16) as u64);
        RandomStream::at(key, 0)
    }

    pub(crate) fn at(key: u64, drawn: u64) -> RandomStream {
        RandomStream { key, drawn: Arc::new(drawn.into()) }
    }

    /// A stream whose draws are also this one's.
    pub(super) fn shared(&self) -> RandomStream {
        RandomStream { key: self.key, drawn: self.drawn.clone() }
    }

    /// The key and the count of draws.
    pub(crate) fn position(&self) -> (u64, u64) {
        (self.key, self.drawn.load(Relaxed))
    }

    #[cfg(feature = "mpi")]
    pub(crate) fn skip_to(&self, drawn: u64) {
        self.drawn.store(drawn, Relaxed);
    }

    /// A new seed, as for [`Rng::new`]. While `checkpoint` runs a function again, it is the seed of the first run.
    /// Each rank of a data-parallel job gets another.
    pub fn next_seed(&self) -> u64 {
        let count = replay::draw(|| self.drawn.fetch_add(1, Relaxed));
        crate::random::for_this_rank(crate::device::cpu::random_bits(self.key, count.wrapping_sub(1)))
    }
}

impl Clone for RandomStream {
    fn clone(&self) -> RandomStream {
        let (key, drawn) = self.position();
        RandomStream::at(key, drawn)
    }
}

#[diagnostic::do_not_recommend]
impl Module for RandomStream {
    fn visit<'a>(&'a self, path: &Path<'_>, visit: &mut Visit<'a, '_>) {
        visit(path, Part::Stream(self));
    }
    fn visit_mut<'a>(&'a mut self, visit: &mut VisitMut<'a, '_>) {
        visit(PartMut::Stream(self));
    }
}

#[diagnostic::do_not_recommend]
impl Init for RandomStream {
    fn build(setup: &mut Setup<'_>) -> Result<RandomStream> {
        Ok(RandomStream::new(setup.rng()))
    }
}

/// Each type is inert, and the copy that stands for it in a derivative shares its state.
macro_rules! without_gradient {
    ($([$($generics:tt)*] $ty:ty, |$own:ident| $shared:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Differentiable for $ty {
            type Gradient = Inert;
            type Adjoint = Inert;
            fn blank(&self) -> Inert { Inert }
        }
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Rebuild for $ty {
            type Owned = Self;
            fn rebuild(&self, _: &mut Rebuilder<'_>) -> Self {
                let $own = self;
                $shared
            }
        }
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> TensorsOnly for $ty {}
    )*};
}
without_gradient! {
    [S, E] Buffer<S, E>, |buffer| Buffer { cell: Cell(buffer.cell.0.clone()), types: PhantomData };
    [] Mode, |mode| *mode;
    [] RandomStream, |stream| stream.shared();
}
