//! Turns a body into a forward sweep, which is the user's code with a record kept, and a linear program.
//!
//! Names decide what may have a gradient, and types decide the rest. Code that names no *active* variable runs as
//! written. Active code is taken apart into one step per call or operator.

mod assign;
mod call;
mod consume;
mod control;
mod expression;
mod inert;
mod iterate;
mod loops;
mod operator;
mod pattern;
mod record;
mod scope;
mod statement;
mod value;

use super::linear::{Place, Segment};
use crate::names::local;
pub use call::companion_path;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use record::{Frame, Open};
use scope::{Binding, Key};
use std::collections::{BTreeMap, HashMap, HashSet};
use syn::{Block, Error, Lifetime, Pat, Result, Type};
use value::{Source, Value};

/// A parameter, as the body sees it.
pub struct Argument {
    pub pattern: Pat,
    /// The expression that it is bound to.
    pub value: TokenStream,
    /// Its adjoint, unless it is a constant.
    pub adjoint: Option<Ident>,
    pub is_function: bool,
    /// Whether the body can change what is behind it.
    pub is_state: bool,
    /// Whether it is a `&`. Another constant could hold a `&mut` that its type does not show.
    pub is_shared: bool,
}

pub struct Lowered {
    /// Statements that leave the function's value in `value`, and what the sweeps need in `record`.
    pub forward: TokenStream,
    /// The pattern and expression of the record.
    pub record: TokenStream,
    /// The statements that open either sweep.
    pub prologue: TokenStream,
    pub program: Segment,
    /// A constant expression that estimates the steps in the record.
    pub weight: TokenStream,
    /// An alias for each free function that is called, so that a missing one is reported once.
    pub callees: TokenStream,
    /// The methods whose companions are called.
    pub methods: Vec<Ident>,
}

pub fn lower(arguments: &[Argument], body: &Block, output: &Type) -> Result<Lowered> {
    // A variable that starts as a constant is found to be active only at a later write. Then the pass is repeated.
    let (mut written, mut overwritten) = Default::default();
    loop {
        let mut pass = Lower { written, overwritten, ..Lower::default() };
        let lowered = pass.function(arguments, body, output);
        if !pass.is_stale {
            return pass
                .faults
                .into_iter()
                .reduce(|mut all, fault| (all.combine(fault), all).1)
                .map_or(Ok(lowered), Err);
        }
        (written, overwritten) = (pass.written, pass.overwritten);
    }
}

#[derive(Default)]
struct Lower {
    /// The forward sweep of the block that is being lowered.
    forward: TokenStream,
    segments: Vec<Open>,
    frames: Vec<Frame>,
    targets: Vec<control::Target>,
    bindings: Vec<Binding>,
    /// For each variable that is written to, the arguments that it comes to depend on.
    written: HashMap<Key, u64>,
    /// The variables whose items the open loops read.
    iterated: Vec<Key>,
    /// Those that such a loop also writes to, as it may just before it ends, or if the variable is a reference.
    overwritten: HashSet<Key>,
    /// Whether `written` or `overwritten` grew during this pass.
    is_stale: bool,
    /// The names of the items that the body declares, which the sweeps cannot see.
    items: Vec<Ident>,
    /// The functions among them that are not annotated. One could hide a function that is, but not its companion.
    plain_functions: Vec<Ident>,
    trails: Vec<Ident>,
    /// The variables that hold the length of each enclosing loop that runs to its end.
    rooms: Vec<Ident>,
    /// What each call outside a loop adds to the record.
    weights: Vec<TokenStream>,
    callees: TokenStream,
    methods: BTreeMap<String, Ident>,
    /// How many copies of the current code unrolling makes.
    copies: usize,
    /// Where the user's code that is being lowered stands. An error about a new name then points there.
    position: Option<Span>,
    step_count: usize,
    name_count: usize,
    /// Apart from other names, so that a chain's total keeps its key when an earlier variable turns out to be active.
    chain_count: usize,
    faults: Vec<Error>,
}

impl Lower {
    fn fresh(&mut self, kind: &str) -> Ident {
        self.name_count += 1;
        let mut name = local(&format!("{kind}{}", self.name_count));
        self.position.into_iter().for_each(|position| name.set_span(name.span().located_at(position)));
        name
    }

    fn fresh_label(&mut self) -> Lifetime {
        Lifetime { apostrophe: Span::mixed_site(), ident: self.fresh("label") }
    }

    fn emit(&mut self, statements: TokenStream) {
        self.forward.extend(statements);
    }

    /// Notes a fault and goes on, so that one build reports them all.
    fn refuse(&mut self, at: impl ToTokens, what: &str, advice: &str) -> Value {
        self.faults.push(Error::new_spanned(at, format!("cannot differentiate {what}; {advice}")));
        Value::nothing()
    }

    fn function(&mut self, arguments: &[Argument], body: &Block, output: &Type) -> Lowered {
        let (value, label) = (local("value"), self.fresh_label());
        self.copies = 1;
        self.targets.push(control::Target::function(label.clone(), local("result")));
        let (body, frame, program) = self.in_frame(|this| {
            for (position, argument) in arguments.iter().enumerate() {
                this.argument(position, argument);
            }
            let tail = this.statements(&body.stmts);
            this.assign_result(&local("result"), &tail);
            tail.into_tail()
        });
        let (declarations, (head, slots), trails) = (frame.declarations(), frame.names(), &self.trails);
        let (pattern, steps, weights) = (program.record(), self.step_count, &self.weights);
        Lowered {
            forward: quote! {
                #(let mut #trails = ::std::vec::Vec::new();)*
                #declarations
                let #value: #output = #label: { #body };
            },
            record: quote!((#head, #slots, #(#trails,)*)),
            prologue: quote!(let #pattern = #head; #(let mut #trails = #trails.as_slice();)*),
            program,
            weight: quote!(#steps #(+ #weights)*),
            callees: self.callees.clone(),
            methods: self.methods.values().cloned().collect(),
        }
    }

    fn argument(&mut self, position: usize, argument: &Argument) {
        let Argument { pattern, value, adjoint, .. } = argument;
        self.emit(quote!(let #pattern = #value;));
        let source = adjoint.clone().map(|root| Source::settled(Place::argument(root), 1 << position));
        let first = self.bindings.len();
        self.bind(pattern, &Value { source, depth: 0, ..Value::nothing() });
        for binding in &mut self.bindings[first..] {
            binding.is_function = argument.is_function;
            binding.is_state = argument.is_state;
            binding.is_deeply_fixed =
                (adjoint.is_some() || argument.is_shared) && !argument.is_state && !binding.is_mutable;
        }
    }
}
