//! Gradients of references, boxes, arrays, vectors, options and tuples.

use super::{Adjoint, Differentiable, Gradient, Leaf, Rebuild, Rebuilder, TensorsOnly, Variable};

/// A marker holds for a container when it holds for what is inside.
macro_rules! markers {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Variable + $($generics)*> Variable for $ty {}
        #[diagnostic::do_not_recommend]
        impl<T: TensorsOnly + $($generics)*> TensorsOnly for $ty {}
    )*};
}
markers!([?Sized] &T, [] Box<T>, [] [T], [] Vec<T>, [] Option<T>, [, const N: usize] [T; N]);

#[diagnostic::do_not_recommend]
impl<T: Differentiable + ?Sized> Differentiable for &T {
    type Gradient = T::Gradient;
    type Adjoint = T::Adjoint;
    #[inline]
    fn blank(&self) -> T::Adjoint {
        T::blank(self)
    }
}

/// The impls for a container, given how to map over a borrowed and an owned one, and its zero and sum.
macro_rules! container {
    (
        [$($size:tt)*] $of:ident, map_ref: $map_ref:expr, map: $map:expr, items: $items:expr,
        zero: $zero:expr, gain: |$sum:ident, $other:ident| $gain:expr
    ) => {
        #[diagnostic::do_not_recommend]
        impl<T: Differentiable, $(const $size: usize)*> Differentiable for $of<T, $($size)*> {
            type Gradient = $of<T::Gradient, $($size)*>;
            type Adjoint = $of<T::Adjoint, $($size)*>;
            #[inline]
            fn blank(&self) -> Self::Adjoint { $map_ref(self, T::blank) }
        }
        #[diagnostic::do_not_recommend]
        impl<T: Rebuild<Owned = T>, $(const $size: usize)*> Rebuild for $of<T, $($size)*> {
            type Owned = Self;
            #[inline]
            fn rebuild(&self, with: &mut Rebuilder<'_>) -> Self { $map_ref(self, |item: &T| item.rebuild(with)) }
        }
        impl<G: Gradient, $(const $size: usize)*> Gradient for $of<G, $($size)*> {
            type Adjoint = $of<G::Adjoint, $($size)*>;
            #[inline]
            fn from_adjoint(adjoint: Self::Adjoint) -> Self { $map(adjoint, G::from_adjoint) }
            #[inline]
            fn into_adjoint(self) -> Self::Adjoint { $map(self, G::into_adjoint) }
        }
        impl<A: Adjoint, $(const $size: usize)*> Adjoint for $of<A, $($size)*> {
            #[inline(always)]
            fn lazy_zero() -> Self { $zero }
            #[inline(always)]
            fn gain(&mut self, $other: Self) {
                let $sum = self;
                $gain
            }
            fn leaves(&mut self, visit: &mut impl FnMut(Leaf<'_>)) {
                $items(self).into_iter().for_each(|item: &mut A| item.leaves(visit));
            }
        }
    };
}

type Array<T, const N: usize> = [T; N];

fn map_slice<T, U>(items: &[T], map: impl FnMut(&T) -> U) -> Vec<U> {
    items.iter().map(map).collect()
}

fn map_vec<T, U>(items: Vec<T>, map: impl FnMut(T) -> U) -> Vec<U> {
    items.into_iter().map(map).collect()
}

fn map_box<T, U>(item: T, map: impl FnOnce(T) -> U) -> Box<U> {
    Box::new(map(item))
}

container!(
    [N] Array,
    map_ref: |items, map| <[T; N]>::each_ref(items).map(map),
    map: <[_; N]>::map,
    items: <[A]>::iter_mut,
    zero: std::array::from_fn(|_| A::lazy_zero()),
    gain: |sum, other| sum.iter_mut().zip(other).for_each(|(sum, part)| sum.gain(part))
);
// A lazy zero is an empty vector, and entries past the end are zeros.
container!(
    [] Vec,
    map_ref: map_slice,
    map: map_vec,
    items: <[A]>::iter_mut,
    zero: Vec::new(),
    gain: |sum, other| if sum.is_empty() {
        *sum = other;
    } else {
        let mut parts = other.into_iter();
        sum.iter_mut().zip(&mut parts).for_each(|(sum, part)| sum.gain(part));
        sum.extend(parts);
    }
);
container!(
    [] Option,
    map_ref: |item, map| Option::as_ref(item).map(map),
    map: Option::map,
    items: Option::as_mut,
    zero: None,
    gain: |sum, other| if let Some(part) = other {
        sum.get_or_insert_with(A::lazy_zero).gain(part);
    }
);
container!(
    [] Box,
    map_ref: |item, map| map_box(Box::as_ref(item), map),
    map: |item: Box<_>, map| map_box(*item, map),
    items: |item| Some(Box::as_mut(item)),
    zero: Box::new(A::lazy_zero()),
    gain: |sum, other| A::gain(sum, *other)
);

#[diagnostic::do_not_recommend]
impl<T: Differentiable> Differentiable for [T] {
    type Gradient = Vec<T::Gradient>;
    type Adjoint = Vec<T::Adjoint>;
    fn blank(&self) -> Self::Adjoint {
        map_slice(self, T::blank)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Rebuild<Owned = T>> Rebuild for [T] {
    type Owned = Vec<T>;
    fn rebuild(&self, with: &mut Rebuilder<'_>) -> Vec<T> {
        map_slice(self, |item| item.rebuild(with))
    }
}

/// A failure has no gradient, so its adjoint is an `Option`.
#[diagnostic::do_not_recommend]
impl<T: Differentiable> Differentiable for crate::Result<T> {
    type Gradient = Option<T::Gradient>;
    type Adjoint = Option<T::Adjoint>;
    fn blank(&self) -> Self::Adjoint {
        self.as_ref().ok().map(T::blank)
    }
}

macro_rules! tuple {
    ($($T:ident $i:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($T: Differentiable),*> Differentiable for ($($T,)*) {
            type Gradient = ($($T::Gradient,)*);
            type Adjoint = ($($T::Adjoint,)*);
            #[inline]
            fn blank(&self) -> Self::Adjoint { ($(self.$i.blank(),)*) }
        }
        #[diagnostic::do_not_recommend]
        impl<$($T: Rebuild<Owned = $T>),*> Rebuild for ($($T,)*) {
            type Owned = Self;
            #[inline]
            fn rebuild(&self, with: &mut Rebuilder<'_>) -> Self { ($(self.$i.rebuild(with),)*) }
        }
        #[diagnostic::do_not_recommend]
        impl<$($T),*> Variable for ($($T,)*) {}
        #[diagnostic::do_not_recommend]
        impl<$($T: TensorsOnly),*> TensorsOnly for ($($T,)*) {}
        impl<$($T: Gradient),*> Gradient for ($($T,)*) {
            type Adjoint = ($($T::Adjoint,)*);
            #[inline]
            fn from_adjoint(adjoint: Self::Adjoint) -> Self { ($($T::from_adjoint(adjoint.$i),)*) }
            #[inline]
            fn into_adjoint(self) -> Self::Adjoint { ($(self.$i.into_adjoint(),)*) }
        }
        impl<$($T: Adjoint),*> Adjoint for ($($T,)*) {
            #[inline(always)]
            fn lazy_zero() -> Self { ($($T::lazy_zero(),)*) }
            #[inline(always)]
            fn gain(&mut self, other: Self) { $(self.$i.gain(other.$i);)* }
            fn leaves(&mut self, visit: &mut impl FnMut(Leaf<'_>)) { $(self.$i.leaves(visit);)* }
        }
    };
}
for_each_tuple!(tuple);
