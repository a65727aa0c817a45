//! `#[derive(Module)]`: reads what each field is, then writes the walk, the constructor and the conversion.

use crate::{names, signature};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{
    Data, DeriveInput, Error, Expr, GenericArgument, Generics, Ident, LitStr, Member, Result, Type, parse_quote,
};

struct Field {
    member: Member,
    ty: Type,
    /// Its part of a dotted name.
    name: String,
    kind: Kind,
    init: Option<Expr>,
    adjust: Option<Expr>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Module,
    /// A number, a flag or a text. No starting value is obviously right.
    Setting,
    /// An axis as a value.
    Axis,
    /// Marked `skip`, or a `PhantomData`. It starts as its default.
    Skipped,
}

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        let message = "only a struct can derive `Module`; hold alternative layers in `Option` fields or a `DynLayer`";
        return Err(Error::new_spanned(&input.ident, message));
    };
    if let Some(lifetime) = input.generics.lifetimes().next() {
        return Err(Error::new_spanned(
            lifetime,
            "a module owns its fields; pass what it borrows to `forward` instead",
        ));
    }
    let mut faults = Vec::new();
    let fields: Vec<Field> = (data.fields.iter().zip(data.fields.members()))
        .map(|(field, member)| Field::read(field, member, &input.generics, &mut faults))
        .collect();
    let has_custom_init = read_options(input).unwrap_or_else(|fault| {
        faults.push(fault);
        false
    });
    let parts: Vec<&Field> = fields.iter().filter(|field| field.kind == Kind::Module).collect();
    for (index, field) in parts.iter().enumerate() {
        if !field.name.is_empty() && parts[..index].iter().any(|earlier| earlier.name == field.name) {
            faults.push(Error::new_spanned(&field.member, format!("two fields are named `{}`", field.name)));
        }
    }
    let differentiable = super::differentiable(input, |wanted| {
        let mut kinds = data.fields.iter().zip(&fields);
        Ok(kinds.any(|(field, read)| std::ptr::eq(field, wanted) && read.kind != Kind::Module))
    })?;
    let faults = faults.into_iter().map(Error::into_compile_error);
    let (walk, convert) = (walk(input, &parts), convert(input, &fields));
    let never_ends = parts.iter().any(|field| field.init.is_none() && holds_itself(input, &field.ty));
    let init = (!has_custom_init && !never_ends).then(|| init(input, &fields));
    Ok(quote!(#(#faults)* #walk #init #convert #differentiable))
}

fn read_options(input: &DeriveInput) -> Result<bool> {
    let mut has_custom_init = false;
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("module")) {
        attribute.parse_nested_meta(|option| {
            has_custom_init = option.path.is_ident("custom_init");
            if has_custom_init { Ok(()) } else { Err(option.error("a struct takes only `#[module(custom_init)]`")) }
        })?;
    }
    Ok(has_custom_init)
}

impl Field {
    fn read(field: &syn::Field, member: Member, generics: &Generics, faults: &mut Vec<Error>) -> Field {
        let name = match &member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => position.index.to_string(),
        };
        let kind = kind_of(&field.ty, generics);
        let mut own = Field { member, ty: field.ty.clone(), name, kind, init: None, adjust: None };
        let mut renamed = None;
        for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("module")) {
            let read = attribute.parse_nested_meta(|option| {
                match option.path.get_ident().map(Ident::to_string).as_deref() {
                    Some("skip") => own.kind = Kind::Skipped,
                    Some("rename") => own.name = renamed.insert(option.value()?.parse::<LitStr>()?).value(),
                    Some("init") => own.init = Some(option.value()?.parse()?),
                    Some("adjust") => own.adjust = Some(option.value()?.parse()?),
                    _ => return Err(option.error("expected `skip`, `rename = \"..\"`, `init = ..` or `adjust = ..`")),
                }
                Ok(())
            });
            faults.extend(read.err());
        }
        if let Some(name) = renamed.filter(|_| own.kind != Kind::Module) {
            faults.push(Error::new_spanned(name, "this field holds no parameters, so it has no name to change"));
        }
        own
    }
}

fn is_bounded_by(ty: &Type, generics: &Generics, traits: &[&str]) -> bool {
    let bounds = signature::bounds(ty, std::slice::from_ref(generics));
    bounds.iter().any(|bound| traits.iter().any(|name| bound.ident == name))
}

