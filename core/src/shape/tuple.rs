//! Shapes are flat tuples of axes.

use std::fmt::Debug;

use generic_array::{ArrayLength, GenericArray};

use super::formula::Formula;
use super::text::Text;
use super::{Broadcast, Dim};

pub(super) const MAX_RANK: usize = 6;

/// A tuple of up to six axes, written with [`shape!`](super::shape).
///
/// Any shape broadcasts with itself and with a scalar, so generic code needs no bound for either.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a shape",
    label = "expected `shape![..]` with up to six axes"
)]
pub trait Shape:
    Sealed + Copy + Debug + Send + Sync + Unpin + 'static + Broadcast<Self, Out = Self> + Broadcast<(), Out = Self>
{
    /// The number of axes.
    const RANK: usize;

    /// `[usize; RANK]`: the position of one element, or the size of each axis.
    type Index: AsRef<[usize]> + AsMut<[usize]> + Copy + Debug + Default + Eq + Send + Sync;

    #[doc(hidden)]
    const AXES: &'static [Formula];

    /// Whether a tensor of this shape can have the sizes `dims`.
    #[doc(hidden)]
    fn admits(dims: &[usize]) -> bool {
        admits(Self::AXES, dims)
    }

    /// The shape as its user spells it, such as `[Batch, 784]`.
    #[doc(hidden)]
    fn describe() -> String {
        describe(Self::AXES)
    }
}

fn admits(axes: &[Formula], dims: &[usize]) -> bool {
    axes.len() == dims.len() && axes.iter().zip(dims).all(|(axis, &size)| axis.admits(size))
}

fn describe(axes: &[Formula]) -> String {
    Text::new("").shape(axes).as_str().to_owned()
}

/// Seals [`Shape`] and the rules on shapes.
pub trait Sealed: Sized {
    type Rank: ArrayLength;
}

/// One size for each axis of `S`.
pub(crate) type Dims<S> = GenericArray<usize, <S as Sealed>::Rank>;

macro_rules! shapes {
    ($($rank:literal $length:ident [$($axis:ident)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($axis),*> Sealed for ($($axis,)*) {
            type Rank = typenum::$length;
        }

        #[diagnostic::do_not_recommend]
        impl<$($axis: Dim),*> Shape for ($($axis,)*) {
            const RANK: usize = $rank;
            type Index = [usize; $rank];
            const AXES: &'static [Formula] = &[$($axis::FORMULA),*];
        }
    )*};
}
shapes! {
    0 U0 [] 1 U1 [A] 2 U2 [A B] 3 U3 [A B C] 4 U4 [A B C D] 5 U5 [A B C D E] 6 U6 [A B C D E F]
}
