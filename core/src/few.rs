//! Short lists that stay off the heap.

use smallvec::{Array, SmallVec};

/// `collect` for a handful of items. It inlines, where `SmallVec`'s own is a call that costs as much as a small op.
pub(crate) trait CollectFew: Iterator + Sized {
    #[inline(always)]
    fn collect_few<A: Array<Item = Self::Item>>(self) -> SmallVec<A> {
        let mut items = SmallVec::new();
        for item in self {
            items.push(item);
        }
        items
    }
}

impl<I: Iterator> CollectFew for I {}
