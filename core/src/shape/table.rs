//! The bridge between `Const<N>` and typenum, which does the arithmetic that stable const generics cannot.
//!
//! `build.rs` chooses the sizes. A rule that uses the table hides it behind its own trait and message.

use std::ops::{Add, BitAnd, Mul, Shr};

use typenum::consts::*;
use typenum::{And, Shright};

use super::{Const, Dim};

/// A fixed size that is in the table.
pub trait ToNumber {
    type Number;
}

/// A typenum integer that is in the table.
pub trait ToDim {
    type Dim: Dim;
}

pub(super) type Number<const N: usize> = <Const<N> as ToNumber>::Number;

// A row holds three digits in base 128, lowest first. The compiler compares every pair of rows, and tells shallow
// types apart several times faster than whole integers.
pub trait ToDigits {
    type Digits;
}

pub trait FromDigits {
    type Dim: Dim;
}

include!(concat!(env!("OUT_DIR"), "/size_table.rs"));

impl<const N: usize, Low, Middle, High, Number> ToNumber for Const<N>
where
    Self: ToDigits<Digits = (Low, Middle, High)>,
    High: Mul<U128, Output: Add<Middle, Output: Mul<U128, Output: Add<Low, Output = Number>>>>,
{
    type Number = Number;
}

type Digits<N> = (And<N, U127>, And<Shright<N, U7>, U127>, Shright<N, U14>);

impl<N: BitAnd<U127> + Shr<U7, Output: BitAnd<U127>> + Shr<U14>> ToDim for N
where
    Digits<N>: FromDigits,
{
    type Dim = <Digits<N> as FromDigits>::Dim;
}
