//! Variables in scope, and questions about what a piece of code mentions.

use super::Lower;
use super::value::{ANY_DEPTH, Form, Value};
use crate::differentiable::syntax::{bound_names, identifiers, is_named};
use proc_macro2::Ident;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Expr, Pat, Stmt};

/// Tells one declaration from another, in the same way on every pass.
pub type Key = String;

/// A name as the compiler resolves it. Two that are spelled alike differ if a `macro_rules!` wrote one of them.
#[derive(Clone, PartialEq)]
struct Name {
    text: String,
    hygiene: String,
}

impl Name {
    fn of(ident: &Ident) -> Name {
        // Stable Rust shows a span's syntax context only in its debug form, `#context bytes(start..end)`.
        let span = format!("{:?}", ident.span());
        let hygiene = span.split_once(" bytes(").map_or("", |(context, _)| context).to_owned();
        Name { text: ident.unraw().to_string(), hygiene }
    }
}

pub struct Binding {
    name: Name,
    pub key: Key,
    /// What a mention of it lowers to, apart from its code.
    pub value: Value,
    pub is_mutable: bool,
    /// Whether its fields and entries cannot change either, as they could behind a `&mut`.
    pub is_deeply_fixed: bool,
    pub is_function: bool,
    /// Whether it is known to be a `&mut`.
    pub is_state: bool,
    /// For `let x;`, the witness that each assignment ties to its type.
    pub unpinned: Option<Ident>,
    /// For the vector that a loop collects into, the index of the next push, and whether room for it is reserved.
    pub next_index: Option<(Ident, bool)>,
}

impl Binding {
    pub fn is_spelled(&self, ident: &Ident) -> bool {
        ident.unraw() == self.name.text
    }

    /// The variable that a write to this one changes, if it can be written to.
    pub fn owner(&self) -> Option<Key> {
        self.value.lender.clone().or(self.is_mutable.then(|| self.key.clone()))
    }

    pub fn key_of(ident: &Ident) -> Key {
        format!("{} {:?}", ident.unraw(), ident.span())
    }

    pub fn new(ident: &Ident, value: Value, is_mutable: bool) -> Binding {
        Binding {
            name: Name::of(ident),
            key: Binding::key_of(ident),
            is_deeply_fixed: !is_mutable && value.source.is_some() && value.form != Form::Loan,
            value,
            is_mutable,
            is_function: false,
            is_state: false,
            unpinned: None,
            next_index: None,
        }
    }
}

impl Lower {
    pub fn look_up(&self, ident: &Ident) -> Option<&Binding> {
        let name = Name::of(ident);
        let mut spelled_alike = self.bindings.iter().rev().filter(|binding| binding.name.text == name.text);
        // A macro that is defined inside another's expansion sees names of that outer context too.
        spelled_alike
            .clone()
            .find(|binding| binding.name == name)
            .or_else(|| spelled_alike.find(|_| name.hygiene != "#0"))
    }

    pub fn binding_of(&self, expr: &Expr) -> Option<&Binding> {
        match expr {
            Expr::Path(path) if path.qself.is_none() => self.look_up(path.path.get_ident()?),
            _ => None,
        }
    }

