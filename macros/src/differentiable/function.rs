//! One function's companion: the same arguments in, the value and its derivative out.

use super::diagnostics::advice;
use super::generics::{NameOpaqueTypes, generic_names, give_derivative, turbofish};
use super::linear::Sweep;
use super::lower::{self, Argument, Lowered};
use super::options::{Method, Options};
use super::syntax::RenameSelf;
use super::{quiet, rule};
use crate::names::{self, local, runtime};
use crate::signature::{self, Parameter, is_discrete, shadow};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Error, FnArg, Generics, Result, Signature, Type, Visibility, parse_quote};

const MOST_PARAMETERS: usize = 12;

#[derive(Clone)]
pub enum Context {
    Free,
    Impl { generics: Generics, of: Option<syn::Path> },
    Trait { generics: Generics },
}

pub struct Function {
    /// As the user wrote it.
    pub written: Signature,
    /// With a plain name for each argument, a name for each `impl Trait`, and `Fn` bounds that give derivatives.
    pub signature: Signature,
    pub parameters: Vec<Parameter>,
    /// For each parameter, whether it is a function.
    pub is_function: Vec<bool>,
    pub output: Type,
    pub body: Option<Block>,
    pub options: Options,
    pub context: Context,
    /// Whether the companion must be inlined, to vectorise.
    pub is_formula: bool,
    /// The function's `cfg` and `allow`, which hold for each copy of its code.
    pub inherited: Vec<Attribute>,
}

pub struct Companions {
    /// The companion, and the probe that it uses.
    pub items: TokenStream,
    /// For a free function, the aliases that those and `weight` need in scope.
    pub callees: TokenStream,
    pub weight: TokenStream,
}

