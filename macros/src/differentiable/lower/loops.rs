//! Loops. Each pass keeps a record, unless the loop is short enough to unroll.

use super::Lower;
use super::control::Kind;
use super::value::Value;
use crate::differentiable::linear::Passes;
use crate::differentiable::syntax::{can_leave, jumps_out};
use crate::names::runtime;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::visit::Visit;
use syn::{Expr, Pat, parse_quote};

impl Lower {
    /// `loop` and `while`.
    pub fn open_loop(&mut self, whole: &Expr) -> Value {
        match whole {
            Expr::While(syn::ExprWhile { label, cond, body, .. }) if has_let(cond) || jumps_out(cond) => {
                self.open_loop(&parse_quote!(#label loop { if #cond #body else { break; } }))
            }
            Expr::While(syn::ExprWhile { label, cond, body, .. }) => {
                let condition = self.inert(cond);
                self.around_jumps(jumps_out(whole), |this| {
                    let (code, _) =
                        this.repeat(label, None, quote!(while #condition), false, |this, _| this.body(body));
                    this.emit(quote!(#code;));
                });
                Value::nothing()
            }
            Expr::Loop(syn::ExprLoop { label, body, loop_token, .. }) => {
                self.joined(jumps_out(whole), loop_token.span, |this, result| {
                    this.repeat(label, Some(result), quote!(loop), false, |this, _| this.body(body))
                })
            }
            _ => unreachable!("the caller matched a loop"),
        }
    }

    /// A block whose value is `()`.
    pub fn body(&mut self, body: &syn::Block) {
        let tail = self.statements(&body.stmts);
        if !tail.code.is_empty() {
            self.emit(quote!(#tail;));
        }
    }

    /// A loop that keeps one record per pass. `body` gets the name that the pass's number has in the sweeps.
    /// Every run of an inner loop adds to one trail, so a nest allocates once.
    pub fn repeat(
        &mut self,
        written: &Option<syn::Label>,
        result: Option<&Ident>,
        head: TokenStream,
        is_reserved: bool,
        body: impl FnOnce(&mut Self, &Ident),
    ) -> (TokenStream, u64) {
        let (trail, pass, fence) = (self.fresh("trail"), self.fresh("pass"), self.fresh_label());
        let push = push_function(is_reserved);
        self.trails.push(trail.clone());
        let count = (self.depth() > 0).then(|| self.frame().slot(quote!(0_usize)));
        let label = self.enter(Kind::Loop, written, result);
        let (code, mut frame, segment) = self.in_frame(|this| {
            let ((record, slots), count) = (this.frame().names(), count.iter());
            this.frame().keep = quote!(#push(&mut #trail, (#record, #slots)); #(#count += 1;)*);
            body(this, &pass);
            TokenStream::new()
        });
        let passes = count.map_or(Passes::Whole(trail.clone()), |count| Passes::Counted(trail, count));
        self.repetition(passes, pass, &mut frame, segment);
        // A jump that a macro hides would skip the record. Inside a labelled block, it does not compile.
        let (declarations, keep) = (frame.declarations(), &frame.keep);
        (quote!(#label: #head { #fence: { #declarations #code #keep } }), self.leave())
    }

    /// `for i in 0..4` and the like become one block per pass, which spares a small inner loop its trail.
    pub fn unrolled(&mut self, for_loop: &syn::ExprForLoop) -> Option<Value> {
        const MOST_PASSES: usize = 8;
        const MOST_COPIES: usize = 16;
        let bound = |bound: &Option<Box<Expr>>| match bound.as_deref()? {
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) if number.suffix().is_empty() => {
                number.base10_parse::<usize>().ok()
            }
            _ => None,
        };
        let (Expr::Range(range), Pat::Ident(_) | Pat::Wild(_)) = (&*for_loop.expr, &*for_loop.pat) else { return None };
        let end = bound(&range.end)?.checked_add(usize::from(matches!(range.limits, syn::RangeLimits::Closed(_))))?;
        let (passes, copies) = (bound(&range.start)?..end, self.copies);
        let fits = (1..=MOST_PASSES).contains(&passes.len()) && copies * passes.len() <= MOST_COPIES;
        if !fits || can_leave(|jumps| jumps.visit_block(&for_loop.body)) {
            return None;
        }
        self.copies *= passes.len();
        for pass in passes.map(proc_macro2::Literal::usize_unsuffixed) {
            let (pattern, fence) = (&for_loop.pat, self.fresh_label());
            let code = self.in_block(|this| {
                this.emit(quote!(let #pattern = #pass;));
                this.bind(pattern, &Value { index: Some(quote!(#pass)), ..Value::nothing() });
                this.body(&for_loop.body);
                TokenStream::new()
            });
            self.emit(quote!(#fence: { #code };));
        }
        self.copies = copies;
        Some(Value::nothing())
    }
}

/// The function that adds to a vector, which may have room already.
pub fn push_function(is_reserved: bool) -> TokenStream {
    let runtime = runtime(Span::mixed_site());
    if is_reserved { quote!(#runtime::push_reserved) } else { quote!(::std::vec::Vec::push) }
}

fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(binary) => has_let(&binary.left) || has_let(&binary.right),
        other => matches!(other, Expr::Let(_)),
    }
}
