//! A pointwise function as a GPU is told it.
#![cfg_attr(not(any(feature = "cuda", feature = "wgpu")), allow(dead_code))]

use smallvec::SmallVec;

/// A straight-line program. Every line is needed, and none stands twice.
pub(crate) struct Expression {
    /// For an op of the table, the name of its precompiled kernel.
    pub symbol: Option<String>,
    #[cfg_attr(not(feature = "cuda"), allow(dead_code))]
    pub inputs: usize,
    pub lines: Vec<Line>,
    /// The line that holds each output.
    pub outputs: Vec<usize>,
}

/// Operands are the numbers of earlier lines.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Line {
    Input(usize),
    /// The bits of an `f64`.
    Constant(u64),
    /// An op of the table that no others define, so that each device supplies it.
    Primitive(Entry, SmallVec<[usize; 3]>),
}

/// An op's place in the table, and the name of its method.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Entry(pub u32, pub &'static str);

impl Line {
    pub fn operands(&self) -> &[usize] {
        if let Line::Primitive(_, operands) = self { operands } else { &[] }
    }
}