fn kind_of(ty: &Type, generics: &Generics) -> Kind {
    let is_setting = |ty| kind_of(ty, generics) == Kind::Setting;
    let setting_if = |is_setting| if is_setting { Kind::Setting } else { Kind::Module };
    match ty {
        _ if is_bounded_by(ty, generics, &["Dim"]) => Kind::Axis,
        Type::Group(group) => kind_of(&group.elem, generics),
        Type::Array(array) => setting_if(is_setting(&array.elem)),
        Type::Tuple(tuple) => setting_if(tuple.elems.iter().all(is_setting)),
        Type::Path(path) if path.path.is_ident("f32") || path.path.is_ident("f64") => Kind::Setting,
        Type::Path(path) => match path.path.segments.last().map(|last| (last.ident.to_string(), &last.arguments)) {
            Some((name, _)) if name == "PhantomData" => Kind::Skipped,
            Some((name, syn::PathArguments::AngleBracketed(inner))) if name == "Option" || name == "Vec" => {
                setting_if(matches!(inner.args.first(), Some(GenericArgument::Type(inner)) if is_setting(inner)))
            }
            _ => setting_if(signature::is_discrete(ty, &[])),
        },
        _ => setting_if(signature::is_discrete(ty, &[])),
    }
}

fn mentions(code: &impl ToTokens, names: &[Ident]) -> bool {
    names.iter().any(|name| signature::mentions(code, name))
}

fn holds_itself(input: &DeriveInput, field: &Type) -> bool {
    mentions(field, &[input.ident.clone(), format_ident!("Self")])
}

