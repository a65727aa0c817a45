//! The shapes left by reducing several axes at once.
//!
//! A tuple of flags, itself a shape of zeros and ones, marks the axes. Marking a flag twice fails.

use super::diagnostic::{Same, report_whole};
use super::tuple::Sealed;
use super::{At, Axis, Const, Dim, One, Shape};

/// Shapes that have each axis of `List`, which is written with [`axes!`](super::axes) and names none twice.
#[diagnostic::on_unimplemented(
    message = "cannot reduce `{Self}` over the axes `{List}`",
    label = "expected a list such as `axes![0, 2]`, in which each axis exists and is named once"
)]
pub trait Axes<List>: Sealed {
    /// One bit for each axis in the list.
    #[doc(hidden)]
    const BITS: u32;
    /// The shape without those axes.
    type Out: Shape;
    /// The shape with a 1 in place of each.
    type Kept: Shape;
}

report_whole!([List] Axes<List> { const BITS: u32 = 0; type Kept = (); });

type Marked<S, List> = <<S as Flags>::Clear as Mark<List>>::Out;

#[diagnostic::do_not_recommend]
impl<S, List> Axes<List> for S
where
    S: Sealed + Flags<Clear: Mark<List>> + Without<Marked<S, List>>,
{
    const BITS: u32 = <S::Clear as Mark<List>>::BITS;
    type Out = <S as Without<Marked<S, List>>>::Rest;
    type Kept = <S as Without<Marked<S, List>>>::Kept;
}

type Clear = Const<0>;
type Set = Const<1>;

/// A clear flag for each axis.
pub trait Flags {
    type Clear;
}

/// Sets the flag at each position of a list.
pub trait Mark<List> {
    const BITS: u32;
    type Out;
}

impl<F> Mark<()> for F {
    const BITS: u32 = 0;
    type Out = F;
}

macro_rules! marks {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<F, const $first: isize, $(const $rest: isize),*> Mark<(At<$first>, $(At<$rest>,)*)> for F
        where
            F: Axis<$first, Size: Same<Clear>>,
            F::With<Set>: Mark<($(At<$rest>,)*)>,
        {
            const BITS: u32 = 1 << F::INDEX | <F::With<Set> as Mark<($(At<$rest>,)*)>>::BITS;
            type Out = <F::With<Set> as Mark<($(At<$rest>,)*)>>::Out;
        }
        marks!($($rest)*);
    };
}
marks!(I J K L M N);

/// Drops the axes whose flags are set.
pub trait Without<Flags> {
    type Rest: Shape;
    type Kept: Shape;
}

/// Covers every setting of the flags, for the axes so far and for each longer shape.
macro_rules! without {
    ([$($axis:ident)*] [$($flag:ident)*] [$($rest:ident)*] [$($kept:ident)*] $($later:ident)*) => {
        impl<$($axis: Dim),*> Without<($($flag,)*)> for ($($axis,)*) {
            type Rest = ($($rest,)*);
            type Kept = ($($kept,)*);
        }
        without!(@flags [$($axis)*] [$($flag)*]);
        without!(@longer [$($axis)*] [$($flag)*] [$($rest)*] [$($kept)*] $($later)*);
    };
    (@flags [$($axis:ident)*] [$(Clear)*]) => {
        impl<$($axis),*> Flags for ($($axis,)*) {
            type Clear = ($(without!(@clear $axis),)*);
        }
    };
    (@flags $axes:tt $flags:tt) => {};
    (@clear $axis:ident) => { Clear };
    (@longer $axes:tt $flags:tt $rest:tt $kept:tt) => {};
    (@longer [$($axis:ident)*] [$($flag:ident)*] [$($rest:ident)*] [$($kept:ident)*] $next:ident $($later:ident)*) => {
        without!([$($axis)* $next] [$($flag)* Clear] [$($rest)* $next] [$($kept)* $next] $($later)*);
        without!([$($axis)* $next] [$($flag)* Set] [$($rest)*] [$($kept)* One] $($later)*);
    };
}
without!([] [] [] [] A B C D E F);
