//! Writes to variables.

use super::Lower;
use super::scope::Binding;
use super::value::{Form, Value};
use crate::differentiable::linear::{Part, Step};
use crate::differentiable::syntax::{is_place, is_simple, without_parentheses};
use crate::names::runtime;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Stmt, parse_quote};

impl Lower {
    /// Lowers the place that a value which depends on `arguments` is about to be written to.
    fn target(&mut self, place: &Expr, arguments: u64) -> Value {
        let root = self.root_of(place);
        let (owner, known) = (root.and_then(Binding::owner), root.map_or(0, |root| root.value.arguments()));
        if let Some(owner) = owner.as_ref().filter(|owner| self.iterated.contains(owner)) {
            self.is_stale |= self.overwritten.insert(owner.clone());
        }
        match owner {
            Some(owner) if arguments & !known != 0 => {
                let written = self.written.entry(owner.clone()).or_default();
                self.is_stale |= arguments & !*written != 0;
                *written |= arguments;
                self.activate(&owner, arguments);
            }
            None if arguments != 0 && self.binding_of(without_parentheses(place)).is_some() => {
                return self.refuse(place, "a write to this variable", "declare it with `let mut`");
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
        if let Expr::Struct(_) | Expr::Call(_) = without_parentheses(left) {
            return self.refuse(left, "this assignment", "take the value apart with `let`");
        }
        if let Expr::Infer(_) | Expr::Tuple(_) | Expr::Array(_) = without_parentheses(left) {
            let mut writes = Vec::new();
            let pattern = self.taken_apart(left, &mut writes);
            writes.insert(0, parse_quote!(let #pattern = #right;));
            return self.statements(&writes);
        }
        let mut value = self.expr(right);
        let is_whole = self.binding_of(left).is_some();
        value = match value.form {
            Form::Changeable if !is_whole => self.snapshot(value, right.span()),
            Form::Pending if !is_whole => self.evaluated(value),
            _ => value,
        };
        let target = self.target(left, value.arguments());
        if let Some(target) = target.place() {
            self.step(Step::Assign { target, source: value.place(), span: left.span() });
        }
        self.emit(quote!(#target #eq_token #value;));
        if let Some(kind) = self.binding_of(without_parentheses(left)).and_then(|binding| binding.unpinned.clone()) {
            self.pin(&kind, &target.code, left.span());
        }
        Value::nothing()
    }

    /// As the compiler does, reads a tuple or an array on the left of `=` as a pattern, and then one write per place.
    fn taken_apart(&mut self, left: &Expr, writes: &mut Vec<Stmt>) -> TokenStream {
        match without_parentheses(left) {
            Expr::Infer(_) | Expr::Range(_) => left.to_token_stream(),
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                let parts: Vec<_> = elems.iter().map(|element| self.taken_apart(element, writes)).collect();
                if matches!(without_parentheses(left), Expr::Tuple(_)) {
                    quote!((#(#parts,)*))
                } else {
                    quote!([#(#parts),*])
                }
            }
            place => {
                let name = self.fresh("part");
                writes.push(parse_quote!(#place = #name;));
                quote!(#name)
            }
        }
    }

    /// Whether it may matter which side of `place += right` runs first.
    fn sides_interfere(&self, place: &Expr, right: &Expr) -> bool {
        let (on_the_right, calls) = (self.mentioned(right), !is_place(place));
        let may_change =
            |binding: &Binding| (binding.is_state && (calls || !is_simple(right))) || (binding.is_mutable && calls);
        let is_shared = |binding: &Binding| on_the_right.iter().any(|other| other.key == binding.key);
        self.mentioned(place)
            .into_iter()
            .any(|binding| binding.value.source.is_none() && may_change(binding) && is_shared(binding))
    }

    pub fn compound_assignment(&mut self, syn::ExprBinary { left, op, right, .. }: &syn::ExprBinary) -> Value {
        if !Lower::is_arithmetic(op) {
            let value = self.discrete(right);
            let (target, runtime) = (self.target(left, 0), runtime(op.span()));
            self.emit(quote_spanned!(op.span()=> #target #op #value; #runtime::discrete(#target);));
            return Value::nothing();
        }
        let mut value = self.expr(right);
        if !is_place(left) || (value.form == Form::Pending && !is_simple(right)) {
            value =
                if value.form == Form::Changeable { self.snapshot(value, right.span()) } else { self.evaluated(value) };
        }
        let target = self.target(left, value.arguments());
        let Some(place) = target.place() else {
            self.emit(quote!(#target #op #value;));
            return Value::nothing();
        };
        if self.sides_interfere(left, right) {
            let runtime = runtime(left.span());
            self.emit(quote_spanned!(left.span()=> #runtime::updated_right_first(&#target);));
        }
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
        let known = self.binding_of(&call.receiver).and_then(|binding| binding.next_index.clone());
        if let Some(place) = items.place() {
            let entry = known.as_ref().map(|(pass, _)| self.entry_of_pass(&place, pass)).unwrap_or_else(|| {
                let saved = self.save(quote_spanned!(method.span()=> #runtime::next_index(&#items)));
                self.step(Step::Grow { place: place.clone(), len: quote!(*#saved) });
                Part::Entry(quote!(*#saved))
            });
            if let Some(source) = value.place() {
                self.step(Step::Assign { target: place.part(entry), source: Some(source), span: method.span() });
            }
        }
        match known.map(|(_, is_reserved)| super::loops::push_function(is_reserved)) {
            Some(push) => self.emit(quote!(#push(&mut #items, #value);)),
            None => self.emit(quote!(#items.#method(#value);)),
        }
        Value::nothing()
    }
}
