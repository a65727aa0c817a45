//! `#[derive(Differentiable)]`: a gradient type and an adjoint type with the same fields, so that the place `a.b` has
//! the adjoint `d_a.b`.

use crate::names;
use crate::signature::{is_discrete, mentions, shadow, unborrowed};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Field, Fields, GenericParam, Generics, Ident, Member, Result, parse_quote};

/// Whether a field has `#[differentiable(skip)]`.
pub fn is_marked_skip(field: &Field) -> Result<bool> {
    let mut skipped = false;
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("differentiable")) {
        attribute.parse_nested_meta(|option| {
            skipped = true;
            if option.path.is_ident("skip") { Ok(()) } else { Err(option.error("expected `skip`")) }
        })?;
    }
    Ok(skipped)
}

/// Implements `Differentiable`. A field that `is_skipped` accepts is a constant, of any type.
pub fn differentiable(input: &DeriveInput, is_skipped: impl Fn(&Field) -> Result<bool>) -> Result<TokenStream> {
    match &input.data {
        Data::Struct(data) => {
            let part = |(field, member)| Ok(Part { field, member, is_skipped: is_skipped(field)? });
            let parts = data.fields.iter().zip(data.fields.members()).map(part).collect::<Result<_>>()?;
            Ok(Struct { input, is_tuple: matches!(data.fields, Fields::Unnamed(_)), parts }.emit())
        }
        Data::Enum(data) => {
            for field in data.variants.iter().flat_map(|variant| &variant.fields) {
                if !is_skipped(field)? && !is_discrete(&field.ty, &[]) {
                    let advice = "an enum is a constant; mark this field `#[differentiable(skip)]`, or keep the value \
                                  in a struct or an `Option`";
                    return Err(Error::new_spanned(&field.ty, advice));
                }
            }
            Ok(constant(input))
        }
        Data::Union(_) => Err(Error::new_spanned(&input.ident, "a union cannot be differentiable")),
    }
}

fn constant(input: &DeriveInput) -> TokenStream {
    let (runtime, name) = (names::runtime(Span::call_site()), &input.ident);
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let mut cloned = input.generics.clone();
    let cloned = cloned.make_where_clause();
    cloned.predicates.push(parse_quote!(for<'__idle> Self: ::core::clone::Clone));
    quote! {
        #[allow(deprecated)]
        #[diagnostic::do_not_recommend]
        impl #generics #runtime::Differentiable for #name #arguments #bounds {
            type Gradient = #runtime::Inert;
            type Adjoint = #runtime::Inert;
            fn blank(&self) -> #runtime::Inert { #runtime::Inert }
        }
        #[allow(deprecated)]
        #[diagnostic::do_not_recommend]
        impl #generics #runtime::Rebuild for #name #arguments #cloned {
            type Owned = Self;
            fn rebuild(&self, _: &mut #runtime::Rebuilder<'_>) -> Self { ::core::clone::Clone::clone(self) }
        }
        #[allow(deprecated)]
        #[diagnostic::do_not_recommend]
        impl #generics #runtime::TensorsOnly for #name #arguments #bounds {}
    }
}

struct Part<'a> {
    field: &'a Field,
    member: Member,
    is_skipped: bool,
}

struct Struct<'a> {
    input: &'a DeriveInput,
    is_tuple: bool,
    parts: Vec<Part<'a>>,
}

