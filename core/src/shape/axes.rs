//! Picking, replacing and inserting one axis of a shape.

use super::tuple::Sealed;
use super::{At, Broadcast, Dim, One, Shape};

/// Shapes that have an axis `A`. Axes count from 0, or back from -1.
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` has no axis {A}",
    label = "axes count from 0, or back from -1"
)]
pub trait Axis<const A: isize>: Shape + Broadcast<<Self as Axis<A>>::Kept, Out = Self> {
    /// The position of the axis, counted from the front.
    const INDEX: usize;
    /// The axis itself.
    type Size: Dim;
    /// The shape without the axis.
    type Rest: Shape;
    /// The shape with a 1 in place of the axis.
    type Kept: Shape + Broadcast<Self, Out = Self>;
    /// The shape with `D` in place of the axis.
    type With<D: Dim>: Shape;
    /// `At<INDEX>`.
    #[doc(hidden)]
    type Position;
}

/// Shapes that can take a new axis, which becomes axis `A` of the result.
#[diagnostic::on_unimplemented(
    message = "cannot insert an axis at {A} in shape `{Self}`",
    label = "the position must exist in the result, which can have up to six axes"
)]
pub trait Insert<const A: isize>: Sealed {
    /// The position of the new axis, counted from the front.
    const INDEX: usize;
    /// The shape with `D` inserted.
    type Out<D: Dim>: Shape;
}

/// Shapes of any rank whose last axis is `D`: the one bound that a layer needs to take any leading axes.
#[diagnostic::on_unimplemented(
    message = "expected shape `(.., {D})`, found `{Self}`",
    label = "the last axis must be `{D}`"
)]
pub trait Ends<D: Dim>: Axis<-1, Size = D, Rest: Leading<Push<D> = Self>> + Broadcast<(D,), Out = Self> {}

/// `S` with `D` in place of its last axis.
pub type WithLast<S, D> = <<S as Axis<-1>>::Rest as Leading>::Push<D>;

/// The axes before a last one: a shape of rank 0 to 5.
pub trait Leading: Shape {
    type Push<D: Dim>: Ends<D> + Axis<-1, Rest = Self>;
}

/// Takes a shape's axes, each with its index from the front and from the back.
macro_rules! axes {
    ([$($before:ident)*]) => {};
    ([$($before:ident)*] $axis:ident $front:tt $back:tt $($after:ident $after_front:tt $after_back:tt)*) => {
        axes!(@at { $front } $front [$($before)*] $axis [$($after)*]);
        axes!(@at { -$back } $front [$($before)*] $axis [$($after)*]);
        axes!(@last [$($before)*] [$($after)*]);
        axes!([$($before)* $axis] $($after $after_front $after_back)*);
    };
    (@at $written:tt $index:tt [$($before:ident)*] $axis:ident [$($after:ident)*]) => {
        #[diagnostic::do_not_recommend]
        impl<$($before: Dim,)* $axis: Dim, $($after: Dim),*> Axis<$written> for ($($before,)* $axis, $($after,)*) {
            const INDEX: usize = $index;
            type Size = $axis;
            type Rest = ($($before,)* $($after,)*);
            type Kept = ($($before,)* One, $($after,)*);
            type With<New: Dim> = ($($before,)* New, $($after,)*);
            type Position = At<$index>;
        }

        #[diagnostic::do_not_recommend]
        impl<$($before: Dim,)* $($after: Dim),*> Insert<$written> for ($($before,)* $($after,)*) {
            const INDEX: usize = $index;
            type Out<New: Dim> = ($($before,)* New, $($after,)*);
        }
    };
    (@last [$($before:ident)*] []) => {
        impl<$($before: Dim),*> Leading for ($($before,)*) {
            type Push<Last: Dim> = ($($before,)* Last,);
        }

        #[diagnostic::do_not_recommend]
        impl<$($before: Dim,)* Last: Dim> Ends<Last> for ($($before,)* Last,) {}
    };
    (@last $before:tt $after:tt) => {};
}
axes!([] A 0 1);
axes!([] A 0 2 B 1 1);
axes!([] A 0 3 B 1 2 C 2 1);
axes!([] A 0 4 B 1 3 C 2 2 D 3 1);
axes!([] A 0 5 B 1 4 C 2 3 D 3 2 E 4 1);
axes!([] A 0 6 B 1 5 C 2 4 D 3 3 E 4 2 F 5 1);
