//! `for` loops and iterator chains. An item of an active sequence has that sequence's entry as its adjoint.

use super::Lower;
use super::scope::Binding;
use super::value::{Form, Source, Value};
use crate::differentiable::linear::Part;
use crate::differentiable::syntax::{can_leave, is_named, jumps_out, without_parentheses};
use crate::names::runtime;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Expr, ExprMethodCall, parse_quote};

/// An iterator with its `map`s taken out, to run inside the loop.
struct Chain {
    iterator: TokenStream,
    /// Matches an item of `iterator`.
    pattern: TokenStream,
    /// The user's item, from the names in `pattern`.
    item: Expr,
    is_mapped: bool,
}

/// A name in a chain's pattern.
pub struct Strand {
    pub name: Ident,
    /// The sequence that it is an entry of.
    pub sequence: Value,
    pub position: Position,
}

pub enum Position {
    /// It is the entry whose index is the number of the pass.
    Pass,
    /// It is the entry whose index the pattern binds to this name.
    Tagged(Ident),
    /// It is no entry, but a number that counts the passes from this start.
    Counter(TokenStream),
    None,
}

impl Lower {
    pub fn for_loop(&mut self, for_loop: &syn::ExprForLoop) -> Value {
        self.unrolled(for_loop).unwrap_or_else(|| self.each_item(for_loop, None))
    }

