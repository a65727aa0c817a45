//! What a sweep does with the place that holds an adjoint.

use super::{Adjoint, Differentiable, Inert};
use std::marker::PhantomData;

/// Carries an adjoint's type from the forward sweep to the others.
pub struct Kind<A>(PhantomData<fn() -> A>);

#[inline(always)]
pub fn kind<T: Differentiable + ?Sized>(_: &T) -> Kind<T::Adjoint> {
    Kind(PhantomData)
}

/// The same for a place that holds an adjoint.
#[inline(always)]
pub fn kind_at<A>(_: &mut A) -> Kind<A> {
    Kind(PhantomData)
}

/// The same for a value that comes later. [`pin_kind`] settles it.
#[inline(always)]
pub fn unknown_kind<A>() -> Kind<A> {
    Kind(PhantomData)
}

#[inline(always)]
pub fn pin_kind<T: Differentiable + ?Sized>(_: Kind<T::Adjoint>, _: &T) {}

impl<A> Clone for Kind<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Kind<A> {}

#[inline(always)]
pub fn zero<A: Adjoint>(_: &Kind<A>) -> A {
    A::lazy_zero()
}

#[inline(always)]
pub fn take<A: Adjoint>(place: &mut A) -> A {
    std::mem::replace(place, A::lazy_zero())
}

/// Stands for a constant operand and for a skipped field. It takes any gradient and forgets it.
#[derive(Clone, Copy)]
pub struct Skipped;

/// An adjoint, or [`Skipped`].
pub trait Place: Clone {
    /// An empty twin, for a step that reads one place twice.
    fn spare(&self) -> Self;
    fn merge(&mut self, spare: Self);
    #[inline(always)]
    fn clear(&mut self) {
        *self = self.spare();
    }
}

impl<A: Adjoint> Place for A {
    #[inline(always)]
    fn spare(&self) -> A {
        A::lazy_zero()
    }
    #[inline(always)]
    fn merge(&mut self, spare: A) {
        self.gain(spare);
    }
}

impl Place for Skipped {
    #[inline(always)]
    fn spare(&self) -> Skipped {
        Skipped
    }
    #[inline(always)]
    fn merge(&mut self, _: Skipped) {}
}

/// A place that can stand in for an adjoint of type `A`, as its value was coerced to that type.
#[diagnostic::on_unimplemented(
    message = "this stores a value that has a gradient where a constant is expected",
    label = "its gradient would be lost",
    note = "write `constant!(..)` around it"
)]
pub trait Flows<A> {
    fn lend<'a>(&'a mut self, stand_in: &'a mut Option<A>) -> &'a mut A;
    #[inline(always)]
    fn settle(&mut self, _stand_in: Option<A>) {}
}

