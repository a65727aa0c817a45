//! Rewrites a signature's generics for its companion.

use crate::names::{runtime, same_tokens};
use crate::signature::{self, Parameter, is_discrete, shadow};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, FnArg, Generics, Result, Type, TypeParamBound, parse_quote};

/// The type and constant parameters.
pub fn generic_names(generics: &Generics) -> Vec<&Ident> {
    let name = |parameter| match parameter {
        &syn::GenericParam::Type(syn::TypeParam { ref ident, .. })
        | &syn::GenericParam::Const(syn::ConstParam { ref ident, .. }) => Some(ident),
        syn::GenericParam::Lifetime(_) => None,
    };
    generics.params.iter().filter_map(name).collect()
}

pub fn turbofish(generics: &Generics) -> TokenStream {
    let names = generic_names(generics);
    quote!(::<#(#names),*>)
}

/// Turns each `impl Trait` among the arguments into a type parameter, which a returned type can then name.
pub struct NameOpaqueTypes<'a>(pub &'a mut Generics, pub usize);

impl NameOpaqueTypes<'_> {
    pub fn visit_inputs<'a>(&mut self, inputs: impl IntoIterator<Item = &'a mut FnArg>) {
        inputs.into_iter().for_each(|input| self.visit_fn_arg_mut(input));
    }
}

impl VisitMut for NameOpaqueTypes<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        if let Type::ImplTrait(syn::TypeImplTrait { bounds, impl_token }) = ty {
            let name = Ident::new(&format!("__Impl{}", self.1), impl_token.span);
            self.0.params.push(parse_quote!(#name: #bounds));
            (*ty, self.1) = (parse_quote!(#name), self.1 + 1);
        }
    }
}

pub fn is_call(bound: &syn::PathSegment) -> bool {
    matches!(bound.arguments, syn::PathArguments::Parenthesized(_))
}

/// If `ty` is a type parameter with a bound such as `Fn(A) -> R`, makes the bound ask for the derivative too.
pub fn give_derivative(ty: &Type, generics: &mut Generics) -> Result<bool> {
    let own = signature::referent(ty);
    let is_call_bound = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(bound) if bound.path.segments.last().is_some_and(is_call));
    if matches!(own, Type::BareFn(_))
        || matches!(own, Type::TraitObject(object) if object.bounds.iter().any(is_call_bound))
    {
        let advice =
            "a function pointer or `dyn Fn` brings no derivative; take `impl Fn(..)`, or mark it `#[constant]`";
        return Err(Error::new_spanned(ty, advice));
    }
    let Type::Path(syn::TypePath { qself: None, path }) = own else { return Ok(false) };
    let predicates = generics.where_clause.iter_mut().flat_map(|clause| &mut clause.predicates);
    let in_clause = predicates.filter_map(|predicate| match predicate {
        syn::WherePredicate::Type(predicate) if same_tokens(&predicate.bounded_ty, own) => Some(&mut predicate.bounds),
        _ => None,
    });
    let inline = generics.params.iter_mut().filter_map(|parameter| match parameter {
        syn::GenericParam::Type(parameter) if path.is_ident(&parameter.ident) => Some(&mut parameter.bounds),
        _ => None,
    });
    let mut is_function = false;
    for list in inline.chain(in_clause) {
        is_function |=
            list.iter().any(|bound| is_call_bound(bound) || signature::mentions(bound, &format_ident!("Callable")));
        *list = list.iter().flat_map(|bound| callable(bound).unwrap_or_else(|| vec![bound.clone()])).collect();
    }
    Ok(is_function)
}

fn callable(bound: &TypeParamBound) -> Option<Vec<TypeParamBound>> {
    struct NameBorrows;
    impl VisitMut for NameBorrows {
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime.get_or_insert_with(|| parse_quote!('__call));
            visit_mut::visit_type_reference_mut(self, reference);
        }
    }
    let TypeParamBound::Trait(bound) = bound else { return None };
    let syn::PathArguments::Parenthesized(call) = &bound.path.segments.last()?.arguments else { return None };
    let output = if let syn::ReturnType::Type(_, ty) = &call.output { (**ty).clone() } else { parse_quote!(()) };
    let parameter = |ty: &Type| Parameter { pattern: None, is_constant: is_discrete(ty, &[]), ty: ty.clone() };
    let (adjoints, result) = (call.inputs.iter().map(|ty| parameter(ty).adjoint()), shadow(&output, "Adjoint"));
    let mut inputs: Vec<_> = call.inputs.iter().cloned().collect();
    inputs.iter_mut().for_each(|ty| NameBorrows.visit_type_mut(ty));
    let (runtime, span) = (runtime(bound.span()), bound.span());
    Some(vec![
        syn::parse_quote_spanned!(span=> for<'__call> #runtime::Callable<(#(#inputs,)*), #output>),
        syn::parse_quote_spanned!(span=> #runtime::HasDerivative<Derivative: #runtime::Derivative<In = (#(#adjoints,)*), Out = #result>>),
    ])
}
