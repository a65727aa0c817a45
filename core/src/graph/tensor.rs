//! The tensor with its shape and element type erased.

use super::{Level, Node, Origin, trace};
use crate::device::{Array, DType, Device, Dims, Element};
use std::sync::Arc;

/// A tensor whose rank and element type are known only at run time.
///
/// Optimisers and files work on these. `Tensor::try_from` checks one and gives it a type.
#[derive(Clone)]
pub struct AnyTensor(Arc<Repr>);

#[derive(Clone)]
enum Repr {
    Plain(Array, Marks),
    Tracked { level: Level, below: AnyTensor, link: Link },
}

#[derive(Clone, Copy, Default)]
struct Marks {
    /// These zeros stand for the gradient of an input that the result does not depend on.
    unreached: bool,
    /// This depends on parameters in a way that the eager tape did not record.
    off_tape: bool,
}

/// What a level knows of a tensor.
#[derive(Clone)]
pub(super) enum Link {
    Reverse(Arc<Node>),
    Forward(AnyTensor),
}

impl From<Repr> for AnyTensor {
    fn from(repr: Repr) -> AnyTensor {
        AnyTensor(Arc::new(repr))
    }
}

impl From<Array> for AnyTensor {
    fn from(array: Array) -> AnyTensor {
        Repr::Plain(array, Marks::default()).into()
    }
}

impl AnyTensor {
    /// The size of each axis.
    #[track_caller]
    pub fn sizes(&self) -> &[usize] {
        trace::hand_out_sizes("sizes", self.dims());
        self.dims()
    }

    /// The element type.
    pub fn dtype(&self) -> DType {
        self.array().dtype()
    }

    /// Where the elements are.
    #[inline]
    pub fn device(&self) -> Device {
        self.array().device()
    }

    /// The number of elements.
    #[track_caller]
    pub fn numel(&self) -> usize {
        let count = self.dims().count();
        trace::hand_out_sizes("numel", &[count]);
        count
    }

    /// The same values as a constant, to every kind of derivative.
    pub fn detach(&self) -> AnyTensor {
        let (plain, array, marks) = self.plain();
        if marks.off_tape {
            Repr::Plain(array.clone(), Marks { off_tape: false, ..marks }).into()
        } else {
            plain.clone()
        }
    }

    /// Zeros of the same sizes and element type, on the same device.
    pub fn zeros_like(&self) -> AnyTensor {
        self.constant_like(*self.dims(), 0.0)
    }

    /// One value, repeated by strides so that it takes no memory.
    pub(crate) fn constant(device: Device, dtype: DType, dims: Dims, value: f64) -> AnyTensor {
        let scalar = Array::constant(device, dtype, value);
        if dims.is_empty() { scalar.into() } else { scalar.expanded(dims).into() }
    }

    /// The same with this tensor's device and element type.
    pub(crate) fn constant_like(&self, dims: Dims, value: f64) -> AnyTensor {
        AnyTensor::constant(self.device(), self.dtype(), dims, value)
    }

    /// The same with no axes.
    pub(crate) fn scalar_like(&self, value: f64) -> AnyTensor {
        self.constant_like(Dims::default(), value)
    }

    /// A constant on this tensor's device, of which element `i` in row-major order is `element(i)`.
    #[track_caller]
    pub(crate) fn table_beside<E: Element>(
        &self,
        name: &'static str,
        dims: Dims,
        element: impl FnMut(usize) -> E,
    ) -> AnyTensor {
        match Array::from_fn(dims, element).and_then(|array| array.on(self.device())) {
            Ok(array) => array.into(),
            Err(error) => Origin::here(name).fail(error),
        }
    }

    /// The gradient of this tensor when nothing depends on it: zeros, which optimisers know to skip.
    pub(crate) fn unreached_gradient(&self) -> AnyTensor {
        Repr::Plain(self.zeros_like().array().clone(), Marks { unreached: true, off_tape: false }).into()
    }

    pub(crate) fn is_unreached(&self) -> bool {
        self.plain().2.unreached
    }

    /// Makes `backward` refuse whatever is computed from this tensor, as the gradient would be incomplete.
    pub(crate) fn mark_off_tape(&mut self) {
        if !self.is_off_tape() {
            self.plain_mut().1.off_tape = true;
        }
    }

