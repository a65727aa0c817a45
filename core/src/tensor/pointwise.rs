//! The pointwise table as tensor methods, and users' own formulas.

use super::arithmetic::{Mix, TensorOrNumber};
use super::{Calls, Primitive, Tensor, linearize};
use crate::adjoint::{Differentiable, Slot};
use crate::device::Float;
use crate::number::{Formula, table};
use crate::rules;
use crate::shape::{Broadcast, Shape};
use shapegrad_macros::primitive;

macro_rules! methods {
    ($(
        $(#[$attribute:meta])* [$formula:ident $cost:literal $($form:ident)* $(: $($example:tt)*)?]
        $name:ident($first:ident $(, $other:ident)*) -> $output:ident = $value:expr, $slopes:expr;
    )*) => {
        /// Pointwise functions of `x`, each element of the tensor.
        impl<S: Shape, E: Float> Tensor<S, E> {
            $(methods!(@entry [$(#[$attribute])*] $formula [$($other)*] [$($form)*] $name [$($($example)*)?]);)*
        }
    };
    // Integers have these too, so they stand beside the operators.
    (@entry $docs:tt $(Abs)? $(Maximum)? $(Minimum)? [$($other:ident)*] $form:tt $name:ident $example:tt) => {};
    (@entry $docs:tt $formula:ident $others:tt [$(operator $alias:ident)?] $name:ident $example:tt) => {};
    (@entry $docs:tt $formula:ident $others:tt [$form:ident $alias:ident] $name:ident $example:tt) => {
        methods!(@entry $docs $formula $others [$form] $alias $example);
    };
    (@entry [$($docs:tt)*] $formula:ident [$other:ident] [binary] $name:ident $example:tt) => {
        $($docs)*
        #[doc = methods!(@docs "the two broadcast. The second may be a number." $name $example)]
        /// # Panics
        /// If run-time sizes do not broadcast.
        #[primitive]
        pub fn $name<R>(&self, $other: R) -> Tensor<<S as Broadcast<R::Shape>>::Out, E>
        where
            R: TensorOrNumber<Element<E>: Mix<E>> + Differentiable,
            S: Broadcast<R::Shape>,
        {
            rules::pointwise(table::$formula::op(), &[&self.raw, &$other.erased(E::DTYPE, self.raw.device())])
        }
    };
    (@entry [$($docs:tt)*] $formula:ident [$($other:ident)*] [$form:ident] $name:ident $example:tt) => {
        $($docs)*
        #[doc = methods!(@docs "unchanged." $name $example)]
        #[primitive]
        pub fn $name(&self $(, $other: f64)*) -> Self {
            rules::pointwise(table::$formula::op(), &[&self.raw $(, &self.raw.scalar_like($other))*])
        }
    };
    (@docs $shape:literal $name:ident [$input:tt $(, $argument:literal)* => $expected:tt]) => {
        shape_and_example!($shape;
            "let x: Tensor<shape![2]> = Tensor::new(", stringify!($input), ");\n",
            "let expected = Tensor::new(", stringify!($expected), ");\n",
            "assert!((x.", stringify!($name), stringify!(($($argument),*)), " - expected).abs().max().item() < 1e-4);"
        )
    };
}
pointwise_table!(methods);

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Each element to an integer power.
    ///
    /// It multiplies, so it is faster than [`pow`](Self::pow).
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([2.0, -3.0]).powi(3).to_array(), [8.0, -27.0]);
    /// ```
    #[primitive]
    pub fn powi(&self, exponent: i32) -> Self {
        rules::powi(&self.raw, exponent)
    }

    /// Applies a `#[differentiable(pointwise)]` function to each element, in one vectorised pass each way.
    ///
    /// For a function of several numbers, see [`Map`].
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// #[differentiable(pointwise)]
    /// fn cubic<R: Real>(x: R) -> R { x * x * x + x }
    /// assert_eq!(Tensor::new([1.0, 2.0]).map::<cubic>().to_array(), [2.0, 10.0]);
    /// ```
    #[doc(alias = "apply")]
    #[primitive]
    pub fn map<F: Formula<1>>(&self) -> Self {
        rules::pointwise(F::op(), &[&self.raw])
    }
}

/// Maps a `#[differentiable(pointwise)]` function of several numbers over as many tensors, which broadcast:
/// `(&a, &b).map::<f>()`.
pub trait Map<const N: usize>: Sealed<N> + Differentiable + Sized {
    /// The tensor that results.
    type Output;

    /// Applies the function to each group of elements, in one vectorised pass each way.
    ///
    /// Shape: they all broadcast.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// #[differentiable(pointwise)]
    /// fn gap<R: Real>(a: R, b: R) -> R { (a - b).abs() }
    /// let y: Tensor<shape![2, 2]> = (&Tensor::new([[1.0], [5.0]]), &Tensor::new([2.0, 4.0])).map::<gap>();
    /// assert_eq!(y.to_array(), [[1.0, 3.0], [3.0, 1.0]]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes do not broadcast.
    fn map<F: Formula<N>>(self) -> Self::Output;

    #[doc(hidden)]
    fn derivative_of_map<F: Formula<N>>(self) -> (Self::Output, Primitive<(Self::Adjoint,), Slot>);
}

pub trait Sealed<const N: usize> {}

macro_rules! map {
    ($count:literal: $($S:ident $i:tt)* => $out:ty, where $($bounds:tt)*) => {
        impl<$($S,)* E> Sealed<$count> for ($(&Tensor<$S, E>,)*) {}

        impl<$($S: Shape,)* E: Float> Map<$count> for ($(&Tensor<$S, E>,)*) where $($bounds)* {
            type Output = Tensor<$out, E>;

            #[track_caller]
            fn map<F: Formula<$count>>(self) -> Self::Output {
                rules::pointwise(F::op(), &[$(&self.$i.raw),*]).finish(&mut ())
            }

            #[track_caller]
            fn derivative_of_map<F: Formula<$count>>(self) -> (Self::Output, Primitive<(Self::Adjoint,), Slot>) {
                linearize((self.blank(),), rules::pointwise(F::op(), &[$(&self.$i.raw),*]))
            }
        }
    };
}
type With<A, B> = <A as Broadcast<B>>::Out;
map!(2: A 0 B 1 => With<A, B>, where A: Broadcast<B>);
map!(3: A 0 B 1 C 2 => With<With<A, B>, C>, where A: Broadcast<B>, With<A, B>: Broadcast<C>);
map!(
    4: A 0 B 1 C 2 D 3 => With<With<With<A, B>, C>, D>,
    where A: Broadcast<B>, With<A, B>: Broadcast<C>, With<With<A, B>, C>: Broadcast<D>
);
