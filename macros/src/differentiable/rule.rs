//! Companions that do not come from the function's source: by the user's rule, by the tape, or flat.

use super::function::Function;
use crate::names::{local, runtime};
use crate::signature::{Parameter, referent, shadow};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Error, ExprPath, Index, Pat, Result, parse_quote};

/// A tuple with a copy of each argument, for the rule to see later.
fn kept(function: &Function, names: &[Ident]) -> Result<TokenStream> {
    let copy = |(parameter, name): (&Parameter, &Ident)| {
        let (runtime, value) = (runtime(parameter.ty.span()), parameter.borrowed(name));
        match parameter {
            _ if parameter.is_state() => {
                Err(Error::new_spanned(&parameter.ty, "a function with a rule cannot take `&mut`"))
            }
            Parameter { is_constant: true, .. } => {
                Ok(quote!(#runtime::Fixed(::std::borrow::ToOwned::to_owned(#value))))
            }
            _ => Ok(quote_spanned!(parameter.ty.span()=> #runtime::own(#value))),
        }
    };
    let copies = function.parameters.iter().zip(names).map(copy).collect::<Result<Vec<_>>>()?;
    Ok(quote!((#(#copies,)*)))
}

/// The user's rule as a closure over the kept arguments, the output and the cotangent.
fn adapter(function: &Function, rule: &ExprPath) -> TokenStream {
    let runtime = runtime(Span::mixed_site());
    let [kept, output, cotangent, gradients] = ["kept", "output", "cotangent", "gradients"].map(local);
    let varying: Vec<_> = function.parameters.iter().filter(|parameter| !parameter.is_constant).collect();
    let (mut arguments, mut results, mut next) = (Vec::new(), Vec::new(), (0..).map(Index::from));
    for (parameter, position) in function.parameters.iter().zip((0..).map(Index::from)) {
        let own = if parameter.is_constant { quote!(#kept.#position.0) } else { quote!(#kept.#position) };
        arguments.push(match parameter {
            _ if parameter.is_reference() => parameter.lent(own),
            Parameter { is_constant: true, .. } => quote!(::core::clone::Clone::clone(&#own)),
            _ => quote!(#runtime::own(&#own)),
        });
        let index = (!parameter.is_constant && varying.len() > 1).then(|| next.next()).into_iter();
        results.push(if parameter.is_constant { quote!(#runtime::Inert) } else { quote!(#gradients #(.#index)*) });
    }
    let types = varying.iter().map(|parameter| shadow(&parameter.ty, "Gradient"));
    let call = quote_spanned!(rule.span()=> #rule(#(#arguments,)* #output, #cotangent));
    quote!(|#kept, #output, #cotangent| { let #gradients: (#(#types),*) = #call; (#(#results,)*) })
}

/// The function's own body, wrapped so that the tape sees one op with the user's rule.
pub fn plain(function: &Function, rule: &ExprPath, body: &Block) -> Result<Block> {
    let name = |(parameter, own): (&Parameter, Ident)| match &parameter.pattern {
        None => Ok(own),
        Some(Pat::Ident(pattern)) => Ok(pattern.ident.clone()),
        Some(other) => Err(Error::new_spanned(other, "a function with a rule needs a plain name for each argument")),
    };
    let names = function.parameters.iter().zip(function.names()).map(name).collect::<Result<Vec<_>>>()?;
    let blanks = function.parameters.iter().zip(&names).map(|(parameter, name)| parameter.blank(name));
    let (runtime, kept, adapter) = (runtime(Span::mixed_site()), kept(function, &names)?, adapter(function, rule));
    let (title, output) = (function.written.ident.to_string(), &function.output);
    Ok(parse_quote!({
        #runtime::with_rule_if(#title, #runtime::is_followed((#(#blanks,)*)).then(|| #kept), || -> #output #body, #adapter)
    }))
}

pub fn by_rule(function: &Function, rule: &ExprPath) -> Result<TokenStream> {
    let (runtime, names, path) = (runtime(Span::mixed_site()), function.names(), function.path());
    let (copies, adapter) = (kept(function, &names)?, adapter(function, rule));
    let [kept, value, derivative] = ["kept", "value", "derivative"].map(local);
    Ok(quote!({
        let #kept = #copies;
        let #value = #path(#(#names),*);
        let #derivative = #runtime::by_rule(#kept, &#value, #adapter);
        (#value, #derivative)
    }))
}

pub fn by_tape(function: &Function) -> TokenStream {
    let (names, path, with) = (function.names(), function.path(), local("with"));
    let parameters = || function.parameters.iter().zip(&names);
    let blanks = parameters().map(|(parameter, name)| parameter.blank(name));
    let arguments = parameters().map(|(parameter, name)| {
        let (runtime, own, value) = (runtime(parameter.ty.span()), referent(&parameter.ty), parameter.borrowed(name));
        let copy = quote_spanned!(parameter.ty.span()=> #runtime::for_tape::<#own>(#value, #with));
        if parameter.is_constant { quote!(#name) } else { parameter.lent(copy) }
    });
    let runtime = runtime(function.output.span());
    quote_spanned!(function.output.span()=> { #runtime::taped((#(#blanks,)*), |#with| #path(#(#arguments),*)) })
}

pub fn as_constant(function: &Function) -> TokenStream {
    let (runtime, names, path) = (runtime(Span::mixed_site()), function.names(), function.path());
    let (inputs, output) = (function.inputs(), shadow(&function.output, "Adjoint"));
    quote!({ (#path(#(#names),*), #runtime::Flat::<#inputs, #output>::default()) })
}
