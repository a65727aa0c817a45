//! Operators and pointwise methods of the erased tensor, which rules and optimisers are written with.

use super::{apply, pointwise};
use crate::graph::AnyTensor;
use crate::number::{Formula, table};
use std::ops::{Add, Div, Mul, Neg, Sub};

macro_rules! operators {
    ($($op:ident $method:ident)*) => {$(
        operators!($op $method: AnyTensor);
        operators!($op $method: &AnyTensor);
    )*};
    ($op:ident $method:ident: $tensor:ty) => {
        operators!($op $method: $tensor, AnyTensor, |a, b| [&a, &b]);
        operators!($op $method: $tensor, &AnyTensor, |a, b| [&a, b]);
        operators!($op $method: $tensor, f64, |a, b| [&a, &a.scalar_like(b)]);
        operators!($op $method: f64, $tensor, |a, b| [&b.scalar_like(a), &b]);
    };
    ($op:ident $method:ident: $left:ty, $right:ty, |$a:ident, $b:ident| $inputs:expr) => {
        impl $op<$right> for $left {
            type Output = AnyTensor;
            #[track_caller]
            fn $method(self, $b: $right) -> AnyTensor {
                let $a = self;
                apply(table::$op, $inputs)
            }
        }
    };
}
operators!(Add add Sub sub Mul mul Div div);

impl Neg for &AnyTensor {
    type Output = AnyTensor;
    #[track_caller]
    fn neg(self) -> AnyTensor {
        apply(table::Neg, [self])
    }
}

impl Neg for AnyTensor {
    type Output = AnyTensor;
    #[track_caller]
    fn neg(self) -> AnyTensor {
        -&self
    }
}

macro_rules! methods {
    ($(
        $(#[$attribute:meta])* [$formula:ident $cost:literal $($form:ident)* $(: $($example:tt)*)?]
        $name:ident($first:ident $(, $other:ident)*) -> $output:ident = $value:expr, $slopes:expr;
    )*) => {
        impl AnyTensor {
            $(methods!(@entry [$(#[$attribute])*] $formula [$($other)*] [$($form)*] $name);)*
        }
    };
    (@entry $docs:tt $formula:ident $others:tt [$(operator $alias:ident)?] $name:ident) => {};
    (@entry $docs:tt $formula:ident $others:tt [$form:ident $alias:ident] $name:ident) => {
        methods!(@entry $docs $formula $others [$form] $alias);
    };
    (@entry [$($docs:tt)*] $formula:ident [$($other:ident)*] [constants] $name:ident) => {
        $($docs)*
        #[track_caller]
        pub fn $name(&self $(, $other: f64)*) -> AnyTensor {
            pointwise(table::$formula::op(), &[self $(, &self.scalar_like($other))*]).run()
        }
    };
    (@entry [$($docs:tt)*] $formula:ident [$($other:ident)*] [$form:ident] $name:ident) => {
        $($docs)*
        #[track_caller]
        pub fn $name(&self $(, $other: &AnyTensor)*) -> AnyTensor {
            pointwise(table::$formula::op(), &[self $(, $other)*]).run()
        }
    };
}
pointwise_table!(methods);
