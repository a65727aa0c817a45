//! The procedural macros of shapegrad. They parse, check and emit; the calculus is all in the library.
//!
//! Use them through `shapegrad`, which re-exports them.

mod derive;
mod differentiable;
mod names;
mod primitive;
mod signature;

use proc_macro::TokenStream;

#[doc = include_str!("../docs/differentiable.md")]
#[proc_macro_attribute]
pub fn differentiable(options: TokenStream, item: TokenStream) -> TokenStream {
    differentiable::expand(options.into(), item.into()).into()
}

#[doc = include_str!("../docs/annotated.md")]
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

#[doc = include_str!("../docs/derive_differentiable.md")]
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

#[doc = include_str!("../docs/derive_module.md")]
#[proc_macro_derive(Module, attributes(module))]
pub fn derive_module(item: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(item as syn::DeriveInput);
    derive::module::expand(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}
