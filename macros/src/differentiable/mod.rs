//! `#[differentiable]`: keeps an item as written, and adds a companion for each function in it.

mod abstracted;
mod api;
mod diagnostics;
mod formula;
mod function;
mod generics;
mod linear;
mod lower;
mod options;
mod rule;
mod second_order;
mod syntax;

use crate::names;
use function::{Companions, Context, Function};
use options::{Method, Options};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Error, ImplItem, Item, ItemFn, ItemImpl, ItemTrait, Result, Signature};
use syn::{TraitItem, Visibility, parse_quote};

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut parsed) = syn::parse2::<Item>(item.clone()) else {
        // The compiler's own message for a syntax error is the better one.
        return item;
    };
    syntax::ShowGroups.visit_item_mut(&mut parsed);
    let beside = syn::parse2(options).and_then(|options: Options| match &mut parsed {
        Item::Fn(function) => free_function(function, options),
        Item::Impl(block) => options.for_block().and_then(|()| implementation(block, &options)),
        Item::Trait(block) => options.for_block().and_then(|()| declaration(block, &options)),
        other => Err(Error::new_spanned(other, "`#[differentiable]` goes on a function, an `impl` or a trait")),
    });
    let beside = beside.unwrap_or_else(Error::into_compile_error);
    quote!(#parsed #beside)
}

/// Generated code is not the user's to tidy.
fn quiet() -> TokenStream {
    quote! {
        #[allow(warnings, unused, unreachable_code, non_snake_case, non_camel_case_types, deprecated, private_bounds)]
        #[allow(unreachable_pub, unused_qualifications, unused_results, refining_impl_trait, async_fn_in_trait)]
        #[allow(missing_debug_implementations, missing_copy_implementations, trivial_numeric_casts)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
    }
}

/// A free `f` gets an empty enum of the same name, which is imported with it and holds `f::grad` and the rest.
fn free_function(item: &mut ItemFn, options: Options) -> Result<TokenStream> {
    let function = Function::new(&item.attrs, &mut item.sig, Some(&item.block), options, Context::Free)?;
    if let Some(receiver) = item.sig.receiver() {
        return Err(Error::new_spanned(receiver, "for a method, put `#[differentiable]` on its `impl` block"));
    }
    let (api, Companions { items, callees, weight }) =
        (api::emit(&function)?, function.companions(&parse_quote!(pub))?);
    let formula = matches!(function.options.method, Method::Pointwise).then(|| formula::emit(&function)).transpose()?;
    if let Some(body) = function.replaced_body()? {
        *item.block = body;
    }
    // A function may be used through its derivatives alone.
    item.attrs.push(parse_quote!(#[allow(dead_code)]));
    let (quiet, visibility, name) = (quiet(), &item.vis, &item.sig.ident);
    let runtime = names::runtime(Span::mixed_site());
    let (title, status) = (format!("The derivatives of [`{name}()`]."), names::status(&item.attrs));
    let allowed = &function.inherited;
    Ok(quote! {
        #[doc = #title]
        #(#status)*
        #quiet
        #visibility enum #name {}
        #(#allowed)*
        #quiet
        const _: () = {
            #callees
            impl #name {
                #[doc(hidden)]
                pub const WEIGHT: usize = #runtime::weight(#weight);
                #items
                #api
            }
        };
        #formula
    })
}

/// The options of one method, or `None` if it is marked `#[constant]` and so gets no companion.
fn method_options(attributes: &mut Vec<Attribute>, block: &Options) -> Result<Option<Options>> {
    let is_constant = attributes.extract_if(.., |attribute| attribute.path().is_ident("constant")).count() > 0;
    let mut options = block.clone();
    for attribute in attributes.extract_if(.., |attribute| syntax::is_named(attribute.path(), &["differentiable"])) {
        if let syn::Meta::List(list) = &attribute.meta {
            options = list.parse_args()?;
            options.for_method()?;
        }
    }
    Ok((!is_constant).then_some(options))
}

/// The method that an annotated trait requires, so that an `impl` with no companions cannot inherit the default ones.
fn marker() -> syn::Ident {
    syn::Ident::new("this_impl_needs_the_differentiable_attribute", Span::call_site())
}

/// Runs `each` on every method, and gathers all the faults.
fn gather(parts: impl Iterator<Item = Result<TokenStream>>) -> (Vec<TokenStream>, TokenStream) {
    let mut faults = TokenStream::new();
    let parts = parts.filter_map(|part| part.map_err(|fault| faults.extend(fault.into_compile_error())).ok()).collect();
    (parts, faults)
}

/// One method's companions. A method with a rule has its body replaced too.
fn method(
    (attributes, signature, body): (&mut Vec<Attribute>, &mut Signature, Option<&mut Block>),
    visibility: &Visibility,
    options: &Options,
    context: &Context,
) -> Result<TokenStream> {
    let own = method_options(attributes, options)?;
    let is_wanted = own.is_some();
    let function = Function::new(attributes, signature, body.as_deref(), own.unwrap_or_default(), context.clone())?;
    if !is_wanted || function.is_constant() {
        return Ok(TokenStream::new());
    }
    let companions = function.companions(visibility)?;
    if let (Some(body), Some(replaced)) = (body, function.replaced_body()?) {
        *body = replaced;
    }
    Ok(companions.items)
}

fn implementation(block: &mut ItemImpl, options: &Options) -> Result<TokenStream> {
    let context = Context::Impl { generics: block.generics.clone(), of: block.trait_.clone().map(|(_, path, _)| path) };
    let (companions, faults) = gather(block.items.iter_mut().map(|item| match item {
        ImplItem::Fn(own) => method((&mut own.attrs, &mut own.sig, Some(&mut own.block)), &own.vis, options, &context),
        _ => Ok(TokenStream::new()),
    }));
    block.items.extend(companions.into_iter().map(ImplItem::Verbatim));
    if block.trait_.is_some() {
        let marker = marker();
        block.items.push(parse_quote!(fn #marker() {}));
    }
    Ok(faults)
}

fn declaration(block: &mut ItemTrait, options: &Options) -> Result<TokenStream> {
    let (context, inherited) = (Context::Trait { generics: block.generics.clone() }, Visibility::Inherited);
    let (companions, faults) = gather(block.items.iter_mut().map(|item| match item {
        TraitItem::Fn(own) => {
            method((&mut own.attrs, &mut own.sig, own.default.as_mut()), &inherited, options, &context)
        }
        _ => Ok(TokenStream::new()),
    }));
    block.items.extend(companions.into_iter().map(TraitItem::Verbatim));
    let marker = marker();
    block.items.push(parse_quote!(#[doc(hidden)] fn #marker() where Self: ::core::marker::Sized;));
    Ok(faults)
}

/// Returns a function's path as if this macro had written it, so that an error there carries the macro's name.
pub fn with_advice(path: TokenStream) -> TokenStream {
    let own = |mut token: proc_macro2::TokenTree| {
        if !matches!(&token, proc_macro2::TokenTree::Ident(ident) if ident == "$crate") {
            token.set_span(token.span().resolved_at(Span::call_site()));
        }
        token
    };
    path.into_iter().map(own).collect()
}

/// `annotated!(f)`.
pub fn as_argument(path: TokenStream) -> Result<TokenStream> {
    let (runtime, companion) = (names::runtime(Span::call_site()), lower::companion_path(&syn::parse2(path)?));
    Ok(quote!(#runtime::Annotated::new(#companion)))
}
