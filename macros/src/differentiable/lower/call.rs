//! Calls. Each becomes a call of the callee's companion, which returns the derivative with the value.

use super::Lower;
use super::expression::entry;
use super::inert::QUERIES;
use super::value::{ANY_DEPTH, Form, Value};
use crate::differentiable::linear::numbered;
use crate::differentiable::syntax::{is_capitalised, is_named, is_simple, owner_of, without_parentheses};
use crate::names::{companion, local, runtime};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprPath};

/// Common methods of floats. Their derivatives are one number, so they add no weight.
const LIGHT: [&str; 16] = [
    "sin", "cos", "tan", "exp", "ln", "sqrt", "tanh", "abs", "powi", "powf", "recip", "max", "min", "sigmoid", "relu",
    "clone",
];

/// A method's weight cannot be read without its receiver's type, so it is guessed.
const METHOD_WEIGHT: usize = 16;
/// Two calls of the same type's methods make a function heavy, as that is how deep trees of methods grow.
const SIBLING_WEIGHT: usize = 128;

impl Lower {
    pub fn method_call(&mut self, call: &syn::ExprMethodCall) -> Value {
        let syn::ExprMethodCall { receiver, method, turbofish, args, .. } = call;
        if QUERIES.iter().any(|query| method == query) {
            return self.discrete(&Expr::MethodCall(call.clone()));
        }
        if method == "push" && args.len() == 1 {
            return self.push(call);
        }
        if let Some(value) = self.iteration(call) {
            return value;
        }
        let inputs = self.call_arguments([&**receiver].into_iter().chain(args).collect(), 0);
        let (receiver, arguments) = (&inputs[0], &inputs[1..]);
        let receiver = if matches!(receiver.form, Form::Pending | Form::Literal) {
            quote!((#receiver))
        } else {
            quote!(#receiver)
        };
        if inputs.iter().all(|input| input.source.is_none()) {
            return Value::constant(quote!(#receiver.#method #turbofish(#(#arguments),*)), Form::Pending, ANY_DEPTH);
        }
        self.methods.entry(method.to_string()).or_insert_with(|| method.clone());
        let companion = companion(method);
        let code = quote_spanned!(method.span()=> #receiver.#companion #turbofish(#(#arguments),*));
        let weight = match &*call.receiver {
            _ if LIGHT.iter().any(|light| method == light) => 0,
            Expr::Path(receiver) if receiver.path.is_ident(&local("self")) => SIBLING_WEIGHT,
            _ => METHOD_WEIGHT,
        };
        self.called(code, &inputs, quote!(#weight), method.span())
    }

    pub fn call(&mut self, call: &syn::ExprCall) -> Value {
        let Expr::Path(callee) = without_parentheses(&call.func) else {
            return self.refuse(
                &call.func,
                "a call of a computed function",
                "call a `#[differentiable]` function by name",
            );
        };
        let (path, last) = (&callee.path, callee.path.segments.last().expect("a path has a segment"));
        let (span, runtime) = (last.ident.span(), runtime(last.ident.span()));
        if let Some(binding) = self.binding_of(without_parentheses(&call.func)) {
            if !binding.is_function {
                let what = format!("a call of the local `{}`", last.ident);
                return self.refuse(callee, &what, "make it a `#[differentiable]` function, or an `impl Fn` parameter");
            }
            let inputs = self.call_arguments(call.args.iter().collect(), 0);
            return self.called(
                quote_spanned!(span=> #runtime::Callable::call(&#callee, (#(#inputs,)*))),
                &inputs,
                quote!(#METHOD_WEIGHT),
                span,
            );
        }
        if is_named(path, &["Some", "Ok"]) {
            return self.compound(&call.args, entry, span, |parts| quote!(#callee(#(#parts),*)));
        }
        if is_capitalised(&last.ident) {
            let value = self.compound(&call.args, numbered, span, |parts| quote!(#callee(#(#parts),*)));
            if value.source.is_some() {
                // The name suggests a constructor. A function cannot be a pattern.
                self.emit(quote_spanned!(span=> if let #callee(..) = #value {}));
            }
            return value;
        }
        if let Some(value) = self.standard_call(call, callee) {
            return value;
        }
        // The first argument of these is eager code, not an annotated function.
        let eager = usize::from(is_named(path, &["on_tape", "checkpoint"]));
        let inputs = self.call_arguments(call.args.iter().collect(), eager);
        if inputs.iter().all(|input| input.source.is_none())
            && !call.args.iter().any(|argument| self.is_function(argument))
        {
            return Value::constant(quote!(#callee(#(#inputs),*)), Form::Pending, ANY_DEPTH);
        }
        if self.plain_functions.iter().any(|name| path.is_ident(name)) {
            let what = format!("a call of the plain function `{}`", last.ident);
            return self.refuse(callee, &what, "mark it `#[differentiable]`, or write `constant!(..)` around the call");
        }
        if let Some(advice) = plain_spelling(callee) {
            return self.refuse(callee, "this call through a standard trait", advice);
        }
        let (companion, weight) = self.callee(callee);
        self.called(quote_spanned!(span=> #companion(#(#inputs),*)), &inputs, weight, span)
    }

    /// The path of a callee's companion, and its weight.
    fn callee(&mut self, callee: &ExprPath) -> (TokenStream, TokenStream) {
        let first = &callee.path.segments[0].ident;
        if is_associated(callee) || self.items.contains(first) {
            let weight = if first == "Self" { SIBLING_WEIGHT } else { METHOD_WEIGHT };
            if let Some(last) = callee.path.segments.last().filter(|_| is_associated(callee)) {
                self.methods.entry(last.ident.to_string()).or_insert_with(|| last.ident.clone());
            }
            return (companion_path(callee), quote!(#weight));
        }
        let (alias, (owner, turbofish)) = (self.fresh("Callee"), free_function(callee));
        self.callees.extend(quote!(type #alias = #owner;));
        (quote_spanned!(callee.span()=> #alias::derivative #turbofish), quote!(#alias::WEIGHT))
    }

    fn standard_call(&mut self, call: &syn::ExprCall, callee: &ExprPath) -> Option<Value> {
        let names: Vec<_> = callee.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let [argument] = call.args.iter().collect::<Vec<_>>()[..] else { return None };
        match (&names[..], argument) {
            ([.., "Vec", "with_capacity"], _) => {
                let count = self.inert(argument);
                Some(Value::constant(quote!(#callee(#count)), Form::Pending, ANY_DEPTH))
            }
            ([.., "from_fn"], Expr::Closure(closure)) => {
                Some(self.elementwise(None, closure, |body| quote!(#callee(#body))))
            }
            (["drop"], _) => {
                let value = self.expr(argument);
                Some(Value::constant(quote!(#callee(#value)), Form::Pending, ANY_DEPTH))
            }
            _ => None,
        }
    }

    /// Whether an argument names a function: a parameter that is one, or a path that is no variable and no constant.
    fn is_function(&self, argument: &Expr) -> bool {
        match (argument, self.binding_of(argument)) {
            (_, Some(binding)) => binding.is_function,
            (Expr::Reference(reference), _) => self.is_function(&reference.expr),
            (Expr::Path(path), _) => path.path.segments.last().is_some_and(|last| !is_capitalised(&last.ident)),
            _ => false,
        }
    }

    fn function_argument(&self, argument: &Expr) -> TokenStream {
        match argument {
            Expr::Reference(reference) => {
                let function = self.function_argument(&reference.expr);
                quote!(&#function)
            }
            Expr::Path(path) if self.binding_of(argument).is_none() => {
                let (runtime, companion) = (runtime(path.span()), companion_path(path));
                quote_spanned!(path.span()=> #runtime::Annotated::new(#companion))
            }
            _ => quote!(#argument),
        }
    }

    /// Lowers the arguments in order. A place may be borrowed by the callee, so it cannot be read early; it stays
    /// borrowed while later arguments run, and the compiler refuses one that changes it.
    fn call_arguments(&mut self, exprs: Vec<&Expr>, eager: usize) -> Vec<Value> {
        let (mut values, mut guards) = (Vec::new(), Vec::new());
        for (position, expr) in exprs.iter().enumerate() {
            if position >= eager && self.is_function(expr) {
                values.push(Value::constant(self.function_argument(expr), Form::Settled, 0));
                continue;
            }
            let (value, later) = (self.expr(expr), &exprs[position + 1..]);
            let is_overtaken = self.any_has_steps(later) && !later.iter().all(|later| is_simple(later));
            let is_borrow =
                matches!(expr, Expr::Closure(_)) || (matches!(expr, Expr::Reference(_)) && is_named_outright(expr));
            let may_change_later =
                !is_simple(expr) && later.iter().any(|later| self.any_has_steps(&[later]) && !is_named_outright(later));
            values.push(match value.form {
                Form::Pending if (is_overtaken || may_change_later) && !is_borrow => self.evaluated(value),
                Form::Changeable if is_overtaken => {
                    let guard = self.fresh("guard");
                    self.emit(quote_spanned!(expr.span()=> let #guard = &#value;));
                    guards.push(guard);
                    value
                }
                _ => value,
            });
        }
        if !guards.is_empty() {
            let runtime = runtime(Span::mixed_site());
            self.emit(quote!(#runtime::unchanged((#(#guards,)*));));
        }
        values
    }

    fn called(&mut self, code: TokenStream, inputs: &[Value], weight: TokenStream, span: Span) -> Value {
        let (name, derivative) = (self.fresh("value"), self.fresh("derivative"));
        self.emit(quote!(let (#name, #derivative) = #code;));
        self.keep(&derivative);
        if self.depth() == 0 {
            self.weights.push(weight);
        }
        self.applied(&name, &derivative, inputs, span)
    }
}

fn is_associated(callee: &ExprPath) -> bool {
    callee.qself.is_some() || owner_of(callee).is_some()
}

/// What to write in place of a call through one of the standard library's traits, which have no companions.
fn plain_spelling(callee: &ExprPath) -> Option<&'static str> {
    let (owner, name) = (owner_of(callee)?.to_string(), &callee.path.segments.last()?.ident);
    match owner.as_str() {
        _ if *name != owner.to_lowercase() => None,
        "Add" | "Sub" | "Mul" | "Div" | "Rem" | "Neg" => Some("write the operator"),
        "From" | "Into" => Some("convert a float with `as`"),
        "Clone" => Some("write `.clone()`"),
        _ => None,
    }
}

/// A path whose errors name the way out. See [`with_advice`](crate::differentiable::with_advice).
fn advised(path: &ExprPath, span: Span) -> TokenStream {
    let runtime = runtime(span);
    let advice = quote_spanned!(span=> mark_the_function_differentiable_or_give_it_a_rule_or_make_the_call_constant);
    quote_spanned!(span=> #runtime::#advice!(#path))
}

/// The type that holds a free function's companion, and the call's generic arguments.
fn free_function(callee: &ExprPath) -> (TokenStream, syn::PathArguments) {
    let mut callee = callee.clone();
    let last = callee.path.segments.last_mut().expect("a path has a segment");
    let (span, turbofish) = (last.ident.span(), std::mem::take(&mut last.arguments));
    (advised(&callee, span), turbofish)
}

/// `Type::f` has the companion `Type::derivative_of_f`, and a free `f` has `f::derivative`.
pub fn companion_path(callee: &ExprPath) -> TokenStream {
    if !is_associated(callee) {
        let (owner, turbofish) = free_function(callee);
        return quote_spanned!(callee.span()=> <#owner>::derivative #turbofish);
    }
    let mut callee = callee.clone();
    let last = callee.path.segments.last_mut().expect("a path has a segment");
    last.ident = companion(&last.ident);
    let span = last.ident.span();
    // Where a trait has no such method, the compiler says only that the trait is not a type.
    let may_be_trait = callee.qself.is_none() && owner_of(&callee).is_some_and(|owner| owner != "Self");
    if may_be_trait { advised(&callee, span) } else { quote!(#callee) }
}

/// Whether an expression is a variable, a field of one or a borrow of either, with nothing to work out.
fn is_named_outright(expr: &Expr) -> bool {
    match without_parentheses(expr) {
        Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Reference(syn::ExprReference { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr: inner, .. }) => is_named_outright(inner),
        other => matches!(other, Expr::Path(_)),
    }
}
