//! Questions about syntax that need no knowledge of scope.

use proc_macro2::{Ident, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Lifetime, Pat, Path};

/// Whether a path ends in one of the names.
pub fn is_named(path: &Path, names: &[&str]) -> bool {
    path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
}

/// By Rust's conventions, a type, a variant or a constant, and not a function, a module or a variable.
pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

/// The trait or the type that a function's path goes through, if that is a plain name. A module is neither.
pub fn owner_of(callee: &syn::ExprPath) -> Option<&Ident> {
    match (callee.path.segments.iter().nth_back(1), callee.qself.as_ref().map(|qself| &*qself.ty)) {
        (None, Some(syn::Type::Path(ty))) => ty.path.segments.last().map(|last| &last.ident),
        (owner, _) => {
            owner.map(|owner| &owner.ident).filter(|&name| is_capitalised(name) || name == "f32" || name == "f64")
        }
    }
}

/// The names in a pattern that may declare a variable. One that is really a constant does no harm among them.
pub fn bound_names(pattern: &Pat) -> Vec<Ident> {
    struct Names(Vec<Ident>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            self.0.extend((pattern.ident != "None").then(|| pattern.ident.clone()));
            visit::visit_pat_ident(self, pattern);
        }
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0
}

pub fn identifiers(code: &impl ToTokens) -> Vec<Ident> {
    let within = |token| match token {
        TokenTree::Ident(ident) => vec![ident],
        TokenTree::Group(group) => identifiers(&group.stream()),
        _ => Vec::new(),
    };
    code.to_token_stream().into_iter().flat_map(within).collect()
}

pub fn without_parentheses(expr: &Expr) -> &Expr {
    if let Expr::Paren(inner) = expr { without_parentheses(&inner.expr) } else { expr }
}

/// Whether an expression names memory, and runs no code.
pub fn is_place(expr: &Expr) -> bool {
    match without_parentheses(expr) {
        Expr::Path(_) => true,
        Expr::Field(field) => is_place(&field.base),
        Expr::Index(index) => is_place(&index.expr) && is_simple(&index.index),
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => is_place(expr),
        _ => false,
    }
}

/// Whether evaluating an expression cannot change any variable.
pub fn is_simple(expr: &Expr) -> bool {
    match without_parentheses(expr) {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Unary(syn::ExprUnary { expr: inner, .. })
        | Expr::Cast(syn::ExprCast { expr: inner, .. })
        | Expr::Reference(syn::ExprReference { expr: inner, .. }) => is_simple(inner),
        Expr::Index(index) => is_simple(&index.expr) && is_simple(&index.index),
        Expr::Binary(binary) => !assigns(&binary.op) && is_simple(&binary.left) && is_simple(&binary.right),
        _ => false,
    }
}

pub fn assigns(operator: &BinOp) -> bool {
    let text = operator.to_token_stream().to_string();
    text.ends_with('=') && !matches!(operator, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Le(_) | BinOp::Ge(_))
}

/// Whether code starts with `#[cfg(..)]` or `#[cfg_attr(..)]`, among its attributes.
pub fn is_conditional(code: &impl ToTokens) -> bool {
    let tokens: Vec<_> = code.to_token_stream().into_iter().take(16).collect();
    let mut attributes = tokens.chunks_exact(2).map_while(|pair| match pair {
        [TokenTree::Punct(hash), TokenTree::Group(inner)] if hash.as_char() == '#' => inner.stream().into_iter().next(),
        _ => None,
    });
    attributes.any(|name| name.to_string().starts_with("cfg"))
}

/// Whether a `break`, `continue`, `return` or `?` can leave some code. `visit` walks that code.
pub fn can_leave(visit: impl FnOnce(&mut Jumps)) -> bool {
    let mut jumps = Jumps::default();
    visit(&mut jumps);
    jumps.found
}

pub fn jumps_out(expr: &Expr) -> bool {
    can_leave(|jumps| jumps.visit_expr(expr))
}

#[derive(Default)]
pub struct Jumps {
    loops: usize,
    labels: Vec<Lifetime>,
    found: bool,
}

