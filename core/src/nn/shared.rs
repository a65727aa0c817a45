//! How the parts that change through `&self` stand in a derivative.

use super::{Buffer, RandomStream};
use crate::adjoint::{Differentiable, Inert, Rebuild, Rebuilder, TensorsOnly};

/// Each type is inert, and the copy that stands for it shares its state.
macro_rules! without_gradient {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Differentiable for $ty {
            type Gradient = Inert;
            type Adjoint = Inert;
            fn blank(&self) -> Inert { Inert }
        }
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Rebuild for $ty {
            type Owned = Self;
            fn rebuild(&self, _: &mut Rebuilder<'_>) -> Self { self.shared() }
        }
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> TensorsOnly for $ty {}
    )*};
}
without_gradient!([S, E] Buffer<S, E>, [] RandomStream);
