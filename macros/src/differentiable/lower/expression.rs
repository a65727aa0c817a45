//! Expressions: places, literals of compound types, and the way to each other kind.

use super::Lower;
use super::value::{ANY_DEPTH, Form, Source, Value};
use crate::differentiable::linear::{Part, Place, Step, numbered};
use crate::differentiable::syntax::{is_conditional, is_named, is_simple, jumps_out, without_parentheses};
use crate::names::runtime;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Token, UnOp};

/// Macros that read their arguments and give no float.
pub const REPORTS: &[&str] = &[
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "print",
    "println",
    "eprint",
    "eprintln",
    "format",
    "matches",
];
const PANICS: &[&str] = &["panic", "unreachable", "todo", "unimplemented"];

impl Lower {
    pub fn expr(&mut self, expr: &Expr) -> Value {
        if !self.is_active(expr) && !jumps_out(expr) {
            return self.constant(expr);
        }
        self.position = Some(expr.span());
        if is_conditional(expr) {
            return self.refuse(expr, "code under `#[cfg]`", "write `if cfg!(..) { .. }`");
        }
        match expr {
            Expr::Path(_) => self.constant(expr),
            Expr::Paren(inner) => self.expr(&inner.expr),
            Expr::Field(syn::ExprField { base, member, .. }) => {
                let base = self.operand(base);
                base.part(quote!(#base.#member), Part::Field(member.clone()))
            }
            Expr::Index(index) => self.indexed(index),
            Expr::Reference(syn::ExprReference { mutability: None, expr, .. }) => {
                let value = self.expr(expr);
                let code = quote_spanned!(expr.span()=> (&#value));
                value.seen_as(code)
            }
            Expr::Reference(_) => self.refuse(
                expr,
                "a `&mut` of a value that has a gradient",
                "assign to the variable itself, or pass it by value and return the new one",
            ),
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => {
                let value = self.expr(expr);
                let code = quote_spanned!(expr.span()=> (*#value));
                value.seen_as(code)
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(minus), expr, .. }) => self.negation(*minus, expr),
            Expr::Unary(_) | Expr::Range(_) => self.discrete(expr),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Assign(assign) => self.assignment(assign),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.macro_call(call),
            Expr::Tuple(tuple) => self.compound(&tuple.elems, numbered, expr.span(), |parts| quote!((#(#parts,)*))),
            Expr::Array(array) => self.compound(&array.elems, entry, expr.span(), |parts| quote!([#(#parts),*])),
            Expr::Repeat(syn::ExprRepeat { expr, len, .. }) => self.repeated(expr, |item| quote!([#item; #len])),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Block(block) => self.block(block),
            Expr::If(branch) => self.if_else(branch),
            Expr::Match(branch) => self.match_arms(branch),
            Expr::Loop(_) | Expr::While(_) => self.open_loop(expr),
            Expr::ForLoop(for_loop) => self.for_loop(for_loop),
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => self.jump(expr),
            Expr::Closure(_) => self.refuse(
                expr,
                "a closure that captures a value with a gradient",
                "pass that value as an argument, to a `#[differentiable]` function or to `on_tape`",
            ),
            Expr::Try(attempt) => self.refuse(attempt.question_token, "`?`", "use `expect`, or `match` with `return`"),
            _ => self.refuse(expr, "this kind of expression", "move it out, or write `constant!(..)` around it"),
        }
    }

    /// A value whose code can be used more than once.
    pub fn operand(&mut self, expr: &Expr) -> Value {
        let value = self.expr(expr);
        self.evaluated(value)
    }

    /// Values in Rust's order of evaluation: each is read before the next one runs.
    pub fn operands(&mut self, exprs: &[&Expr]) -> Vec<Value> {
        let mut values = Vec::new();
        for (position, expr) in exprs.iter().enumerate() {
            let (value, later) = (self.expr(expr), &exprs[position + 1..]);
            values.push(match value.form {
                Form::Pending if self.any_has_steps(later) => self.evaluated(value),
                Form::Changeable if !later.iter().all(|later| is_simple(later)) => self.snapshot(value, expr.span()),
                _ => value,
            });
        }
        values
    }

    /// Whether lowering any of the expressions may emit statements.
    pub fn any_has_steps(&self, exprs: &[&Expr]) -> bool {
        exprs.iter().any(|expr| self.is_active(expr) || jumps_out(expr))
    }

    /// Reads a place now, so that later writes to it do not show.
    pub fn snapshot(&mut self, value: Value, span: Span) -> Value {
        let name = self.fresh("value");
        self.emit(quote!(let #name = #value;));
        let Some(source) = &value.source else { return Value::constant(name, Form::Settled, self.depth()) };
        let adjoint = self.adjoint_of(&quote!(#name), span);
        self.step(Step::Assign { target: Place::variable(adjoint.clone()), source: Some(source.place.clone()), span });
        self.computed(&name, &adjoint, source.arguments)
    }

    pub fn indexed(&mut self, syn::ExprIndex { expr, index, .. }: &syn::ExprIndex) -> Value {
        let base = self.operand(expr);
        if let Expr::Range(_) = without_parentheses(index) {
            return self.subslice(base, index);
        }
        let (depth, is_fixed) = (base.depth.max(self.depth_of(index)), self.is_literal(index));
        if base.source.is_none() {
            let code = self.inert(index);
            let index = self.evaluated(Value::constant(code, Form::Pending, ANY_DEPTH));
            return Value { form: Form::Changeable, depth: ANY_DEPTH, ..base.clone().seen_as(quote!(#base[#index])) };
        }
        let (code, again) = match self.known_index(index) {
            Some(again) => (index.to_token_stream(), again),
            None if is_fixed => (index.to_token_stream(), index.to_token_stream()),
            None => {
                let (runtime, code) = (runtime(index.span()), self.inert(index));
                let saved = self.save(quote_spanned!(index.span()=> #runtime::position(#code)));
                (quote!(#saved), quote!(*#saved))
            }
        };
        let entry = base.place().map_or(Part::Entry(quote!()), |sequence| self.entry_at(&sequence, &code, again));
        Value { depth, ..base.part(quote_spanned!(index.span()=> #base[#code]), entry) }
    }

    /// An index that is made of loop counters and literals need not be saved.
    fn known_index(&self, index: &Expr) -> Option<TokenStream> {
        match without_parentheses(index) {
            Expr::Binary(syn::ExprBinary {
                left,
                op: op @ (BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_)),
                right,
                ..
            }) => {
                let (left, right) = (self.known_index(left)?, self.known_index(right)?);
                Some(quote!((#left #op #right)))
            }
            Expr::Lit(literal) => Some(literal.to_token_stream()),
            other => self.binding_of(other)?.value.index.clone(),
        }
    }

    fn subslice(&mut self, base: Value, range: &Expr) -> Value {
        let (span, bounds, name) = (range.span(), self.fresh("range"), self.fresh("value"));
        let (runtime, code) = (runtime(span), self.inert(range));
        self.emit(
            quote_spanned!(span=> let #bounds = #code; let #name = &#base[::core::clone::Clone::clone(&#bounds)];),
        );
        if base.source.is_none() {
            return Value::constant(quote!((*#name)), Form::Settled, ANY_DEPTH);
        }
        let derivative = self.save(quote_spanned!(span=> #runtime::subslice(&#bounds, #name)));
        self.applied(&name, &derivative, &[base], span).seen_as(quote!((*#name)))
    }

    /// The value in `name`, whose derivative with respect to `inputs` has been saved as `derivative`.
    pub fn applied(&mut self, name: &syn::Ident, derivative: &syn::Ident, inputs: &[Value], span: Span) -> Value {
        let runtime = runtime(Span::mixed_site());
        let output = self.declare(quote!(#runtime::Derivative::zero(#derivative)));
        let value = self.computed(name, &output, inputs.iter().fold(0, |all, input| all | input.arguments()));
        let inputs = inputs.iter().map(Value::input).collect();
        self.step(Step::Apply { derivative: quote!(#derivative), output, inputs, span });
        value
    }

    /// A tuple, an array or the like. `part` says where each element goes, and `build` writes the literal.
    pub fn compound(
        &mut self,
        elements: &Punctuated<Expr, Token![,]>,
        part: impl Fn(usize) -> Part,
        span: Span,
        build: impl FnOnce(&[Value]) -> TokenStream,
    ) -> Value {
        let values = self.operands(&elements.iter().collect::<Vec<_>>());
        let parts: Vec<_> = values.iter().enumerate().map(|(index, value)| (Some(part(index)), value)).collect();
        self.assembled(build(&values), &parts, span)
    }

    /// A new value whose parts, or with no part the whole of it, come from other values.
    fn assembled(&mut self, code: TokenStream, parts: &[(Option<Part>, &Value)], span: Span) -> Value {
        if parts.iter().all(|(_, value)| value.source.is_none()) {
            return Value::constant(code, Form::Pending, ANY_DEPTH);
        }
        let name = self.fresh("value");
        self.emit(quote!(let #name = #code;));
        let whole = Place::variable(self.adjoint_of(&quote!(#name), span));
        let overwrites = parts.iter().any(|(part, value)| part.is_none() && value.source.is_some());
        for (part, value) in parts.iter().filter(|(_, value)| overwrites || value.source.is_some()) {
            let target = part.clone().map_or(whole.clone(), |part| whole.part(part));
            self.step(Step::Assign { target, source: value.place(), span });
        }
        let source = Source::settled(whole, parts.iter().fold(0, |all, (_, value)| all | value.arguments()));
        Value { source: Some(source), ..Value::constant(name, Form::Settled, self.depth()) }
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Value {
        if let Some(field) = literal.fields.iter().find(is_conditional) {
            return self.refuse(field, "code under `#[cfg]`", "write one literal for each configuration");
        }
        let exprs: Vec<_> = literal.fields.iter().map(|field| &field.expr).chain(literal.rest.as_deref()).collect();
        let values = self.operands(&exprs);
        let (fields, rest) = values.split_at(literal.fields.len());
        let (path, members): (_, Vec<_>) = (&literal.path, literal.fields.iter().map(|field| &field.member).collect());
        let own = members.iter().zip(fields).map(|(&member, value)| (Some(Part::Field(member.clone())), value));
        let parts: Vec<_> = rest.iter().map(|rest| (None, rest)).chain(own).collect();
        self.assembled(quote!(#path { #(#members: #fields,)* #(..#rest)* }), &parts, literal.span())
    }

    fn repeated(&mut self, item: &Expr, build: impl FnOnce(&Value) -> TokenStream) -> Value {
        let (value, name, span) = (self.expr(item), self.fresh("value"), item.span());
        let (runtime, code) = (runtime(span), build(&value));
        if value.source.is_none() {
            return Value::constant(code, Form::Pending, ANY_DEPTH);
        }
        self.emit(quote!(let #name = #code;));
        let derivative = self.save(quote_spanned!(span=> #runtime::repeated(&#name, #name.len())));
        self.applied(&name, &derivative, &[value], span)
    }

    fn macro_call(&mut self, call: &syn::ExprMacro) -> Value {
        let (path, span) = (&call.mac.path, call.span());
        if is_named(path, PANICS) {
            return Value::constant(call, Form::Pending, ANY_DEPTH);
        }
        if is_named(path, REPORTS) {
            return self.certainly_discrete(&Expr::Macro(call.clone()));
        }
        let contents = &call.mac.tokens;
        match syn::parse2(quote!([#contents])) {
            Ok(Expr::Array(array)) if is_named(path, &["vec"]) => {
                self.compound(&array.elems, entry, span, |parts| quote!(#path![#(#parts),*]))
            }
            Ok(Expr::Repeat(syn::ExprRepeat { expr, len, .. })) if is_named(path, &["vec"]) => {
                let len = self.inert(&len);
                self.repeated(&expr, |item| quote!(#path![#item; #len]))
            }
            _ => {
                let what = format!("the macro `{}!`, whose expansion cannot be seen", path.to_token_stream());
                self.refuse(call, &what, "call a `#[differentiable]` function, or write `constant!(..)` around it")
            }
        }
    }
}

pub fn entry(index: usize) -> Part {
    Part::Entry(quote!(#index))
}
