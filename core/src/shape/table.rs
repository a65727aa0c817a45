//! The bridge between `Const<N>` and typenum, which does the arithmetic that stable const generics cannot.
//!
//! `build.rs` chooses the sizes. A rule that uses the table hides it behind its own trait and message.

use typenum::{B0, B1, UInt, UTerm};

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

include!(concat!(env!("OUT_DIR"), "/size_table.rs"));
