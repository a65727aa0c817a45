//! The nodes of a reverse-mode graph. A tensor owns its node, and a node owns its parents.

use super::{AnyTensor, Origin, Rule};
use smallvec::SmallVec;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The node of each input that the level tracks.
pub(super) type Parents = SmallVec<[Option<Arc<Node>>; 3]>;

pub(crate) struct Node {
    /// Unique, and higher than that of any parent, so sorting by it is a topological order.
    pub(super) order: u64,
    pub(super) parents: Parents,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Leaf {
        gradient: Mutex<Option<AnyTensor>>,
        is_parameter: bool,
    },
    /// The rule is gone once a backward pass has freed it.
    Op {
        origin: Origin,
        rule: Mutex<Option<Rule>>,
    },
}

/// No lock here is held while user code runs, so a poisoned one still guards a whole value.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Node {
    fn new(kind: Kind, parents: Parents) -> Arc<Node> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Arc::new(Node { order: NEXT.fetch_add(1, Ordering::Relaxed), parents, kind })
    }

    pub fn leaf() -> Arc<Node> {
        Node::new(Kind::Leaf { gradient: Mutex::new(None), is_parameter: false }, Parents::new())
    }

    pub fn parameter() -> Arc<Node> {
        Node::new(Kind::Leaf { gradient: Mutex::new(None), is_parameter: true }, Parents::new())
    }

    pub(super) fn op(rule: Rule, parents: Parents) -> Arc<Node> {
        Node::new(Kind::Op { origin: rule.origin, rule: Mutex::new(Some(rule)) }, parents)
    }

    #[inline]
    pub fn id(&self) -> u64 {
        self.order
    }

    #[inline]
    pub fn is_parameter(&self) -> bool {
        matches!(self.kind, Kind::Leaf { is_parameter: true, .. })
    }

    /// The name of the op that made this node. A leaf has none.
    pub fn op_name(&self) -> Option<&'static str> {
        match &self.kind {
            Kind::Leaf { .. } => None,
            Kind::Op { origin, .. } => Some(origin.name),
        }
    }

    /// Where a leaf gathers its gradient.
    pub fn gradient(&self) -> Option<MutexGuard<'_, Option<AnyTensor>>> {
        match &self.kind {
            Kind::Leaf { gradient, .. } => Some(lock(gradient)),
            Kind::Op { .. } => None,
        }
    }
}

/// Unlinks ancestors in a loop, since a long chain would overflow the stack if each dropped the next.
impl Drop for Node {
    fn drop(&mut self) {
        let mut orphans = std::mem::take(&mut self.parents);
        while let Some(parent) = orphans.pop() {
            if let Some(mut parent) = parent.and_then(Arc::into_inner) {
                orphans.extend(parent.parents.drain(..).filter(Option::is_some));
            }
        }
    }
}