impl Function {
    /// Reads a signature, and removes the marks that only this macro knows.
    pub fn new(
        attributes: &[Attribute],
        written: &mut Signature,
        body: Option<&Block>,
        options: Options,
        context: Context,
    ) -> Result<Self> {
        let outer = context.generics().cloned();
        let mut parameters = signature::take_parameters(written, outer.as_ref());
        let mut signature = Signature { constness: None, abi: None, ..written.clone() };
        NameOpaqueTypes(&mut signature.generics, 0).visit_inputs(&mut signature.inputs);
        let mut is_function = Vec::new();
        for (position, (input, parameter)) in signature.inputs.iter_mut().zip(&mut parameters).enumerate() {
            match input {
                FnArg::Receiver(receiver) if receiver.reference.is_none() => receiver.mutability = None,
                FnArg::Receiver(_) => {}
                FnArg::Typed(typed) => {
                    let name = argument_name(position, typed.pat.span());
                    (*typed.pat, parameter.ty) = (parse_quote!(#name), (*typed.ty).clone());
                }
            }
            is_function.push(!parameter.is_constant && give_derivative(&parameter.ty, &mut signature.generics)?);
            parameter.is_constant |= is_function[position];
        }
        let inherited = attributes.iter().filter_map(inherited).collect();
        let (written, output, body) = (written.clone(), signature::output(written), body.cloned());
        Ok(Function {
            written,
            signature,
            parameters,
            is_function,
            output,
            body,
            options,
            context,
            is_formula: false,
            inherited,
        })
    }

    pub fn is_constant(&self) -> bool {
        self.parameters.iter().all(|parameter| parameter.is_constant)
    }

    /// The name of each argument in the companion.
    pub fn names(&self) -> Vec<Ident> {
        let name = |(position, input): (usize, &FnArg)| match input {
            FnArg::Receiver(receiver) => Ident::from(receiver.self_token),
            FnArg::Typed(typed) => argument_name(position, typed.pat.span()),
        };
        self.signature.inputs.iter().enumerate().map(name).collect()
    }

    /// The tuple of each argument's adjoint.
    pub fn inputs(&self) -> TokenStream {
        let adjoints = self.parameters.iter().map(Parameter::adjoint);
        quote!((#(#adjoints,)*))
    }

    /// The path of the function as written.
    pub fn path(&self) -> TokenStream {
        let (name, turbofish) = (&self.written.ident, turbofish(&self.written.generics));
        match &self.context {
            Context::Free => quote!(#name #turbofish),
            Context::Impl { of: Some(of), .. } => quote!(<Self as #of>::#name #turbofish),
            _ => quote!(Self::#name #turbofish),
        }
    }

    /// The generic parameters that a returned `impl Trait` may use. No borrow of an argument is among them.
    pub fn captures(&self) -> TokenStream {
        let (outer, own) = (self.context.generics(), generic_names(&self.signature.generics));
        let lifetimes = outer.into_iter().flat_map(Generics::lifetimes).map(|parameter| &parameter.lifetime);
        let this = matches!(self.context, Context::Trait { .. }).then(|| quote!(Self,));
        let outer = outer.into_iter().flat_map(generic_names);
        quote!(use<#(#lifetimes,)* #this #(#outer,)* #(#own),*>)
    }

    pub fn derivative_type(&self) -> TokenStream {
        let (runtime, inputs, output) = (runtime(Span::mixed_site()), self.inputs(), shadow(&self.output, "Adjoint"));
        let captures = self.captures();
        quote!(impl #runtime::Derivative<In = #inputs, Out = #output> + 'static + #captures)
    }

    /// What takes the place of the written body, for a function whose rule the tape must use too.
    pub fn replaced_body(&self) -> Result<Option<Block>> {
        match (&self.options.method, &self.body) {
            (Method::Rule(path), Some(body)) => rule::plain(self, path, body).map(Some),
            _ => Ok(None),
        }
    }

    pub fn companions(&self, visibility: &Visibility) -> Result<Companions> {
        let Function { written, output, inherited, .. } = self;
        if let Some(keyword) = written.asyncness {
            return Err(Error::new_spanned(keyword, "cannot differentiate an `async` function"));
        }
        if let Some(extra) = written.inputs.iter().nth(MOST_PARAMETERS) {
            return Err(Error::new_spanned(
                extra,
                format!("at most {MOST_PARAMETERS} parameters; put some in a struct"),
            ));
        }
        let (mut signature, derivative) = (self.signature.clone(), self.derivative_type());
        signature.ident = match self.context {
            Context::Free => Ident::new("derivative", written.ident.span()),
            _ => names::companion(&written.ident),
        };
        signature.output = parse_quote!(-> (#output, #derivative));
        self.context.require_sized(&mut signature);
        for bound in self.concrete_bounds() {
            signature.generics.make_where_clause().predicates.push(parse_quote!(for<'__idle> #bound));
        }
        let mut companions = Companions { items: TokenStream::new(), callees: TokenStream::new(), weight: quote!(1) };
        let body = match (&self.body, &self.options.method) {
            (None, _) => quote!(;),
            (Some(_), Method::Rule(path)) => rule::by_rule(self, path)?,
            (Some(_), Method::Tape) => rule::by_tape(self),
            (Some(_), _) if self.only_asks() => rule::as_constant(self),
            (Some(body), _) => self.derived(body, &mut companions),
        };
        let inline = match (&self.body, self.is_formula) {
            (None, _) => quote!(),
            (_, true) => quote!(#[inline(always)]),
            (_, false) => quote!(#[inline]),
        };
        let (quiet, probe) = (quiet(), self.probe());
        companions.items =
            quote!(#(#inherited)* #[doc(hidden)] #quiet #inline #visibility #signature #body #(#inherited)* #probe);
        Ok(companions)
    }

    /// Whether it returns a count or a flag, and has no way to store a float.
    fn only_asks(&self) -> bool {
        let has_state = self.parameters.iter().any(Parameter::is_state);
        is_discrete(&self.output, &[]) && !has_state && !matches!(self.output, Type::Tuple(_))
    }

    fn derived(&self, written_body: &Block, companions: &mut Companions) -> TokenStream {
        let runtime = runtime(Span::mixed_site());
        let (gate, this, mut body) = (local("gate"), local("self"), written_body.clone());
        RenameSelf(this.clone()).visit_block_mut(&mut body);
        let adjoints: Vec<_> = (0..self.parameters.len()).map(|position| local(&format!("input{position}"))).collect();
        let argument = |(position, name): (usize, Ident)| {
            let parameter = &self.parameters[position];
            let mutability =
                self.written.receiver().filter(|own| own.reference.is_none()).and_then(|own| own.mutability);
            Argument {
                pattern: parameter.pattern.clone().unwrap_or_else(|| parse_quote!(#mutability #this)),
                value: quote!(#gate.pass(#name)),
                adjoint: (!parameter.is_constant).then(|| adjoints[position].clone()),
                is_function: self.is_function[position],
                is_state: parameter.is_state(),
                is_shared: parameter.is_reference(),
            }
        };
        let arguments: Vec<_> = self.names().into_iter().enumerate().map(argument).collect();
        let (inputs, output) = (self.inputs(), shadow(&self.output, "Adjoint"));
        let lowered = self.check_recursion(written_body).and_then(|()| lower::lower(&arguments, &body, &self.output));
        let Lowered { forward, record, prologue, program, weight, mut callees, methods } = match lowered {
            Ok(lowered) => lowered,
            Err(faults) => {
                let faults = faults.into_compile_error();
                return quote!({ #faults (loop {}, #runtime::Flat::<#inputs, #output>::default()) });
            }
        };
        let [value, saved, result, wanted, sweep, places, target] =
            ["value", "record", "result", "wanted", "sweep", "places", "target"].map(local);
        let (backward, tangent) = (program.emit(Sweep::Backward), program.emit(Sweep::Tangent));
        let (probe, advice, shadowing) = (self.probe_call(), advice(&methods), self.check_shadowing(written_body));
        let inline = if self.is_formula { quote!(#[inline(always)]) } else { quote!(#[inline]) };
        if let Context::Free = self.context {
            (companions.callees, companions.weight) = (std::mem::take(&mut callees), weight.clone());
        }
        // Each element of a tensor runs a formula, so that must never allocate.
        let is_heavy = if self.is_formula { quote!(false) } else { quote!(#runtime::is_heavy(#weight)) };
        quote!({
            use #runtime::methods::*;
            #callees
            #advice
            #shadowing
            let #gate = #runtime::gate::probe(|| #probe).__open();
            #forward
            let #saved = #record;
            let #saved = #runtime::derived::<#inputs, #output, _>(#[inline(always)] move |#sweep| match #sweep {
                #runtime::Sweep::Backward(#result, #places, #wanted) => #runtime::run_sweep(#inline || {
                    let (#record, mut #result, (#(#adjoints,)*)) = (&#saved, #result, #gate.pass(#places));
                    #prologue #backward
                }),
                #runtime::Sweep::Tangent(#places, #target) => #runtime::run_sweep(#inline || {
                    let (#record, (#(#adjoints,)*)) = (&#saved, #gate.pass(#places));
                    let mut #result: #output = #runtime::Adjoint::lazy_zero();
                    #prologue #tangent
                    *#target = #result;
                }),
            });
            (#value, <#runtime::IfHeavy<{ #is_heavy }> as #runtime::Holder>::hold(#saved))
        })
    }
}

impl Context {
    pub fn generics(&self) -> Option<&Generics> {
        match self {
            Context::Free => None,
            Context::Impl { generics, .. } | Context::Trait { generics } => Some(generics),
        }
    }

    /// Keeps a trait usable as `dyn`.
    pub fn require_sized(&self, signature: &mut Signature) {
        if let Context::Trait { .. } = self {
            signature.generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Sized));
        }
    }
}

fn inherited(attribute: &Attribute) -> Option<Attribute> {
    let syn::Meta::List(syn::MetaList { path, tokens, .. }) = &attribute.meta else { return None };
    match path.get_ident()?.to_string().as_str() {
        "cfg" | "allow" => Some(attribute.clone()),
        // A copy need not raise the lint again.
        "expect" => Some(parse_quote!(#[allow(#tokens)])),
        _ => None,
    }
    .map(|attribute| Attribute { style: syn::AttrStyle::Outer, ..attribute })
}

fn argument_name(position: usize, at: Span) -> Ident {
    Ident::new(&format!("argument{position}"), Span::mixed_site().located_at(at))
}
