//! NumPy's broadcasting.

use super::diagnostic::{Same, report_whole};
use super::tuple::Sealed;
use super::{Dim, One, Shape};

/// Shapes that an elementwise op can combine. Counted from the right, each pair of axes is equal or includes a 1.
#[diagnostic::on_unimplemented(
    message = "cannot broadcast `{Self}` with `{R}`",
    label = "counted from the right, each pair of axes must be equal or include a 1"
)]
pub trait Broadcast<R>: Sealed {
    /// The shape of the result.
    type Out: Shape;
}

report_whole!([R] Broadcast<R> {});

/// Shapes that broadcast to `T`.
#[diagnostic::on_unimplemented(
    message = "cannot expand `{Self}` to `{T}`",
    label = "only an axis of size 1 can grow, and new axes go in front"
)]
pub trait Expand<T>: Sealed {}

#[diagnostic::do_not_recommend]
impl<S: Sealed, T: Broadcast<S, Out: Same<T>>> Expand<T> for S {}

/// Broadcasts one axis against another.
pub trait Stretch<R> {
    type Out: Dim;
}

// The rule has three cases, which overlap when both sizes are 1, so they cannot be three impls. Supertraits may
// overlap, and a trait object implements all of its own. Asking one for `Case<L, R>` thus succeeds exactly when a
// case applies, even if `L` or `R` is generic. The object is only ever a type.
// Nightly's `-Znext-solver` finds the pair of two 1s ambiguous, although all three cases agree on it.
pub trait Case<L, R> {
    type Out: Dim;
}

pub trait Cases<L: Dim, R: Dim>: Case<L, L, Out = L> + Case<L, One, Out = L> + Case<One, R, Out = R> {}

impl<L: Dim, R: Dim> Stretch<R> for L
where
    dyn Cases<L, R>: Case<L, R>,
{
    type Out = <dyn Cases<L, R> as Case<L, R>>::Out;
}

// One impl for every shape on the right, so that it also holds for a generic one.
#[diagnostic::do_not_recommend]
impl<S: Shape> Broadcast<S> for () {
    type Out = S;
}

/// `$extra` are the leading axes of the longer shape, and each `$l` pairs with an `$r`.
macro_rules! broadcast {
    ([$($extra:ident)*] [$($l:ident $r:ident)*]) => {
        #[diagnostic::do_not_recommend]
        impl<$($extra: Dim,)* $($l: Stretch<$r>, $r),*> Broadcast<($($r,)*)> for ($($extra,)* $($l,)*) {
            type Out = ($($extra,)* $($l::Out,)*);
        }
        broadcast!(@mirrored [$($extra)*] [$($l $r)*]);
        broadcast!(@fewer_pairs [$($extra)*] [$($l $r)*]);
    };
    (@mirrored [$($extra:ident)+] [$($l:ident $r:ident)+]) => {
        #[diagnostic::do_not_recommend]
        impl<$($extra: Dim,)* $($l: Stretch<$r>, $r),*> Broadcast<($($extra,)* $($r,)*)> for ($($l,)*) {
            type Out = ($($extra,)* $($l::Out,)*);
        }
    };
    (@mirrored $extra:tt $pairs:tt) => {};
    (@fewer_pairs [$($extra:ident)*] [$l:ident $r:ident $($pairs:ident)*]) => {
        broadcast!([$($extra)* $l] [$($pairs)*]);
    };
    (@fewer_pairs $extra:tt []) => {};
}
broadcast!([] [L0 R0]);
broadcast!([] [L0 R0 L1 R1]);
broadcast!([] [L0 R0 L1 R1 L2 R2]);
broadcast!([] [L0 R0 L1 R1 L2 R2 L3 R3]);
broadcast!([] [L0 R0 L1 R1 L2 R2 L3 R3 L4 R4]);
broadcast!([] [L0 R0 L1 R1 L2 R2 L3 R3 L4 R4 L5 R5]);
