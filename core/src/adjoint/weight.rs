//! Decides, in types, which records go on the heap.
//!
//! A function's record holds its callees' records inline, which is what makes scalar code fast, but a deep call tree
//! would then grow one past any stack. Stable Rust cannot choose a type by `size_of`, so each derivative carries the
//! base-2 logarithm of an upper bound on its saved values, and a record of over 2^10 is boxed.

use super::Derivative;
use std::borrow::Borrow;
use std::marker::PhantomData;

pub struct Light;
pub struct Heavier<W>(PhantomData<W>);

/// A count in unary.
pub trait Count {
    type Less: Count;
    type Max<Other: Count>: Count;
    type BoxedUnlessZero<T>: Borrow<T> + From<T>;
    type IfZero<Then: Count>: Count;
}

impl Count for Light {
    type Less = Light;
    type Max<Other: Count> = Other;
    type BoxedUnlessZero<T> = T;
    type IfZero<Then: Count> = Then;
}

impl<W: Count> Count for Heavier<W> {
    type Less = W;
    type Max<Other: Count> = Heavier<W::Max<Other::Less>>;
    type BoxedUnlessZero<T> = Box<T>;
    type IfZero<Then: Count> = Light;
}

type LessTwo<W> = <<W as Count>::Less as Count>::Less;
type Excess<W> = LessTwo<LessTwo<LessTwo<LessTwo<LessTwo<W>>>>>;

pub trait Weight: Count {
    type Holder<T>: Borrow<T> + From<T>;
    /// The weight of the holder: unchanged inline, and that of a pointer when boxed.
    type WhenHeld: Weight;
}

impl<W: Count> Weight for W {
    type Holder<T> = <Excess<W> as Count>::BoxedUnlessZero<T>;
    type WhenHeld = <Excess<W> as Count>::IfZero<W>;
}

#[inline(always)]
pub fn weight_of<D: Derivative>(_: &D) -> PhantomData<D::Weight> {
    PhantomData
}

#[inline(always)]
pub fn heavier<A: Count, B: Count>(_: PhantomData<A>, _: PhantomData<B>) -> PhantomData<A::Max<B>> {
    PhantomData
}

#[inline(always)]
pub fn doubled<W>(_: PhantomData<W>) -> PhantomData<Heavier<W>> {
    PhantomData
}
