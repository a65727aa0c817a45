//! Rewrites a pointwise function's body over the abstract number, with its branches as selections.

use super::syntax::{assigns, is_capitalised, owner_of};
use crate::names::runtime;
use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Error, Expr, parse_quote, parse_quote_spanned};

const STEPS_OF_A_CALL: usize = 4;

pub struct Abstracted {
    number: Ident,
    /// The function's own name for its number type, if it is generic.
    own: Vec<Ident>,
    /// Both sides of a branch run, so neither may assign.
    in_branch: bool,
    /// A rough count of the work, in additions.
    pub steps: usize,
    pub faults: Vec<Error>,
}

impl Abstracted {
    pub fn new(number: Ident, own: Vec<Ident>) -> Self {
        Abstracted { number, own, in_branch: false, steps: 0, faults: Vec::new() }
    }

    pub fn is_number(&self, name: &Ident) -> bool {
        name == "f32" || name == "f64" || self.own.contains(name)
    }

    fn refuse(&mut self, at: impl ToTokens, what: &str) {
        let advice = "it is straight-line arithmetic with `let`, `if` .. `else` and calls of other pointwise functions";
        self.faults.push(Error::new_spanned(at, format!("a pointwise function cannot have {what}; {advice}")));
    }

    fn constant(&self, value: &impl ToTokens) -> Expr {
        let number = &self.number;
        parse_quote_spanned!(value.span()=> #number::of((#value) as f64))
    }

    /// A call of another pointwise function, or of a method of the number by its path, as in `Real::erf(x)`.
    fn call(&mut self, call: &syn::ExprCall) -> Option<Expr> {
        let Expr::Path(callee) = &*call.func else {
            self.refuse(&call.func, "a call of a computed function");
            return None;
        };
        let (name, number) = (&callee.path.segments.last()?.ident, self.number.clone());
        let (function, numbers) = match owner_of(callee) {
            None => (quote_spanned!(callee.span()=> <#callee>::formula), call.args.len()),
            Some(owner) if owner != "Real" && !self.is_number(owner) => {
                self.refuse(callee, "a call of another type's or trait's function");
                return None;
            }
            Some(_) if name == "from" => return Some(self.constant(call)),
            Some(_) if name == "of" => (quote!(#number::#name), 0),
            Some(_) if name == "powi" => (quote!(#number::#name), 1),
            Some(_) => (quote!(#number::#name), call.args.len()),
        };
        let mut arguments = call.args.clone();
        arguments.iter_mut().take(numbers).for_each(|argument| self.visit_expr_mut(argument));
        self.steps += if numbers > 0 { STEPS_OF_A_CALL } else { 0 };
        Some(parse_quote_spanned!(call.span()=> #function(#arguments)))
    }

    /// A comparison or a logical operator, on conditions that are the numbers 1 and 0.
    fn condition(&self, syn::ExprBinary { left, op, right, .. }: &syn::ExprBinary) -> Option<Expr> {
        let (span, one, runtime) = (op.span(), self.constant(&quote!(1.0)), runtime(op.span()));
        let of = quote_spanned!(span=> #runtime::Real);
        Some(match op {
            BinOp::Gt(_) => parse_quote_spanned!(span=> #of::is_above(#left, #right)),
            BinOp::Lt(_) => parse_quote_spanned!(span=> #of::is_above(#right, #left)),
            BinOp::Ge(_) => parse_quote_spanned!(span=> #of::is_at_least(#left, #right)),
            BinOp::Le(_) => parse_quote_spanned!(span=> #of::is_at_least(#right, #left)),
            BinOp::Eq(_) => parse_quote_spanned!(span=> #of::is_equal_to(#left, #right)),
            BinOp::Ne(_) => parse_quote_spanned!(span=> (#one - #of::is_equal_to(#left, #right))),
            BinOp::And(_) => parse_quote_spanned!(span=> ((#left) * (#right))),
            BinOp::Or(_) => parse_quote_spanned!(span=> #of::select(#left, #one, #right)),
            _ => return None,
        })
    }
}

impl VisitMut for Abstracted {
    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        let is_constant =
            path.segments.len() > 2 || path.segments.get(1).is_some_and(|next| is_capitalised(&next.ident));
        if let Some(first) = path.segments.first_mut().filter(|first| self.is_number(&first.ident) && !is_constant) {
            first.ident = self.number.clone();
        }
        visit_mut::visit_path_mut(self, path);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.refuse(call, "a macro");
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let in_branch = self.in_branch;
        match expr {
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Float(_), .. }) | Expr::Cast(_) => {
                return *expr = self.constant(expr);
            }
            Expr::Path(path) if path.path.segments.last().is_some_and(|last| is_capitalised(&last.ident)) => {
                return *expr = self.constant(expr);
            }
            Expr::MethodCall(call) if call.method == "powi" => return self.visit_expr_mut(&mut call.receiver),
            Expr::Index(index) => return self.visit_expr_mut(&mut index.expr),
            Expr::ForLoop(for_loop) => return self.visit_block_mut(&mut for_loop.body),
            Expr::Call(call) => {
                if let Some(abstracted) = self.call(call) {
                    *expr = abstracted;
                }
                return;
            }
            Expr::Assign(_) if in_branch => self.refuse(&expr, "an assignment inside `if`"),
            Expr::Binary(binary) if in_branch && assigns(&binary.op) => self.refuse(&expr, "an assignment inside `if`"),
            Expr::If(branch) if branch.else_branch.is_none() => return self.refuse(&expr, "an `if` with no `else`"),
            Expr::If(_) => self.in_branch = true,
            Expr::While(_)
            | Expr::Loop(_)
            | Expr::Match(_)
            | Expr::Return(_)
            | Expr::Break(_)
            | Expr::Continue(_)
            | Expr::Closure(_) => {
                return self.refuse(&expr, "this kind of expression");
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
        self.in_branch = in_branch;
        self.steps += match expr {
            Expr::MethodCall(_) => STEPS_OF_A_CALL,
            _ => usize::from(matches!(expr, Expr::Binary(_))),
        };
        let one = self.constant(&quote!(1.0));
        match expr {
            Expr::Binary(binary) => self.condition(binary).into_iter().for_each(|condition| *expr = condition),
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Not(_), expr: inner, .. }) => {
                *expr = parse_quote!((#one - (#inner)))
            }
            Expr::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, otherwise)), .. }) => {
                let runtime = runtime(Span::mixed_site());
                *expr = parse_quote!(#runtime::Real::select(#cond, #then_branch, #otherwise));
            }
            _ => {}
        }
    }
}
