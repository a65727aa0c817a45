//! What users call on an annotated function: `f::grad`, `f::vjp`, `f::jvp` and the rest.

use super::function::Function;
use super::generics::turbofish;
use super::second_order;
use crate::names::{local, runtime};
use crate::signature::{Parameter, has_borrow, mentions, referent, shadow, unborrowed};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Error, Index, Pat, Result, Type, parse_quote};

/// The parts that each of those functions is made of.
pub struct Api<'a> {
    pub function: &'a Function,
    pub names: Vec<Ident>,
    /// The positions of the arguments that are differentiated.
    pub wrt: Vec<usize>,
    /// The type of the value that `grad` differentiates.
    pub loss: Type,
}

pub fn emit(function: &Function) -> Result<TokenStream> {
    let api = Api { function, names: function.names(), wrt: chosen(function)?, loss: loss(function)? };
    // With more arguments in play, the compiler could not tell what a borrowed result borrows from.
    if has_borrow(&function.output) {
        return Ok(TokenStream::new());
    }
    let (first, second) = (api.first_order(), second_order::emit(&api));
    Ok(quote!(#first #second))
}

fn chosen(function: &Function) -> Result<Vec<usize>> {
    let (parameters, mut positions) = (&function.parameters, Vec::new());
    for name in &function.options.wrt {
        let is_named =
            |parameter: &Parameter| matches!(&parameter.pattern, Some(Pat::Ident(own)) if own.ident == *name);
        positions.push(match parameters.iter().position(is_named) {
            None => return Err(Error::new(name.span(), format!("there is no parameter `{name}`"))),
            Some(position) if parameters[position].is_constant => {
                return Err(Error::new(
                    name.span(),
                    format!("`{name}` is a constant or an integer, so it has no gradient"),
                ));
            }
            Some(position) if positions.contains(&position) => {
                return Err(Error::new(name.span(), "it is named twice"));
            }
            Some(position) => position,
        });
    }
    if positions.is_empty() {
        positions.extend(parameters.iter().position(|parameter| !parameter.is_constant));
    }
    match positions.is_empty() {
        true => Err(Error::new(function.written.ident.span(), "no parameter of this function can have a gradient")),
        false => Ok(positions),
    }
}

fn loss(function: &Function) -> Result<Type> {
    match (&function.output, function.options.has_aux) {
        (output, false) => Ok(output.clone()),
        (Type::Tuple(tuple), true) if !tuple.elems.is_empty() => Ok(tuple.elems[0].clone()),
        (other, true) => Err(Error::new_spanned(other, "with `aux`, the result is a tuple that starts with the loss")),
    }
}

impl Api<'_> {
    /// One thing for each differentiated argument: alone if there is one, and in a tuple if there are more.
    pub fn grouped(&self, each: impl Fn(usize, &Parameter) -> TokenStream) -> TokenStream {
        let parts = self.wrt.iter().map(|&position| each(position, &self.function.parameters[position]));
        quote!((#(#parts),*))
    }

    /// The part of such a group that belongs to an argument.
    pub fn member(&self, group: &Ident, position: usize) -> Option<TokenStream> {
        let index = Index::from(self.wrt.iter().position(|&chosen| chosen == position)?);
        Some(if self.wrt.len() == 1 { quote!((*#group)) } else { quote!(#group.#index) })
    }

    pub fn gradient(&self) -> TokenStream {
        self.grouped(|_, parameter| shadow(&parameter.ty, "Gradient"))
    }

    /// A function with the same generics and arguments. Each further bound is checked only where it is called.
    pub fn declare(
        &self,
        name: &str,
        doc: &str,
        extra: TokenStream,
        output: TokenStream,
        bounds: &[TokenStream],
    ) -> TokenStream {
        let (signature, runtime) = (&self.function.signature, runtime(Span::mixed_site()));
        let (mut generics, inputs) = (signature.generics.clone(), signature.inputs.iter());
        // Code that is generic over a model has no way to state that it is not made of integers.
        let is_open = |ty: &Type| {
            let is_tensor = matches!(ty, Type::Path(path) if super::syntax::is_named(&path.path, &["Tensor"]));
            !is_tensor && signature.generics.type_params().any(|parameter| mentions(ty, &parameter.ident))
        };
        let variables = self.wrt.iter().map(|&position| unborrowed(&self.function.parameters[position].ty));
        let variables = variables.filter(|ty| !is_open(ty)).map(|ty| quote!(#ty: #runtime::Variable));
        for bound in bounds.iter().cloned().chain(variables).chain(self.function.concrete_bounds()) {
            generics.make_where_clause().predicates.push(parse_quote!(for<'__idle> #bound));
        }
        let (name, unsafety, clause) =
            (Ident::new(name, Span::call_site()), signature.unsafety, &generics.where_clause);
        quote!(#[doc = #doc] #[inline] #[track_caller] pub #unsafety fn #name #generics(#(#inputs,)* #extra) -> #output #clause)
    }

    pub fn has_loss(&self) -> TokenStream {
        let (runtime, loss) = (runtime(Span::mixed_site()), &self.loss);
        quote!(#loss: #runtime::Seed)
    }

    fn first_order(&self) -> TokenStream {
        let Api { function, names, .. } = self;
        let (runtime, output, captures) = (runtime(Span::mixed_site()), &function.output, function.captures());
        let (gradient, change, generics) =
            (self.gradient(), shadow(output, "Gradient"), turbofish(&function.signature.generics));
        let [value, map, all, seed, tangent] = ["value", "map", "all", "seed", "tangent"].map(local);
        let each_input = |part: &dyn Fn(usize) -> Option<TokenStream>| {
            let parts =
                (0..names.len()).map(|position| part(position).unwrap_or(quote!(#runtime::Adjoint::lazy_zero())));
            quote!((#(#parts,)*))
        };
        let blanks = each_input(&|at| self.wrt.contains(&at).then(|| function.parameters[at].blank(&names[at])));
        let tangents = each_input(&|at| {
            self.member(&tangent, at)
                .map(|part| quote!(#runtime::Gradient::into_adjoint(::core::clone::Clone::clone(&#part))))
        });
        let wanted = self.wrt.iter().fold(0_u64, |bits, position| bits | 1 << position);
        let linearize = quote! {
            let (#value, #map) =
                #runtime::Linearization::new(#blanks, #runtime::Wanted(#wanted), move || Self::derivative #generics(#(#names),*));
        };
        let gradients = self.grouped(|position, _| {
            let position = Index::from(position);
            quote!(#runtime::Gradient::from_adjoint(#all.#position))
        });
        let make_seed = match function.options.has_aux {
            true => {
                quote!(let mut #seed = #runtime::Differentiable::blank(&#value); #seed.0 = #runtime::Seed::seed(&#value.0);)
            }
            false => quote!(let #seed = #runtime::Seed::seed(&#value);),
        };

        let (none, loss, rows) = (TokenStream::new, [self.has_loss()], quote!(#runtime::Rows<#gradient>));
        let grad = self.declare("grad", "The gradient.", none(), gradient.clone(), &loss);
        let both =
            self.declare("value_and_grad", "The value and the gradient.", none(), quote!((#output, #gradient)), &loss);
        let pullback = quote!((#output, impl ::core::ops::Fn(&#change) -> #gradient + #captures));
        let vjp = self.declare(
            "vjp",
            "The value, and the function from its cotangent to the gradient.",
            none(),
            pullback,
            &[],
        );
        let doc = "The value, and its rate of change as the arguments move along the tangent.";
        let jvp = self.declare("jvp", doc, quote!(#tangent: &#gradient), quote!((#output, #change)), &[]);
        let doc = "The gradient of each element of the result.";
        let jacobian =
            self.declare("jacobian", doc, none(), quote!(<#output as #rows>::Jacobian), &[quote!(#output: #rows)]);
        let gradcheck = self.gradcheck();
        quote! {
            #grad { Self::value_and_grad #generics(#(#names),*).1 }
            #both {
                #linearize #make_seed
                let #all = #map.pull_once(#seed);
                (#value, #gradients)
            }
            #vjp {
                #linearize
                (#value, move |#seed: &#change| {
                    let #all = #map.pull(#runtime::Gradient::into_adjoint(::core::clone::Clone::clone(#seed)));
                    #gradients
                })
            }
            #jvp {
                #linearize
                (#value, #runtime::Gradient::from_adjoint(#map.push(#tangents)))
            }
            #jacobian {
                #linearize
                #runtime::rows_of::<_, #gradient, _>(&#value, #runtime::Differentiable::blank(&#value), |#seed| {
                    let #all = #map.pull(#seed);
                    #gradients
                })
            }
            #gradcheck
        }
    }

    /// Whether the function can be called again with copies of its arguments.
    pub fn is_repeatable(&self) -> bool {
        let is_plain = |parameter: &Parameter| !parameter.is_state() && !has_borrow(referent(&parameter.ty));
        self.function.parameters.iter().all(is_plain) && !self.function.is_function.contains(&true)
    }

    /// The bound under which [`Copied`] gives what a parameter takes.
    pub fn copyable(parameter: &Parameter) -> TokenStream {
        let (runtime, own) = (runtime(Span::mixed_site()), referent(&parameter.ty));
        if parameter.is_reference() {
            quote!(#own: #runtime::Copied)
        } else {
            quote!(#own: #runtime::Copied<Owned = #own>)
        }
    }

    /// An argument for one of several calls, and the bound that this takes.
    pub fn repeated(parameter: &Parameter, name: &Ident) -> (TokenStream, Option<TokenStream>) {
        let own = &parameter.ty;
        match parameter.is_reference() {
            true => (quote!(#name), None),
            false => (quote!(::core::clone::Clone::clone(&#name)), Some(quote!(#own: ::core::clone::Clone))),
        }
    }

    fn gradcheck(&self) -> Option<TokenStream> {
        let (Api { function, names, .. }, runtime, with) = (self, runtime(Span::mixed_site()), local("with"));
        let parameters = || function.parameters.iter().zip(names);
        let argument = |(parameter, name): (&Parameter, &Ident)| {
            let (own, value) = (referent(&parameter.ty), parameter.borrowed(name));
            match parameter.is_constant {
                true => Api::repeated(parameter, name),
                false => {
                    (parameter.lent(quote!(#runtime::copy::<#own>(#value, #with))), Some(Api::copyable(parameter)))
                }
            }
        };
        let (arguments, bounds): (Vec<_>, Vec<_>) = parameters().map(argument).unzip();
        let (output, path, generics) = (&function.output, function.path(), turbofish(&function.signature.generics));
        let bounds: Vec<_> = bounds.into_iter().flatten().chain([quote!(#output: #runtime::Copied)]).collect();
        let doc = "Checks the derived code, in `f64`, against central differences and against the tape.";
        let blanks = parameters().map(|(parameter, name)| parameter.blank(name));
        self.is_repeatable().then(|| {
            let declaration = self.declare("gradcheck", doc, quote!(), quote!(#runtime::Result<()>), &bounds);
            quote!(#declaration {
                #runtime::check_derived(
                    (#(#blanks,)*),
                    |#with| #path(#(#arguments),*),
                    |#with| Self::derivative #generics(#(#arguments),*),
                    #runtime::Differentiable::blank,
                )
            })
        })
    }
}
