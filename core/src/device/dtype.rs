//! Element types, as values and as types.

use super::{bf16, f16};
use bytemuck::Pod;
use std::fmt;

/// The element type of a tensor, as a value.
///
/// ```
/// # use shapegrad::{DType, prelude::*};
/// let dtype = Tensor::new([1_i64, 2]).dtype();
/// assert_eq!((dtype, dtype.size(), dtype.is_float()), (DType::I64, 8, false));
/// assert_eq!(dtype.to_string(), "i64");
/// ```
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
    pub const fn size(self) -> usize {
        match self {
            DType::U8 | DType::Bool => 1,
            DType::F16 | DType::BF16 => 2,
            DType::F32 | DType::I32 | DType::U32 => 4,
            DType::F64 | DType::I64 => 8,
        }
    }

    /// Whether this is a floating-point type, and so can carry a gradient.
    pub const fn is_float(self) -> bool {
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

/// The name of the Rust type, such as `bf16`.
impl fmt::Display for DType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(with_element!(*self, E => E::NAME))
    }
}

/// What kernels need of an element. It is private, so users can neither implement [`Element`] nor call these through it.
pub(crate) trait Stored: Copy {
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
///
/// It is sealed, as are [`Numeric`], [`Float`] and [`Integer`]: they serve as bounds, and no other type can have them.
///
/// ```
/// # use shapegrad::{Element, prelude::*};
/// fn bytes<S: Shape, E: Element>(x: &Tensor<S, E>) -> usize {
///     x.numel() * E::DTYPE.size()
/// }
///
/// assert_eq!(bytes(&Tensor::new([1_u32, 2, 3])), 12);
/// ```
#[diagnostic::on_unimplemented(
    message = "a tensor cannot hold `{Self}`",
    note = "the element types are f16, bf16, f32, f64, i32, i64, u32, u8 and bool"
)]
#[expect(private_bounds, reason = "it seals the trait")]
pub trait Element: Stored + Copy + PartialOrd + fmt::Debug + fmt::Display + Default + Send + Sync + 'static {
    /// This type as a value.
    const DTYPE: DType;
}

/// An element type with arithmetic: any but `bool`.
///
/// ```
/// # use shapegrad::{Numeric, prelude::*};
/// fn doubled<S: Shape, E: Numeric>(x: &Tensor<S, E>) -> Tensor<S, E> {
///     x + x
/// }
///
/// assert_eq!(doubled(&Tensor::new([1_i32, 2])).to_array(), [2, 4]);
/// ```
#[diagnostic::on_unimplemented(
    message = "a tensor of `{Self}` has no arithmetic",
    note = "combine masks with `&`, `|` and `!`, count them with `count_nonzero`, or convert with `.cast::<f32>()`"
)]
pub trait Numeric: Element {}

/// A floating-point element type: `f16`, `bf16`, `f32` or `f64`. Only tensors of these have gradients.
///
/// ```
/// # use shapegrad::prelude::*;
/// fn squashed<S: Shape, E: Float>(x: &Tensor<S, E>) -> Tensor<S, E> {
///     x.tanh() * 0.5
/// }
///
/// assert_eq!(squashed(&Tensor::new(0.0_f64)).item(), 0.0);
/// ```
#[diagnostic::on_unimplemented(
    message = "this needs a tensor of floats, not of `{Self}`",
    note = "only floats have gradients; convert with `.cast::<f32>()`"
)]
pub trait Float: Numeric {}

/// An element type for indices and class labels: `i32`, `i64`, `u32` or `u8`.
///
/// ```
/// # use shapegrad::{Integer, prelude::*};
/// fn surprise<I: Integer>(labels: &Tensor<shape![2], I>) -> Scalar {
///     Tensor::<shape![2, 4]>::zeros().cross_entropy(labels)
/// }
///
/// assert_eq!(surprise(&Tensor::new([0_u8, 3])), surprise(&Tensor::new([0_i64, 3])));
/// ```
#[diagnostic::on_unimplemented(
    message = "indices and labels are integers, not `{Self}`",
    note = "use a tensor of u32, i64, i32 or u8"
)]
pub trait Integer: Numeric {}

macro_rules! primitives {
    ($($ty:ident)*) => {$(
        impl Stored for $ty {
            type Bits = Self;
            const NAME: &'static str = stringify!($ty);
            #[inline]
            fn to_bits(self) -> Self { self }
            #[inline]
            fn from_bits(bits: Self) -> Self { bits }
            fn borrow_bits(bits: &[Self]) -> &[Self] { bits }
            #[inline]
            fn from_float(value: f64) -> Self { value as Self }
            #[inline]
            fn from_integer(value: i64) -> Self { value as Self }
            #[inline]
            fn to_float(self) -> f64 { self as f64 }
            #[inline]
            fn to_integer(self) -> i64 { self as i64 }
        }
    )*};
}
primitives!(f32 f64 i32 i64 u32 u8);

macro_rules! numbers {
    ($($kind:ident: $($ty:ident $dtype:ident),*;)*) => {$($(
        impl Element for $ty {
            const DTYPE: DType = DType::$dtype;
        }
        #[diagnostic::do_not_recommend]
        impl $kind for $ty {}
        #[diagnostic::do_not_recommend]
        impl Numeric for $ty {}
    )*)*};
}
numbers! {
    Float: f32 F32, f64 F64, f16 F16, bf16 BF16;
    Integer: i32 I32, i64 I64, u32 U32, u8 U8;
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
            F16 => $crate::device::f16, BF16 => $crate::device::bf16, F32 => f32, F64 => f64,
            I32 => i32, I64 => i64, U32 => u32, U8 => u8, Bool => bool
        )
    };
}
pub(crate) use {with_element, with_float, with_number, with_type, with_width};
