//! Code that exists so that each mistake gives one error, in the user's words.

use super::function::{Context, Function};
use super::generics::{generic_names, is_call};
use super::options::Method;
use super::quiet;
use super::syntax::calls_itself;
use crate::names::runtime;
use crate::signature::{self, bounds};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Block, Error, FnArg, Result, Signature, Type, parse_quote, parse_quote_spanned};

impl Function {
    /// The types in the signature that must be differentiable, and depend on no generic parameter.
    fn concrete_types(&self) -> Vec<&Type> {
        let generics = self.context.generics().into_iter().chain([&self.signature.generics]).flat_map(generic_names);
        let open: Vec<Ident> = generics.cloned().chain([Ident::new("Self", Span::call_site())]).collect();
        let varying = self.parameters.iter().filter(|parameter| !parameter.is_constant);
        let types = varying.map(|parameter| signature::referent(&parameter.ty)).chain([&self.output]);
        let is_concrete = |ty: &&Type| {
            matches!(ty, Type::Path(_))
                && !signature::has_borrow(ty)
                && !open.iter().any(|name| signature::mentions(ty, name))
        };
        types.filter(is_concrete).collect()
    }

    /// That those types are differentiable. Generated functions assume it, so that the probe alone reports a failure.
    pub fn concrete_bounds(&self) -> Vec<TokenStream> {
        let bound = |ty: &Type| {
            let runtime = runtime(ty.span());
            quote_spanned!(ty.span()=> #ty: #runtime::Differentiable)
        };
        self.concrete_types().into_iter().map(bound).collect()
    }

    /// The compiler notices a broken probe only if its type has a lifetime, so one with no borrow is given `&()`.
    fn probe_needs_borrow(&self) -> bool {
        !self.parameters.iter().any(|parameter| parameter.is_reference() || signature::has_borrow(&parameter.ty))
    }

    pub fn probe_name(&self) -> Ident {
        format_ident!("__probe_{}", self.written.ident.unraw())
    }

    /// A copy of the body as written, which tells the companion whether that compiles.
    ///
    /// Its errors are the plain function's to the letter, so the compiler shows each once. A sound `async` body is never
    /// `Unpin`, while the type of a broken one is anything. In that case the companion's arguments get no type, which
    /// silences what would otherwise repeat the same mistakes in other words.
    pub fn probe(&self) -> TokenStream {
        let mut signature = Signature { constness: None, abi: None, unsafety: None, ..self.written.clone() };
        (signature.ident, signature.asyncness) = (self.probe_name(), Some(Default::default()));
        self.context.require_sized(&mut signature);
        signature.inputs.extend(self.probe_needs_borrow().then(|| -> FnArg { parse_quote!(_: &()) }));
        let mut body: Block = match (&self.context, &self.body, &self.options.method) {
            (Context::Free | Context::Impl { .. }, Some(body), Method::Source | Method::Pointwise)
                if !self.is_formula =>
            {
                // The companion has these methods in scope, so a user's own of the same name must be ambiguous here.
                let (runtime, mut body) = (runtime(Span::mixed_site()), body.clone());
                body.stmts.insert(0, parse_quote!(use #runtime::Real as _;));
                body
            }
            _ => parse_quote!({ loop {} }),
        };
        for ty in self.concrete_types() {
            let runtime = runtime(ty.span());
            body.stmts.insert(0, parse_quote_spanned!(ty.span()=> #runtime::is_differentiable::<#ty>();));
        }
        let quiet = quiet();
        quote!(#[doc(hidden)] #quiet #signature #body)
    }

    pub fn probe_call(&self) -> TokenStream {
        let runtime = runtime(Span::mixed_site());
        // A function argument has another type here than in the probe, so a pointer stands in for it.
        let generics = &self.written.generics;
        let mut arguments = Vec::new();
        let scope = [self.written.generics.clone()];
        let mut types: Vec<TokenStream> = generic_names(generics).iter().map(|name| quote!(#name)).collect();
        for (position, input) in self.written.inputs.iter().enumerate() {
            let mut ty = self.parameters[position].ty.clone();
            if let (FnArg::Typed(typed), true) = (input, self.is_function[position]) {
                let own = signature::referent(&typed.ty);
                let call = bounds(own, &scope).into_iter().find(|bound| is_call(bound)).map(|bound| &bound.arguments);
                ty = if matches!(*typed.ty, Type::Reference(_)) {
                    parse_quote!(&fn #call)
                } else {
                    parse_quote!(fn #call)
                };
                let named = generic_names(generics).iter().position(|name| signature::mentions(own, name));
                named.filter(|_| matches!(own, Type::Path(_))).into_iter().for_each(|index| types[index] = quote!(_));
            }
            arguments.push(quote!(#runtime::gate::any::<#ty>()));
        }
        arguments.extend(self.probe_needs_borrow().then(|| quote!(&())));
        let name = self.probe_name();
        match &self.context {
            Context::Impl { of: Some(of), .. } => quote!(<Self as #of>::#name::<#(#types),*>(#(#arguments),*)),
            _ => quote!(Self::#name::<#(#types),*>(#(#arguments),*)),
        }
    }

    pub fn check_recursion(&self, body: &Block) -> Result<()> {
        let is_free = matches!(self.context, Context::Free);
        match calls_itself(body, &self.written.ident, is_free) {
            Some(call) if !matches!(self.context, Context::Impl { of: Some(_), .. }) => Err(Error::new(
                call,
                "cannot differentiate recursion, as the record would contain itself; write a loop, or for tensor code \
                 use `#[differentiable(tape)]`",
            )),
            _ => Ok(()),
        }
    }

    /// A call `x.f()` prefers an inherent `f`, but would get this trait method's derivative. So there must be no such
    /// method, unless this one hands over to it.
    pub fn check_shadowing(&self, body: &Block) -> Option<TokenStream> {
        let Context::Impl { of: Some(of), .. } = &self.context else { return None };
        let (name, generics) = (&self.written.ident, generic_names(&self.written.generics));
        let own = quote_spanned!(name.span()=> <Self as #of>::#name::<#(#generics),*>);
        let has_opaque_types = self.signature.generics.params.len() > self.written.generics.params.len();
        let is_checked =
            calls_itself(body, name, false).is_none() && !has_opaque_types && !self.is_function.contains(&true);
        let runtime = runtime(name.span());
        is_checked.then(|| quote_spanned!(name.span()=> #runtime::is_not_shadowed(&#own, &Self::#name);))
    }
}

/// The methods that take numbers out of a tensor.
const READS: [&str; 5] = ["item", "at", "to_vec", "to_array", "values"];

/// For each method that is called, a companion that no type has. It lends its message to the error for a missing one.
///
/// The compiler shows that message only if the bound that fails is on the very type of the receiver, lifetimes and all.
/// Behind `&mut self` they are not inferred anew. The traits are not `pub`, or it would list those of every crate.
pub fn advice(methods: &[Ident]) -> TokenStream {
    let each = |method: &Ident| {
        let [module, companion] =
            ["advice_on", "derivative_of"].map(|start| format_ident!("{start}_{}", method.unraw()));
        let message = format!("`{method}` has no derivative for `{{Self}}`");
        let note = match READS.iter().any(|read| method == read) {
            true => format!(
                "no gradient can follow a number that `{method}` reads out of a tensor, so stay with tensors: a `Scalar` \
                 broadcasts in arithmetic, and `select::<0>(i)` takes an entry"
            ),
            false => "mark its `impl` block `#[differentiable]`, or give it a rule".to_owned(),
        };
        quote! {
            mod #module {
                #[diagnostic::on_unimplemented(
                    message = #message,
                    label = "a value that has a gradient goes into this call",
                    note = #note,
                    note = "to drop the gradient on purpose, write `constant!(..)` around the call"
                )]
                pub(super) trait HasDerivative {}
                pub(super) trait Companion { fn #companion(&mut self) {} }
                impl<T: HasDerivative> Companion for T {}
            }
            use #module::Companion as _;
        }
    };
    methods.iter().map(each).collect()
}
