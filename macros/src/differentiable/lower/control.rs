//! Blocks, branches and jumps. The forward sweep keeps the user's control flow, and notes which way it went.

use super::Lower;
use super::pattern::binds;
use super::value::{ANY_DEPTH, Form, Value};
use crate::differentiable::linear::{Place, Step};
use crate::differentiable::syntax::{can_leave, is_conditional, jumps_out};
use crate::names::runtime;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Expr, Lifetime, parse_quote};

/// What a jump can leave.
pub struct Target {
    kind: Kind,
    /// The label that the user gave it, and ours.
    written: Option<Lifetime>,
    label: Lifetime,
    /// The adjoint of the value that it is left with, and the arguments that this depends on so far.
    result: Option<Ident>,
    arguments: u64,
    /// How many frames are open outside it.
    frames: usize,
}

#[derive(PartialEq)]
pub enum Kind {
    Function,
    Block,
    Loop,
}

impl Target {
    pub fn function(label: Lifetime, result: Ident) -> Target {
        Target { kind: Kind::Function, written: None, label, result: Some(result), arguments: 0, frames: 1 }
    }
}

impl Lower {
    /// Lowers a construct. If a jump can leave it, what was saved so far is stored first, and what follows may not run.
    pub fn around_jumps<R>(&mut self, can_jump: bool, construct: impl FnOnce(&mut Self) -> R) -> R {
        if can_jump {
            self.seal();
        }
        let result = construct(self);
        if can_jump {
            self.open_maybe();
        }
        result
    }

    pub fn assign_result(&mut self, result: &Ident, value: &Value) {
        if let Some(source) = value.place() {
            self.step(Step::Assign {
                target: Place::variable(result.clone()),
                source: Some(source),
                span: value.code.span(),
            });
        }
    }

