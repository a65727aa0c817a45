//! Arithmetic on axes. Fixed sizes are computed through the table; the others become formulas.

use std::marker::PhantomData;
use std::ops::{Add, Div, Mul, Sub};

use typenum::{B1, PartialDiv, Prod, Quot, Sub1, Sum, UInt};

use super::table::{Number, ToDim, ToNumber};
use super::{Const, Dim, Named, Per, SumOf, Times};

/// An axis that is not a `Const`, so the table cannot compute with it.
pub trait Open: Dim {}

impl<T: Named> Open for T {}

/// The axis left by joining two. A named axis keeps its name, so a growing cache keeps its type.
pub trait Plus<R> {
    type Out: Dim;
}

impl<const L: usize, const R: usize> Plus<Const<R>> for Const<L>
where
    Const<L>: ToNumber<Number: Add<Number<R>, Output: ToDim>>,
    Const<R>: ToNumber,
{
    type Out = <Sum<Number<L>, Number<R>> as ToDim>::Dim;
}

impl<T: Named, R> Plus<R> for T {
    type Out = T;
}

impl<const L: usize, T: Named> Plus<T> for Const<L> {
    type Out = T;
}

/// One of `N` equal parts of an axis.
pub trait Part<const N: usize> {
    type Out: Dim;
}

impl<const WHOLE: usize, const N: usize> Part<N> for Const<WHOLE>
where
    Const<WHOLE>: ToNumber<Number: Parts<Number<N>>>,
    Const<N>: ToNumber,
{
    type Out = <Number<WHOLE> as Parts<Number<N>>>::Out;
}

impl<D: Dim, const N: usize> Part<N> for Times<Const<N>, D> {
    type Out = D;
}

impl<T: Named, const N: usize> Part<N> for T {
    type Out = Per<T, Const<N>>;
}

/// A number divided with no remainder.
pub trait Parts<Divisor> {
    type Out: Dim;
}

// Here and below, matching on `UInt` turns away a divisor of 0, on which typenum would recurse without end.
impl<Whole: PartialDiv<UInt<High, Low>, Output: ToDim>, High, Low> Parts<UInt<High, Low>> for Whole {
    type Out = <Whole::Output as ToDim>::Dim;
}

/// A number divided and rounded up.
pub trait Steps<Divisor> {
    type Out: Dim;
}

impl<Length, High, Low> Steps<UInt<High, Low>> for Length
where
    Length: Add<UInt<High, Low>, Output: Sub<B1, Output: Div<UInt<High, Low>, Output: ToDim>>>,
{
    type Out = <Quot<Sub1<Sum<Length, UInt<High, Low>>>, UInt<High, Low>> as ToDim>::Dim;
}

macro_rules! formulas {
    ($($formula:ident)*) => {$(
        impl<A: Dim, B: Dim> Open for $formula<A, B> {}

        impl<A: Dim, B: Dim, R: Dim> Plus<R> for $formula<A, B> {
            type Out = SumOf<Self, R>;
        }

        impl<const L: usize, A: Dim, B: Dim> Plus<$formula<A, B>> for Const<L> {
            type Out = SumOf<Self, $formula<A, B>>;
        }
    )*};
}
formulas!(Times SumOf Per);

/// A running product of fixed sizes. It stays a typenum integer, so only the final one must be in the table.
pub struct Count<N>(PhantomData<N>);

/// A running product that has met an open axis.
pub struct Symbolic<D>(PhantomData<D>);

/// Multiplies a running product, which starts as `()`, by the list of axes `(First, (Second, ()))`.
pub trait Product<Axes> {
    type Out: Dim;
}

impl<const N: usize, Rest> Product<(Const<N>, Rest)> for ()
where
    Const<N>: ToNumber,
    Count<Number<N>>: Product<Rest>,
{
    type Out = <Count<Number<N>> as Product<Rest>>::Out;
}

impl<D: Open, Rest> Product<(D, Rest)> for ()
where
    Symbolic<D>: Product<Rest>,
{
    type Out = <Symbolic<D> as Product<Rest>>::Out;
}

impl<SoFar: Mul<Number<N>>, const N: usize, Rest> Product<(Const<N>, Rest)> for Count<SoFar>
where
    Const<N>: ToNumber,
    Count<Prod<SoFar, Number<N>>>: Product<Rest>,
{
    type Out = <Count<Prod<SoFar, Number<N>>> as Product<Rest>>::Out;
}

impl<SoFar: ToDim, D: Open, Rest> Product<(D, Rest)> for Count<SoFar>
where
    Symbolic<Times<SoFar::Dim, D>>: Product<Rest>,
{
    type Out = <Symbolic<Times<SoFar::Dim, D>> as Product<Rest>>::Out;
}

impl<SoFar: ToDim> Product<()> for Count<SoFar> {
    type Out = SoFar::Dim;
}

// A fixed factor goes first, as `shape!` spells it.
impl<SoFar: Dim, const N: usize, Rest> Product<(Const<N>, Rest)> for Symbolic<SoFar>
where
    Symbolic<Times<Const<N>, SoFar>>: Product<Rest>,
{
    type Out = <Symbolic<Times<Const<N>, SoFar>> as Product<Rest>>::Out;
}

impl<SoFar: Dim, D: Open, Rest> Product<(D, Rest)> for Symbolic<SoFar>
where
    Symbolic<Times<SoFar, D>>: Product<Rest>,
{
    type Out = <Symbolic<Times<SoFar, D>> as Product<Rest>>::Out;
}

impl<SoFar: Dim> Product<()> for Symbolic<SoFar> {
    type Out = SoFar;
}
