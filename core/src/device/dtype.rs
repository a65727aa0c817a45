//! Element types, as values and as types.

use bytemuck::Pod;
use half::{bf16, f16};
use std::fmt;

/// The element type of a tensor, as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DType {
    /// IEEE half precision.
    F16,
    /// The upper half of an `f32`.
    BF16,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `i32`.
    I32,
    /// `i64`.
    I64,
    /// `u32`.
    U32,
    /// `u8`.
    U8,
    /// `bool`.
    Bool,
}

impl DType {
    /// The bytes that one element takes.
    pub fn size(self) -> usize {
        match self {
            DType::U8 | DType::Bool => 1,
            DType::F16 | DType::BF16 => 2,
            DType::F32 | DType::I32 | DType::U32 => 4,
            DType::F64 | DType::I64 => 8,
        }
    }

    /// Whether this is a floating-point type, and so can carry a gradient.
    pub fn is_float(self) -> bool {
        matches!(self, DType::F16 | DType::BF16 | DType::F32 | DType::F64)
    }

    /// The type that arithmetic on this one runs in. Kernels exist for these three alone.
    pub(crate) fn computed_as(self) -> DType {
        match self {
            DType::F16 | DType::BF16 | DType::F32 => DType::F32,
            DType::F64 => DType::F64,
            _ => DType::I64,
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(with_element!(*self, E => E::NAME))
    }
}

/// What kernels need of an element. It is out of users' reach, which seals [`Element`].
pub trait Stored: Copy {
    /// The same bits, in a type for which every pattern is valid.
    type Bits: Pod + Send + Sync;
    const NAME: &'static str;
    fn to_bits(self) -> Self::Bits;
    fn from_bits(bits: Self::Bits) -> Self;
    fn borrow_bits(bits: &[Self::Bits]) -> &[Self];
    /// Converts as `as` does; any non-zero number is `true`.
    fn from_float(value: f64) -> Self;
    fn from_integer(value: i64) -> Self;
    fn to_float(self) -> f64;
    fn to_integer(self) -> i64;
}

/// A type that tensors can hold: `f16`, `bf16`, `f32`, `f64`, `i32`, `i64`, `u32`, `u8` or `bool`.
#[diagnostic::on_unimplemented(
    message = "a tensor cannot hold `{Self}`",
    note = "the element types are f16, bf16, f32, f64, i32, i64, u32, u8 and bool"
)]
pub trait Element: Stored + PartialOrd + fmt::Debug + fmt::Display + Default + Send + Sync + 'static {
    /// This type as a value.
    const DTYPE: DType;
}

/// An element type with arithmetic: any but `bool`.
#[diagnostic::on_unimplemented(
    message = "a tensor of `{Self}` has no arithmetic",
    note = "combine masks with `&`, `|` and `!`, count them with `count_nonzero`, or convert with `.cast::<f32>()`"
)]
pub trait Numeric: Element {}

/// A floating-point element type. Only tensors of these have gradients.
#[diagnostic::on_unimplemented(
    message = "this needs a tensor of floats, not of `{Self}`",
    note = "only floats have gradients; convert with `.cast::<f32>()`"
)]
pub trait Float: Numeric {}

/// An element type for indices and class labels.
#[diagnostic::on_unimplemented(
    message = "indices and labels are integers, not `{Self}`",
    note = "use a tensor of u32, i64, i32 or u8"
)]
pub trait Integer: Numeric {}

macro_rules! elements {
    ($($ty:ident $dtype:ident $kind:ident, $from_float:expr, $from_integer:expr, $to_number:expr;)*) => {$(
        impl Stored for $ty {
            type Bits = Self;
            const NAME: &'static str = stringify!($ty);
            #[inline]
            fn to_bits(self) -> Self { self }
            #[inline]
            fn from_bits(bits: Self) -> Self { bits }
            fn borrow_bits(bits: &[Self]) -> &[Self] { bits }
            #[inline]
            fn from_float(value: f64) -> Self { $from_float(value) }
            #[inline]
            fn from_integer(value: i64) -> Self { $from_integer(value) }
            #[inline]
            fn to_float(self) -> f64 { $to_number(self) as f64 }
            #[inline]
            fn to_integer(self) -> i64 { $to_number(self) as i64 }
        }
        impl Element for $ty {
            const DTYPE: DType = DType::$dtype;
        }
        #[diagnostic::do_not_recommend]
        impl $kind for $ty {}
        #[diagnostic::do_not_recommend]
        impl Numeric for $ty {}
    )*};
    ($($ty:ident $dtype:ident $kind:ident)*) => {
        elements!($($ty $dtype $kind, |x| x as $ty, |x| x as $ty, std::convert::identity;)*);
    };
}
elements!(f32 F32 Float f64 F64 Float i32 I32 Integer i64 I64 Integer u32 U32 Integer u8 U8 Integer);
elements! {
    f16 F16 Float, f16::from_f64, |x| f16::from_f64(x as f64), f16::to_f32;
    bf16 BF16 Float, bf16::from_f64, |x| bf16::from_f64(x as f64), bf16::to_f32;
}

impl Stored for bool {
    type Bits = u8;
    const NAME: &'static str = "bool";
    fn to_bits(self) -> u8 {
        self.into()
    }
    fn from_bits(bits: u8) -> Self {
        bits != 0
    }
    fn borrow_bits(bits: &[u8]) -> &[Self] {
        bytemuck::checked::cast_slice(bits)
    }
    fn from_float(value: f64) -> Self {
        value != 0.0
    }
    fn from_integer(value: i64) -> Self {
        value != 0
    }
    fn to_float(self) -> f64 {
        u8::from(self).into()
    }
    fn to_integer(self) -> i64 {
        self.into()
    }
}

impl Element for bool {
    const DTYPE: DType = DType::Bool;
}

/// Evaluates the body with a type alias that the dtype selects.
macro_rules! with_type {
    ($dtype:expr, $alias:ident => $body:expr; $($($variant:ident)|+ => $ty:ty),*) => {
        match $dtype {
            $($($crate::device::DType::$variant)|+ => {
                type $alias = $ty;
                $body
            })*
            #[allow(unreachable_patterns)]
            other => unreachable!("no kernel takes {other:?}"),
        }
    };
}

/// For kernels that compute on floats. Half types arrive as `f32`.
macro_rules! with_float {
    ($dtype:expr, $alias:ident => $body:expr) => {
        $crate::device::with_type!($dtype, $alias => $body; F32 => f32, F64 => f64)
    };
}

/// For kernels that compute on floats and integers. Integers and bools arrive as `i64`.
macro_rules! with_number {
    ($dtype:expr, $alias:ident => $body:expr) => {
        $crate::device::with_type!($dtype, $alias => $body; F32 => f32, F64 => f64, I64 => i64)
    };
}

/// For kernels that only move elements, which need their width alone.
macro_rules! with_width {
    ($dtype:expr, $alias:ident => $body:expr) => {
        $crate::device::with_type!(
            $dtype, $alias => $body; U8 | Bool => u8, F16 | BF16 => u16, F32 | I32 | U32 => u32, F64 | I64 => u64
        )
    };
}

/// For code that needs the element type itself.
macro_rules! with_element {
    ($dtype:expr, $alias:ident => $body:expr) => {
        $crate::device::with_type!(
            $dtype, $alias => $body;
            F16 => half::f16, BF16 => half::bf16, F32 => f32, F64 => f64,
            I32 => i32, I64 => i64, U32 => u32, U8 => u8, Bool => bool
        )
    };
}
pub(crate) use {with_element, with_float, with_number, with_type, with_width};
