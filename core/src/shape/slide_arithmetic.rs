//! How the rules of `slide` compute a size.
//!
//! The usual windows keep a size, divide it by the stride or multiply it. They are told apart first, so that a generic
//! axis needs no bound or one, and two windows with the same effect give the same type.

use std::marker::PhantomData;
use std::ops::{Add, Div, Mul, Sub};

use typenum::{Add1, B0, B1, Diff, IsEqual, Min, Minimum, NonZero, Prod, Quot, Sum, U0, U1, UInt};

use super::diagnostic::Reported;
use super::table::{Number, ToDim, ToNumber};
use super::{CeilMode, Const, Dim, Dyn, Named, OutputPadding, Per, SumOf, Times, Window};
use super::{Pooled, Scaled, Slide, Spread, Strided};

/// A window in typenum's integers.
pub trait Measured {
    /// From its first tap to its last, `D(K - 1) + 1`.
    type Extent;
    type Stride;
    type Padding;
    /// `2P`
    type Margins;
}

impl<const K: usize, const S: usize, const P: usize, const D: usize, Extent> Measured for Window<K, S, P, D>
where
    Const<K>: ToNumber<Number: Sub<U1, Output: Mul<Number<D>, Output: Add<B1, Output = Extent>>>>,
    Const<S>: ToNumber<Number: NonZero>,
    Const<P>: ToNumber<Number: Add>,
    Const<D>: ToNumber<Number: NonZero>,
{
    type Extent = Extent;
    type Stride = Number<S>;
    type Padding = Number<P>;
    type Margins = Sum<Number<P>, Number<P>>;
}

/// A function of a size.
pub trait Function<Size> {
    type Out;
}

/// `(size + Margins - Extent) / Stride + 1`
pub struct Steps<Extent, Margins, Stride>(PhantomData<(Extent, Margins, Stride)>);

// Matching on `UInt` turns away a divisor of 0, on which typenum would recurse without end.
impl<Size, Extent, Margins, High, Low> Function<Size> for Steps<Extent, Margins, UInt<High, Low>>
where
    Size: Add<Margins, Output: Sub<Extent, Output: Div<UInt<High, Low>, Output: Add<B1>>>>,
{
    type Out = Add1<Quot<Diff<Sum<Size, Margins>, Extent>, UInt<High, Low>>>;
}

/// [`Steps`] rounded up, but no window starts in the padding at the end.
pub struct CeilSteps<W>(PhantomData<W>);

impl<Size, W: Measured, Rounded, Starting> Function<Size> for CeilSteps<W>
where
    W::Margins: Add<W::Stride>,
    W::Extent: Add<B1>,
    Steps<Add1<W::Extent>, Sum<W::Margins, W::Stride>, W::Stride>: Function<Size, Out = Rounded>,
    Steps<U1, W::Padding, W::Stride>: Function<Size, Out = Starting>,
    Rounded: Min<Starting>,
{
    type Out = Minimum<Rounded, Starting>;
}

/// `(size - 1) * Stride + Extent - Margins`, which must not be 0.
pub struct Strides<Extent, Margins, Stride>(PhantomData<(Extent, Margins, Stride)>);

impl<Size, Extent, Margins, Stride> Function<Size> for Strides<Extent, Margins, Stride>
where
    Size: Sub<U1, Output: Mul<Stride, Output: Add<Extent, Output: Sub<Margins, Output: NonZero>>>>,
{
    type Out = Diff<Sum<Prod<Diff<Size, U1>, Stride>, Extent>, Margins>;
}

/// An axis whose size has gone through `F`. A name stays, and a formula, which no longer holds, becomes `Dyn`.
pub trait Through<F> {
    type Out: Dim;
}

impl<const N: usize, F: Function<Number<N>, Out: ToDim>> Through<F> for Const<N>
where
    Const<N>: ToNumber,
{
    type Out = <F::Out as ToDim>::Dim;
}

impl<A: Named, F> Through<F> for A {
    type Out = A;
}

macro_rules! formulas {
    ($($formula:ident)*) => {$(
        impl<A, B, F> Through<F> for $formula<A, B> {
            type Out = Dyn;
        }
    )*};
}
formulas!(Times SumOf Per);

/// [`Through`], for a stride that is not 0. It waits until the stride is known, so that a message can name it.
pub trait Applies<F, A> {
    type Out: Dim;
}

