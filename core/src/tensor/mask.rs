//! Comparisons, the masks that they give, and choosing by a mask.

use super::Tensor;
use super::arithmetic::{Literal, Mix, Suits, TensorOrNumber};
use crate::adjoint::{Differentiable, Discrete};
use crate::device::{Comparison, DType, Element, Float, Logic};
use crate::graph::Call;
use crate::rules;
use crate::shape::{Broadcast, Expand, Shape};
use shapegrad_macros::primitive;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Holds for one element type, and for any two integer types, as `argmax` and labels may be.
#[diagnostic::on_unimplemented(
    message = "cannot compare tensors of `{E}` and `{Self}`",
    label = "convert one side first, as with `.cast::<{E}>()`"
)]
pub trait Comparable<E> {}

#[diagnostic::do_not_recommend]
impl<E: Element> Comparable<E> for E {}

impl<E, N: Suits<E>> Comparable<E> for Literal<N> {}

macro_rules! comparable {
    () => {};
    ($first:ident $($rest:ident)*) => {
        $(#[diagnostic::do_not_recommend]
        impl Comparable<$first> for $rest {}
        #[diagnostic::do_not_recommend]
        impl Comparable<$rest> for $first {})*
        comparable!($($rest)*);
    };
}
comparable!(i32 i64 u32 u8);

type Joint<A, B> = <A as Broadcast<B>>::Out;

macro_rules! comparisons {
    ($($name:ident $comparison:ident $operator:literal)*) => {
        /// Comparisons of each element with a tensor or a number. Only `ne` holds for a NaN.
        ///
        /// `==` compares two whole tensors and gives one `bool`.
        impl<S: Shape, E: Element> Tensor<S, E> {$(
            #[doc = concat!("Where `self ", $operator, " other`.")]
            #[doc = shape_and_example!("the two broadcast. The second may be a number.";
                "let mask: Tensor<shape![3], bool> = Tensor::new([1, 2, 3]).", stringify!($name), "(2);\n",
                "assert_eq!(mask.to_array(), [1, 2, 3].map(|x| x ", $operator, " 2));"
            )]
            /// # Panics
            /// If run-time sizes do not broadcast.
            #[primitive]
            pub fn $name<R>(&self, other: R) -> Tensor<Joint<S, R::Shape>, bool>
            where
                R: TensorOrNumber<Element<E>: Comparable<E>> + Differentiable,
                S: Broadcast<R::Shape>,
            {
                let other = other.erased(if E::DTYPE.is_float() { E::DTYPE } else { DType::I64 }, self.raw.device());
                rules::compare(stringify!($name), Comparison::$comparison, &self.raw, &other)
            }
        )*}
    };
}
comparisons!(eq Equal "==" ne Unequal "!=" lt Less "<" le AtMost "<=" gt Greater ">" ge AtLeast ">=");

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Where an element is NaN.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([1.0, f32::NAN, f32::INFINITY]).isnan().to_array(), [false, true, false]);
    /// ```
    #[doc(alias = "is_nan")]
    #[primitive]
    pub fn isnan(&self) -> Tensor<S, bool> {
        rules::compare("isnan", Comparison::Unequal, &self.raw, &self.raw)
    }

    /// Where an element is infinite, of either sign.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([1.0, f32::NAN, f32::INFINITY]).isinf().to_array(), [false, false, true]);
    /// ```
    #[doc(alias = "is_infinite")]
    #[primitive]
    pub fn isinf(&self) -> Tensor<S, bool> {
        self.size_against_infinity("isinf", Comparison::Equal)
    }

    /// Where an element is neither infinite nor NaN.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([1.0, f32::NAN, f32::INFINITY]).isfinite().to_array(), [true, false, false]);
    /// ```
    #[doc(alias = "is_finite")]
    #[primitive]
    pub fn isfinite(&self) -> Tensor<S, bool> {
        self.size_against_infinity("isfinite", Comparison::Less)
    }

    #[track_caller]
    fn size_against_infinity(&self, name: &'static str, comparison: Comparison) -> Call {
        Call::composed(name, [&self.raw], move |x| {
            x[0].detach().abs().compare(comparison, &x[0].scalar_like(f64::INFINITY))
        })
    }
}

