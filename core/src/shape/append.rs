//! The shape of a Jacobian.

use super::tuple::Sealed;
use super::{Dim, Shape};

/// Shapes that can be followed by the axes of `R`, as a result's are by its argument's in a Jacobian.
#[diagnostic::on_unimplemented(
    message = "the Jacobian of a `{Self}` result with respect to a `{R}` argument would have more than six axes",
    note = "flatten one of them first"
)]
pub trait Append<R>: Sealed {
    /// The axes of both, in order.
    type Out: Shape;
}

macro_rules! append {
    ([$($left:ident)*] [$($right:ident)*]) => {
        #[diagnostic::do_not_recommend]
        impl<$($left: Dim,)* $($right: Dim),*> Append<($($right,)*)> for ($($left,)*) {
            type Out = ($($left,)* $($right,)*);
        }
        append!(@shift [$($left)*] [$($right)*]);
    };
    (@shift $left:tt []) => {};
    (@shift [$($left:ident)*] [$next:ident $($right:ident)*]) => { append!([$($left)* $next] [$($right)*]); };
    ($($axes:tt),*) => { $(append!([] $axes);)* };
}
append!([], [A], [A B], [A B C], [A B C D], [A B C D E], [A B C D E F]);
