//! Code that runs as written.

use super::Lower;
use super::value::{ANY_DEPTH, Form, Value};
use crate::differentiable::syntax::{assigns, is_place, is_simple, jumps_out};
use crate::names::{local, runtime, same_tokens};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, parse_quote};

/// Methods that ask about a value and give no float. The compiler checks that.
pub const QUERIES: [&str; 21] = [
    "len",
    "is_empty",
    "is_some",
    "is_none",
    "is_ok",
    "is_err",
    "is_nan",
    "is_finite",
    "is_infinite",
    "is_sign_positive",
    "is_sign_negative",
    "size",
    "sizes",
    "dim",
    "numel",
    "dtype",
    "count",
    "any",
    "all",
    "contains",
    "is_multiple_of",
];

impl Lower {
    /// An expression that mentions no active variable, outside `constant!`.
    pub fn constant(&mut self, expr: &Expr) -> Value {
        if let Some(binding) = self.binding_of(expr) {
            return Value { code: expr.to_token_stream(), ..binding.value.clone() };
        }
        let form = match self.root_of(expr) {
            _ if self.is_literal(expr) => Form::Literal,
            Some(root) if is_place(expr) && root.is_deeply_fixed && self.depth_of(expr) != ANY_DEPTH => Form::Settled,
            // It is no variable, and a second mention of it would have no type.
            None if matches!(expr, Expr::Path(path) if path.path.is_ident("None")) => Form::Pending,
            _ if is_place(expr) => Form::Changeable,
            _ => Form::Pending,
        };
        let lender = self.root_of(expr).and_then(|root| root.value.lender.clone());
        Value { lender, ..Value::constant(self.as_written(expr), form, self.depth_of(expr)) }
    }

    /// The code itself. Each active variable that `constant!` could change stays borrowed while it runs.
    pub fn as_written(&self, expr: &Expr) -> TokenStream {
        let code = self.with_plain_calls(expr);
        let mut guarded = self.active_mentions(expr, true);
        guarded.retain(|name| {
            self.look_up(name).is_some_and(|binding| binding.is_mutable || binding.value.lender.is_some())
        });
        if guarded.is_empty() {
            return code;
        }
        let (runtime, guard, value) = (runtime(expr.span()), local("guard"), local("value"));
        quote_spanned!(expr.span()=> ({ let #guard = (#(&#guarded,)*); let #value = #code; #runtime::unchanged(#guard); #value }))
    }

    /// A function that came as an argument returns its derivative too, which code that runs as written drops.
    fn with_plain_calls(&self, expr: &Expr) -> TokenStream {
        struct PlainCalls<'a>(&'a Lower);
        impl VisitMut for PlainCalls<'_> {
            fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
                if let Ok(mut arguments) = call.parse_body_with(Punctuated::<Expr, syn::Token![,]>::parse_terminated) {
                    let written = arguments.clone();
                    arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
                    if !same_tokens(&arguments, &written) {
                        call.tokens = arguments.into_token_stream();
                    }
                }
            }

            fn visit_expr_mut(&mut self, expr: &mut Expr) {
                visit_mut::visit_expr_mut(self, expr);
                if let Expr::Call(syn::ExprCall { func, args, .. }) = expr
                    && self.0.binding_of(func).is_some_and(|binding| binding.is_function)
                {
                    let (runtime, arguments) = (runtime(func.span()), args.iter());
                    *expr = parse_quote!(#runtime::Callable::call(&#func, (#(#arguments,)*)).0);
                }
            }
        }
        let mut expr = expr.clone();
        if self.bindings.iter().any(|binding| binding.is_function) {
            PlainCalls(self).visit_expr_mut(&mut expr);
        }
        expr.into_token_stream()
    }

    /// A condition, an index or a count. It may read active values, and the compiler proves that it stores none.
    pub fn inert(&mut self, expr: &Expr) -> TokenStream {
        if jumps_out(expr) {
            return self
                .refuse(expr, "a jump inside a condition, an index or a count", "move it to a statement before")
                .code;
        }
        let mut expr = expr.clone();
        let operands: Vec<&mut Box<Expr>> = match &mut expr {
            Expr::Binary(binary) if !assigns(&binary.op) => vec![&mut binary.left, &mut binary.right],
            Expr::Range(range) => range.start.iter_mut().chain(&mut range.end).collect(),
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Let(syn::ExprLet { expr, .. }) => vec![expr],
            _ => return self.inert_operand(&expr),
        };
        for operand in operands {
            **operand = Expr::Verbatim(self.inert(operand));
        }
        expr.into_token_stream()
    }

    fn inert_operand(&self, expr: &Expr) -> TokenStream {
        let borrows_mutably = matches!(expr, Expr::Reference(borrow) if borrow.mutability.is_some());
        if !self.is_active(expr) {
            return self.as_written(expr);
        }
        let (runtime, code) = (runtime(expr.span()), self.with_plain_calls(expr));
        if is_simple(expr) && !borrows_mutably {
            return code;
        }
        quote_spanned!(expr.span()=> #runtime::only_reading(|| #code))
    }

    /// An active expression whose type must turn out to hold no float.
    pub fn discrete(&mut self, expr: &Expr) -> Value {
        let (runtime, code) = (runtime(expr.span()), self.inert(expr));
        Value::constant(quote_spanned!(expr.span()=> #runtime::discrete(#code)), Form::Pending, ANY_DEPTH)
    }

    /// An active expression whose syntax shows that it gives no float.
    pub fn certainly_discrete(&mut self, expr: &Expr) -> Value {
        let code = self.inert(expr);
        Value::constant(quote!((#code)), Form::Pending, ANY_DEPTH)
    }
}
