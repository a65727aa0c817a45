//! Devices that make the compiler report a rule's own message, rather than the parts that the rule is built from.

use std::marker::PhantomData;

/// Type equality as a trait, so that a failure is not reported as a bare type mismatch.
pub trait Same<R> {}

impl<T> Same<T> for T {}

/// The last step of a computed axis. If the size is not the one expected, the compiler reports this step, in decimal,
/// and not the arithmetic before it.
pub trait Computed {
    type Size: super::Dim;
}

impl<D: super::Dim> Computed for D {
    type Size = D;
}

pub(super) type Reported<D> = <D as Computed>::Size;

/// Not a shape, and not [`Never`].
pub struct Decoy<T = ()>(PhantomData<T>);

/// Implemented for nothing.
pub trait Never {}

/// Gives a rule a second impl that matches every type and never holds.
///
/// The compiler commits to a lone impl, then reports whichever of its bounds fails, typenum's included. Given two, it
/// tests the bounds of each to choose, finds that neither holds, and reports the rule itself.
macro_rules! report_whole {
    ([$($generics:tt)*] $rule:path { $($items:tt)* }) => {
        #[diagnostic::do_not_recommend]
        impl<S: super::tuple::Sealed, $($generics)*> $rule for S
        where
            super::diagnostic::Decoy<S>: super::diagnostic::Never,
        {
            $($items)*
            type Out = ();
        }
    };
}
pub(super) use report_whole;
