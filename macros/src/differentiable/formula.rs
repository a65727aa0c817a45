//! `#[differentiable(pointwise)]`: the function as a formula, which kernels run on each element.

use super::abstracted::Abstracted;
use super::function::{Context, Function};
use super::options::Options;
use super::quiet;
use crate::names::runtime;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Error, Result, Type, parse_quote};

pub fn emit(function: &Function) -> Result<TokenStream> {
    let (runtime, written, number) = (runtime(Span::mixed_site()), &function.written, format_ident!("__R"));
    let own: Vec<_> = written.generics.type_params().map(|parameter| parameter.ident.clone()).collect();
    let has_other_generics = written.generics.params.len() > own.len().min(1);
    let mut abstracted = Abstracted::new(number.clone(), own);
    for ty in function.parameters.iter().map(|parameter| &parameter.ty).chain([&function.output]) {
        if !matches!(ty, Type::Path(path) if path.path.get_ident().is_some_and(|name| abstracted.is_number(name))) {
            return Err(Error::new_spanned(ty, "a pointwise function takes and returns `f32`, `f64` or an `R: Real`"));
        }
    }
    if has_other_generics || function.parameters.iter().any(|one| one.is_constant) {
        return Err(Error::new(
            written.ident.span(),
            "a pointwise function has no other generics and no `#[constant]`",
        ));
    }
    let mut body = function.body.clone().expect("a free function has a body");
    abstracted.visit_block_mut(&mut body);
    if let Some(faults) = abstracted.faults.into_iter().reduce(|mut all, fault| (all.combine(fault), all).1) {
        return Err(faults);
    }
    let patterns = function.parameters.iter().map(|parameter| &parameter.pattern);
    let mut signature: syn::Signature =
        parse_quote!(fn formula<#number: #runtime::Real>(#(#patterns: #number),*) -> #number);
    let context = Context::Impl { generics: Default::default(), of: None };
    let mut formula = Function::new(&[], &mut signature, Some(&body), Options::default(), context)?;
    formula.is_formula = true;
    let (companions, names, quiet) = (formula.companions(&parse_quote!(pub))?.items, formula.names(), quiet());
    let (name, title, count, cost) = (&written.ident, written.ident.to_string(), names.len(), abstracted.steps.max(1));
    let inherited = &function.inherited;
    Ok(quote! {
        #(#inherited)*
        #quiet
        impl #name {
            #[doc(hidden)]
            #[inline(always)]
            pub #signature #body
            #companions
        }

        #quiet
        impl #runtime::Formula<#count> for #name {
            #[inline(always)]
            fn value<#number: #runtime::Machine>([#(#names),*]: [#number; #count]) -> #number {
                Self::formula(#(#names),*)
            }
            #[inline(always)]
            fn unfolded<#number: #runtime::Real>([#(#names),*]: [#number; #count]) -> #number {
                Self::formula(#(#names),*)
            }
            #[inline(always)]
            fn slopes<#number: #runtime::Real>([#(#names),*]: [#number; #count], _: #number) -> [#number; #count] {
                #runtime::slopes_of(&Self::derivative_of_formula(#(#names),*).1).into()
            }
            fn op() -> &'static #runtime::Pointwise {
                static __OP: #runtime::Pointwise = #runtime::Pointwise::interleaved::<#name, #count>(#title, #cost);
                &__OP
            }
        }
    })
}
