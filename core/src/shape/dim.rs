//! The kinds of axis. Each is a type, and also a value that knows its size.

use std::fmt::{self, Debug};
use std::hash::Hash;
use std::marker::PhantomData;

use super::formula::Formula;
use super::{ShapeError, SizeList};

/// One axis of a shape: a [`Const`], a name declared with [`dims!`](super::dims), or a formula of those.
///
/// Code that is generic over `D: Dim` serves fixed and run-time sizes alike.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an axis",
    label = "expected a fixed size, or a name declared with `dims!`",
    note = "in `shape![..]` write `64` or `Batch`; as a type, `Const<64>` or `Batch`; as a value, `Const::<64>` or `Batch(64)`"
)]
pub trait Dim: Sealed + Copy + Debug + Eq + Hash + Send + Sync + Unpin + 'static {
    /// The number of entries along this axis.
    fn size(self) -> usize;

    #[doc(hidden)]
    const FORMULA: Formula;

    /// The axis as a value. A fixed axis ignores `size`.
    #[doc(hidden)]
    fn from_size(size: usize) -> Self;

    /// Works this axis out from the sizes that a caller handed over.
    #[doc(hidden)]
    fn resolve(sizes: &SizeList) -> Result<Self, ShapeError> {
        sizes.size_of(&Self::FORMULA).map(Self::from_size)
    }
}

pub trait Sealed {}

/// An axis whose size is known at compile time. [`shape!`](super::shape) writes it as `3` or `{N}`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Const<const N: usize>;

/// The axis of size 1, which broadcasts against any other.
pub type One = Const<1>;

impl<const N: usize> Sealed for Const<N> {}

#[diagnostic::do_not_recommend]
impl<const N: usize> Dim for Const<N> {
    const FORMULA: Formula = Formula::Fixed(N);

    fn size(self) -> usize {
        N
    }

    fn from_size(_: usize) -> Self {
        Self
    }
}

impl<const N: usize> Debug for Const<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Const<{N}>")
    }
}

/// What `dims!` implements.
#[doc(hidden)]
pub trait Named: Copy + Debug + Eq + Hash + Send + Sync + Unpin + 'static {
    const NAME: &'static str;
    /// Where the axis was declared, which tells two axes of one name apart during constant evaluation.
    const ORIGIN: &'static str;

    fn wrap(size: usize) -> Self;
    fn unwrap(self) -> usize;
}

impl<T: Named> Sealed for T {}

#[diagnostic::do_not_recommend]
impl<T: Named> Dim for T {
    const FORMULA: Formula = Formula::Named { name: T::NAME, origin: T::ORIGIN };

    fn size(self) -> usize {
        self.unwrap()
    }

    fn from_size(size: usize) -> Self {
        T::wrap(size)
    }
}

super::dims! {
    /// A run-time axis that needs no name of its own. Two `Dyn` axes need not have the same size.
    pub Dyn
}

macro_rules! symbolic {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name<A, B>(usize, PhantomData<(A, B)>);

        impl<A: Dim, B: Dim> Sealed for $name<A, B> {}

        #[diagnostic::do_not_recommend]
        impl<A: Dim, B: Dim> Dim for $name<A, B> {
            const FORMULA: Formula = Formula::$name(&A::FORMULA, &B::FORMULA);

            fn size(self) -> usize {
                self.0
            }

            fn from_size(size: usize) -> Self {
                Self(size, PhantomData)
            }
        }

        impl<A: Dim, B: Dim> Debug for $name<A, B> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "({})({})", Self::FORMULA, self.0)
            }
        }
    )*};
}

symbolic! {
    /// The product of two axes, left unevaluated for generic code. [`shape!`](super::shape) writes it as `3 * D`.
    Times;
    /// The sum of two axes, left unevaluated for generic code. [`shape!`](super::shape) writes it as `P + 1`.
    SumOf;
    /// One axis divided by another with no remainder. [`shape!`](super::shape) writes it as `D / H`.
    Per;
}