impl<S: Shape, E: Element> Tensor<S, E> {
    /// This tensor where `condition` holds, and `other`, a tensor or a number, elsewhere.
    ///
    /// It is PyTorch's `torch.where(condition, self, other)`. The side that is not chosen gets a gradient of 0.
    ///
    /// Shape: the three broadcast.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([1, 5, 3]);
    /// assert_eq!(x.where_(&x.gt(2), -&x).to_array(), [-1, 5, 3]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes do not broadcast, or an integer type cannot hold the number.
    #[doc(alias("where", "where_cond", "mask_where"))]
    #[primitive]
    pub fn where_<M: Shape, R>(&self, condition: &Tensor<M, bool>, other: R) -> Tensor<Joint<Joint<S, M>, R::Shape>, E>
    where
        R: TensorOrNumber<Element<E>: Mix<E>> + Differentiable,
        S: Broadcast<M, Out: Broadcast<R::Shape>>,
    {
        rules::choose(&self.raw, &condition.raw, &other.erased(E::DTYPE, self.raw.device()))
    }

    /// This tensor with `value`, which may be infinite, where `mask` is set.
    ///
    /// Shape: unchanged. The mask and the value broadcast to it.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y = Tensor::new([[1, 2], [3, 4]]).masked_fill(&Tensor::new([false, true]), 0);
    /// assert_eq!(y.to_array(), [[1, 0], [3, 0]]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes do not broadcast, or an integer type cannot hold the number.
    #[primitive]
    pub fn masked_fill<M: Shape + Expand<S>, R>(&self, mask: &Tensor<M, bool>, value: R) -> Self
    where
        R: TensorOrNumber<Shape: Expand<S>, Element<E>: Mix<E>> + Differentiable,
    {
        rules::masked_fill(&self.raw, &mask.raw, &value.erased(E::DTYPE, self.raw.device()))
    }
}

#[diagnostic::do_not_recommend]
impl<S> Discrete for Tensor<S, bool> {}

impl<S: Shape> Tensor<S, bool> {
    /// Where this mask is clear.
    ///
    /// `!mask` is the same.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([true, false]).logical_not().to_array(), [false, true]);
    /// ```
    #[primitive]
    pub fn logical_not(&self) -> Self {
        rules::logical_not(&self.raw)
    }
}

macro_rules! logic {
    ($($(#[$doc:meta])* $name:ident $logic:ident $op:ident $method:ident;)*) => {
        impl<S: Shape> Tensor<S, bool> {$(
            $(#[$doc])*
            #[primitive]
            pub fn $name<M: Shape>(&self, other: &Tensor<M, bool>) -> Tensor<Joint<S, M>, bool>
            where
                S: Broadcast<M>,
            {
                rules::logic(stringify!($name), Logic::$logic, &self.raw, &other.raw)
            }
        )*}
        logic!(@operators Tensor<S, bool>: $($name $logic $op $method)*);
        logic!(@operators &Tensor<S, bool>: $($name $logic $op $method)*);
    };
    (@operators $mask:ty: $($name:ident $logic:ident $op:ident $method:ident)*) => {
        $(impl<S: Shape + Broadcast<R::Shape>, R: TensorOrNumber<Element<bool>: Mix<bool>>> $op<R> for $mask {
            type Output = Tensor<Joint<S, R::Shape>, bool>;
            #[track_caller]
            fn $method(self, other: R) -> Self::Output {
                Tensor::from_raw(rules::logic(stringify!($name), Logic::$logic, &self.raw, &other.erased(DType::Bool, self.raw.device())).run())
            }
        })*

        impl<S: Shape> Not for $mask {
            type Output = Tensor<S, bool>;
            #[track_caller]
            fn not(self) -> Tensor<S, bool> {
                self.logical_not()
            }
        }
    };
}
logic! {
    /// Where both masks are set.
    ///
    /// `a & b` is the same.
    ///
    /// Shape: the two broadcast.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (a, b) = (Tensor::new([true, true, false]), Tensor::new([true, false, false]));
    /// assert_eq!(a.logical_and(&b).to_array(), [true, false, false]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes do not broadcast.
    logical_and And BitAnd bitand;
    /// Where either mask is set.
    ///
    /// `a | b` is the same.
    ///
    /// Shape: the two broadcast.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (a, b) = (Tensor::new([true, true, false]), Tensor::new([true, false, false]));
    /// assert_eq!(a.logical_or(&b).to_array(), [true, true, false]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes do not broadcast.
    logical_or Or BitOr bitor;
    /// Where exactly one mask is set.
    ///
    /// `a ^ b` is the same.
    ///
    /// Shape: the two broadcast.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (a, b) = (Tensor::new([true, true, false]), Tensor::new([true, false, false]));
    /// assert_eq!(a.logical_xor(&b).to_array(), [false, true, false]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes do not broadcast.
    logical_xor Xor BitXor bitxor;
}
