//! The linear program that a function's derivative is, and its two readings: backward and forward.
//!
//! It mirrors the control flow that the forward sweep took. Its variables are adjoints, and its coefficients are what
//! that sweep saved.

use crate::names::{local, runtime};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::cell::Cell;
use std::rc::Rc;
use syn::{Index, Member};

/// Where an adjoint lives: a variable, or a part of one.
#[derive(Clone)]
pub struct Place {
    root: Ident,
    /// An argument's adjoint belongs to the caller, and is held by reference.
    is_lent: bool,
    path: Vec<Part>,
}

#[derive(Clone)]
pub enum Part {
    Field(Member),
    /// An expression for the index that is valid in both sweeps.
    Entry(TokenStream),
    /// The same inside a loop, with the flag of its [`Reach`].
    Reached(TokenStream, Rc<Cell<bool>>),
}

/// How far a loop indexes a sequence. If its adjoint is grown before the loop, the loop need not be able to grow it,
/// and can keep its floats in registers.
pub struct Reach {
    pub sequence: Place,
    /// One past the largest index, or `None` for the number of passes.
    pub len: Option<TokenStream>,
    pub is_grown: Rc<Cell<bool>>,
}

impl Place {
    pub fn variable(root: Ident) -> Place {
        Place { root, is_lent: false, path: Vec::new() }
    }

    pub fn argument(root: Ident) -> Place {
        Place { root, is_lent: true, path: Vec::new() }
    }

    pub fn part(&self, part: Part) -> Place {
        let mut place = self.clone();
        place.path.push(part);
        place
    }

    pub fn entry(&self, index: impl ToTokens) -> Place {
        self.part(Part::Entry(index.into_token_stream()))
    }

    /// The same place, for an error about which the compiler points at `span`.
    fn at(&self, span: Span) -> Place {
        let mut place = self.clone();
        place.root.set_span(self.root.span().located_at(span));
        place
    }

    /// Whether it is the same place in every pass of any loop.
    pub fn is_fixed(&self) -> bool {
        self.path.iter().all(|part| matches!(part, Part::Field(_)))
    }

    /// Whether the borrow checker lets both be borrowed at once.
    fn is_apart_from(&self, other: &Place) -> bool {
        let mut fields = self.path.iter().zip(&other.path).map_while(|parts| match parts {
            (Part::Field(own), Part::Field(other)) => Some(own != other),
            _ => None,
        });
        self.root != other.root || fields.any(|differ| differ)
    }
}

