//! What lowering knows of an expression's value.

use crate::differentiable::linear::{Input, Part, Place};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// The depth of a value that may differ in every pass of every loop.
pub const ANY_DEPTH: usize = usize::MAX;

#[derive(Clone)]
pub struct Value {
    pub code: TokenStream,
    pub form: Form,
    /// Where its gradient goes, if it is active.
    pub source: Option<Source>,
    /// The innermost loop in which it changes. 0 is the function itself.
    pub depth: usize,
    /// An expression by which the sweeps can work it out again, if it is a loop's counter.
    pub index: Option<TokenStream>,
    /// For a reference from `iter_mut` or a part of one, the variable that a write to it changes.
    pub lender: Option<super::Key>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Code that has not run yet, and must run exactly once.
    Pending,
    /// Literals and constants, which are the same whenever and wherever they run.
    Literal,
    /// A variable or a part of one, which later code could change.
    Changeable,
    /// A place that nothing changes.
    Settled,
    /// A reference from `iter_mut`, as a whole.
    Loan,
}

#[derive(Clone)]
pub struct Source {
    pub place: Place,
    /// The set of the function's arguments that the value depends on.
    pub arguments: u64,
    /// Whether the place stands for this value for good. If not, a name for the value needs an adjoint of its own.
    pub is_settled: bool,
}

impl Source {
    pub fn settled(place: Place, arguments: u64) -> Source {
        Source { place, arguments, is_settled: true }
    }
}

impl Value {
    pub fn constant(code: impl ToTokens, form: Form, depth: usize) -> Value {
        Value { code: code.into_token_stream(), form, source: None, depth, index: None, lender: None }
    }

    /// The value of a block with no tail, and of a jump.
    pub fn nothing() -> Value {
        Value::constant(TokenStream::new(), Form::Settled, 0)
    }

    pub fn arguments(&self) -> u64 {
        self.source.as_ref().map_or(0, |source| source.arguments)
    }

    pub fn place(&self) -> Option<Place> {
        self.source.as_ref().map(|source| source.place.clone())
    }

    pub fn input(&self) -> Input {
        self.place().map(|place| (place, self.arguments()))
    }

    /// The same adjoint under other code, as for `&x` and `*x`.
    pub fn seen_as(self, code: TokenStream) -> Value {
        let form = if self.form == Form::Loan { Form::Changeable } else { self.form };
        Value { code, form, index: None, ..self }
    }

    /// A field or an entry.
    pub fn part(&self, code: TokenStream, part: Part) -> Value {
        let source = self.source.clone().map(|source| Source { place: source.place.part(part), ..source });
        Value { source, ..self.clone().seen_as(code) }
    }

    /// The code as the last expression of a block, where it may be absent.
    pub fn into_tail(self) -> TokenStream {
        self.code
    }
}

impl ToTokens for Value {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(if self.code.is_empty() { quote!(()) } else { self.code.clone() });
    }
}
