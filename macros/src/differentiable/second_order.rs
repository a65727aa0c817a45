//! `f::hvp` and `f::hessian`: the derived gradient under an outer level, or on dual numbers.

use super::api::Api;
use super::generics::{generic_names, turbofish};
use super::syntax::is_named;
use crate::names::{local, runtime, same_tokens};
use crate::signature::{bounds, mentions, referent};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Index, Type, parse_quote};

const HVP: &str = "The product of the Hessian and a vector.";
const HESSIAN: &str = "The second derivatives.";

pub fn emit(api: &Api) -> TokenStream {
    match number_type(api) {
        _ if !api.is_repeatable() => TokenStream::new(),
        Some(number) => on_duals(api, number),
        None => on_tensors(api),
    }
}

/// The `R` of scalar code that is generic over `R: Real` alone, and whose arguments can be made of `Dual<R>`.
fn number_type<'a>(api: &'a Api) -> Option<&'a Ident> {
    let (function, generics) = (api.function, std::slice::from_ref(&api.function.signature.generics));
    let [number] = generics[0].type_params().map(|parameter| &parameter.ident).collect::<Vec<_>>()[..] else {
        return None;
    };
    let own: Type = parse_quote!(#number);
    let is_real = matches!(bounds(&own, generics)[..], [bound] if bound.ident == "Real");
    let fits = function.parameters.iter().enumerate().all(|(position, parameter)| {
        is_made_of(referent(&parameter.ty), &own) || !(mentions(&parameter.ty, number) || api.wrt.contains(&position))
    });
    (is_real && fits && same_tokens(&api.loss, &own)).then_some(number)
}

fn is_made_of(ty: &Type, number: &Type) -> bool {
    match ty {
        _ if same_tokens(ty, number) => true,
        Type::Array(syn::TypeArray { elem, .. }) | Type::Slice(syn::TypeSlice { elem, .. }) => is_made_of(elem, number),
        Type::Tuple(tuple) => !tuple.elems.is_empty() && tuple.elems.iter().all(|element| is_made_of(element, number)),
        Type::Path(path) if is_named(&path.path, &["Vec"]) => {
            match path.path.segments.last().map(|last| &last.arguments) {
                Some(syn::PathArguments::AngleBracketed(list)) => {
                    matches!(list.args.first(), Some(syn::GenericArgument::Type(item)) if is_made_of(item, number))
                }
                _ => false,
            }
        }
        _ => false,
    }
}

fn on_duals(api: &Api, number: &Ident) -> TokenStream {
    let (Api { function, names, .. }, runtime) = (api, runtime(Span::mixed_site()));
    let [vector, gradients, blank] = ["vector", "gradients", "blank"].map(local);
    let (mut lifted, mut repeated, mut clones) = (Vec::new(), Vec::new(), Vec::new());
    for (position, (parameter, name)) in function.parameters.iter().zip(names).enumerate() {
        let (own, value, borrow) =
            (referent(&parameter.ty), parameter.borrowed(name), parameter.is_reference().then(|| quote!(&)));
        let tangent = api.member(&vector, position).map_or(quote!(None), |part| quote!(Some(&#part)));
        lifted.push(match mentions(own, number) {
            true => quote!(#borrow <#own as #runtime::Lift<#number>>::lift(#value, ::core::option::Option::#tangent)),
            false => quote!(#name),
        });
        let (argument, bound) = Api::repeated(parameter, name);
        repeated.push(argument);
        clones.extend(bound);
    }
    let generics = generic_names(&function.signature.generics);
    let duals = generics.iter().map(|&name| if name == number { quote!(#runtime::Dual<#name>) } else { quote!(#name) });
    let tangents = api.grouped(|position, parameter| {
        let (own, index) =
            (referent(&parameter.ty), api.wrt.iter().position(|&chosen| chosen == position).map(Index::from));
        let index = index.filter(|_| api.wrt.len() > 1).into_iter();
        quote!(<#own as #runtime::Lift<#number>>::tangent(#gradients #(.#index)*))
    });
    let (gradient, blanks) = (api.gradient(), api.grouped(|position, parameter| parameter.blank(&names[position])));
    let hvp = api.declare("hvp", HVP, quote!(#vector: &#gradient), gradient.clone(), &[]);
    let hessian =
        api.declare("hessian", HESSIAN, quote!(), quote!(<#gradient as #runtime::Rows<#gradient>>::Jacobian), &clones);
    quote! {
        #hvp {
            let #gradients = Self::grad::<#(#duals),*>(#(#lifted),*);
            #tangents
        }
        #hessian {
            let #blank = #blanks;
            let #gradients: #gradient = #runtime::Gradient::from_adjoint(::core::clone::Clone::clone(&#blank));
            #runtime::rows_of::<_, #gradient, _>(&#gradients, #blank, |#vector| {
                Self::hvp::<#(#generics),*>(#(#repeated,)* &#runtime::Gradient::from_adjoint(#vector))
            })
        }
    }
}

fn on_tensors(api: &Api) -> TokenStream {
    let (Api { function, names, .. }, runtime) = (api, runtime(Span::mixed_site()));
    let [vector, with] = ["vector", "with"].map(local);
    let (mut copies, mut bounds) = (Vec::new(), vec![api.has_loss()]);
    for &position in &api.wrt {
        let (parameter, name) = (&function.parameters[position], &names[position]);
        let (own, value) = (referent(&parameter.ty), parameter.borrowed(name));
        copies.push(quote!(let #name = #runtime::copy::<#own>(#value, #with);));
        bounds.extend([quote!(#own: #runtime::Traced), Api::copyable(parameter)]);
    }
    let arguments = function.parameters.iter().zip(names).enumerate().map(|(position, (parameter, name))| {
        if api.wrt.contains(&position) { parameter.lent(name) } else { quote!(#name) }
    });
    let (gradient, blanks) = (api.gradient(), api.grouped(|position, parameter| parameter.blank(&names[position])));
    let (generics, rows) = (turbofish(&function.signature.generics), quote!(#runtime::Rows<#gradient>));
    let inner = quote!(move |#with| { #(#copies)* Self::grad #generics(#(#arguments),*) });
    let hvp = api.declare("hvp", HVP, quote!(#vector: &#gradient), gradient.clone(), &bounds);
    bounds.push(quote!(#gradient: #rows));
    let hessian = api.declare("hessian", HESSIAN, quote!(), quote!(<#gradient as #rows>::Jacobian), &bounds);
    quote! {
        #hvp { #runtime::forward_over::<#gradient>(#blanks, #vector, #inner) }
        #hessian { #runtime::reverse_over::<#gradient>(#blanks, #inner) }
    }
}
