//! Statements.

use super::Lower;
use super::value::{Form, Value};
use crate::differentiable::syntax::{
    bound_names, can_leave, identifiers, is_conditional, is_named, jumps_out, without_parentheses,
};
use crate::signature::is_discrete;
use quote::{ToTokens, quote};
use syn::visit::Visit;
use syn::{Expr, Item, Local, Pat, Stmt};

impl Lower {
    /// Lowers the statements of a block into the current one, and returns the value of its tail.
    pub fn statements(&mut self, statements: &[Stmt]) -> Value {
        for statement in statements {
            if let Stmt::Item(item) = statement {
                self.item(item);
            }
        }
        for (position, statement) in statements.iter().enumerate() {
            let (expr, has_semicolon) = match statement {
                Stmt::Item(_) => continue,
                Stmt::Local(local) => {
                    self.local(local);
                    continue;
                }
                Stmt::Expr(expr, semicolon) => (expr.clone(), semicolon.is_some()),
                Stmt::Macro(syn::StmtMacro { attrs, mac, semi_token }) => {
                    (Expr::Macro(syn::ExprMacro { attrs: attrs.clone(), mac: mac.clone() }), semi_token.is_some())
                }
            };
            if is_conditional(&expr) {
                self.conditional(&expr, has_semicolon);
            } else if !has_semicolon && position + 1 == statements.len() {
                return self.expr(&expr);
            } else {
                self.effect(&expr);
            }
            if let Expr::Macro(call) = &expr
                && !is_named(&call.mac.path, super::expression::REPORTS)
            {
                self.doubt(&identifiers(&call.mac.tokens));
            }
        }
        Value::nothing()
    }

    /// An expression whose value is dropped.
    pub fn effect(&mut self, expr: &Expr) {
        let value = self.expr(expr);
        if !value.code.is_empty() {
            self.emit(quote!(#value;));
        }
    }

    /// A statement under `#[cfg]`. The macro cannot see whether it is kept, so it must not matter to the gradient.
    fn conditional(&mut self, expr: &Expr, has_semicolon: bool) {
        let is_report = matches!(expr, Expr::Macro(call) if is_named(&call.mac.path, super::expression::REPORTS));
        if (self.is_active(expr) && !is_report) || jumps_out(expr) {
            self.refuse(expr, "code under `#[cfg]`", "write `if cfg!(..) { .. }`");
        }
        let semicolon = has_semicolon.then(|| quote!(;));
        self.emit(quote!(#expr #semicolon));
    }

    fn item(&mut self, item: &Item) {
        struct Names<'a>(&'a mut Vec<syn::Ident>);
        impl Visit<'_> for Names<'_> {
            fn visit_ident(&mut self, ident: &syn::Ident) {
                self.0.push(ident.clone());
            }
        }
        match item {
            Item::Macro(syn::ItemMacro { ident: Some(name), .. }) => {
                self.refuse(name, "a macro that is defined here, as it could use any variable", "define it outside");
            }
            Item::Fn(function)
                if !function.attrs.iter().any(|attribute| is_named(attribute.path(), &["differentiable"])) =>
            {
                self.plain_functions.push(function.sig.ident.clone());
            }
            _ => Names(&mut self.items).visit_item(item),
        }
        self.emit(item.to_token_stream());
    }

    fn local(&mut self, local: &Local) {
        let Local { attrs, pat, init, .. } = local;
        if is_conditional(local) {
            let hides =
                bound_names(pat).iter().any(|name| self.look_up(name).is_some_and(|old| old.value.source.is_some()));
            if hides || init.as_ref().is_some_and(|init| self.is_active(&init.expr) || jumps_out(&init.expr)) {
                self.refuse(local, "code under `#[cfg]`", "write `if cfg!(..) { .. }`");
            }
            // If it is configured away, its names mean what they did before.
            if bound_names(pat).iter().any(|name| self.look_up(name).is_some()) {
                self.emit(local.to_token_stream());
                return self.doubt(&bound_names(pat));
            }
        }
        let Some(init) = init else {
            self.emit(local.to_token_stream());
            return self.bind_ahead(pat);
        };
        let (bare, is_count) = match pat {
            Pat::Type(typed) => {
                (&*typed.pat, is_discrete(&typed.ty, &[]) && !matches!(*typed.ty, syn::Type::Reference(_)))
            }
            _ => (pat, false),
        };
        // A tuple that is taken apart at once is never built, so each name keeps what is known of its part.
        let mut pairs = Vec::new();
        let layout = paired(bare, &init.expr, &mut pairs);
        if matches!(layout, Layout::Tuple(_)) && init.diverge.is_none() && !is_count {
            let parts = self.operands(&pairs.iter().map(|&(_, part)| part).collect::<Vec<_>>());
            let tuple = layout.filled(&parts);
            self.emit(quote!(#(#attrs)* let #pat = #tuple;));
            return pairs.iter().zip(&parts).for_each(|((name, _), part)| self.bind(name, part));
        }
        let value = match is_count && self.is_active(&init.expr) && !jumps_out(&init.expr) {
            true => self.certainly_discrete(&init.expr),
            false => self.expr(&init.expr),
        };
        let Some((_, otherwise)) = &init.diverge else {
            self.emit(quote!(#(#attrs)* let #pat = #value;));
            let (first, is_state) =
                (self.bindings.len(), matches!(&*init.expr, Expr::Reference(borrow) if borrow.mutability.is_some()));
            self.bind(pat, &value);
            return self.bindings[first..].iter_mut().for_each(|binding| binding.is_state = is_state);
        };
        let leaves = can_leave(|jumps| jumps.visit_expr(otherwise));
        self.around_jumps(leaves, |this| {
            let otherwise = this.in_arm(|this| this.branch(otherwise).into_tail());
            let value = if value.form == Form::Pending { quote!((#value)) } else { quote!(#value) };
            this.emit(quote!(#(#attrs)* let #pat = #value else { #otherwise };));
        });
        self.bind(pat, &value);
    }
}

/// How the parts of a nest of tuples fit together.
enum Layout {
    Part(usize),
    Tuple(Vec<Layout>),
}

impl Layout {
    fn filled(&self, parts: &[Value]) -> proc_macro2::TokenStream {
        match self {
            Layout::Part(position) => parts[*position].to_token_stream(),
            Layout::Tuple(elements) => {
                let elements = elements.iter().map(|element| element.filled(parts));
                quote!((#(#elements,)*))
            }
        }
    }
}

/// Lists each part of a pattern with its part of an expression, as deep as both are written as tuples.
fn paired<'a>(pattern: &'a Pat, expr: &'a Expr, pairs: &mut Vec<(&'a Pat, &'a Expr)>) -> Layout {
    if let (Pat::Tuple(names), Expr::Tuple(tuple)) = (pattern, without_parentheses(expr))
        && names.elems.len() == tuple.elems.len()
        && !names.elems.iter().any(|name| matches!(name, Pat::Rest(_)))
    {
        return Layout::Tuple(
            names.elems.iter().zip(&tuple.elems).map(|(name, part)| paired(name, part, pairs)).collect(),
        );
    }
    pairs.push((pattern, expr));
    Layout::Part(pairs.len() - 1)
}
