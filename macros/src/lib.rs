//! The procedural macros of shapegrad. They parse, check and emit; the calculus is all in the library.

mod derive;
mod differentiable;
mod names;
mod primitive;
mod signature;

use proc_macro::TokenStream;

/// Derives a function's derivatives from its source, at compile time.
///
/// The function stays as written. Beside a free function `f`, the attribute adds:
///
/// | Function | Gives |
/// |---|---|
/// | `f::grad(..)`, `f::value_and_grad(..)` | the gradient of a scalar result |
/// | `f::vjp(..)` | the value, and a function from its cotangent to the gradient |
/// | `f::jvp(.., &tangent)` | the value, and its rate of change along the tangent |
/// | `f::jacobian(..)`, `f::hessian(..)`, `f::hvp(.., &vector)` | all first derivatives, and second ones |
/// | `f::gradcheck(..)` | a check against central differences |
///
/// On an `impl` block or a trait, it lets annotated code call the methods. Gradients are taken with respect to the first
/// argument that can have one.
///
/// | Option | Meaning |
/// |---|---|
/// | `wrt(a, b)` | Differentiate these arguments. The gradient is a tuple. |
/// | `aux` | The result is a tuple: the loss, then any other values. |
/// | `pointwise` | A function of floats can also be mapped over tensors: `x.map::<f>()`. |
/// | `tape` | Get the derivative by running the body on a tape. It may be any tensor code. |
/// | `rule = g` | `g(arguments.., &output, cotangent)` returns the gradient of each argument that has one. |
///
/// `#[constant]` marks an argument that has no gradient, or a method that needs no derivative.
#[proc_macro_attribute]
pub fn differentiable(options: TokenStream, item: TokenStream) -> TokenStream {
    differentiable::expand(options.into(), item.into()).into()
}

/// An annotated function as an argument of `f::grad` and the like: `solve::grad(annotated!(rates), &start)`.
///
/// Inside an annotated body, and in a plain call, the function's name is enough.
#[proc_macro]
pub fn annotated(function: TokenStream) -> TokenStream {
    differentiable::as_argument(function.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Stable Rust cannot reword the error for a callee with no companion, but it does name the macro that the error is in.
#[doc(hidden)]
#[proc_macro]
pub fn mark_the_function_differentiable_or_give_it_a_rule_or_make_the_call_constant(path: TokenStream) -> TokenStream {
    differentiable::with_advice(path.into()).into()
}

/// Lets gradients pass through a struct, and declares `NameGradient`, a struct with the gradient of each field.
///
/// A field marked `#[differentiable(skip)]` is a constant, and may have any type. An enum is always a constant.
#[proc_macro_derive(Differentiable, attributes(differentiable))]
pub fn derive_differentiable(input: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(input);
    derive::differentiable(&input, derive::is_marked_skip).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares a tensor op inside shapegrad. The body yields the op's `Call`; this writes the method that runs it, and
/// the companion that derived code calls.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn primitive(_: TokenStream, method: TokenStream) -> TokenStream {
    primitive::expand(method.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Renames a hand-written method inside shapegrad to the companion of the method of that name.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn companion(_: TokenStream, method: TokenStream) -> TokenStream {
    primitive::rename(method.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes a struct of layers a model: it implements `Module`, `Differentiable`, `Init` and `Convert`.
///
/// The gradient of `Mlp` is a struct `MlpGradient` with the same fields. A field is a `Param`, a `Buffer`, a module, or
/// an array, `Vec`, `Option`, `Box` or tuple of those. Numbers, flags, strings and axes are settings, with no gradient.
///
/// | On a field | Meaning |
/// |---|---|
/// | `#[module(skip)]` | It is a constant of any type, and starts as its `Default`. |
/// | `#[module(rename = "fc.0")]` | Its part of a dotted name. With `""` it adds none. |
/// | `#[module(init = 0.1)]` | It starts as this value. A `Param` or `Buffer` takes a `Fill`. |
/// | `#[module(adjust = Linear::without_bias)]` | Its starting value passes through this function. |
///
/// `#[module(custom_init)]` on the struct leaves `Init` to you.
#[proc_macro_derive(Module, attributes(module))]
pub fn derive_module(item: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(item as syn::DeriveInput);
    derive::module::expand(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}
