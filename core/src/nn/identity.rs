//! What makes two parameters one, and how a copy of a model keeps its ties.

use crate::adjoint::Slot;
use crate::graph::{AnyTensor, Level, Node};
use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

/// What the holders of one parameter share. Each holder owns one reference to it.
struct Identity {
    leaf: Arc<Node>,
    seats: AtomicU64,
    changes: AtomicU64,
}

/// One holder's part of a parameter, beside the value.
pub(crate) struct Holder {
    identity: Arc<Identity>,
    /// Tells the holders of a tied parameter apart.
    seat: u64,
    frozen: bool,
    /// Whether this stands in for a holder of a tied parameter.
    mirrors_tie: bool,
}

/// A copy of a tied parameter that some of its holders have yet to join.
struct Copying {
    /// The original's id and its count of changes.
    original: (u64, u64),
    seats: Vec<u64>,
    copy: Weak<Identity>,
}

thread_local! {
    static COPYING: RefCell<Vec<Copying>> = const { RefCell::new(Vec::new()) };
}

impl Holder {
    pub fn new(frozen: bool) -> Holder {
        Holder::of_leaf(Node::parameter(), frozen)
    }

    fn of_leaf(leaf: Arc<Node>, frozen: bool) -> Holder {
        Holder::joining(Arc::new(Identity { leaf, seats: AtomicU64::new(0), changes: AtomicU64::new(0) }), frozen)
    }

    fn joining(identity: Arc<Identity>, frozen: bool) -> Holder {
        Holder { seat: identity.seats.fetch_add(1, Relaxed), identity, frozen, mirrors_tie: false }
    }

    /// Another holder of the same parameter.
    pub fn tied(&self) -> Holder {
        Holder::joining(self.identity.clone(), self.frozen)
    }

    /// Has this one's id and gradient, but need not be told of a change.
    pub fn stand_in(&self) -> Holder {
        Holder {
            seat: self.seat,
            mirrors_tie: self.is_tied(),
            ..Holder::of_leaf(self.identity.leaf.clone(), self.frozen)
        }
    }

    /// The holder of a new parameter.
    ///
    /// A derived `Clone` copies one field at a time, and says nothing of where a model starts. So the copies of
    /// different holders join one another, until a holder is copied twice or either parameter changes.
    pub fn copied(&self) -> Holder {
        if !self.is_tied() {
            return Holder::new(self.frozen);
        }
        let original = (self.id(), self.identity.changes.load(Relaxed));
        COPYING.with_borrow_mut(|open| {
            open.retain(|copying| {
                let repeats = copying.original.0 == original.0 && copying.seats.contains(&self.seat);
                !repeats && copying.copy.upgrade().is_some_and(|copy| copy.changes.load(Relaxed) == 0)
            });
            let found = open.iter_mut().find(|copying| copying.original == original);
            if let Some((copy, seats)) = found.and_then(|copying| Some((copying.copy.upgrade()?, &mut copying.seats))) {
                seats.push(self.seat);
                return Holder::joining(copy, self.frozen);
            }
            let holder = Holder::new(self.frozen);
            open.push(Copying { original, seats: vec![self.seat], copy: Arc::downgrade(&holder.identity) });
            holder
        })
    }

    #[inline]
    pub fn id(&self) -> u64 {
        self.identity.leaf.id()
    }

    /// How many hold this parameter: more than one if it is tied.
    #[inline]
    pub fn count(&self) -> usize {
        Arc::strong_count(&self.identity)
    }

    #[inline]
    pub fn is_tied(&self) -> bool {
        self.count() > 1 || self.mirrors_tie
    }

    #[inline]
    pub fn is_frozen(&self) -> bool {
        self.frozen
    }

    /// These values as this parameter's: a leaf of the tape unless frozen, with no history of their own.
    pub fn adopt(&self, value: &AnyTensor) -> AnyTensor {
        let value = AnyTensor::from(value.array().clone());
        if self.frozen { value } else { value.on_leaf(self.identity.leaf.clone()) }
    }

    #[inline]
    pub fn blank(&self, value: &AnyTensor) -> Slot {
        if self.frozen { Slot::frozen(value) } else { Slot::blank(value) }
    }

    /// What `backward` has left here.
    pub fn gradient(&self) -> Option<AnyTensor> {
        self.identity.leaf.gradient()?.clone()
    }

    pub fn replace_gradient(&self, gradient: AnyTensor) {
        self.identity.leaf.gradient().into_iter().for_each(|mut own| *own = Some(gradient.clone()));
    }

    pub fn take_gradient(&self) -> Option<AnyTensor> {
        self.identity.leaf.gradient()?.take()
    }
}

/// A parameter with its types erased, open to change. Whoever changes a tied one must tell its other holders.
pub struct ParamMut<'a> {
    pub(crate) value: &'a mut AnyTensor,
    pub(crate) holder: &'a mut Holder,
}

impl ParamMut<'_> {
    /// The values, to write in place or replace.
    pub(crate) fn value_mut(&mut self) -> &mut AnyTensor {
        self.holder.identity.changes.fetch_add(1, Relaxed);
        self.value
    }

    /// The caller has checked the sizes and the element type. The parameter stays on its device.
    #[track_caller]
    pub(crate) fn set(&mut self, value: &AnyTensor) {
        // A GPU that has run out of memory must not cost the parameter its values.
        if !value.array().is_lost() {
            self.replace(&AnyTensor::from(value.array().clone()).on(self.value.device()));
        }
    }

    pub(crate) fn replace(&mut self, value: &AnyTensor) {
        *self.value_mut() = self.holder.adopt(value);
    }

    /// Makes the value this parameter's again, if it was replaced rather than written in place.
    pub(crate) fn reclaim(&mut self) {
        let is_own = self.value.node(Level::TAPE).is_some_and(|node| node.id() == self.holder.id());
        if !is_own || self.value.top_level() != Some(Level::TAPE) {
            *self.value = self.holder.adopt(self.value);
        }
    }

    pub(crate) fn set_frozen(&mut self, frozen: bool) {
        self.holder.frozen = frozen;
        self.holder.take_gradient();
        self.set(&self.value.clone());
    }

    /// Takes on the value and the state of another holder of this parameter.
    pub(crate) fn follow(&mut self, other: &ParamMut<'_>) {
        self.holder.frozen = other.holder.frozen;
        *self.value = other.value.clone();
    }
}
