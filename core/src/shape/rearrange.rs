//! The shapes left by reordering, merging and cutting axes.

use std::ops::Sub;

use typenum::Diff;

use super::arithmetic::{Product, Steps};
use super::diagnostic::{Reported, Same, report_whole};
use super::table::{Number, ToNumber};
use super::tuple::Sealed;
use super::{Axis, Const, Dim, One, Shape};

/// The position of an axis, as a type.
#[derive(Clone, Copy, Debug, Default)]
pub struct At<const A: isize>;

type SizeAt<S, const A: isize> = <S as Axis<A>>::Size;
type With<S, const A: isize, D> = <S as Axis<A>>::With<D>;

/// Shapes whose axes `I` and `J` can swap places.
#[diagnostic::on_unimplemented(
    message = "cannot swap axes {I} and {J} of shape `{Self}`",
    label = "both must exist; axes count from 0, or back from -1"
)]
pub trait Transpose<const I: isize, const J: isize>: Sealed {
    #[doc(hidden)]
    const INDICES: (usize, usize);
    /// The shape after the swap.
    type Out: Shape;
}

report_whole!([const I: isize, const J: isize] Transpose<I, J> { const INDICES: (usize, usize) = (0, 0); });

#[diagnostic::do_not_recommend]
impl<S: Axis<I> + Axis<J>, const I: isize, const J: isize> Transpose<I, J> for S
where
    With<S, I, SizeAt<S, J>>: Axis<J>,
{
    const INDICES: (usize, usize) = (<S as Axis<I>>::INDEX, <S as Axis<J>>::INDEX);
    type Out = With<With<S, I, SizeAt<S, J>>, J, SizeAt<S, I>>;
}

/// Shapes whose axes can be put in `Order`, a tuple of [`At`] that names each axis once.
#[diagnostic::on_unimplemented(
    message = "cannot permute `{Self}` into the order `{Order}`",
    label = "the order must name each axis exactly once"
)]
pub trait Permute<Order>: Sealed {
    #[doc(hidden)]
    const INDICES: &'static [usize];
    /// The reordered shape.
    type Out: Shape;
}

report_whole!([Order] Permute<Order> { const INDICES: &'static [usize] = &[]; });

/// Holds for two unequal positions.
pub trait Differs<Other> {}

/// Holds for a tuple of positions with no repeat.
pub trait Distinct {}

impl Distinct for () {}

macro_rules! differs {
    () => {};
    ($first:tt $($rest:tt)*) => {
        $(impl Differs<At<$rest>> for At<$first> {} impl Differs<At<$first>> for At<$rest> {})*
        differs!($($rest)*);
    };
}
differs!(0 1 2 3 4 5);

macro_rules! permute {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: $(Differs<$rest> +)* Sized, $($rest),*> Distinct for ($first, $($rest,)*)
        where
            ($($rest,)*): Distinct,
        {
        }
        permute!(@order $first $($rest)*);
        permute!($($rest)*);
    };
    (@order $($index:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<S: $(Axis<$index> +)* Shape, $(const $index: isize),*> Permute<($(At<$index>,)*)> for S
        where
            ($(<S as Axis<$index>>::Position,)*): Distinct + Sealed<Rank = S::Rank>,
        {
            const INDICES: &'static [usize] = &[$(<S as Axis<$index>>::INDEX),*];
            type Out = ($(SizeAt<S, $index>,)*);
        }
    };
}
permute!(I J K L M N);

/// Shapes whose axis `A` has size 1.
#[diagnostic::on_unimplemented(
    message = "cannot squeeze axis {A} of shape `{Self}`",
    label = "the axis must exist and have size 1",
    note = "to keep one entry of a longer axis, use `select`"
)]
pub trait Squeeze<const A: isize>: Sealed {
    #[doc(hidden)]
    const INDEX: usize;
    /// The shape without the axis.
    type Out: Shape;
}

report_whole!([const A: isize] Squeeze<A> { const INDEX: usize = 0; });

#[diagnostic::do_not_recommend]
impl<S: Axis<A, Size: Same<One>>, const A: isize> Squeeze<A> for S {
    const INDEX: usize = S::INDEX;
    type Out = S::Rest;
}