impl Visit<'_> for Jumps {
    fn visit_expr(&mut self, expr: &Expr) {
        let (loops, labels) = (self.loops, self.labels.len());
        match expr {
            Expr::Closure(_) | Expr::Async(_) => return,
            Expr::Return(_) | Expr::Try(_) => self.found = true,
            Expr::Break(syn::ExprBreak { label, .. }) | Expr::Continue(syn::ExprContinue { label, .. }) => {
                self.found |= label.as_ref().map_or(loops == 0, |label| !self.labels.contains(label));
            }
            Expr::Block(syn::ExprBlock { label, .. }) => {
                self.labels.extend(label.iter().map(|label| label.name.clone()))
            }
            Expr::Loop(syn::ExprLoop { label, .. })
            | Expr::While(syn::ExprWhile { label, .. })
            | Expr::ForLoop(syn::ExprForLoop { label, .. }) => {
                if let Expr::ForLoop(for_loop) = expr {
                    self.visit_expr(&for_loop.expr);
                }
                self.loops += 1;
                self.labels.extend(label.iter().map(|label| label.name.clone()));
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
        self.loops = loops;
        self.labels.truncate(labels);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

/// Makes visible the grouping of what a `macro_rules!` put in. The compiler ignores it in code from a procedural macro.
pub struct ShowGroups;

impl VisitMut for ShowGroups {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr {
            let inner = group.expr.clone();
            let is_whole = matches!(*inner, Expr::Path(_) | Expr::Lit(_) | Expr::Call(_) | Expr::Closure(_));
            *expr = if is_whole { *inner } else { syn::parse_quote!((#inner)) };
        }
    }

    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        visit_mut::visit_type_mut(self, ty);
        if let syn::Type::Group(group) = ty {
            *ty = (*group.elem).clone();
        }
    }
}

/// Gives `self` another name, which unlike `self` can be bound again.
pub struct RenameSelf(pub Ident);

impl RenameSelf {
    fn renamed(&self, tokens: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
        let mut tokens = tokens.into_iter().peekable();
        let next = || {
            Some(match tokens.next()? {
                TokenTree::Ident(ident)
                    if ident == "self"
                        && !matches!(tokens.peek(), Some(TokenTree::Punct(colon)) if colon.as_char() == ':') =>
                {
                    self.at(&ident).into()
                }
                TokenTree::Group(group) => {
                    let mut renamed = proc_macro2::Group::new(group.delimiter(), self.renamed(group.stream()));
                    renamed.set_span(group.span());
                    renamed.into()
                }
                other => other,
            })
        };
        std::iter::from_fn(next).collect()
    }

    fn at(&self, mention: &Ident) -> Ident {
        Ident::new(&self.0.to_string(), self.0.span().located_at(mention.span()))
    }
}

impl VisitMut for RenameSelf {
    fn visit_expr_path_mut(&mut self, expr: &mut syn::ExprPath) {
        if let Some(mention) = expr.path.get_ident().filter(|ident| *ident == "self") {
            expr.path = self.at(mention).into();
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        call.tokens = self.renamed(std::mem::take(&mut call.tokens));
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// Where a body calls the free function `name`, or else `self.name(..)` or `Type::name(self, ..)`.
pub fn calls_itself(body: &syn::Block, name: &Ident, is_free: bool) -> Option<proc_macro2::Span> {
    struct Calls<'a>(&'a Ident, bool, Option<proc_macro2::Span>);
    impl Visit<'_> for Calls<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            let is_self = |expr: &Expr| matches!(expr, Expr::Path(path) if path.path.is_ident("self"));
            let callee = match expr {
                Expr::MethodCall(call) if !self.1 && is_self(&call.receiver) => Some(&call.method),
                Expr::Call(call) => match &*call.func {
                    Expr::Path(callee) if self.1 => callee.path.get_ident(),
                    Expr::Path(callee) if callee.qself.is_none() && callee.path.segments.len() > 1 => callee
                        .path
                        .segments
                        .last()
                        .map(|last| &last.ident)
                        .filter(|_| call.args.first().is_some_and(is_self)),
                    _ => None,
                },
                Expr::Closure(_) => return,
                _ => None,
            };
            self.2 = self.2.or(callee.filter(|callee| *callee == self.0).map(Ident::span));
            visit::visit_expr(self, expr);
        }
    }
    let mut calls = Calls(name, is_free, None);
    calls.visit_block(body);
    calls.2
}
