//! The trait of layers, chains of them, and activations as layers.

use super::Module;
use crate::adjoint::Differentiable;
use crate::device::Float;
use crate::shape::Shape;
use crate::tensor::Tensor;
use shapegrad_macros::differentiable;

/// A module that maps one input to one output. A tuple of layers is a layer that applies them in turn, and so is an
/// array or a `Vec` of layers that keep their tensor's type.
///
/// ```
/// use shapegrad::prelude::*;
///
/// #[derive(Module)]
/// struct Residual<L>(L);
///
/// #[differentiable]
/// impl<S: Shape, L: Layer<Tensor<S>, Output = Tensor<S>>> Layer<Tensor<S>> for Residual<L> {
///     type Output = Tensor<S>;
///     fn forward(&self, x: &Tensor<S>) -> Tensor<S> {
///         x + self.0.forward(x)
///     }
/// }
///
/// let model = <(Linear<4, 8>, [Residual<(nn::Relu, Linear<8, 8>)>; 3], Linear<8, 2>)>::init(&mut Rng::new(0));
/// assert_eq!(model.forward(&Tensor::<shape![5, 4]>::ones()).sizes(), [5, 2]);
/// ```
#[differentiable]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a layer that takes `{Input}`",
    note = "in a chain, each layer must take what the one before it returns"
)]
pub trait Layer<Input: Differentiable>: Module + Differentiable {
    /// What the layer returns.
    type Output: Differentiable;

    /// Applies the layer.
    fn forward(&self, x: &Input) -> Self::Output;
}

/// Takes the layers after the first, each with its index and its input's type; the chain's output; and those to come.
macro_rules! chains {
    ([$($L:ident $i:tt $input:ty;)*] $output:ty, $($rest:tt)*) => {
        #[differentiable]
        impl<X: Differentiable, L0: Layer<X>, $($L: Layer<$input>),*> Layer<X> for (L0, $($L,)*) {
            type Output = $output;

            #[allow(clippy::let_and_return)]
            #[track_caller]
            fn forward(&self, x: &X) -> Self::Output {
                let y = self.0.forward(x);
                $(let y = self.$i.forward(&y);)*
                y
            }
        }
        chains!(@next [$($L $i $input;)*] $output, $($rest)*);
    };
    (@next $done:tt $output:ty,) => {};
    (@next [$($done:tt)*] $output:ty, $L:ident $i:tt $($rest:tt)*) => {
        chains!([$($done)* $L $i $output;] <$L as Layer<$output>>::Output, $($rest)*);
    };
}
chains!([] <L0 as Layer<X>>::Output, L1 1 L2 2 L3 3 L4 4 L5 5 L6 6 L7 7 L8 8 L9 9 L10 10 L11 11);

macro_rules! stacks {
    ($([$($generics:tt)*] $stack:ty),*) => {$(
        #[differentiable]
        impl<S: Shape, E: Float, L: Layer<Tensor<S, E>, Output = Tensor<S, E>>, $($generics)*> Layer<Tensor<S, E>> for $stack {
            type Output = Tensor<S, E>;

            #[track_caller]
            fn forward(&self, x: &Tensor<S, E>) -> Tensor<S, E> {
                let mut y = x.clone();
                for layer in self {
                    y = layer.forward(&y);
                }
                y
            }
        }
    )*};
}
stacks!([const N: usize] [L; N], [] Vec<L>);

macro_rules! activations {
    ($($name:ident $method:ident)*) => {$(
        #[doc = concat!("[`Tensor::", stringify!($method), "`] as a layer, for chains.")]
        #[derive(Clone, Copy, Debug, Default, Module)]
        pub struct $name;

        #[differentiable]
        impl<S: Shape, E: Float> Layer<Tensor<S, E>> for $name {
            type Output = Tensor<S, E>;

            #[track_caller]
            fn forward(&self, x: &Tensor<S, E>) -> Tensor<S, E> {
                x.$method()
            }
        }
    )*};
}
activations!(Relu relu Tanh tanh Sigmoid sigmoid Gelu gelu Silu silu);