impl<High, Low, F, A: Through<F>> Applies<F, A> for UInt<High, Low> {
    type Out = A::Out;
}

macro_rules! by_stride {
    ($($rule:ident = $function:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<A: Dim, const S: usize> $rule<S> for A
        where
            Const<S>: ToNumber<Number: Applies<$function, A>>,
        {
            type Out = Reported<<Number<S> as Applies<$function, A>>::Out>;
        }
    )*};
}
by_stride! {
    Strided = Steps<U1, U0, Number<S>>;
    Pooled = Steps<Number<S>, U0, Number<S>>;
    Scaled = Strides<Number<S>, U0, Number<S>>;
}

/// Whether `Extent` exceeds `Margins` by exactly `By`.
pub trait Exceeds<Margins, By> {
    type Out;
}

impl<Extent, Margins: Add<By, Output: IsEqual<Extent>>, By> Exceeds<Margins, By> for Extent {
    type Out = typenum::Eq<Sum<Margins, By>, Extent>;
}

/// Picks the rule for axis `A` by two bits: whether the window is centred on its first input, and whether it tiles
/// the input. `F` serves a window that is neither.
pub trait SlideCase<A, const S: usize, F> {
    type Out: Dim;
}

/// The same for a transposed window, by whether it tiles the output, and whether its stride is 1.
pub trait SpreadCase<A, const S: usize, F> {
    type Out: Dim;
}

macro_rules! cases {
    ($($cases:ident $bits:ty: $bound:path => $out:ty;)*) => {$(
        impl<A: $bound, const S: usize, F> $cases<A, S, F> for $bits {
            type Out = $out;
        }
    )*};
}
cases! {
    SlideCase (B1, B1): Dim => A;
    SlideCase (B1, B0): Strided<S> => A::Out;
    SlideCase (B0, B1): Pooled<S> => A::Out;
    SlideCase (B0, B0): Through<F> => A::Out;
    SpreadCase (B1, B1): Dim => A;
    SpreadCase (B1, B0): Scaled<S> => A::Out;
    SpreadCase (B0, B1): Through<F> => A::Out;
    SpreadCase (B0, B0): Through<F> => A::Out;
}

#[diagnostic::do_not_recommend]
impl<A: Dim, const K: usize, const S: usize, const P: usize, const D: usize, Extent, Margins, Stride, Centred, Tiles>
    Slide<Window<K, S, P, D>> for A
where
    Window<K, S, P, D>: Measured<Extent = Extent, Margins = Margins, Stride = Stride>,
    Extent: Exceeds<Margins, U1, Out = Centred> + Exceeds<Margins, Stride, Out = Tiles>,
    (Centred, Tiles): SlideCase<A, S, Steps<Extent, Margins, Stride>>,
{
    type Out = Reported<<(Centred, Tiles) as SlideCase<A, S, Steps<Extent, Margins, Stride>>>::Out>;
}

#[diagnostic::do_not_recommend]
impl<A: Dim + Through<CeilSteps<W>>, W: Measured> Slide<CeilMode<W>> for A {
    type Out = Reported<<A as Through<CeilSteps<W>>>::Out>;
}

#[diagnostic::do_not_recommend]
impl<A, const K: usize, const S: usize, const P: usize, const D: usize> Spread<Window<K, S, P, D>> for A
where
    A: Spread<OutputPadding<Window<K, S, P, D>, 0>>,
{
    type Out = <A as Spread<OutputPadding<Window<K, S, P, D>, 0>>>::Out;
}

#[diagnostic::do_not_recommend]
impl<
    A: Dim,
    const K: usize,
    const S: usize,
    const P: usize,
    const D: usize,
    const N: usize,
    Extent,
    Margins,
    Stride,
    Tiles,
    Unit,
> Spread<OutputPadding<Window<K, S, P, D>, N>> for A
where
    Const<N>: ToNumber,
    Window<K, S, P, D>: Measured<Extent: Add<Number<N>, Output = Extent>, Margins = Margins, Stride = Stride>,
    Extent: Exceeds<Margins, Stride, Out = Tiles>,
    Stride: IsEqual<U1, Output = Unit>,
    (Tiles, Unit): SpreadCase<A, S, Strides<Extent, Margins, Stride>>,
{
    type Out = Reported<<(Tiles, Unit) as SpreadCase<A, S, Strides<Extent, Margins, Stride>>>::Out>;
}