/// The struct's type parameters that `chosen` accepts.
fn parameters(generics: &Generics, chosen: impl Fn(&Type) -> bool) -> Vec<Ident> {
    generics.type_params().map(|own| own.ident.clone()).filter(|name| chosen(&parse_quote!(#name))).collect()
}

/// The struct's generics, where each field that is generic over a layer must be a module.
fn with_module_bounds<'a>(input: &DeriveInput, parts: impl Iterator<Item = &'a Field>) -> Generics {
    let (generics, parts) = (&input.generics, parts.filter(|field| !holds_itself(input, &field.ty)));
    let layers = parameters(generics, |ty| !is_bounded_by(ty, generics, &["Dim", "Shape", "Float", "Module"]));
    let (mut generics, runtime) = (generics.clone(), names::runtime(Span::call_site()));
    generics
        .make_where_clause()
        .predicates
        .extend(layers.iter().map(|name| -> syn::WherePredicate { parse_quote!(#name: 'static) }));
    for Field { ty, .. } in parts.filter(|field| mentions(&field.ty, &layers)) {
        generics.make_where_clause().predicates.push(parse_quote!(#ty: #runtime::Module));
    }
    generics
}

fn walk(input: &DeriveInput, parts: &[&Field]) -> TokenStream {
    let (name, runtime) = (&input.ident, names::runtime(Span::call_site()));
    let generics = with_module_bounds(input, parts.iter().copied());
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let (path, visit) = (names::local("path"), names::local("visit"));
    let reads = parts.iter().map(|Field { member, ty, name, .. }| {
        quote!(<#ty as #runtime::Module>::visit(&self.#member, &#runtime::Path::Field(#path, #name), #visit);)
    });
    let writes = parts
        .iter()
        .map(|Field { member, ty, .. }| quote!(<#ty as #runtime::Module>::visit_mut(&mut self.#member, #visit);));
    quote! {
        #[automatically_derived]
        #[allow(deprecated)]
        #[diagnostic::do_not_recommend]
        impl #impl_generics #runtime::Module for #name #type_generics #where_clause {
            fn visit<'__a>(&'__a self, #path: &#runtime::Path<'_>, #visit: &mut #runtime::Visit<'__a, '_>) { #(#reads)* }
            fn visit_mut<'__a>(&'__a mut self, #visit: &mut #runtime::VisitMut<'__a, '_>) { #(#writes)* }
        }
    }
}

/// A bound that is checked where the impl is used, not where it is written. The unused lifetime has that effect.
fn when_used(ty: &Type, bound: TokenStream) -> syn::WherePredicate {
    parse_quote!(for<'__used> #ty: #bound)
}

fn init(input: &DeriveInput, fields: &[Field]) -> TokenStream {
    let (name, runtime, setup) = (&input.ident, names::runtime(Span::call_site()), names::local("setup"));
    let mut generics = with_module_bounds(input, fields.iter().filter(|field| field.kind == Kind::Module));
    let mut values = Vec::new();
    for Field { member, ty, kind, init, adjust, .. } in fields {
        let mut needs = |bound| generics.make_where_clause().predicates.push(when_used(ty, bound));
        let mut value = match (init, kind) {
            (Some(start), _) => quote_spanned!(start.span()=> #runtime::Start::<#ty>::start(#start, #setup)?),
            (None, Kind::Axis) => quote!(#setup.axis()?),
            (None, Kind::Skipped) => {
                needs(quote!(::core::default::Default));
                quote!(::core::default::Default::default())
            }
            (None, Kind::Module | Kind::Setting) => {
                needs(quote!(#runtime::Init));
                quote!(<#ty as #runtime::Init>::build(#setup)?)
            }
        };
        if let Some(adjust) = adjust {
            value = quote_spanned!(adjust.span()=> #runtime::adjusted::<#ty>(#value, #adjust));
        }
        values.push(quote!(#member: #value));
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        #[allow(deprecated)]
        impl #impl_generics #runtime::Init for #name #type_generics #where_clause {
            fn build(#setup: &mut #runtime::Setup<'_>) -> #runtime::Result<Self> {
                ::core::result::Result::Ok(Self { #(#values),* })
            }
        }
    }
}

fn twin_of(float: &Ident) -> Ident {
    format_ident!("__To{float}")
}

/// Renames each float parameter to its twin in the converted model.
struct ToTwins<'a>(&'a [Ident]);

impl VisitMut for ToTwins<'_> {
    fn visit_ident_mut(&mut self, name: &mut Ident) {
        if self.0.contains(name) {
            *name = twin_of(name);
        }
    }
}

fn convert(input: &DeriveInput, fields: &[Field]) -> TokenStream {
    let (name, runtime, converter) = (&input.ident, names::runtime(Span::call_site()), names::local("converter"));
    let floats = parameters(&input.generics, |ty| is_bounded_by(ty, &input.generics, &["Float"]));
    let mut twin = input.generics.clone();
    ToTwins(&floats).visit_generics_mut(&mut twin);
    let mut generics = input.generics.clone();
    let is_new = |own: &&syn::TypeParam| !input.generics.type_params().any(|old| old.ident == own.ident);
    generics.params.extend(twin.type_params().filter(is_new).cloned().map(syn::GenericParam::from));
    let predicates = &mut generics.make_where_clause().predicates;
    let twins: Vec<_> = floats.iter().map(twin_of).collect();
    let of_twins = twin.where_clause.iter().flat_map(|clause| &clause.predicates).filter(|own| mentions(own, &twins));
    predicates.extend(of_twins.cloned());
    let mut values = Vec::new();
    for Field { member, ty, kind, .. } in fields {
        if *kind == Kind::Module || mentions(ty, &floats) {
            let mut target = ty.clone();
            ToTwins(&floats).visit_type_mut(&mut target);
            // A bound on a field that holds the struct itself could only be proved by assuming it.
            if !holds_itself(input, ty) {
                predicates.push(when_used(ty, quote!(#runtime::Convert<#target>)));
            }
            values.push(quote!(#member: <#ty as #runtime::Convert<#target>>::convert_with(&self.#member, #converter)));
        } else {
            predicates.push(when_used(ty, quote!(::core::clone::Clone)));
            values.push(quote!(#member: ::core::clone::Clone::clone(&self.#member)));
        }
    }
    let ((impl_generics, _, where_clause), own, target) =
        (generics.split_for_impl(), input.generics.split_for_impl().1, twin.split_for_impl().1);
    quote! {
        #[automatically_derived]
        #[allow(deprecated)]
        impl #impl_generics #runtime::Convert<#name #target> for #name #own #where_clause {
            fn convert_with(&self, #converter: &mut #runtime::Converter) -> #name #target {
                #name { #(#values),* }
            }
        }
    }
}
