//! The procedural macros of shapegrad. They parse, check and emit; the calculus is all in the library.

#[path = "derive/module.rs"]
mod module;
mod derive;
mod names;
mod primitive;
mod signature;

use proc_macro::TokenStream;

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
    module::expand(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}
