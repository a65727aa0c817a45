//! The names that generated code uses.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote_spanned};
use std::sync::LazyLock;
use syn::ext::IdentExt;

/// The path of the library's support module, under whatever name the user's manifest gives the library.
pub fn runtime(span: Span) -> TokenStream {
    // An editor expands the macros of many crates in one process, so the answer is kept per manifest.
    static NAMES: LazyLock<std::sync::Mutex<std::collections::HashMap<String, String>>> =
        LazyLock::new(Default::default);
    let manifest = std::env::var("CARGO_MANIFEST_DIR").unwrap_or_default();
    let mut names = NAMES.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let name = names.entry(manifest).or_insert_with(|| match crate_name("shapegrad") {
        Ok(FoundCrate::Name(name)) => name,
        Ok(FoundCrate::Itself) | Err(_) => "shapegrad".to_owned(),
    });
    let library = Ident::new(name, span);
    quote_spanned!(span=> ::#library::__private)
}

/// The method that returns another's value with its derivative. The compiler's own message for a missing one reads well.
pub fn companion(method: &Ident) -> Ident {
    format_ident!("derivative_of_{}", method.unraw(), span = method.span())
}

/// A local name that cannot clash with the user's.
pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

/// The attributes that take an item out of a crate's API, and so go on what is declared beside it too.
pub fn status(attributes: &[syn::Attribute]) -> impl Iterator<Item = &syn::Attribute> {
    let is_hidden = |attribute: &syn::Attribute| same_tokens(&attribute.meta, &quote::quote!(doc(hidden)));
    attributes.iter().filter(move |attribute| attribute.path().is_ident("deprecated") || is_hidden(attribute))
}

/// Whether two pieces of syntax are written alike. syn's own `==` would add seconds to every cold build.
pub fn same_tokens(a: &impl quote::ToTokens, b: &impl quote::ToTokens) -> bool {
    a.to_token_stream().to_string() == b.to_token_stream().to_string()
}