impl Struct<'_> {
    fn varying(&self) -> impl Iterator<Item = &Part<'_>> {
        self.parts.iter().filter(|part| !part.is_skipped)
    }

    fn is_generic(&self, part: &Part) -> bool {
        self.input.generics.type_params().any(|parameter| mentions(&part.field.ty, &parameter.ident))
    }

    /// A bound on a field that holds the struct itself could only be proved by assuming it.
    fn is_recursive(&self, part: &Part) -> bool {
        mentions(&part.field.ty, &self.input.ident)
    }

    /// The struct's generics, with what its shadows need of them.
    fn generics(&self) -> Generics {
        let (runtime, mut generics) = (names::runtime(Span::call_site()), self.input.generics.clone());
        let bounds = &mut generics.make_where_clause().predicates;
        for syn::TypeParam { ident, .. } in self.input.generics.type_params() {
            bounds.push(parse_quote!(#ident: 'static));
        }
        for part in self.varying().filter(|part| self.is_generic(part) && !self.is_recursive(part)) {
            let ty = unborrowed(&part.field.ty);
            bounds.push(parse_quote!(#ty: #runtime::Differentiable));
        }
        generics
    }

    /// The struct's bounds with one more for each field. They are checked where they are used, not here.
    fn deferred(&self, bound: impl Fn(&Part) -> Option<TokenStream>) -> syn::WhereClause {
        let mut clause = self.generics().make_where_clause().clone();
        for part in self.parts.iter().filter(|part| !self.is_recursive(part)) {
            let (ty, idle) = (&part.field.ty, (!self.is_generic(part)).then(|| quote!(for<'__idle>)));
            clause
                .predicates
                .extend(bound(part).map(|bound| -> syn::WherePredicate { parse_quote!(#idle #ty: #bound) }));
        }
        clause
    }

    /// A shadow has a last, hidden field when a type parameter might otherwise go unused.
    fn marker(&self) -> Option<Member> {
        let is_needed =
            self.input.generics.type_params().next().is_some() && self.parts.iter().any(|part| part.is_skipped);
        is_needed.then(|| if self.is_tuple { self.parts.len().into() } else { format_ident!("__types").into() })
    }

    fn declare(&self, name: &Ident, generics: &Generics, which: &str, skipped: &TokenStream) -> TokenStream {
        let types = generics.type_params().map(|parameter| &parameter.ident);
        let marker = quote!(::core::marker::PhantomData<fn() -> (#(#types,)*)>);
        let named = |member: &Member| (!self.is_tuple).then(|| quote!(#member:));
        let fields = self.parts.iter().map(|Part { field, member, is_skipped }| {
            let ty = if *is_skipped { skipped.clone() } else { shadow(&field.ty, which) };
            let (visibility, name, status) = (&field.vis, named(member), names::status(&field.attrs));
            let doc = if *is_skipped { "This field is a constant." } else { "The gradient of this field." };
            quote!(#[doc = #doc] #(#status)* #visibility #name #ty)
        });
        let marker = self.marker().map(|member| named(&member)).map(|name| quote!(#name #marker));
        let (visibility, bounds) = (&self.input.vis, &generics.where_clause);
        if self.is_tuple {
            quote!(#visibility struct #name #generics (#(#fields,)* #marker) #bounds;)
        } else {
            quote!(#visibility struct #name #generics #bounds { #(#fields,)* #marker })
        }
    }

    /// A shadow's literal, with `value` for each field that varies.
    fn literal(
        &self,
        name: &Ident,
        skipped: &TokenStream,
        value: impl Fn(&Member, Span) -> TokenStream,
    ) -> TokenStream {
        let fields = self.parts.iter().map(|Part { field, member, is_skipped }| {
            let value = if *is_skipped { skipped.clone() } else { value(member, field.ty.span()) };
            quote!(#member: #value)
        });
        let marker = self.marker().map(|member| quote!(#member: ::core::marker::PhantomData));
        quote!(#name { #(#fields,)* #marker })
    }

    fn emit(&self) -> TokenStream {
        let (runtime, name) = (names::runtime(Span::call_site()), &self.input.ident);
        let (gradient, adjoint) = (format_ident!("{name}Gradient"), format_ident!("__{name}Adjoint"));
        let (inert, skipped) = (quote!(#runtime::Inert), quote!(#runtime::Skipped));
        let generics = self.generics();
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let mut owned = generics.clone();
        owned.params = owned.params.into_iter().filter(|one| !matches!(one, GenericParam::Lifetime(_))).collect();
        let (owned_parameters, owned_arguments, _) = owned.split_for_impl();
        let (gradient_type, adjoint_type) = (quote!(#gradient #owned_arguments), quote!(#adjoint #owned_arguments));

        let (this, other, with) = (quote!(self), names::local("other"), names::local("with"));
        let cloned = |member: &Member, _| quote!(::core::clone::Clone::clone(&#this.#member));
        let blank = self.literal(&adjoint, &skipped, |member, span| {
            let runtime = names::runtime(span);
            quote_spanned!(span=> #runtime::Differentiable::blank(&#this.#member))
        });
        let zero = self.literal(&adjoint, &skipped, |_, _| quote!(#runtime::Adjoint::lazy_zero()));
        let from =
            self.literal(&gradient, &inert, |member, _| quote!(#runtime::Gradient::from_adjoint(#other.#member)));
        let into =
            self.literal(&adjoint, &skipped, |member, _| quote!(#runtime::Gradient::into_adjoint(#this.#member)));
        let (gradient_clone, adjoint_clone) =
            (self.literal(&gradient, &inert, cloned), self.literal(&adjoint, &skipped, cloned));
        let varying: Vec<_> = self.varying().map(|part| &part.member).collect();
        let labels = varying.iter().map(|member| quote!(#member).to_string());
        let rebuilt = self.parts.iter().map(|Part { member, is_skipped, .. }| match is_skipped {
            true => quote!(#member: ::core::clone::Clone::clone(&#this.#member)),
            false => quote!(#member: #runtime::Rebuild::rebuild(&#this.#member, #with)),
        });
        let rebuildable = self.deferred(|Part { field: Field { ty, .. }, is_skipped, .. }| {
            Some(if *is_skipped { quote!(::core::clone::Clone) } else { quote!(#runtime::Rebuild<Owned = #ty>) })
        });
        let tensors_only = self.deferred(|part| (!part.is_skipped).then(|| quote!(#runtime::TensorsOnly)));
        let gradient_struct = self.declare(&gradient, &owned, "Gradient", &inert);
        let adjoint_struct = self.declare(&adjoint, &owned, "Adjoint", &skipped);
        let (title, label) = (format!("The gradient of a [`{name}`]."), gradient.to_string());
        // A field that the struct gains later is a field of its gradient too.
        let open = self.input.attrs.iter().filter(|attribute| attribute.path().is_ident("non_exhaustive"));
        let status = names::status(&self.input.attrs).chain(open);

        quote! {
            #[doc = #title]
            #(#status)*
            #[allow(dead_code, deprecated, missing_copy_implementations, private_bounds, private_interfaces)]
            #gradient_struct

            #[allow(unused, deprecated, private_bounds, private_interfaces, non_camel_case_types, clippy::all)]
            #[allow(missing_copy_implementations, missing_debug_implementations, unnameable_types)]
            const _: () = {
                #[doc(hidden)]
                #adjoint_struct

                #[diagnostic::do_not_recommend]
                impl #parameters #runtime::Differentiable for #name #arguments #bounds {
                    type Gradient = #gradient_type;
                    type Adjoint = #adjoint_type;
                    #[inline]
                    fn blank(&#this) -> Self::Adjoint { #blank }
                }
                #[diagnostic::do_not_recommend]
                impl #parameters #runtime::Rebuild for #name #arguments #rebuildable {
                    type Owned = Self;
                    fn rebuild(&#this, #with: &mut #runtime::Rebuilder<'_>) -> Self { Self { #(#rebuilt),* } }
                }
                #[diagnostic::do_not_recommend]
                impl #parameters #runtime::TensorsOnly for #name #arguments #tensors_only {}
                #[diagnostic::do_not_recommend]
                impl #parameters #runtime::Variable for #name #arguments #bounds {}

                impl #owned_parameters #runtime::Gradient for #gradient_type #bounds {
                    type Adjoint = #adjoint_type;
                    #[inline]
                    fn from_adjoint(#other: Self::Adjoint) -> Self { #from }
                    #[inline]
                    fn into_adjoint(#this) -> Self::Adjoint { #into }
                }
                impl #owned_parameters ::core::clone::Clone for #gradient_type #bounds {
                    fn clone(&#this) -> Self { #gradient_clone }
                }
                impl #owned_parameters ::core::fmt::Debug for #gradient_type #bounds {
                    fn fmt(&#this, #other: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                        #other.debug_struct(#label) #(.field(#labels, &#this.#varying))* .finish()
                    }
                }

                impl #owned_parameters #runtime::Adjoint for #adjoint_type #bounds {
                    #[inline]
                    fn lazy_zero() -> Self { #zero }
                    #[inline]
                    fn gain(&mut #this, #other: Self) { #(#runtime::Adjoint::gain(&mut #this.#varying, #other.#varying);)* }
                    #[inline]
                    fn leaves(&mut #this, #with: &mut impl ::core::ops::FnMut(#runtime::Leaf<'_>)) {
                        #(#runtime::Adjoint::leaves(&mut #this.#varying, #with);)*
                    }
                }
                impl #owned_parameters ::core::clone::Clone for #adjoint_type #bounds {
                    #[inline]
                    fn clone(&#this) -> Self { #adjoint_clone }
                }
            };
        }
    }
}
