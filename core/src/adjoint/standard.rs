//! Derivatives of the language's own constructs and of the standard library's plumbing.

use super::{Adjoint, Derivative, Differentiable, Entries, Inert, Inputs, Same};
use crate::graph::Wanted;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

/// The derivative of a function whose result does not vary with its arguments.
pub struct Flat<In, Out>(PhantomData<fn(In) -> Out>);

impl<In, Out> Default for Flat<In, Out> {
    fn default() -> Self {
        Flat(PhantomData)
    }
}

impl<In: Inputs, Out: Adjoint> Derivative for Flat<In, Out> {
    type In = In;
    type Out = Out;
    #[inline(always)]
    fn pull(&self, _: Out, _: In::Places<'_>, _: Wanted) {}
    #[inline(always)]
    fn push(&self, _: In::Places<'_>) -> Out {
        Out::lazy_zero()
    }
}

/// The derivative of `[item; len]` and of `vec![item; len]`.
pub struct Repeated<A>(usize, PhantomData<fn() -> A>);

#[inline(always)]
pub fn repeated<T: Differentiable>(_: &T, len: usize) -> Repeated<T::Adjoint> {
    Repeated(len, PhantomData)
}

impl<A: Adjoint + Entries<Entry: Adjoint>> Derivative for Repeated<A> {
    type In = (A::Entry,);
    type Out = A;
    #[inline]
    fn pull(&self, mut cotangent: A, (item,): (&mut A::Entry,), _: Wanted) {
        (0..self.0).rev().for_each(|index| item.gain(super::take(cotangent.__entry(index))));
    }
    #[inline]
    fn push(&self, (item,): (&mut A::Entry,)) -> A {
        let mut tangent = A::lazy_zero();
        (0..self.0).rev().for_each(|index| *tangent.__entry(index) = item.clone());
        tangent
    }
}

/// The derivative of `items[range]`.
pub struct Subslice<A> {
    start: usize,
    len: usize,
    item: PhantomData<fn() -> A>,
}

#[inline(always)]
pub fn subslice<T: Differentiable>(range: &impl RangeBounds<usize>, part: &[T]) -> Subslice<T::Adjoint> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before + 1,
        Bound::Unbounded => 0,
    };
    Subslice { start, len: part.len(), item: PhantomData }
}

impl<A: Adjoint> Derivative for Subslice<A> {
    type In = (Vec<A>,);
    type Out = Vec<A>;
    #[inline]
    fn pull(&self, cotangent: Vec<A>, (items,): (&mut Vec<A>,), _: Wanted) {
        cotangent.into_iter().enumerate().rev().for_each(|(index, part)| items.__entry(self.start + index).gain(part));
    }
    #[inline]
    fn push(&self, (items,): (&mut Vec<A>,)) -> Vec<A> {
        items.iter().skip(self.start).take(self.len).cloned().collect()
    }
}

/// The derivative of taking the value out of an `Option`, or else the second argument.
pub struct Unwrapped<A, Rest>(bool, PhantomData<fn(Rest) -> A>);

macro_rules! unwrapped {
    ([$($rest:ty)?] $marker:ty, |$cotangent:pat_param, $inputs:pat_param| $pull:expr, $push:expr) => {
        impl<A: Adjoint> Derivative for Unwrapped<A, $marker> {
            type In = (Option<A>, $($rest)?);
            type Out = A;
            #[inline]
            fn pull(&self, cotangent: A, inputs: <Self::In as Inputs>::Places<'_>, _: Wanted) {
                if self.0 {
                    return inputs.0.gain(Some(cotangent));
                }
                let ($cotangent, $inputs) = (cotangent, inputs);
                $pull
            }
            #[inline]
            fn push(&self, inputs: <Self::In as Inputs>::Places<'_>) -> A {
                if self.0 {
                    return inputs.0.clone().unwrap_or_else(A::lazy_zero);
                }
                let $inputs = inputs;
                $push
            }
        }
    };
}
pub struct OrElse;
unwrapped!([](), |_, _| (), A::lazy_zero());
unwrapped!([Inert] Inert, |_, _| (), A::lazy_zero());
unwrapped!([A] OrElse, |cotangent, (_, other)| other.gain(cotangent), other.clone());

pub trait CloneCompanions: Differentiable + Clone {
    #[inline(always)]
    fn derivative_of_clone(&self) -> (Self, Same<Self::Adjoint>) {
        (self.clone(), Same::default())
    }
}

impl<T: Differentiable + Clone> CloneCompanions for T {}

