//! The attributes that the library declares its own ops with.

use crate::{names, signature};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{FnArg, ImplItemFn, Result, Type, Visibility, parse_quote};

pub fn expand(method: TokenStream) -> Result<TokenStream> {
    let ImplItemFn { attrs, vis, mut sig, block, .. } = syn::parse2(method)?;
    let runtime = names::runtime(Span::call_site());
    let parameters = signature::take_parameters(&mut sig, None);
    let output = signature::output(&sig);
    // A closure gives `?` something to return from. It has no caller, so its ops are told of the method's.
    let is_fallible =
        matches!(&output, Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == "Result"));
    let name = sig.ident.to_string();
    let calls = if is_fallible {
        quote!(crate::graph::Origin::here(#name).enclose(|| -> crate::Result<_> #block))
    } else {
        block.to_token_stream()
    };

    let blanks = parameters.iter().zip(&sig.inputs).map(|(parameter, input)| match input {
        _ if parameter.is_constant => quote!(#runtime::Inert),
        FnArg::Receiver(syn::Receiver { self_token, .. }) => quote!(#runtime::Differentiable::blank(&#self_token)),
        FnArg::Typed(syn::PatType { pat, .. }) => quote!(#runtime::Differentiable::blank(&#pat)),
    });
    let (inputs, result) =
        (parameters.iter().map(signature::Parameter::adjoint), signature::shadow(&output, "Adjoint"));
    let mut companion = sig.clone();
    companion.ident = names::companion(&sig.ident);
    companion.output = parse_quote!(-> (#output, #runtime::Primitive<(#(#inputs,)*), #result>));
    let kept = attrs.iter().filter(|attribute| !attribute.path().is_ident("doc"));
    // On `Tensor` itself, this would also scold those who ignore what `clip_grad_norm` returns.
    let must_use = (!is_fallible && matches!(vis, Visibility::Public(_)))
        .then(|| quote!(#[must_use = "an op returns a new tensor, and leaves its input as it is"]));
    Ok(quote! {
        #(#attrs)*
        #must_use
        #[track_caller]
        #vis #sig {
            let calls = #calls;
            #runtime::Calls::<#output>::finish(calls, &mut ())
        }

        #(#kept)*
        #[doc(hidden)]
        #[track_caller]
        #[allow(clippy::type_complexity)]
        #vis #companion {
            let (blanks, calls) = ((#(#blanks,)*), #calls);
            #runtime::linearize(blanks, calls)
        }
    })
}

pub fn rename(method: TokenStream) -> Result<TokenStream> {
    let mut method: ImplItemFn = syn::parse2(method)?;
    method.sig.ident = names::companion(&method.sig.ident);
    Ok(quote!(#[doc(hidden)] #method))
}