    /// `collected` is a vector that the body pushes to once per pass.
    pub fn each_item(&mut self, for_loop: &syn::ExprForLoop, collected: Option<&Ident>) -> Value {
        let syn::ExprForLoop { label, pat, expr, body, .. } = for_loop;
        let (mut strands, items, outer_loops) = (Vec::new(), self.fresh("items"), self.iterated.len());
        let Chain { iterator, pattern, item, .. } = self.chain(expr, true, &mut strands);
        self.emit(quote!(let #items = #iterator;));
        let (runtime, room) = (runtime(Span::mixed_site()), self.fresh("room"));
        self.emit(quote!(let #room = ::core::iter::Iterator::size_hint(&#items).0;));
        let runs_out = !can_leave(|jumps| jumps.visit_block(body));
        // Ranges and differentiable sequences know their length. Any other iterator might not.
        let is_exact = runs_out
            && strands.iter().all(|strand| strand.sequence.source.is_some() || strand.sequence.code.is_empty());
        self.around_jumps(jumps_out(&Expr::ForLoop(for_loop.clone())), |this| {
            let (trail, outer_rooms) = (this.trails.len(), this.rooms.clone());
            this.rooms.extend(runs_out.then(|| room.clone()));
            let (code, _) = this.repeat(label, None, quote!(for #pattern in #items), is_exact, |this, pass| {
                strands.into_iter().for_each(|strand| this.bind_strand(strand, pass));
                if let Some(binding) = this
                    .bindings
                    .iter_mut()
                    .rfind(|binding| collected.is_some_and(|name| binding.key == Binding::key_of(name)))
                {
                    binding.next_index = Some((pass.clone(), is_exact));
                }
                this.statements(&[parse_quote!(let #pat = #item;)]);
                this.body(body);
            });
            let (trail, rooms) = (&this.trails[trail], std::mem::replace(&mut this.rooms, outer_rooms));
            let for_trail =
                runs_out.then(|| quote!(#runtime::expect_passes(&mut #trail, [#(#rooms),*]); #trail.reserve(#room);));
            let for_collected = collected.map(|vector| quote!(#vector.reserve_exact(#room);));
            this.emit(quote!(#for_trail #for_collected #code;));
        });
        self.iterated.truncate(outer_loops);
        Value::nothing()
    }

    pub fn bind_strand(&mut self, Strand { name, sequence, position }: Strand, pass: &Ident) {
        let mut value = Value { depth: self.depth(), index: None, ..sequence };
        let entry = match position {
            Position::Pass => {
                value.place().map_or(Part::Entry(quote!(#pass)), |place| self.entry_of_pass(&place, pass))
            }
            Position::Tagged(tag) => {
                self.keep(&tag);
                Part::Entry(quote!(*#tag))
            }
            Position::Counter(start) => {
                return self.bind(&parse_quote!(#name), &Value { index: Some(quote!((#start + #pass))), ..value });
            }
            Position::None => return self.bind(&parse_quote!(#name), &value),
        };
        value.source = value.source.map(|source| Source { place: source.place.part(entry), ..source });
        self.bind(&parse_quote!(#name), &value);
    }

    /// `in_step` tells whether the loop's n-th pass gets this iterator's n-th item.
    fn chain(&mut self, expr: &Expr, in_step: bool, strands: &mut Vec<Strand>) -> Chain {
        let expr = without_parentheses(expr);
        let call = match expr {
            Expr::MethodCall(call) if self.is_active(expr) || self.lends(expr) || call.method == "enumerate" => call,
            Expr::Call(call)
                if call.args.len() == 2
                    && matches!(&*call.func, Expr::Path(name) if is_named(&name.path, &["zip"])) =>
            {
                return self.zipped(&call.args[0], &call.args[1], in_step, strands);
            }
            Expr::Range(range) => return self.counter(range, in_step, strands),
            Expr::Reference(borrow) if borrow.mutability.is_some() && self.root_of(&borrow.expr).is_some() => {
                return self.entries(&borrow.expr, |items| quote!(&mut #items), Access::Mutable, in_step, strands);
            }
            Expr::Reference(_) => return self.entries(expr, |items| quote!(#items), Access::Shared, in_step, strands),
            _ => return self.entries(expr, |items| quote!(#items), Access::Owned, in_step, strands),
        };
        let ExprMethodCall { receiver, method, args, .. } = call;
        let through = |items: &Value| quote!(#items.#method());
        match (method.to_string().as_str(), args.first()) {
            ("iter", None) => self.entries(receiver, through, Access::Shared, in_step, strands),
            ("into_iter", None) => self.entries(receiver, through, Access::Owned, in_step, strands),
            ("iter_mut", None) => self.entries(receiver, through, Access::Mutable, in_step, strands),
            ("zip", Some(other)) => self.zipped(receiver, other, in_step, strands),
            ("enumerate", None) => {
                let (Chain { iterator, pattern, item, is_mapped }, name) =
                    (self.chain(receiver, in_step, strands), self.fresh("item"));
                let position = if in_step { Position::Counter(quote!(0)) } else { Position::None };
                strands.push(Strand { name: name.clone(), sequence: Value::nothing(), position });
                let item = parse_quote!((#name, #item));
                Chain { iterator: quote!(#iterator.#method()), pattern: quote!((#name, #pattern)), item, is_mapped }
            }
            ("copied" | "cloned", None) => {
                let (chain, clone) = (self.chain(receiver, in_step, strands), Ident::new("clone", method.span()));
                let item = &chain.item;
                Chain {
                    item: if method == "copied" { parse_quote!(*#item) } else { parse_quote!(#item.#clone()) },
                    ..chain
                }
            }
            // On an array or an `Option`, `map` has finished before the loop starts.
            ("map", Some(_))
                if !is_iterator(receiver) && (self.is_active(receiver) || matches!(**receiver, Expr::Array(_))) =>
            {
                self.entries(expr, |items| quote!(#items), Access::Owned, in_step, strands)
            }
            ("map", Some(function)) if !is_iterator(receiver) => {
                let runtime = runtime(method.span());
                let lazy = |items: &Value| quote_spanned!(method.span()=> #runtime::lazy(#items));
                let chain = self.entries(receiver, lazy, Access::Owned, in_step, strands);
                Chain { item: self.applied_to(function, &[&chain.item]), is_mapped: true, ..chain }
            }
            ("map", Some(function)) => {
                let chain = self.chain(receiver, in_step, strands);
                Chain { item: self.applied_to(function, &[&chain.item]), is_mapped: true, ..chain }
            }
            ("rev" | "skip" | "step_by" | "take", count) => {
                let chain = self.chain(receiver, in_step && method == "take", strands);
                if chain.is_mapped && (method == "skip" || method == "step_by") {
                    self.refuse(method, &format!("`{method}` after `map`"), "put it before the `map`");
                }
                let (iterator, count) = (&chain.iterator, count.map(|count| self.inert(count)));
                Chain { iterator: quote!(#iterator.#method(#count)), ..chain }
            }
            _ if is_iterator(receiver) && self.is_active(expr) => {
                self.refuse(method, &format!("the iterator adapter `{method}`"), ADAPTERS);
                self.entries(&parse_quote!(()), through, Access::Owned, in_step, strands)
            }
            _ => self.entries(expr, |items| quote!(#items), Access::Owned, in_step, strands),
        }
    }

    /// Whether a chain hands out `&mut` references, through which a constant may become active.
    fn lends(&self, expr: &Expr) -> bool {
        match without_parentheses(expr) {
            Expr::MethodCall(call) => {
                call.method == "iter_mut"
                    || [&*call.receiver].into_iter().chain(&call.args).any(|part| self.lends(part))
            }
            other => matches!(other, Expr::Reference(borrow) if borrow.mutability.is_some()),
        }
    }

    fn zipped(&mut self, left: &Expr, right: &Expr, in_step: bool, strands: &mut Vec<Strand>) -> Chain {
        let (left, name) = (self.chain(left, in_step, strands), self.fresh("items"));
        let first = &left.iterator;
        self.emit(quote!(let #name = #first;));
        let right = self.chain(right, in_step, strands);
        let (second, patterns, items) = (&right.iterator, [&left.pattern, &right.pattern], [&left.item, &right.item]);
        Chain {
            iterator: quote!(::core::iter::zip(#name, #second)),
            pattern: quote!((#(#patterns),*)),
            item: parse_quote!((#(#items),*)),
            is_mapped: left.is_mapped || right.is_mapped,
        }
    }

    fn counter(&mut self, range: &syn::ExprRange, in_step: bool, strands: &mut Vec<Strand>) -> Chain {
        let (mut range, name, mut position) = (range.clone(), self.fresh("item"), Position::None);
        match range.start.as_deref_mut() {
            Some(Expr::Lit(start)) if in_step => position = Position::Counter(quote!(#start)),
            Some(start) if in_step => {
                let code = self.inert(start);
                let saved = self.save(code);
                (*start, position) = (parse_quote!(#saved), Position::Counter(quote!(*#saved)));
            }
            _ => {}
        }
        strands.push(Strand { name: name.clone(), sequence: Value::nothing(), position });
        let range = self.inert(&Expr::Range(range));
        Chain { iterator: quote!((#range)), pattern: quote!(#name), item: parse_quote!(#name), is_mapped: false }
    }

    fn entries(
        &mut self,
        sequence: &Expr,
        iterate: impl FnOnce(&Value) -> TokenStream,
        access: Access,
        in_step: bool,
        strands: &mut Vec<Strand>,
    ) -> Chain {
        let mut items = self.expr(sequence);
        let access = if access == Access::Owned && items.form == Form::Loan { Access::Mutable } else { access };
        if access == Access::Owned && items.source.as_ref().is_some_and(|source| !source.is_settled) {
            items = self.snapshot(items, sequence.span());
        }
        if matches!(items.form, Form::Pending | Form::Literal) {
            items = self.evaluated(items);
        }
        let (name, iterator) = (self.fresh("item"), iterate(&items));
        let (mut iterator, mut pattern) = (quote!(::core::iter::IntoIterator::into_iter(#iterator)), quote!(#name));
        let mut position = Position::Pass;
        if items.source.is_some() && !in_step {
            let tag = self.fresh("tag");
            (iterator, pattern) = (quote!(#iterator.enumerate()), quote!((#tag, #name)));
            position = Position::Tagged(tag);
        }
        let borrowed = if let Expr::Reference(borrow) = sequence { &*borrow.expr } else { sequence };
        let owner = self.root_of(borrowed).and_then(Binding::owner);
        if let Some(owner) = owner.clone().filter(|_| access == Access::Shared) {
            if self.overwritten.contains(&owner) && items.source.is_some() {
                items.source = self.snapshot(items.clone().seen_as(quote!(&#items)), sequence.span()).source;
            }
            self.iterated.push(owner);
        }
        if access == Access::Mutable && owner.is_some() {
            if items.source.as_ref().is_some_and(|source| source.is_settled) {
                self.refuse(sequence, "a write through a range of entries", "use `.iter_mut().skip(..).take(..)`");
            }
            (items.form, items.lender) = (Form::Loan, owner);
        } else {
            // The loop does not write to the sequence, or has an adjoint of its own for it.
            items.form = Form::Settled;
            items.source.iter_mut().for_each(|source| source.is_settled = true);
        }
        strands.push(Strand { name: name.clone(), sequence: items, position });
        Chain { iterator, pattern, item: parse_quote!(#name), is_mapped: false }
    }
}

const ADAPTERS: &str =
    "use `map`, `zip`, `enumerate`, `rev`, `skip`, `take` or `step_by`, or an `if` inside a `for` loop";

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Owned,
    Shared,
    Mutable,
}

/// Whether the syntax alone shows that an expression is an iterator.
pub fn is_iterator(expr: &Expr) -> bool {
    match without_parentheses(expr) {
        Expr::Range(_) => true,
        Expr::Call(call) => matches!(&*call.func, Expr::Path(name) if is_named(&name.path, &["zip"])),
        Expr::MethodCall(call) => match call.method.to_string().as_str() {
            "iter" | "iter_mut" | "into_iter" | "enumerate" | "zip" => true,
            "sum" | "product" | "fold" | "collect" | "count" => false,
            _ => is_iterator(&call.receiver),
        },
        _ => false,
    }
}