pub trait SliceCompanions<T: Differentiable> {
    fn derivative_of_to_vec(&self) -> (Vec<T>, Same<Vec<T::Adjoint>>)
    where
        T: Clone;
    fn derivative_of_as_slice(&self) -> (&[T], Same<Vec<T::Adjoint>>);
}

impl<T: Differentiable> SliceCompanions<T> for [T] {
    fn derivative_of_to_vec(&self) -> (Vec<T>, Same<Vec<T::Adjoint>>)
    where
        T: Clone,
    {
        (self.to_vec(), Same::default())
    }

    fn derivative_of_as_slice(&self) -> (&[T], Same<Vec<T::Adjoint>>) {
        (self, Same::default())
    }
}

pub trait UnwrapCompanions<T: Differentiable>: Sized {
    fn derivative_of_unwrap(self) -> (T, Unwrapped<T::Adjoint, ()>);
    fn derivative_of_expect(self, message: &str) -> (T, Unwrapped<T::Adjoint, Inert>);
    fn derivative_of_unwrap_or(self, other: T) -> (T, Unwrapped<T::Adjoint, OrElse>);
}

macro_rules! unwrap_companions {
    ($($ty:ty, $is_present:ident;)*) => {$(
        impl<T: Differentiable> UnwrapCompanions<T> for $ty {
            #[track_caller]
            fn derivative_of_unwrap(self) -> (T, Unwrapped<T::Adjoint, ()>) {
                (self.unwrap(), Unwrapped(true, PhantomData))
            }
            #[track_caller]
            fn derivative_of_expect(self, message: &str) -> (T, Unwrapped<T::Adjoint, Inert>) {
                (self.expect(message), Unwrapped(true, PhantomData))
            }
            fn derivative_of_unwrap_or(self, other: T) -> (T, Unwrapped<T::Adjoint, OrElse>) {
                let is_present = self.$is_present();
                (self.unwrap_or(other), Unwrapped(is_present, PhantomData))
            }
        }
    )*};
}
unwrap_companions!(Option<T>, is_some; crate::Result<T>, is_ok;);

pub trait OptionCompanions<T: Differentiable> {
    fn derivative_of_as_ref(&self) -> (Option<&T>, Same<Option<T::Adjoint>>);
    #[allow(clippy::type_complexity)]
    fn derivative_of_as_deref(&self) -> (Option<&T::Target>, Same<Option<T::Adjoint>>)
    where
        T: std::ops::Deref<Target: Differentiable<Adjoint = T::Adjoint>>;
}

impl<T: Differentiable> OptionCompanions<T> for Option<T> {
    fn derivative_of_as_ref(&self) -> (Option<&T>, Same<Option<T::Adjoint>>) {
        (self.as_ref(), Same::default())
    }

    fn derivative_of_as_deref(&self) -> (Option<&T::Target>, Same<Option<T::Adjoint>>)
    where
        T: std::ops::Deref<Target: Differentiable<Adjoint = T::Adjoint>>,
    {
        (self.as_deref(), Same::default())
    }
}

/// An integer field of an active struct looks active too, so its common methods need companions.
pub trait IntegerCompanions: Differentiable<Adjoint = Inert> + Ord + Copy {
    fn derivative_of_min(self, other: Self) -> (Self, Flat<(Inert, Inert), Inert>) {
        (self.min(other), Flat::default())
    }

    fn derivative_of_max(self, other: Self) -> (Self, Flat<(Inert, Inert), Inert>) {
        (self.max(other), Flat::default())
    }
}

impl<T: Differentiable<Adjoint = Inert> + Ord + Copy> IntegerCompanions for T {}

/// Splits the result of a closure that returned its record beside each element.
pub trait Unzip {
    type Values;
    type Records;
    fn unzip(self) -> (Self::Values, Self::Records);
}

impl<T, R> Unzip for Option<(T, R)> {
    type Values = Option<T>;
    type Records = Option<R>;
    #[inline(always)]
    fn unzip(self) -> (Option<T>, Option<R>) {
        Option::unzip(self)
    }
}

impl<T, R, const N: usize> Unzip for [(T, R); N] {
    type Values = [T; N];
    type Records = [R; N];
    #[inline(always)]
    fn unzip(self) -> ([T; N], [R; N]) {
        let mut pairs = self.map(|(value, record)| (Some(value), record));
        let values = pairs.each_mut().map(|(value, _)| value.take().expect("each value is taken once"));
        (values, pairs.map(|(_, record)| record))
    }
}

#[inline(always)]
pub fn empty_sum<T: std::iter::Sum>() -> T {
    std::iter::empty::<T>().sum()
}

#[inline(always)]
pub fn empty_product<T: std::iter::Product>() -> T {
    std::iter::empty::<T>().product()
}
