//! Operators and casts. The user's own operator computes the value, so literals infer as they do in the plain body.

use super::Lower;
use super::value::{ANY_DEPTH, Form, Value};
use crate::differentiable::linear::Step;
use crate::differentiable::syntax::assigns;
use crate::names::runtime;
use crate::signature::is_discrete;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr};

/// The table's formula for an operator, and for each side's slope, the operands that it reads.
fn formula(operator: &BinOp) -> Option<(&'static str, [[bool; 2]; 2])> {
    const NEITHER: [bool; 2] = [false, false];
    const LEFT: [bool; 2] = [true, false];
    const RIGHT: [bool; 2] = [false, true];
    const BOTH: [bool; 2] = [true, true];
    Some(match operator {
        BinOp::Add(_) | BinOp::AddAssign(_) => ("Add", [NEITHER, NEITHER]),
        BinOp::Sub(_) | BinOp::SubAssign(_) => ("Sub", [NEITHER, NEITHER]),
        BinOp::Mul(_) | BinOp::MulAssign(_) => ("Mul", [RIGHT, LEFT]),
        BinOp::Div(_) | BinOp::DivAssign(_) => ("Div", [RIGHT, BOTH]),
        BinOp::Rem(_) | BinOp::RemAssign(_) => ("Rem", [NEITHER, BOTH]),
        _ => return None,
    })
}

impl Lower {
    pub fn binary(&mut self, binary: &syn::ExprBinary) -> Value {
        let syn::ExprBinary { left, op, right, .. } = binary;
        if assigns(op) {
            return self.compound_assignment(binary);
        }
        if formula(op).is_none() {
            return self.discrete(&Expr::Binary(binary.clone()));
        }
        let operands = self.operands(&[left, right]);
        let [left, right] = [&operands[0], &operands[1]];
        if left.source.is_none() && right.source.is_none() {
            return Value::constant(quote!(((#left) #op (#right))), Form::Pending, ANY_DEPTH);
        }
        let (sides, derivative) = self.derivative_of(op, [left, right]);
        let (name, [left, right]) = (self.fresh("value"), &sides);
        self.emit(quote!(let #name = #left #op #right;));
        self.operator_step(&quote!(#name), derivative, &sides, op.span())
    }

    pub fn negation(&mut self, minus: syn::Token![-], operand: &Expr) -> Value {
        let (value, name, span) = (self.operand(operand), self.fresh("value"), minus.span);
        if value.source.is_none() {
            return Value::constant(quote!((#minus #value)), Form::Pending, ANY_DEPTH);
        }
        let (runtime, outline) = (runtime(span), self.kept(&value, &value, false, span));
        self.emit(quote!(let #name = #minus #value;));
        let derivative = quote_spanned!(span=> &#runtime::operator(#runtime::table::Sub, #outline, #outline));
        self.operator_step(&quote!(#name), derivative, &[Value::nothing(), value], span)
    }

    /// Saves what the active sides' slopes read. Returns the operands, evaluated, and the derivative's expression.
    pub fn derivative_of(&mut self, operator: &BinOp, operands: [&Value; 2]) -> ([Value; 2], TokenStream) {
        let (span, (name, reads)) = (operator.span(), formula(operator).expect("the caller checked the operator"));
        let sides = operands.map(|operand| self.evaluated(operand.clone()));
        if syn::parse2::<syn::LitFloat>(operands[1].code.clone()).is_ok_and(|literal| literal.suffix().is_empty()) {
            let (runtime, [left, right]) = (runtime(span), &sides);
            self.emit(quote_spanned!(span=> #runtime::settle(&#left, &#right);));
        }
        let [left, right] = [0, 1].map(|side| {
            let is_read = (0..2).any(|slope| sides[slope].source.is_some() && reads[slope][side]);
            self.kept(operands[side], &sides[side], is_read, span)
        });
        let (runtime, name) = (runtime(span), Ident::new(name, span));
        (sides, quote_spanned!(span=> &#runtime::operator(#runtime::table::#name, #left, #right)))
    }

    pub fn is_arithmetic(operator: &BinOp) -> bool {
        formula(operator).is_some()
    }

    /// Keeps as little of an operand as will do, and returns the sweeps' reference to it.
    fn kept(&mut self, written: &Value, value: &Value, is_read: bool, span: Span) -> TokenStream {
        let runtime = runtime(span);
        // Every token that an error can point at is the operator's, so a type that is no operand is reported once.
        let operand = Ident::new("__operand", span);
        let keep = |part| quote_spanned!(span=> match &#value { #operand => #runtime::Operand::#part(#operand) });
        let [whole, outline] = ["whole", "outline"].map(|part| keep(Ident::new(part, span)));
        let saved = if !is_read {
            self.save(outline)
        } else if written.form == Form::Literal {
            let witness = self.save(quote!(#runtime::type_of(&#value)));
            return quote_spanned!(span=> &#runtime::again(#witness, #written));
        } else if value.depth < self.depth() {
            // The loop does not change it, so one copy serves every pass.
            let slot = self.frames[value.depth].slot(quote!(::core::default::Default::default()));
            self.emit(quote!(#slot = #whole;));
            return quote!(&#slot);
        } else {
            self.save(whole)
        };
        quote!(#saved)
    }

    pub fn operator_step(
        &mut self,
        result: &TokenStream,
        derivative: TokenStream,
        sides: &[Value; 2],
        span: Span,
    ) -> Value {
        let output = self.adjoint_of(result, span);
        let value = self.computed(&output, &output, sides[0].arguments() | sides[1].arguments());
        self.step(Step::Apply { derivative, output, inputs: sides.iter().map(Value::input).collect(), span });
        Value { code: result.clone(), depth: sides[0].depth.max(sides[1].depth).min(self.depth()), ..value }
    }

    pub fn cast(&mut self, cast: &syn::ExprCast) -> Value {
        if is_discrete(&cast.ty, &[]) && !matches!(*cast.ty, syn::Type::Reference(_)) {
            return self.certainly_discrete(&Expr::Cast(cast.clone()));
        }
        let (value, name, span, ty) = (self.operand(&cast.expr), self.fresh("value"), cast.as_token.span, &cast.ty);
        if value.source.is_none() {
            return Value::constant(quote!((#value as #ty)), Form::Pending, ANY_DEPTH);
        }
        let runtime = runtime(span);
        self.emit(quote!(let #name = #value as #ty;));
        let derivative = self.save(quote_spanned!(span=> #runtime::converted(&#value, &#name)));
        Value { depth: value.depth.min(self.depth()), ..self.applied(&name, &derivative, &[value], span) }
    }
}
