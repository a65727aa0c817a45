//! Where the forward sweep keeps what it saves.
//!
//! The function, and each pass of a loop, has a *frame*: the record of the segment that always runs, and a tuple of
//! slots for the segments that may not, the lengths of inner loops, and the values that those loops do not change.

use super::Lower;
use super::value::{Form, Source, Value};
use crate::differentiable::linear::{Part, Passes, Place, Reach, Segment, Step};
use crate::names::runtime;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Index;

pub struct Frame {
    head: Ident,
    slots: Ident,
    initial: Vec<TokenStream>,
    reaches: Vec<Reach>,
    /// The statement that ends a pass, for a frame that has a trail.
    pub keep: TokenStream,
}

impl Frame {
    pub fn names(&self) -> (&Ident, &Ident) {
        (&self.head, &self.slots)
    }

    pub fn declarations(&self) -> TokenStream {
        let Frame { head, slots, initial, .. } = self;
        quote!(let #head; let mut #slots = (#(#initial,)*);)
    }

    pub fn slot(&mut self, initial: TokenStream) -> TokenStream {
        let (slots, index) = (&self.slots, Index::from(self.initial.len()));
        self.initial.push(initial);
        quote!(#slots.#index)
    }
}

/// A segment that is being filled.
pub struct Open {
    segment: Segment,
    home: Home,
    /// Its record has been stored, because a jump may come next.
    is_sealed: bool,
}

enum Home {
    Variable(Ident),
    Slot(TokenStream),
}

impl Lower {
    pub fn depth(&self) -> usize {
        self.frames.len() - 1
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the function has a frame")
    }

    fn segment(&mut self) -> &mut Segment {
        &mut self.segments.last_mut().expect("the function has a segment").segment
    }

    pub fn step(&mut self, step: Step) {
        self.step_count += usize::from(self.depth() == 0 && matches!(step, Step::Apply { .. }));
        self.segment().steps.push(step);
    }

    /// Puts a variable of the forward sweep in the record. In the other sweeps its name is a reference to it.
    pub fn keep(&mut self, name: &Ident) {
        self.segment().saved.push(name.clone());
    }

    pub fn save(&mut self, code: TokenStream) -> Ident {
        let name = self.fresh("saved");
        self.emit(quote!(let #name = #code;));
        self.keep(&name);
        name
    }

    pub fn declare(&mut self, zero: TokenStream) -> Ident {
        let adjoint = self.fresh("adjoint");
        self.segment().variables.push((adjoint.clone(), zero));
        adjoint
    }

    /// A new adjoint for a value that exists.
    pub fn adjoint_of(&mut self, value: &TokenStream, span: Span) -> Ident {
        let runtime = runtime(span);
        let kind = self.save(quote_spanned!(span=> #runtime::kind(&#value)));
        self.declare(quote!(#runtime::zero(#kind)))
    }

    /// A new adjoint for a value that does not exist yet, and the witness that [`pin`](Self::pin) must tie to it.
    pub fn adjoint_ahead(&mut self) -> (Ident, Ident) {
        let runtime = runtime(Span::mixed_site());
        let kind = self.save(quote!(#runtime::unknown_kind()));
        (self.declare(quote!(#runtime::zero(#kind))), kind)
    }

    pub fn pin(&mut self, kind: &Ident, value: &TokenStream, span: Span) {
        let runtime = runtime(span);
        self.emit(quote_spanned!(span=> #runtime::pin_kind(#kind, &#value);));
    }

    /// Runs pending code now, into a variable.
    pub fn evaluated(&mut self, value: Value) -> Value {
        if !matches!(value.form, Form::Pending | Form::Literal) {
            return value;
        }
        let name = self.fresh("constant");
        self.emit(quote!(let mut #name = #value;));
        Value { code: quote!(#name), form: Form::Settled, ..value }
    }

    /// A value that was just computed into the variable `name`.
    pub fn computed(&self, name: &Ident, adjoint: &Ident, arguments: u64) -> Value {
        let source = Some(Source::settled(Place::variable(adjoint.clone()), arguments));
        Value { source, ..Value::constant(name, Form::Settled, self.depth()) }
    }

    /// Stores the current segment's record. Nothing more can be saved in it.
    pub fn seal(&mut self) {
        let open = self.segments.last_mut().expect("the function has a segment");
        if !std::mem::replace(&mut open.is_sealed, true) {
            let record = open.segment.record();
            self.forward.extend(match &open.home {
                Home::Variable(name) => quote!(#name = #record;),
                Home::Slot(slot) => quote!(#slot = ::core::option::Option::Some(#record);),
            });
        }
    }

    fn open(&mut self, home: Home) {
        self.segments.push(Open { segment: Segment::default(), home, is_sealed: false });
    }

    /// Starts a segment that may not run: an arm, or what follows a possible jump.
    pub fn open_maybe(&mut self) {
        let slot = self.frame().slot(quote!(::core::option::Option::None));
        self.open(Home::Slot(slot));
    }

    /// Lowers a block of its own, in the segment that `open` starts, and returns its code with the segment.
    fn enclosed(
        &mut self,
        open: impl FnOnce(&mut Self),
        body: impl FnOnce(&mut Self) -> TokenStream,
    ) -> (TokenStream, Open) {
        let (outer, bindings, base) = (std::mem::take(&mut self.forward), self.bindings.len(), self.segments.len());
        open(self);
        let tail = body(self);
        self.seal();
        while self.segments.len() > base + 1 {
            let last = self.segments.pop().expect("it is above the base");
            self.close(last);
        }
        self.bindings.truncate(bindings);
        let mut code = std::mem::replace(&mut self.forward, outer);
        code.extend(tail);
        (code, self.segments.pop().expect("`open` started it"))
    }

    fn close(&mut self, Open { segment: body, home, .. }: Open) {
        self.step(match home {
            Home::Variable(record) => Step::Always { record, body },
            Home::Slot(record) => Step::Maybe { record, body },
        });
    }

    /// Lowers a block that may not run, or may not finish. `body` returns its tail.
    pub fn in_arm(&mut self, body: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let (code, open) = self.enclosed(Self::open_maybe, body);
        self.close(open);
        code
    }

    /// Lowers a block that runs to its end. The caller emits it before anything else is saved.
    pub fn in_block(&mut self, body: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let record = self.fresh("block");
        self.emit(quote!(let #record;));
        self.keep(&record);
        let (code, open) = self.enclosed(|this| this.open(Home::Variable(record)), body);
        self.close(open);
        code
    }

    fn reached(&mut self, sequence: &Place, index: TokenStream, len: Option<TokenStream>) -> Part {
        let is_grown = std::rc::Rc::default();
        self.frame().reaches.push(Reach { sequence: sequence.clone(), len, is_grown: std::rc::Rc::clone(&is_grown) });
        Part::Reached(index, is_grown)
    }

    /// The entry whose index is the number of the current loop's pass.
    pub fn entry_of_pass(&mut self, sequence: &Place, pass: &Ident) -> Part {
        if sequence.is_fixed() { self.reached(sequence, quote!(#pass), None) } else { Part::Entry(quote!(#pass)) }
    }

    /// The entry at an index that is `code` now, and `again` in the other sweeps.
    pub fn entry_at(&mut self, sequence: &Place, code: &TokenStream, again: TokenStream) -> Part {
        let is_literal = syn::parse2::<syn::LitInt>(again.clone()).is_ok();
        let Some(outer) = self.depth().checked_sub(1).filter(|_| sequence.is_fixed() && !is_literal) else {
            return Part::Entry(again);
        };
        let len = self.frames[outer].slot(quote!(0_usize));
        self.emit(quote!(#len = ::core::cmp::Ord::max(#len, usize::wrapping_add(#code, 1));));
        self.reached(sequence, again, Some(len))
    }

    /// The step of a loop whose frame has just been lowered.
    pub fn repetition(&mut self, passes: Passes, pass: Ident, frame: &mut Frame, body: Segment) {
        let mut reaches = std::mem::take(&mut frame.reaches);
        reaches.retain(|reach| !body.can_shorten(&reach.sequence));
        reaches.iter().for_each(|reach| reach.is_grown.set(true));
        self.step(Step::Repeat { passes, pass, frame: frame.slots.clone(), body, reaches });
    }

    /// Lowers the function's body, or a loop's.
    pub fn in_frame(&mut self, body: impl FnOnce(&mut Self) -> TokenStream) -> (TokenStream, Frame, Segment) {
        let (head, slots) = (self.fresh("head"), self.fresh("frame"));
        self.frames.push(Frame {
            head: head.clone(),
            slots,
            initial: Vec::new(),
            reaches: Vec::new(),
            keep: TokenStream::new(),
        });
        let (code, open) = self.enclosed(|this| this.open(Home::Variable(head)), body);
        (code, self.frames.pop().expect("it was pushed above"), open.segment)
    }
}
