//! Methods that run a closure over every item, written out as loops.

use super::Lower;
use super::iterate::{Position, Strand, is_iterator};
use super::scope::Binding;
use super::value::{ANY_DEPTH, Form, Value};
use crate::differentiable::linear::{Passes, Place, Step};
use crate::differentiable::syntax::{bound_names, jumps_out, without_parentheses};
use crate::names::{local, runtime};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, parse_quote, parse_quote_spanned};

impl Lower {
    /// The call of a closure or of a named function, written out.
    pub fn applied_to(&mut self, function: &Expr, arguments: &[&Expr]) -> Expr {
        let Expr::Closure(syn::ExprClosure { inputs, body, output, capture, .. }) = function else {
            return parse_quote_spanned!(function.span()=> #function(#(#arguments),*));
        };
        let is_own = |binding: &Binding| inputs.iter().flat_map(bound_names).any(|name| binding.is_spelled(&name));
        if capture.is_some() && self.mentioned(body).iter().any(|binding| binding.is_mutable && !is_own(binding)) {
            self.refuse(
                capture,
                "a `move` closure that copies a `mut` variable",
                "copy the variable with `let`, and remove `move`",
            );
        }
        if jumps_out(body) {
            self.refuse(body, "a jump out of a closure", "use a `for` loop");
        }
        let (patterns, types): (Vec<_>, Vec<_>) = inputs
            .iter()
            .map(|input| match input {
                syn::Pat::Type(typed) => (&*typed.pat, (*typed.ty).clone()),
                other => (other, parse_quote!(_)),
            })
            .unzip();
        let (result, annotation) = (
            self.fresh("value"),
            match output {
                syn::ReturnType::Type(_, ty) => quote!(: #ty),
                syn::ReturnType::Default => quote!(),
            },
        );
        match (&patterns[..], &types[..], arguments) {
            ([pattern], [ty], [argument]) => {
                parse_quote!({ let #pattern: #ty = #argument; let #result #annotation = #body; #result })
            }
            _ => {
                parse_quote!({ let (#(#patterns,)*): (#(#types,)*) = (#(#arguments,)*); let #result #annotation = #body; #result })
            }
        }
    }

    /// A method that consumes an iterator, as a loop; or `map` on an array or an `Option`.
    pub fn iteration(&mut self, call: &ExprMethodCall) -> Option<Value> {
        let ExprMethodCall { receiver, method, turbofish, args, .. } = call;
        let arguments: Vec<_> = args.iter().collect();
        if let ("map", [Expr::Closure(closure)], false) =
            (method.to_string().as_str(), &arguments[..], is_iterator(receiver))
        {
            return Some(self.elementwise(Some(receiver), closure, |body| quote!(.#method(#body))));
        }
        let is_mapped = matches!(without_parentheses(receiver), Expr::MethodCall(inner) if inner.method == "map" && !inner.args.is_empty());
        let consumes = ["sum", "product", "fold", "collect", "for_each"].iter().any(|name| method == name);
        if !(is_iterator(receiver) || (is_mapped && consumes)) {
            let starts = ["iter", "iter_mut", "into_iter"].iter().any(|name| method == name);
            return starts.then(|| self.refuse(method, "an iterator that is kept for later", CONSUMERS));
        }
        self.chain_count += 1;
        let (span, total, item) = (method.span(), local(&format!("total{}", self.chain_count)), self.fresh("item"));
        let mut pattern = quote!(#item);
        let (runtime, annotation) = (runtime(span), turbofish.iter().flat_map(|turbofish| turbofish.args.first()));
        let (start, update): (Expr, Expr) = match (method.to_string().as_str(), &arguments[..]) {
            ("sum", []) => (parse_quote!(#runtime::empty_sum()), parse_quote_spanned!(span=> #total += #item)),
            ("product", []) => (parse_quote!(#runtime::empty_product()), parse_quote_spanned!(span=> #total *= #item)),
            ("collect", []) => (parse_quote!(::std::vec::Vec::new()), parse_quote_spanned!(span=> #total.push(#item))),
            // A tuple of `&mut` items must be taken apart at once.
            ("for_each", [Expr::Closure(closure)])
                if closure.inputs.len() == 1 && matches!(closure.inputs[0], syn::Pat::Tuple(_)) =>
            {
                let (inputs, mut rest) = (&closure.inputs, closure.clone());
                (pattern, rest.inputs) = (quote!(#inputs), Default::default());
                (parse_quote!(()), self.applied_to(&Expr::Closure(rest), &[]))
            }
            ("for_each", [function]) => (parse_quote!(()), self.applied_to(function, &[&parse_quote!(#item)])),
            ("fold", [start, function]) => {
                let next = self.applied_to(function, &[&parse_quote!(#total), &parse_quote!(#item)]);
                ((*start).clone(), parse_quote!(#total = #next))
            }
            _ => return Some(self.refuse(method, &format!("an iterator chain that ends in `{method}`"), CONSUMERS)),
        };
        self.statements(&[parse_quote!(let mut #total #(: #annotation)* = #start;)]);
        self.each_item(
            &parse_quote!(for #pattern in (#receiver) { #update; }),
            (method == "collect").then_some(&total),
        );
        let mut value = self.expr(&parse_quote!(#total));
        value.source.iter_mut().for_each(|source| source.is_settled = true);
        Some(Value { form: Form::Settled, depth: self.depth(), ..value })
    }

    /// `array::from_fn`, or `map` on an array or an `Option`. The closure returns its record beside each element, so
    /// nothing is allocated.
    pub fn elementwise(
        &mut self,
        receiver: Option<&Expr>,
        closure: &syn::ExprClosure,
        call: impl FnOnce(TokenStream) -> TokenStream,
    ) -> Value {
        let span = closure.span();
        let sequence = receiver.map(|receiver| match self.expr(receiver) {
            value if value.form == Form::Changeable => self.snapshot(value, span),
            value => self.evaluated(value),
        });
        let ((result, kind), pass, item) = (self.adjoint_ahead(), self.fresh("pass"), self.fresh("item"));
        let body = self.applied_to(&Expr::Closure(closure.clone()), &[&parse_quote!(#item)]);
        let (element, mut arguments) = (self.fresh("value"), 0);
        let (code, mut frame, segment) = self.in_frame(|this| {
            let position = if sequence.is_some() { Position::Pass } else { Position::Counter(quote!(0)) };
            this.bind_strand(
                Strand { name: item.clone(), sequence: sequence.clone().unwrap_or_else(Value::nothing), position },
                &pass,
            );
            let value = this.branch(&body);
            arguments = value.arguments();
            if let Some(source) = value.place() {
                this.step(Step::Assign {
                    target: Place::variable(result.clone()).entry(&pass),
                    source: Some(source),
                    span,
                });
            }
            value.into_tail()
        });
        let (runtime, declarations, (head, slots)) = (runtime(Span::mixed_site()), frame.declarations(), frame.names());
        let call = call(quote!(|#item| { #declarations let #element = { #code }; (#element, (#head, #slots)) }));
        let (name, records) = (self.fresh("value"), self.fresh("records"));
        self.emit(quote_spanned!(span=> let (#name, #records) = #runtime::Unzip::unzip(#sequence #call);));
        self.keep(&records);
        self.repetition(Passes::Inline(records), pass, &mut frame, segment);
        self.pin(&kind, &if arguments == 0 { quote!(()) } else { quote!(#name) }, span);
        if arguments == 0 {
            Value::constant(name, Form::Settled, ANY_DEPTH)
        } else {
            self.computed(&name, &result, arguments)
        }
    }
}

pub const CONSUMERS: &str = "end the chain in `sum`, `product`, `fold`, `collect`, `for_each` or a `for` loop";
