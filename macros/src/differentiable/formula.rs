//! `#[differentiable(pointwise)]`: the same function over the abstract number, with its branches as selections.

use super::function::{Context, Function};
use super::options::Options;
use super::quiet;
use super::syntax::{assigns, is_capitalised, is_named};
use crate::names::runtime;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Error, Expr, Result, Type, parse_quote, parse_quote_spanned};

pub fn emit(function: &Function) -> Result<TokenStream> {
    let (runtime, written, number) = (runtime(Span::mixed_site()), &function.written, format_ident!("__R"));
    let own: Vec<_> = written.generics.type_params().map(|parameter| parameter.ident.clone()).collect();
    let mut abstracted = Abstracted { number: number.clone(), own, in_branch: false, steps: 0, faults: Vec::new() };
    for ty in function.parameters.iter().map(|parameter| &parameter.ty).chain([&function.output]) {
        if !matches!(ty, Type::Path(path) if path.path.get_ident().is_some_and(|name| abstracted.is_number(name))) {
            return Err(Error::new_spanned(ty, "a pointwise function takes and returns `f32`, `f64` or an `R: Real`"));
        }
    }
    if written.generics.params.len() > abstracted.own.len().min(1)
        || function.parameters.iter().any(|one| one.is_constant)
    {
        return Err(Error::new(
            written.ident.span(),
            "a pointwise function has no other generics and no `#[constant]`",
        ));
    }
    let mut body = function.body.clone().expect("a free function has a body");
    abstracted.visit_block_mut(&mut body);
    if let Some(faults) = abstracted.faults.into_iter().reduce(|mut all, fault| (all.combine(fault), all).1) {
        return Err(faults);
    }
    let patterns = function.parameters.iter().map(|parameter| &parameter.pattern);
    let mut signature: syn::Signature =
        parse_quote!(fn formula<#number: #runtime::Real>(#(#patterns: #number),*) -> #number);
    let context = Context::Impl { generics: Default::default(), of: None };
    let mut formula = Function::new(&[], &mut signature, Some(&body), Options::default(), context)?;
    formula.is_formula = true;
    let (companions, names, quiet) = (formula.companions(&parse_quote!(pub))?.items, formula.names(), quiet());
    let (name, title, count, cost) = (&written.ident, written.ident.to_string(), names.len(), abstracted.steps.max(1));
    Ok(quote! {
        #quiet
        impl #name {
            #[doc(hidden)]
            #[inline(always)]
            pub #signature #body
            #companions
        }

        #quiet
        impl #runtime::Formula<#count> for #name {
            #[inline(always)]
            fn value<#number: #runtime::Machine>([#(#names),*]: [#number; #count]) -> #number {
                Self::formula(#(#names),*)
            }
            #[inline(always)]
            fn unfolded<#number: #runtime::Real>([#(#names),*]: [#number; #count]) -> #number {
                Self::formula(#(#names),*)
            }
            #[inline(always)]
            fn slopes<#number: #runtime::Real>([#(#names),*]: [#number; #count], _: #number) -> [#number; #count] {
                #runtime::slopes_of(&Self::derivative_of_formula(#(#names),*).1).into()
            }
            fn op() -> &'static #runtime::Pointwise {
                static __OP: #runtime::Pointwise = #runtime::Pointwise::interleaved::<#name, #count>(#title, #cost);
                &__OP
            }
        }
    })
}

struct Abstracted {
    number: Ident,
    /// The function's own name for its number type, if it is generic.
    own: Vec<Ident>,
    /// Both sides of a branch run, so neither may assign.
    in_branch: bool,
    /// A rough count of the work, in additions.
    steps: usize,
    faults: Vec<Error>,
}

impl Abstracted {
    fn is_number(&self, name: &Ident) -> bool {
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

    /// A comparison or a logical operator, on conditions that are the numbers 1 and 0.
    fn condition(&self, syn::ExprBinary { left, op, right, .. }: &syn::ExprBinary) -> Option<Expr> {
        let (span, one) = (op.span(), self.constant(&quote!(1.0)));
        Some(match op {
            BinOp::Gt(_) => parse_quote_spanned!(span=> (#left).is_above(#right)),
            BinOp::Lt(_) => parse_quote_spanned!(span=> (#right).is_above(#left)),
            BinOp::Ge(_) => parse_quote_spanned!(span=> (#left).is_at_least(#right)),
            BinOp::Le(_) => parse_quote_spanned!(span=> (#right).is_at_least(#left)),
            BinOp::Eq(_) => parse_quote_spanned!(span=> (#left).is_equal_to(#right)),
            BinOp::Ne(_) => parse_quote_spanned!(span=> (#one - (#left).is_equal_to(#right))),
            BinOp::And(_) => parse_quote_spanned!(span=> ((#left) * (#right))),
            BinOp::Or(_) => parse_quote_spanned!(span=> (#left).select(#one, #right)),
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
            // The library's own, whose guards the kernels apply only to slopes.
            Expr::MethodCall(call) if call.method == "scale" || call.method == "chain" => {
                return self.refuse(&call.method, "a call of this method");
            }
            Expr::Index(index) => return self.visit_expr_mut(&mut index.expr),
            Expr::ForLoop(for_loop) => return self.visit_block_mut(&mut for_loop.body),
            Expr::Call(call) if matches!(&*call.func, Expr::Path(path) if is_named(&path.path, &["of"])) => {
                return self.visit_expr_mut(&mut call.func);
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
        self.steps += if matches!(expr, Expr::MethodCall(_) | Expr::Call(_)) {
            4
        } else {
            usize::from(matches!(expr, Expr::Binary(_)))
        };
        let one = self.constant(&quote!(1.0));
        match expr {
            Expr::Binary(binary) => self.condition(binary).into_iter().for_each(|condition| *expr = condition),
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Not(_), expr: inner, .. }) => {
                *expr = parse_quote!((#one - (#inner)))
            }
            Expr::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, otherwise)), .. }) => {
                *expr = parse_quote!((#cond).select(#then_branch, #otherwise));
            }
            Expr::Call(syn::ExprCall { func, .. }) => {
                if let Expr::Path(callee) = &**func
                    && callee.path.segments[0].ident != self.number
                {
                    **func = parse_quote_spanned!(callee.span()=> <#callee>::formula);
                }
            }
            _ => {}
        }
    }
}
