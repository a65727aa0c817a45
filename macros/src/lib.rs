//! The procedural macros of shapegrad. They parse, check and emit; the calculus is all in the library.

mod names;
mod primitive;
mod signature;

use proc_macro::TokenStream;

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