/// Shapes that can keep every `STEP`th entry of `START..END` on axis `A`.
#[diagnostic::on_unimplemented(
    message = "cannot slice {START}..{END} in steps of {STEP} from axis {A} of `{Self}`",
    label = "the axis must exist, the range must run forwards, and the step must not be 0",
    note = "if a bound is generic or too unusual to compute with, use `narrow`, which takes a length"
)]
pub trait Slice<const A: isize, const START: usize, const END: usize, const STEP: usize>: Sealed {
    #[doc(hidden)]
    const INDEX: usize;
    /// The shape of the slice.
    type Out: Shape;
}

report_whole!([const A: isize, const START: usize, const END: usize, const STEP: usize] Slice<A, START, END, STEP> {
    const INDEX: usize = 0;
});

#[diagnostic::do_not_recommend]
impl<S: Axis<A>, const A: isize, const START: usize, const END: usize, const STEP: usize> Slice<A, START, END, STEP>
    for S
where
    Const<START>: ToNumber,
    Const<STEP>: ToNumber,
    Const<END>: ToNumber<Number: Sub<Number<START>, Output: Steps<Number<STEP>>>>,
{
    const INDEX: usize = S::INDEX;
    type Out = S::With<<Diff<Number<END>, Number<START>> as Steps<Number<STEP>>>::Out>;
}

/// Shapes whose axes `FIRST` to `LAST`, both included, merge into one of a size that the compiler can work out.
#[diagnostic::on_unimplemented(
    message = "cannot flatten axes {FIRST} to {LAST} of `{Self}`",
    label = "the axes must exist, and their sizes must not be generic or too unusual to multiply at compile time",
    note = "to name the result yourself, use `reshape`, as in `.reshape::<shape![Batch, 7 * 53 * 59]>()`"
)]
pub trait Flatten<const FIRST: isize, const LAST: isize>: Sealed {
    #[doc(hidden)]
    const INDICES: (usize, usize);
    /// The shape with those axes merged.
    type Out: Shape;
}

report_whole!([const FIRST: isize, const LAST: isize] Flatten<FIRST, LAST> { const INDICES: (usize, usize) = (0, 0); });

type Position<S, const A: isize> = <S as Axis<A>>::Position;

#[diagnostic::do_not_recommend]
impl<S, const FIRST: isize, const LAST: isize> Flatten<FIRST, LAST> for S
where
    S: Axis<FIRST> + Axis<LAST> + Merge<Position<S, FIRST>, Position<S, LAST>>,
{
    const INDICES: (usize, usize) = (<S as Axis<FIRST>>::INDEX, <S as Axis<LAST>>::INDEX);
    type Out = <S as Merge<Position<S, FIRST>, Position<S, LAST>>>::Out;
}

/// [`Flatten`], with both ends counted from the front.
pub trait Merge<First, Last> {
    type Out: Shape;
}

macro_rules! list {
    () => { () };
    ($first:ident $($rest:ident)*) => { ($first, list!($($rest)*)) };
}

/// Takes a shape's axes, each with its index, and covers every run of them.
macro_rules! merge {
    ([$($before:ident)*]) => {};
    ([$($before:ident)*] $axis:ident $index:tt $($after:ident $after_index:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($before: Dim,)* $axis: Dim, $($after: Dim),*> Merge<At<$index>, At<$index>>
            for ($($before,)* $axis, $($after,)*)
        {
            type Out = Self;
        }
        merge!(@extend [$($before)*] $index [$axis] $($after $after_index)*);
        merge!([$($before)* $axis] $($after $after_index)*);
    };
    (@extend $before:tt $first:tt $run:tt) => {};
    (@extend [$($before:ident)*] $first:tt [$($run:ident)*] $axis:ident $last:tt $($after:ident $after_index:tt)*) => {
        impl<$($before: Dim,)* $($run,)* $axis, $($after: Dim),*> Merge<At<$first>, At<$last>>
            for ($($before,)* $($run,)* $axis, $($after,)*)
        where
            (): Product<list!($($run)* $axis)>,
        {
            type Out = ($($before,)* Reported<<() as Product<list!($($run)* $axis)>>::Out>, $($after,)*);
        }
        merge!(@extend [$($before)*] $first [$($run)* $axis] $($after $after_index)*);
    };
}
merge!([] A 0);
merge!([] A 0 B 1);
merge!([] A 0 B 1 C 2);
merge!([] A 0 B 1 C 2 D 3);
merge!([] A 0 B 1 C 2 D 3 E 4);
merge!([] A 0 B 1 C 2 D 3 E 4 F 5);