    /// A construct whose value comes from one of several paths. `construct` gets the value's adjoint, and returns its
    /// code with the arguments that the value depends on.
    pub fn joined(
        &mut self,
        can_jump: bool,
        span: Span,
        construct: impl FnOnce(&mut Self, &Ident) -> (TokenStream, u64),
    ) -> Value {
        let ((result, kind), name) = (self.adjoint_ahead(), self.fresh("value"));
        let arguments = self.around_jumps(can_jump, |this| {
            let (code, arguments) = construct(this, &result);
            this.emit(quote!(let #name = #code;));
            arguments
        });
        if arguments == 0 {
            self.pin(&kind, &quote!(()), span);
            return Value::constant(name, Form::Settled, self.depth());
        }
        self.pin(&kind, &quote!(#name), span);
        self.computed(&name, &result, arguments)
    }

    /// The body of an arm, with no second block around one that is a block already.
    pub fn branch(&mut self, body: &Expr) -> Value {
        match body {
            Expr::Block(block) if block.label.is_none() && block.attrs.is_empty() => {
                self.statements(&block.block.stmts)
            }
            other => self.expr(other),
        }
    }

    fn tail_into(&mut self, result: &Ident, arguments: &mut u64, tail: Value) -> TokenStream {
        self.assign_result(result, &tail);
        *arguments |= tail.arguments();
        tail.into_tail()
    }

    pub fn block(&mut self, block: &syn::ExprBlock) -> Value {
        let has_jumps = can_leave(|jumps| jumps.visit_block(&block.block));
        self.joined(jumps_out(&Expr::Block(block.clone())), block.span(), |this, result| {
            let label = this.enter(Kind::Block, &block.label, Some(result));
            let mut arguments = 0;
            let body = |this: &mut Self| {
                let tail = this.statements(&block.block.stmts);
                this.tail_into(result, &mut arguments, tail)
            };
            let body = if has_jumps { this.in_arm(body) } else { this.in_block(body) };
            (quote!(#label: { #body }), arguments | this.leave())
        })
    }

    pub fn if_else(&mut self, branch: &syn::ExprIf) -> Value {
        let syn::ExprIf { cond, then_branch, else_branch, .. } = branch;
        let otherwise: Expr = else_branch.as_ref().map_or(parse_quote!({}), |(_, otherwise)| (**otherwise).clone());
        if let Expr::Let(syn::ExprLet { pat, expr, .. }) = &**cond {
            return self.match_arms(&parse_quote!(match (#expr) { #pat => #then_branch, _ => #otherwise }));
        }
        let can_jump = can_leave(|jumps| jumps.visit_expr_if(branch));
        self.joined(can_jump, branch.if_token.span, |this, result| {
            let (mut arguments, mut condition) = (0, TokenStream::new());
            let then = this.in_arm(|this| {
                condition = this.condition(cond);
                let tail = this.statements(&then_branch.stmts);
                this.tail_into(result, &mut arguments, tail)
            });
            if else_branch.is_none() {
                return (quote!(if #condition { #then }), 0);
            }
            let otherwise = this.in_arm(|this| {
                let tail = this.branch(&otherwise);
                this.tail_into(result, &mut arguments, tail)
            });
            (quote!(if #condition { #then } else { #otherwise }), arguments)
        })
    }

    /// A condition, which may be a chain with `let`s on constants. Their names are declared in the current block.
    fn condition(&mut self, condition: &Expr) -> TokenStream {
        match condition {
            Expr::Binary(syn::ExprBinary { left, op: op @ syn::BinOp::And(_), right, .. }) => {
                let (left, right) = (self.condition(left), self.condition(right));
                quote!(#left #op #right)
            }
            Expr::Let(test) => {
                if binds(&test.pat) && self.is_active(&test.expr) {
                    self.refuse(test, "this `let` inside a chain of conditions", "give it an `if let` of its own");
                }
                let code = self.inert(condition);
                self.bind(&test.pat, &Value::constant(quote!(), Form::Pending, ANY_DEPTH));
                code
            }
            _ => self.inert(condition),
        }
    }

    pub fn match_arms(&mut self, branch: &syn::ExprMatch) -> Value {
        let subject = if branch.arms.iter().any(|arm| binds(&arm.pat)) || jumps_out(&branch.expr) {
            self.expr(&branch.expr)
        } else {
            self.certainly_discrete(&branch.expr)
        };
        let can_jump = can_leave(|jumps| branch.arms.iter().for_each(|arm| jumps.visit_arm(arm)));
        self.joined(can_jump, branch.match_token.span, |this, result| {
            let (mut arguments, mut arms) = (0, Vec::new());
            for arm in &branch.arms {
                if is_conditional(arm) {
                    this.refuse(&arm.pat, "an arm under `#[cfg]`", "guard it with `if cfg!(..)`");
                }
                let (pattern, mut guard) = (&arm.pat, None);
                let body = this.in_arm(|this| {
                    this.bind(pattern, &subject);
                    guard = arm.guard.as_ref().map(|(keyword, test)| (*keyword, this.condition(test)));
                    let tail = this.branch(&arm.body);
                    this.tail_into(result, &mut arguments, tail)
                });
                let guard = guard.map(|(keyword, test)| quote!(#keyword #test));
                arms.push(quote!(#pattern #guard => { #body }));
            }
            (quote!(match #subject { #(#arms)* }), arguments)
        })
    }

    pub fn enter(&mut self, kind: Kind, written: &Option<syn::Label>, result: Option<&Ident>) -> Lifetime {
        let (label, written) = (self.fresh_label(), written.as_ref().map(|label| label.name.clone()));
        let (result, frames) = (result.cloned(), self.frames.len());
        self.targets.push(Target { kind, written, label: label.clone(), result, arguments: 0, frames });
        label
    }

    pub fn leave(&mut self) -> u64 {
        self.targets.pop().map_or(0, |target| target.arguments)
    }

    pub fn jump(&mut self, jump: &Expr) -> Value {
        let (written, operand) = match jump {
            Expr::Break(syn::ExprBreak { label, expr, .. }) => (label, expr),
            Expr::Continue(syn::ExprContinue { label, .. }) => (label, &None),
            Expr::Return(syn::ExprReturn { expr, .. }) => (&None, expr),
            _ => unreachable!("the caller matched a jump"),
        };
        let value = operand.as_ref().map_or(Value::nothing(), |operand| self.expr(operand));
        let is_target = |target: &Target| match (jump, written) {
            (Expr::Return(_), _) => target.kind == Kind::Function,
            (_, None) => target.kind == Kind::Loop,
            (_, Some(_)) => target.written == *written,
        };
        let Some(position) = self.targets.iter().rposition(is_target) else {
            return self.refuse(jump, "a jump out of a closure", "use a `for` loop");
        };
        self.targets[position].arguments |= value.arguments();
        let Target { label, result, frames, .. } = &self.targets[position];
        let (label, frames) = (label.clone(), *frames);
        if let Some(result) = result.clone() {
            self.assign_result(&result, &value);
        }
        let (value, name) = (value.into_tail(), self.fresh("never"));
        self.around_jumps(true, |this| {
            let ends: Vec<_> = this.frames[frames..].iter().rev().map(|frame| frame.keep.clone()).collect();
            let jump =
                if matches!(jump, Expr::Continue(_)) { quote!(continue #label) } else { quote!(break #label #value) };
            this.emit(quote!(#(#ends)* #jump;));
        });
        let runtime = runtime(name.span());
        Value::constant(quote!(#runtime::never()), Form::Pending, 0)
    }
}