    /// An op's result, with that mark or without.
    #[inline]
    pub(super) fn computed(array: Array, off_tape: bool) -> AnyTensor {
        Repr::Plain(array, Marks { off_tape, unreached: false }).into()
    }

    #[inline]
    pub(crate) fn is_off_tape(&self) -> bool {
        self.plain().2.off_tape
    }

    #[inline]
    pub(crate) fn dims(&self) -> &Dims {
        self.array().dims()
    }

    pub(crate) fn rank(&self) -> usize {
        self.dims().len()
    }

    /// The raw values. Whatever is computed from them is cut off from every derivative.
    #[inline]
    pub(crate) fn array(&self) -> &Array {
        self.plain().1
    }

    /// The values, to change or replace with no record. Other handles keep the old ones.
    #[track_caller]
    pub(crate) fn array_mut(&mut self) -> &mut Array {
        trace::refuse("an update", "changes a tensor in place");
        let (array, marks) = self.plain_mut();
        marks.unreached = false;
        array
    }

    #[inline]
    fn plain(&self) -> (&AnyTensor, &Array, Marks) {
        let mut tensor = self;
        loop {
            match &*tensor.0 {
                Repr::Plain(array, marks) => return (tensor, array, *marks),
                Repr::Tracked { below, .. } => tensor = below,
            }
        }
    }

    fn plain_mut(&mut self) -> (&mut Array, &mut Marks) {
        match Arc::make_mut(&mut self.0) {
            Repr::Plain(array, marks) => (array, marks),
            Repr::Tracked { below, .. } => below.plain_mut(),
        }
    }

    /// Whether a kernel may write to this very tensor: it is a constant that nothing else can see.
    pub(crate) fn is_writable(&self) -> bool {
        Arc::strong_count(&self.0) == 1 && self.top_level().is_none() && self.array().is_writable() && !trace::is_on()
    }

    #[inline]
    pub(crate) fn top_level(&self) -> Option<Level> {
        match *self.0 {
            Repr::Plain(..) => None,
            Repr::Tracked { level, .. } => Some(level),
        }
    }

    /// The highest level that records what this thread does with the tensor.
    #[inline]
    pub(crate) fn live_level(&self) -> Option<Level> {
        self.top_level().filter(|level| level.is_live())
    }

    pub(crate) fn is_live(&self) -> bool {
        self.live_level().is_some()
    }

    /// The value as the levels below `level` see it, and what `level` knows of it.
    pub(super) fn split(&self, level: Level) -> (&AnyTensor, Option<&Link>) {
        let mut tensor = self;
        loop {
            match &*tensor.0 {
                Repr::Tracked { level: own, below, link } if *own == level => return (below, Some(link)),
                Repr::Tracked { level: own, below, .. } if *own > level => tensor = below,
                _ => return (tensor, None),
            }
        }
    }

    pub(super) fn linked(self, level: Level, link: Link) -> AnyTensor {
        Repr::Tracked { level, below: self, link }.into()
    }

    /// The node that made this tensor at a reverse level.
    pub(crate) fn node(&self, level: Level) -> Option<&Arc<Node>> {
        match self.split(level).1? {
            Link::Reverse(node) => Some(node),
            Link::Forward(_) => None,
        }
    }

    /// These values on the eager tape, with their gradient gathered in `leaf`.
    pub(crate) fn on_leaf(&self, leaf: Arc<Node>) -> AnyTensor {
        match &*self.0 {
            Repr::Tracked { level, below, link } if *level > Level::TAPE => {
                below.on_leaf(leaf).linked(*level, link.clone())
            }
            _ => self.detach().linked(Level::TAPE, Link::Reverse(leaf)),
        }
    }

    /// This tensor with a tangent at a fresh forward level.
    pub(crate) fn with_tangent(&self, level: Level, tangent: AnyTensor) -> AnyTensor {
        self.clone().linked(level, Link::Forward(tangent))
    }

    /// Undoes [`with_tangent`](Self::with_tangent). A tensor that the level never touched has no tangent.
    pub(crate) fn take_tangent(&self, level: Level) -> (AnyTensor, Option<AnyTensor>) {
        match self.split(level) {
            (value, Some(Link::Forward(tangent))) => (value.clone(), Some(tangent.clone())),
            (value, _) => (value.clone(), None),
        }
    }
}
