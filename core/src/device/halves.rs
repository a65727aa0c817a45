//! The two floats of 16 bits. They wrap those of the `half` crate, whose version is thus no part of our API.
#![allow(non_camel_case_types)]

use super::Stored;
use std::fmt;

macro_rules! halves {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// It is for storing. Tensors of it compute in `f32`; for arithmetic on one number, convert it.
        #[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
        #[repr(transparent)]
        pub struct $name(half::$name);

        impl $name {
            /// The largest finite value.
            pub const MAX: Self = Self(half::$name::MAX);
            /// The most negative finite value.
            pub const MIN: Self = Self(half::$name::MIN);
            /// Infinity.
            pub const INFINITY: Self = Self(half::$name::INFINITY);
            /// Minus infinity.
            pub const NEG_INFINITY: Self = Self(half::$name::NEG_INFINITY);
            /// Not a number.
            pub const NAN: Self = Self(half::$name::NAN);

            /// The nearest value, or an infinity past the range.
            #[inline]
            pub fn from_f32(value: f32) -> Self {
                Self(half::$name::from_f32(value))
            }

            /// The same number, exactly.
            #[inline]
            pub fn to_f32(self) -> f32 {
                self.0.to_f32()
            }

            /// The number with these bits, as another crate's half type or a file gives them.
            pub const fn from_bits(bits: u16) -> Self {
                Self(half::$name::from_bits(bits))
            }

            /// The bits of the number.
            pub const fn to_bits(self) -> u16 {
                self.0.to_bits()
            }
        }

        impl From<$name> for f32 {
            fn from(value: $name) -> f32 {
                value.to_f32()
            }
        }

        impl From<$name> for f64 {
            fn from(value: $name) -> f64 {
                value.to_f32().into()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&self.to_f32(), formatter)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.to_f32(), formatter)
            }
        }

        impl Stored for $name {
            type Bits = half::$name;
            const NAME: &'static str = stringify!($name);
            #[inline]
            fn to_bits(self) -> half::$name { self.0 }
            #[inline]
            fn from_bits(bits: half::$name) -> Self { Self(bits) }
            fn borrow_bits(bits: &[half::$name]) -> &[Self] {
                // SAFETY: the type is `repr(transparent)` over that of `bits`, and the lifetime is kept.
                unsafe { std::slice::from_raw_parts(bits.as_ptr().cast(), bits.len()) }
            }
            #[inline]
            fn from_float(value: f64) -> Self { Self(half::$name::from_f64(value)) }
            #[inline]
            fn from_integer(value: i64) -> Self { Self::from_float(value as f64) }
            #[inline]
            fn to_float(self) -> f64 { self.into() }
            #[inline]
            fn to_integer(self) -> i64 { self.to_f32() as i64 }
        }
    )*};
}

halves! {
    /// IEEE half precision: about three digits, up to 65504.
    ///
    /// ```
    /// use shapegrad::{f16, prelude::*};
    ///
    /// let x = Tensor::new([1.0_f32, 2049.0]).cast::<f16>();
    /// assert_eq!(x.at([1]).to_f32(), 2048.0);
    /// ```
    f16;
    /// The upper half of an `f32`: its range, with about two digits.
    ///
    /// ```
    /// assert_eq!(shapegrad::bf16::from_f32(257.0).to_f32(), 256.0);
    /// ```
    bf16;
}
