//! Writes to variables.

use super::Lower;
use super::value::{Form, Value};
use crate::differentiable::linear::{Part, Step, numbered};
use crate::differentiable::syntax::without_parentheses;
use crate::names::runtime;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

impl Lower {
    /// Lowers the place that a value which depends on `arguments` is about to be written to.
    fn target(&mut self, place: &Expr, arguments: u64) -> Value {
        let root = self.root_of(place);
        let owner = root.and_then(|root| root.value.lender.clone().or(root.is_mutable.then(|| root.key.clone())));
        match owner {
            Some(owner) if arguments & !root.map_or(0, |root| root.value.arguments()) != 0 => {
                let written = self.written.entry(owner.clone()).or_default();
                self.is_stale |= arguments & !*written != 0;
                *written |= arguments;
                self.activate(&owner, arguments);
            }
            None if arguments != 0 => {
                return self.refuse(
                    place,
                    "a write through a reference",
                    "keep the value in a `let mut` variable of this function, and return it",
                );
            }
            _ => {}
        }
        match without_parentheses(place) {
            Expr::Index(index) if !self.is_active(place) => self.indexed(index),
            _ => self.expr(place),
        }
    }

    /// The code of this pass will be thrown away. Marking the variable now lets the pass find what follows from it.
    fn activate(&mut self, owner: &super::Key, arguments: u64) {
        let place = crate::differentiable::linear::Place::variable(self.fresh("stale"));
        for binding in self.bindings.iter_mut().filter(|binding| binding.key == *owner) {
            let unsettled = super::Source { place: place.clone(), arguments, is_settled: false };
            binding.value.source.get_or_insert(unsettled).arguments |= arguments;
        }
    }

    pub fn assignment(&mut self, syn::ExprAssign { left, right, eq_token, .. }: &syn::ExprAssign) -> Value {
        let mut value = self.expr(right);
        let is_whole = self.binding_of(left).is_some();
        value = match value.form {
            Form::Changeable if !is_whole => self.snapshot(value, right.span()),
            Form::Pending if !is_whole => self.evaluated(value),
            _ => value,
        };
        let mut unpinned = Vec::new();
        let target = self.destination(left, &value, &mut unpinned);
        self.emit(quote!(#target #eq_token #value;));
        unpinned.iter().for_each(|(kind, name)| self.pin(kind, name, left.span()));
        Value::nothing()
    }

    /// The left side of `=`, which may take a tuple or an array apart. It adds a step for each place.
    fn destination(&mut self, left: &Expr, value: &Value, unpinned: &mut Vec<(Ident, TokenStream)>) -> TokenStream {
        let mut each = |this: &mut Self, elements: Vec<&Expr>, part: fn(usize) -> Part| -> Vec<TokenStream> {
            let element = |(index, element)| this.destination(element, &value.part(quote!(), part(index)), unpinned);
            elements.into_iter().enumerate().map(element).collect()
        };
        match without_parentheses(left) {
            Expr::Infer(_) => left.to_token_stream(),
            Expr::Tuple(tuple) => {
                let parts = each(self, tuple.elems.iter().collect(), numbered);
                quote!((#(#parts,)*))
            }
            Expr::Array(array) => {
                let parts = each(self, array.elems.iter().collect(), super::expression::entry);
                quote!([#(#parts),*])
            }
            Expr::Struct(_) | Expr::Call(_) | Expr::Range(_) => {
                self.refuse(left, "this assignment", "take the value apart with `let`").code
            }
            place => {
                let target = self.target(place, value.arguments());
                if let Some(target) = target.place() {
                    self.step(Step::Assign { target, source: value.place(), span: place.span() });
                }
                let kind = self.binding_of(place).and_then(|binding| binding.unpinned.clone());
                unpinned.extend(kind.map(|kind| (kind, target.code.clone())));
                target.code
            }
        }
    }

    pub fn compound_assignment(&mut self, syn::ExprBinary { left, op, right, .. }: &syn::ExprBinary) -> Value {
        if !Lower::is_arithmetic(op) {
            let value = self.discrete(right);
            let (target, runtime) = (self.target(left, 0), runtime(op.span()));
            self.emit(quote_spanned!(op.span()=> #target #op #value; #runtime::discrete(#target);));
            return Value::nothing();
        }
        let mut value = self.expr(right);
        if self.binding_of(left).is_none() && !crate::differentiable::syntax::is_place(left) {
            value = if value.form == Form::Changeable { self.snapshot(value, right.span()) } else { self.evaluated(value) };
        }
        let target = self.target(left, value.arguments());
        let Some(place) = target.place() else {
            self.emit(quote!(#target #op #value;));
            return Value::nothing();
        };
        let (sides, derivative) = self.derivative_of(op, [&target, &value]);
        let value = &sides[1];
        self.emit(quote!(#target #op #value;));
        let result = self.operator_step(&target.code, derivative, &sides, op.span());
        self.step(Step::Assign { target: place, source: result.place(), span: op.span() });
        Value::nothing()
    }

    /// `items.push(item)` is a write to the entry past the end.
    pub fn push(&mut self, call: &syn::ExprMethodCall) -> Value {
        let (value, method) = (self.expr(&call.args[0]), &call.method);
        let (items, runtime) = (self.target(&call.receiver, value.arguments()), runtime(method.span()));
        if let Some(place) = items.place() {
            let known = self.binding_of(&call.receiver).and_then(|binding| binding.next_index.clone());
            let index = known.map(|pass| quote!(#pass)).unwrap_or_else(|| {
                let saved = self.save(quote_spanned!(method.span()=> #runtime::next_index(&#items)));
                quote!(*#saved)
            });
            if let Some(source) = value.place() {
                self.step(Step::Assign { target: place.entry(index), source: Some(source), span: method.span() });
            }
        }
        self.emit(quote!(#items.#method(#value);));
        Value::nothing()
    }
}
