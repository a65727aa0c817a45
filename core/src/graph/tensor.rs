//! The tensor with its shape and element type erased.

use super::{Level, Node, Origin, trace};
use crate::device::{Array, DType, Device, Dims, Element};
use std::sync::Arc;

/// A tensor whose rank and element type are known only at run time.
///
/// Optimisers and files work on these. `Tensor::try_from` checks one and gives it a type.
///
/// ```
/// # use shapegrad::{AnyTensor, DType, prelude::*};
/// let any = AnyTensor::from(Tensor::new([[1.0_f32, 2.0, 3.0]]));
/// assert_eq!((any.sizes(), any.numel(), any.dtype()), (&[1, 3][..], 3, DType::F32));
/// let row = Tensor::<shape![1, 3]>::try_from(any.square() + 1.0)?;
/// assert_eq!(row.to_array(), [[2.0, 5.0, 10.0]]);
/// assert!(Tensor::<shape![3, 1]>::try_from(any).is_err());
/// # Ok::<(), shapegrad::Error>(())
/// ```
#[derive(Clone)]
pub struct AnyTensor(Repr);

/// Each variant is one pointer, so a tensor travels in two registers. The first four are an array with its [`Marks`].
#[derive(Clone)]
enum Repr {
    Unmarked(Array),
    Unreached(Array),
    OffTape(Array),
    UnreachedOffTape(Array),
    Tracked(Arc<Tracked>),
}

/// The pattern of a [`Repr`] that is not tracked.
macro_rules! plain {
    ($array:pat) => {
        Repr::Unmarked($array) | Repr::Unreached($array) | Repr::OffTape($array) | Repr::UnreachedOffTape($array)
    };
}

impl Repr {
    #[inline]
    fn plain(array: Array, marks: Marks) -> Repr {
        match (marks.unreached, marks.off_tape) {
            (false, false) => Repr::Unmarked(array),
            (true, false) => Repr::Unreached(array),
            (false, true) => Repr::OffTape(array),
            (true, true) => Repr::UnreachedOffTape(array),
        }
    }

    #[inline]
    fn marks(&self) -> Marks {
        Marks {
            unreached: matches!(self, Repr::Unreached(_) | Repr::UnreachedOffTape(_)),
            off_tape: matches!(self, Repr::OffTape(_) | Repr::UnreachedOffTape(_)),
        }
    }
}

#[derive(Clone)]
struct Tracked {
    level: Level,
    below: AnyTensor,
    link: Link,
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
    #[inline]
    fn from(repr: Repr) -> AnyTensor {
        AnyTensor(repr)
    }
}

impl From<Array> for AnyTensor {
    #[inline]
    fn from(array: Array) -> AnyTensor {
        Repr::plain(array, Marks::default()).into()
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
    #[inline]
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
    #[inline]
    pub fn detach(&self) -> AnyTensor {
        let (array, marks) = self.plain();
        Repr::plain(array.clone(), Marks { off_tape: false, ..marks }).into()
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
        Repr::plain(self.zeros_like().array().clone(), Marks { unreached: true, off_tape: false }).into()
    }

    #[inline]
    pub(crate) fn is_unreached(&self) -> bool {
        self.plain().1.unreached
    }

    /// Makes `backward` refuse whatever is computed from this tensor, as the gradient would be incomplete.
    pub(crate) fn mark_off_tape(&mut self) {
        if !self.is_off_tape() {
            self.set_marks(Marks { off_tape: true, ..self.plain().1 });
        }
    }

    /// An op's result, with that mark or without.
    #[inline]
    pub(super) fn computed(array: Array, off_tape: bool) -> AnyTensor {
        Repr::plain(array, Marks { off_tape, unreached: false }).into()
    }

    #[inline]
    pub(crate) fn is_off_tape(&self) -> bool {
        self.plain().1.off_tape
    }

    #[inline]
    pub(crate) fn dims(&self) -> &Dims {
        self.array().dims()
    }

    #[inline]
    pub(crate) fn rank(&self) -> usize {
        self.dims().len()
    }

    /// The raw values. Whatever is computed from them is cut off from every derivative.
    #[inline]
    pub(crate) fn array(&self) -> &Array {
        self.plain().0
    }

    /// The values, to change or replace with no record. Other handles keep the old ones.
    #[inline]
    #[track_caller]
    pub(crate) fn array_mut(&mut self) -> &mut Array {
        trace::refuse("an update", "changes a tensor in place");
        if self.is_unreached() {
            self.set_marks(Marks { unreached: false, ..self.plain().1 });
        }
        let (plain!(array)) = self.innermost_mut() else { unreachable!("no level tracks the innermost tensor") };
        array
    }

    #[inline]
    fn plain(&self) -> (&Array, Marks) {
        let mut tensor = self;
        loop {
            match &tensor.0 {
                plain!(array) => return (array, tensor.0.marks()),
                Repr::Tracked(tracked) => tensor = &tracked.below,
            }
        }
    }

    /// The untracked tensor inside this one, which no other handle shares afterwards.
    #[inline]
    fn innermost_mut(&mut self) -> &mut Repr {
        let mut repr = &mut self.0;
        while let Repr::Tracked(tracked) = repr {
            repr = &mut Arc::make_mut(tracked).below.0;
        }
        repr
    }

    fn set_marks(&mut self, marks: Marks) {
        *self.innermost_mut() = Repr::plain(self.array().clone(), marks);
    }

    /// Whether a kernel may write to this very tensor: it is a constant that nothing else can see.
    pub(crate) fn is_writable(&self) -> bool {
        self.top_level().is_none() && self.array().is_writable() && !trace::is_on()
    }

    #[inline]
    pub(crate) fn top_level(&self) -> Option<Level> {
        match &self.0 {
            plain!(_) => None,
            Repr::Tracked(tracked) => Some(tracked.level),
        }
    }

    /// The highest level that records what this thread does with the tensor.
    #[inline]
    pub(crate) fn live_level(&self) -> Option<Level> {
        self.top_level().filter(|level| level.is_live())
    }

    #[inline]
    pub(crate) fn is_live(&self) -> bool {
        self.live_level().is_some()
    }

    /// The value as the levels below `level` see it, and what `level` knows of it.
    pub(super) fn split(&self, level: Level) -> (&AnyTensor, Option<&Link>) {
        let mut tensor = self;
        loop {
            match &tensor.0 {
                Repr::Tracked(own) if own.level == level => return (&own.below, Some(&own.link)),
                Repr::Tracked(own) if own.level > level => tensor = &own.below,
                _ => return (tensor, None),
            }
        }
    }

    pub(super) fn linked(self, level: Level, link: Link) -> AnyTensor {
        Repr::Tracked(Arc::new(Tracked { level, below: self, link })).into()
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
        match &self.0 {
            Repr::Tracked(own) if own.level > Level::TAPE => {
                own.below.on_leaf(leaf).linked(own.level, own.link.clone())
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