    /// The variable that a place is a part of.
    pub fn root_of(&self, place: &Expr) -> Option<&Binding> {
        match place {
            Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Index(syn::ExprIndex { expr: inner, .. })
            | Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr: inner, .. }) => self.root_of(inner),
            _ => self.binding_of(place),
        }
    }

    /// The active variables that an expression mentions. Those inside `constant!` count only if asked.
    pub fn active_mentions(&self, expr: &Expr, within_constants: bool) -> Vec<Ident> {
        let mut mentions = Mentions { lower: self, within_constants, shadowed: Vec::new(), found: Vec::new() };
        mentions.visit_expr(expr);
        mentions.found
    }

    /// Every variable whose name occurs in some code, active or not.
    pub fn mentioned(&self, code: &impl ToTokens) -> Vec<&Binding> {
        identifiers(code).iter().filter_map(|ident| self.look_up(ident)).collect()
    }

    /// Hidden code may have declared these names again, so nothing more is known of a constant by one of them.
    pub fn doubt(&mut self, names: &[Ident]) {
        for name in names {
            if self.look_up(name).is_some_and(|old| {
                old.owner().is_none() && old.value.source.is_none() && !old.is_function && !old.is_state
            }) {
                self.bindings.push(Binding::new(name, Value::constant(name, Form::Settled, self.depth()), false));
            }
        }
    }

    pub fn is_active(&self, expr: &Expr) -> bool {
        !self.active_mentions(expr, false).is_empty()
    }

    /// The innermost loop in which an inactive expression can change.
    pub fn depth_of(&self, expr: &Expr) -> usize {
        let deep = |base: &Expr| match self.root_of(base) {
            Some(root) if !root.is_deeply_fixed => ANY_DEPTH,
            _ => self.depth_of(base),
        };
        match expr {
            Expr::Lit(_) => 0,
            Expr::Path(_) if self.is_literal(expr) => 0,
            Expr::Path(_) => self.binding_of(expr).map_or(ANY_DEPTH, |binding| binding.value.depth),
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Cast(syn::ExprCast { expr, .. }) => self.depth_of(expr),
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => deep(expr),
            Expr::Unary(unary) => self.depth_of(&unary.expr),
            Expr::Binary(binary) => self.depth_of(&binary.left).max(self.depth_of(&binary.right)),
            Expr::Field(field) => deep(&field.base),
            Expr::Index(index) => deep(&index.expr).max(self.depth_of(&index.index)),
            Expr::Call(call) if call.args.len() == 1 && is_real_constant(&call.func) => self.depth_of(&call.args[0]),
            _ => ANY_DEPTH,
        }
    }

    /// Whether an expression is made of literals and constants that the sweeps can see as well.
    pub fn is_literal(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Lit(_) => true,
            Expr::Path(path) => {
                let is_local = path.path.segments.first().is_some_and(|first| self.items.contains(&first.ident));
                let last = path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
                !is_local && self.binding_of(expr).is_none() && last == last.to_uppercase()
            }
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Cast(syn::ExprCast { expr, .. }) => self.is_literal(expr),
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => self.is_literal(expr),
            Expr::Binary(binary) => self.is_literal(&binary.left) && self.is_literal(&binary.right),
            Expr::Call(call) => call.args.len() == 1 && is_real_constant(&call.func) && self.is_literal(&call.args[0]),
            _ => false,
        }
    }
}

/// Whether a path is `R::of`, for a type parameter with a one-letter name or one of our own making.
fn is_real_constant(function: &Expr) -> bool {
    let Expr::Path(path) = function else { return false };
    let names: Vec<_> = path.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    matches!(&names[..], [owner, name] if name == "of" && owner.trim_start_matches('_').len() == 1)
}

struct Mentions<'a> {
    lower: &'a Lower,
    within_constants: bool,
    shadowed: Vec<Name>,
    found: Vec<Ident>,
}

impl Mentions<'_> {
    fn mention(&mut self, ident: &Ident) {
        let is_active = self.lower.look_up(ident).is_some_and(|binding| binding.value.source.is_some());
        if is_active && !self.shadowed.contains(&Name::of(ident)) {
            self.found.push(ident.clone());
        }
    }

    fn shadow(&mut self, pattern: &Pat) {
        self.shadowed.extend(bound_names(pattern).iter().map(Name::of));
    }

    fn scoped(&mut self, body: impl FnOnce(&mut Self)) {
        let outer = self.shadowed.len();
        body(self);
        self.shadowed.truncate(outer);
    }
}

impl Visit<'_> for Mentions<'_> {
    fn visit_expr_path(&mut self, path: &syn::ExprPath) {
        path.path.get_ident().into_iter().for_each(|ident| self.mention(ident));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if self.within_constants || !is_named(&call.path, &["constant"]) {
            identifiers(&call.tokens).iter().for_each(|ident| self.mention(ident));
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_block(&mut self, block: &syn::Block) {
        self.scoped(|this| {
            for statement in &block.stmts {
                visit::visit_stmt(this, statement);
                // A `let` with an attribute may be configured away, so it hides nothing for sure.
                if let Stmt::Local(local) = statement
                    && local.attrs.is_empty()
                {
                    this.shadow(&local.pat);
                }
            }
        });
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        self.scoped(|this| {
            closure.inputs.iter().for_each(|input| this.shadow(input));
            this.visit_expr(&closure.body);
        });
    }

    fn visit_expr_for_loop(&mut self, for_loop: &syn::ExprForLoop) {
        self.visit_expr(&for_loop.expr);
        self.scoped(|this| {
            this.shadow(&for_loop.pat);
            this.visit_block(&for_loop.body);
        });
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.scoped(|this| {
            this.shadow(&arm.pat);
            visit::visit_arm(this, arm);
        });
    }
}
