//! Patterns. Each name in one stands for a part of the matched value's adjoint.

use super::Lower;
use super::scope::Binding;
use super::value::{ANY_DEPTH, Form, Source, Value};
use crate::differentiable::linear::{Part, Place, Step, numbered};
use crate::differentiable::syntax::{bound_names, is_capitalised, is_named};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Pat, PatIdent};

impl Lower {
    /// Declares the names of a pattern that the forward sweep has just matched against `value`.
    pub fn bind(&mut self, pattern: &Pat, value: &Value) {
        // Behind a reference, a part of a constant could change while its name does not.
        let part = |part| Value {
            depth: if value.source.is_some() { value.depth } else { ANY_DEPTH },
            ..value.part(TokenStream::new(), part)
        };
        let entry = |index: usize| Part::Entry(quote!(#index));
        if let Pat::TupleStruct(syn::PatTupleStruct { path, .. }) | Pat::Struct(syn::PatStruct { path, .. }) = pattern
            && let Some(place) = value.place().filter(|_| is_variant(path))
        {
            self.step(Step::Constant { place, span: path.span() });
            return self.bind(pattern, &Value::nothing());
        }
        match pattern {
            Pat::Ident(name) if name.ident != "None" => {
                self.bind_name(name, value);
                name.subpat.iter().for_each(|(_, inner)| self.bind(inner, value));
            }
            Pat::Type(syn::PatType { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => self.bind(pat, value),
            Pat::Reference(reference) => self.bind(&reference.pat, &value.clone().seen_as(TokenStream::new())),
            Pat::TupleStruct(variant) if is_named(&variant.path, &["Some", "Ok"]) => {
                variant.elems.iter().for_each(|inner| self.bind(inner, &part(entry(0))));
            }
            Pat::TupleStruct(variant) if is_named(&variant.path, &["Err"]) => {
                variant
                    .elems
                    .iter()
                    .for_each(|inner| self.bind(inner, &Value { depth: ANY_DEPTH, ..Value::nothing() }));
            }
            Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
            | Pat::Slice(syn::PatSlice { elems, .. }) => {
                let mut is_past_rest = false;
                for (index, inner) in elems.iter().enumerate() {
                    is_past_rest |= is_rest(inner);
                    if is_past_rest && value.source.is_some() && !bound_names(inner).is_empty() {
                        self.refuse(inner, "a name at or after `..` in a pattern", "take that part by its index");
                    }
                    self.bind(
                        inner,
                        &part(if matches!(pattern, Pat::Slice(_)) { entry(index) } else { numbered(index) }),
                    );
                }
            }
            Pat::Struct(fields) => {
                fields.fields.iter().for_each(|field| self.bind(&field.pat, &part(Part::Field(field.member.clone()))));
            }
            Pat::Or(cases) if value.source.is_some() && binds(pattern) => {
                self.refuse(cases, "names under `|` in a pattern", "write one arm for each case");
            }
            Pat::Or(cases) => cases.cases.iter().take(1).for_each(|case| self.bind(case, value)),
            Pat::Macro(_) | Pat::Verbatim(_) => drop(self.refuse(pattern, "this pattern", "write it out")),
            _ => {}
        }
    }

    fn bind_name(&mut self, pattern: &PatIdent, value: &Value) {
        let name = &pattern.ident;
        let is_mutable = pattern.mutability.is_some();
        if pattern.by_ref.is_some() && is_mutable && value.source.is_some() {
            self.refuse(pattern, "`ref mut`", "assign to the variable itself");
        }
        let is_loan = value.form == Form::Loan && !is_mutable;
        let written = self.written.get(&Binding::key_of(name)).copied().unwrap_or(0);
        let source = match &value.source {
            Some(source) if is_loan || (source.is_settled && !is_mutable) => Some(source.clone()),
            None if written == 0 => None,
            _ => {
                let place = Place::variable(self.adjoint_of(&name.to_token_stream(), name.span()));
                if let Some(source) = value.place() {
                    self.step(Step::Assign { target: place.clone(), source: Some(source), span: name.span() });
                }
                Some(Source { place, arguments: value.arguments() | written, is_settled: !is_mutable })
            }
        };
        let own = Value {
            code: TokenStream::new(),
            source,
            form: if is_loan {
                Form::Loan
            } else if is_mutable {
                Form::Changeable
            } else {
                Form::Settled
            },
            depth: if is_mutable || is_loan { ANY_DEPTH } else { value.depth.min(self.depth()) },
            index: value.index.clone().filter(|_| !is_mutable),
            lender: value.lender.clone().filter(|_| is_loan),
        };
        self.bindings.push(Binding::new(name, own, is_mutable));
    }

    /// Declares the names of a `let` that has no value yet.
    pub fn bind_ahead(&mut self, pattern: &Pat) {
        for name in bound_names(pattern) {
            let mut binding = Binding::new(&name, Value::constant(&name, Form::Changeable, ANY_DEPTH), true);
            if let Some(&arguments) = self.written.get(&binding.key) {
                let (adjoint, kind) = self.adjoint_ahead();
                binding.value.source = Some(Source { place: Place::variable(adjoint), arguments, is_settled: false });
                binding.unpinned = Some(kind);
            }
            self.bindings.push(binding);
        }
    }
}

/// Whether a path is `Enum::Variant`. Apart from `Option` and `Result`, an enum is a constant.
fn is_variant(path: &syn::Path) -> bool {
    let owner = path.segments.iter().nth_back(1);
    owner.is_some_and(|owner| is_capitalised(&owner.ident)) && !is_named(path, &["Some", "Ok", "Err"])
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) => is_rest(inner),
        other => matches!(other, Pat::Rest(_)),
    }
}

/// Whether a pattern takes anything out of the value that it matches.
pub fn binds(pattern: &Pat) -> bool {
    !bound_names(pattern).is_empty()
}
