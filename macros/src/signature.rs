//! What a function's signature says about gradients.

use crate::names;
use crate::names::same_tokens;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{FnArg, Generics, Lifetime, Pat, Signature, Type, TypeParamBound, WherePredicate, parse_quote};

/// One parameter of a function.
#[derive(Clone)]
pub struct Parameter {
    /// `None` for `self`.
    pub pattern: Option<Pat>,
    pub ty: Type,
    /// Whether it has no gradient: it is marked `#[constant]`, or its type says so.
    pub is_constant: bool,
}

/// Reads the parameters, and removes their `#[constant]` marks.
pub fn take_parameters(signature: &mut Signature, outer: Option<&Generics>) -> Vec<Parameter> {
    let generics: Vec<Generics> = outer.into_iter().chain([&signature.generics]).cloned().collect();
    let read = |input: &mut FnArg| {
        let (attributes, pattern, ty) = match input {
            FnArg::Receiver(receiver) => (&mut receiver.attrs, None, (*receiver.ty).clone()),
            FnArg::Typed(typed) => (&mut typed.attrs, Some((*typed.pat).clone()), (*typed.ty).clone()),
        };
        let marked = attributes.extract_if(.., |attribute| attribute.path().is_ident("constant")).count() > 0;
        Parameter { is_constant: marked || is_discrete(&ty, &generics), pattern, ty }
    };
    signature.inputs.iter_mut().map(read).collect()
}

/// The traits that bound a type parameter or an `impl Trait`.
pub fn bounds<'a>(ty: &'a Type, generics: &'a [Generics]) -> Vec<&'a syn::PathSegment> {
    let mut found = Vec::new();
    match ty {
        Type::ImplTrait(opaque) => found.extend(&opaque.bounds),
        Type::Path(path) if path.qself.is_none() => {
            for generics in generics {
                found.extend(
                    generics.type_params().filter(|own| path.path.is_ident(&own.ident)).flat_map(|own| &own.bounds),
                );
                for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
                    if let WherePredicate::Type(predicate) = predicate
                        && same_tokens(&predicate.bounded_ty, ty)
                    {
                        found.extend(&predicate.bounds);
                    }
                }
            }
        }
        _ => {}
    }
    let name = |bound: &'a TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last(),
        _ => None,
    };
    found.into_iter().filter_map(name).collect()
}

const DISCRETE: [&str; 16] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "bool", "char", "str",
    "String",
];

/// Whether a type, as written, cannot carry a gradient. A `&mut` is state, such as a random generator.
pub fn is_discrete(ty: &Type, generics: &[Generics]) -> bool {
    match ty {
        Type::Reference(reference) => reference.mutability.is_some() || is_discrete(&reference.elem, generics),
        Type::Group(group) => is_discrete(&group.elem, generics),
        Type::Paren(paren) => is_discrete(&paren.elem, generics),
        Type::Array(array) => is_discrete(&array.elem, generics),
        Type::Slice(slice) => is_discrete(&slice.elem, generics),
        Type::Tuple(tuple) => tuple.elems.iter().all(|element| is_discrete(element, generics)),
        Type::Path(path) if DISCRETE.iter().any(|name| path.path.is_ident(name)) => true,
        _ => bounds(ty, generics).iter().any(|bound| bound.ident == "Dim" || bound.ident == "Sizes"),
    }
}

/// A type with the same gradient and no borrow in it, so that it can be named where the borrow cannot.
pub fn unborrowed(ty: &Type) -> Type {
    struct Unborrow;
    impl VisitMut for Unborrow {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            while let Type::Reference(reference) = ty {
                *ty = match &*reference.elem {
                    Type::Slice(syn::TypeSlice { elem, .. }) => parse_quote!(::std::vec::Vec<#elem>),
                    Type::Path(path) if path.path.is_ident("str") => parse_quote!(::std::string::String),
                    other => other.clone(),
                };
            }
            visit_mut::visit_type_mut(self, ty);
        }
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            *lifetime = Lifetime::new("'static", lifetime.span());
        }
    }
    let mut ty = ty.clone();
    Unborrow.visit_type_mut(&mut ty);
    ty
}

/// The type of a value's `Adjoint` or `Gradient`.
pub fn shadow(ty: &Type, which: &str) -> TokenStream {
    let (runtime, which, own) = (names::runtime(ty.span()), syn::Ident::new(which, ty.span()), unborrowed(ty));
    quote_spanned!(ty.span()=> <#own as #runtime::Differentiable>::#which)
}

impl Parameter {
    pub fn adjoint(&self) -> TokenStream {
        let runtime = names::runtime(self.ty.span());
        if self.is_constant { quote!(#runtime::Inert) } else { shadow(&self.ty, "Adjoint") }
    }
}

pub fn output(signature: &Signature) -> Type {
    match &signature.output {
        syn::ReturnType::Type(_, ty) => (**ty).clone(),
        syn::ReturnType::Default => parse_quote!(()),
    }
}

/// Whether a name occurs anywhere in some code.
pub fn mentions(code: &impl ToTokens, name: &syn::Ident) -> bool {
    code.to_token_stream().into_iter().any(|token| match token {
        proc_macro2::TokenTree::Ident(found) => found == *name,
        proc_macro2::TokenTree::Group(group) => mentions(&group.stream(), name),
        _ => false,
    })
}

/// The type behind a shared reference, or the type itself.
pub fn referent(ty: &Type) -> &Type {
    match ty {
        Type::Reference(reference) if reference.mutability.is_none() => &reference.elem,
        other => other,
    }
}

/// Whether a type holds a reference or a lifetime, which a `where` clause could not leave unnamed.
pub fn has_borrow(ty: &Type) -> bool {
    !same_tokens(&unborrowed(ty), ty)
}

impl Parameter {
    /// Whether the function can change what is behind it.
    pub fn is_state(&self) -> bool {
        let is_mutable =
            |token: proc_macro2::TokenTree| token.to_string().split_whitespace().any(|word| word.ends_with("mut"));
        self.ty.to_token_stream().into_iter().any(is_mutable)
    }

    pub fn is_reference(&self) -> bool {
        matches!(&self.ty, Type::Reference(reference) if reference.mutability.is_none())
    }

    /// The argument called `name` as a reference to its value, whether or not it is one already.
    pub fn borrowed(&self, name: &syn::Ident) -> TokenStream {
        if self.is_reference() { quote!(#name) } else { quote!(&#name) }
    }

    /// An owned copy as the function takes it.
    pub fn lent(&self, owned: impl ToTokens) -> TokenStream {
        let own = referent(&self.ty);
        if self.is_reference() { quote!(::core::borrow::Borrow::<#own>::borrow(&#owned)) } else { quote!(#owned) }
    }

    pub fn blank(&self, name: &syn::Ident) -> TokenStream {
        let (runtime, span) = (names::runtime(self.ty.span()), self.ty.span());
        if self.is_constant {
            quote!(#runtime::Inert)
        } else {
            quote_spanned!(span=> #runtime::Differentiable::blank(&#name))
        }
    }
}