#[diagnostic::do_not_recommend]
impl<A: Adjoint> Flows<A> for A {
    #[inline(always)]
    fn lend<'a>(&'a mut self, _: &'a mut Option<A>) -> &'a mut A {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<A: Adjoint> Flows<A> for Box<A> {
    #[inline(always)]
    fn lend<'a>(&'a mut self, _: &'a mut Option<A>) -> &'a mut A {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<A: Adjoint> Flows<A> for Skipped {
    #[inline(always)]
    fn lend<'a>(&'a mut self, stand_in: &'a mut Option<A>) -> &'a mut A {
        stand_in.insert(A::lazy_zero())
    }
}

/// An array that was passed as a slice.
#[diagnostic::do_not_recommend]
impl<A: Adjoint, const N: usize> Flows<Vec<A>> for [A; N] {
    fn lend<'a>(&'a mut self, stand_in: &'a mut Option<Vec<A>>) -> &'a mut Vec<A> {
        stand_in.insert(take(self).into())
    }
    fn settle(&mut self, stand_in: Option<Vec<A>>) {
        self.iter_mut().zip(stand_in.into_iter().flatten()).for_each(|(place, value)| *place = value);
    }
}

/// Adds to a place.
#[inline(always)]
pub fn give<A: Adjoint>(gradient: A, place: &mut impl Flows<A>) {
    let mut stand_in = None;
    place.lend(&mut stand_in).gain(gradient);
    place.settle(stand_in);
}

/// Copies what a place holds into another.
#[inline(always)]
pub fn read<A: Adjoint>(_: Kind<A>, place: &mut impl Flows<A>) -> A {
    let mut stand_in = None;
    let value = place.lend(&mut stand_in).clone();
    place.settle(stand_in);
    value
}

/// The adjoint of a sequence, or of an `Option`, whose one entry is number 0.
pub trait Entries {
    type Entry;
    fn __entry(&mut self, index: usize) -> &mut Self::Entry;
    /// Makes the first `len` entries exist.
    #[inline(always)]
    fn __grow(&mut self, _len: usize) {}
    /// An entry that [`__grow`](Self::__grow) has made.
    #[inline(always)]
    fn __grown(&mut self, index: usize) -> &mut Self::Entry {
        self.__entry(index)
    }
    /// Undoes a push.
    #[inline(always)]
    fn __shorten(&mut self, _len: usize) {}
}

impl<A, const N: usize> Entries for [A; N] {
    type Entry = A;
    #[inline(always)]
    fn __entry(&mut self, index: usize) -> &mut A {
        &mut self[index]
    }
}

impl<A: Adjoint> Entries for Vec<A> {
    type Entry = A;
    #[inline]
    fn __grow(&mut self, len: usize) {
        if self.is_empty() {
            *self = vec![A::lazy_zero(); len];
        } else if self.len() < len {
            self.resize_with(len, A::lazy_zero);
        }
    }
    #[inline(always)]
    fn __grown(&mut self, index: usize) -> &mut A {
        &mut self[index]
    }
    #[inline(always)]
    fn __entry(&mut self, index: usize) -> &mut A {
        #[cold]
        #[inline(never)]
        fn grown<A: Adjoint>(mut entries: Vec<A>, len: usize) -> Vec<A> {
            entries.resize_with(len, A::lazy_zero);
            entries
        }
        // By value, so that the vector's address does not escape and its length stays in a register.
        if index >= self.len() {
            *self = grown(std::mem::take(self), index + 1);
        }
        &mut self[index]
    }

    #[inline(always)]
    fn __shorten(&mut self, len: usize) {
        self.truncate(len);
    }
}

impl<A: Adjoint> Entries for Option<A> {
    type Entry = A;
    #[inline(always)]
    fn __entry(&mut self, _: usize) -> &mut A {
        self.get_or_insert_with(A::lazy_zero)
    }
}

impl Entries for Skipped {
    type Entry = Skipped;
    #[inline(always)]
    fn __entry(&mut self, _: usize) -> &mut Skipped {
        self
    }
}

impl Entries for Inert {
    type Entry = Inert;
    #[inline(always)]
    fn __entry(&mut self, _: usize) -> &mut Inert {
        self
    }
}

/// The index that a push is about to fill. It also proves that the receiver is a `Vec`.
#[inline(always)]
#[allow(clippy::ptr_arg)]
pub fn next_index<T>(items: &Vec<T>) -> usize {
    items.len()
}

/// Makes room in a new trail for a nest of loops with these lengths. It is a guess, so it may fail.
#[inline(always)]
pub fn expect_passes<T, const N: usize>(trail: &mut Vec<T>, lengths: [usize; N]) {
    #[inline(never)]
    fn with_room<T>(room: usize) -> Vec<T> {
        let mut trail = Vec::new();
        let _ = trail.try_reserve_exact(room);
        trail
    }
    if trail.capacity() == 0 {
        *trail = with_room(lengths.into_iter().fold(1, usize::saturating_mul));
    }
}

/// Pushes where room was reserved. A call that could return, as `push` has to grow, would make the loop around this keep
/// its floats on the stack.
#[inline(always)]
pub fn push_reserved<T>(items: &mut Vec<T>, item: T) {
    assert!(items.len() < items.capacity(), "an iterator gave more items than its exact length");
    items.push(item);
}

/// Takes the records of one run of a loop off the end of those that its nest shares.
#[inline(always)]
pub fn last_passes<'a, T>(trail: &mut &'a [T], count: usize) -> &'a [T] {
    let passes;
    (*trail, passes) = trail.split_at(trail.len() - count);
    passes
}

#[inline(always)]
pub fn first_passes<'a, T>(trail: &mut &'a [T], count: usize) -> &'a [T] {
    let passes;
    (passes, *trail) = trail.split_at(count);
    passes
}