impl ToTokens for Place {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let root = &self.root;
        let start = if self.is_lent { quote_spanned!(root.span()=> (*#root)) } else { quote!(#root) };
        tokens.extend(self.path.iter().fold(start, |base, part| match part {
            Part::Field(member) => quote!(#base.#member),
            Part::Reached(index, is_grown) if is_grown.get() => quote_spanned!(root.span()=> (*#base.__grown(#index))),
            Part::Entry(index) | Part::Reached(index, _) => quote_spanned!(root.span()=> (*#base.__entry(#index))),
        }));
    }
}

/// An input of a step, and the set of the function's arguments that it depends on.
pub type Input = Option<(Place, u64)>;

pub enum Step {
    /// `output = derivative(inputs)`. The expression gives a reference.
    Apply { derivative: TokenStream, output: Ident, inputs: Vec<Input>, span: Span },
    /// `target = source`, or zero.
    Assign { target: Place, source: Option<Place>, span: Span },
    /// A vector of this length is about to grow. What it came from has no such entries.
    Grow { place: Place, len: TokenStream },
    /// Has the compiler prove that a place holds no gradient.
    Constant { place: Place, span: Span },
    /// Steps that ran if `record`, an `Option`, holds what they saved.
    Maybe { record: TokenStream, body: Segment },
    /// Steps that ran once.
    Always { record: Ident, body: Segment },
    /// Steps that ran once for each record.
    Repeat { passes: Passes, pass: Ident, frame: Ident, body: Segment, reaches: Vec<Reach> },
}

pub enum Passes {
    /// A trail that one run of a loop filled.
    Whole(Ident),
    /// The next so many records of a trail that every run of an inner loop shares.
    Counted(Ident, TokenStream),
    /// An array or an `Option` of records.
    Inline(Ident),
}

/// Steps that all run or all do not.
#[derive(Default)]
pub struct Segment {
    /// The forward sweep's variables that make up the segment's record.
    pub saved: Vec<Ident>,
    /// Each adjoint variable, with the expression for its zero.
    pub variables: Vec<(Ident, TokenStream)>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sweep {
    Backward,
    Tangent,
}

impl Segment {
    /// The pattern, and the expression, of its record.
    pub fn record(&self) -> TokenStream {
        let saved = &self.saved;
        quote!((#(#saved,)*))
    }

    /// Whether a sequence's adjoint may be made anew or shortened here.
    pub fn can_shorten(&self, sequence: &Place) -> bool {
        let replaces = |place: &Place| place.path.len() <= sequence.path.len() && !place.is_apart_from(sequence);
        self.variables.iter().any(|(name, _)| *name == sequence.root)
            || self.steps.iter().any(|step| match step {
                Step::Assign { target: place, .. } | Step::Grow { place, .. } => replaces(place),
                Step::Maybe { body, .. } | Step::Always { body, .. } | Step::Repeat { body, .. } => {
                    body.can_shorten(sequence)
                }
                Step::Apply { .. } | Step::Constant { .. } => false,
            })
    }

    /// The statements of a sweep, for a scope in which the record's pattern is bound.
    pub fn emit(&self, sweep: Sweep) -> TokenStream {
        let mut steps: Vec<_> = self.steps.iter().map(|step| step.emit(sweep)).collect();
        if sweep == Sweep::Backward {
            steps.reverse();
        }
        let variables = self.variables.iter().map(|(name, zero)| quote!(let mut #name = #zero;));
        quote!(#(#variables)* #(#steps)*)
    }
}

impl Step {
    fn emit(&self, sweep: Sweep) -> TokenStream {
        match self {
            Step::Apply { derivative, output, inputs, span } => apply(derivative, output, inputs, *span, sweep),
            Step::Assign { target, source, span } => {
                let span = &Span::mixed_site().located_at(*span);
                let (runtime, value) = (runtime(*span), local("value"));
                let (target, source) = (target.at(*span), source.as_ref().map(|source| source.at(*span)));
                match (source, sweep) {
                    (None, _) => quote_spanned!(*span=> #runtime::Place::clear(&mut #target);),
                    (Some(source), Sweep::Backward) => {
                        quote_spanned!(*span=> #runtime::give(#runtime::take(&mut #target), &mut #source);)
                    }
                    (Some(source), Sweep::Tangent) => quote_spanned! {*span=>
                        let #value = #runtime::read(#runtime::kind_at(&mut #target), &mut #source);
                        #target = #value;
                    },
                }
            }
            Step::Grow { place, len } if sweep == Sweep::Backward => quote!(#place.__shorten(#len);),
            Step::Grow { .. } => TokenStream::new(),
            Step::Constant { place, span } => {
                let runtime = runtime(*span);
                quote_spanned!(*span=> #runtime::give(#runtime::Inert, &mut #place);)
            }
            Step::Maybe { record, body } => {
                let (pattern, steps) = (body.record(), body.emit(sweep));
                quote!(if let ::core::option::Option::Some(#pattern) = &#record { #steps })
            }
            Step::Always { record, body } => {
                let (pattern, steps) = (body.record(), body.emit(sweep));
                quote!({ let #pattern = #record; #steps })
            }
            Step::Repeat { passes, pass, frame, body, reaches } => {
                let (runtime, pattern, steps) = (runtime(Span::mixed_site()), body.record(), body.emit(sweep));
                let passes = match (passes, sweep) {
                    (Passes::Whole(trail), _) => quote!(#trail),
                    (Passes::Inline(records), _) => quote!(#records.as_slice()),
                    (Passes::Counted(trail, count), Sweep::Backward) => {
                        quote!(#runtime::last_passes(&mut #trail, #count))
                    }
                    (Passes::Counted(trail, count), Sweep::Tangent) => {
                        quote!(#runtime::first_passes(&mut #trail, #count))
                    }
                };
                let order = (sweep == Sweep::Backward).then(|| quote!(.rev()));
                let records = local("records");
                let growth = reaches.iter().map(|Reach { sequence, len, .. }| {
                    let len = len.clone().unwrap_or_else(|| quote!(#records.len()));
                    quote!(#sequence.__grow(#len);)
                });
                quote!({
                    let #records = #passes;
                    #(#growth)*
                    for (#pass, (#pattern, #frame)) in #records.iter().enumerate() #order { #steps }
                })
            }
        }
    }
}

fn apply(derivative: &TokenStream, output: &Ident, inputs: &[Input], span: Span, sweep: Sweep) -> TokenStream {
    // An expression that mixed the user's spans with ours would be reported at the attribute.
    let span = Span::mixed_site().located_at(span);
    let (runtime, wanted) = (runtime(span), local("wanted"));
    let (mut before, mut after, mut places) = (TokenStream::new(), TokenStream::new(), Vec::new());
    for (position, input) in inputs.iter().enumerate() {
        let Some((place, _)) = input else {
            places.push(quote_spanned!(span=> #runtime::Skipped));
            continue;
        };
        if inputs[..position].iter().flatten().all(|(earlier, _)| earlier.is_apart_from(place)) {
            places.push(place.at(span).to_token_stream());
            continue;
        }
        // The place may be borrowed already, so a spare stands in for it.
        let spare = local(&format!("spare{position}"));
        places.push(spare.to_token_stream());
        if sweep == Sweep::Backward {
            before.extend(quote!(let mut #spare = #runtime::Place::spare(&#place);));
            after.extend(quote!(#runtime::Place::merge(&mut #place, #spare);));
        } else {
            before.extend(quote!(let mut #spare = ::core::clone::Clone::clone(&#place);));
        }
    }
    let places = quote_spanned!(span=> (#(&mut #places,)*));
    let sources = inputs.iter().map(|input| input.as_ref().map_or(0, |(_, arguments)| *arguments));
    let step = match sweep {
        Sweep::Backward => {
            quote_spanned!(span=> #runtime::pull(#derivative, &mut #output, #places, #wanted, [#(#sources),*]);)
        }
        Sweep::Tangent => quote_spanned!(span=> #runtime::push(#derivative, &mut #output, #places);),
    };
    if before.is_empty() { step } else { quote!({ #before #step #after }) }
}

/// Field number `index` of a tuple.
pub fn numbered(index: usize) -> Part {
    Part::Field(Member::Unnamed(Index::from(index)))
}
