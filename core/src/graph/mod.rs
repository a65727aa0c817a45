//! The erased tensor, the one door that every op passes through, and the walks over what it records.
//!
//! Derivatives are taken at *levels*. Level 0 is the eager tape, and each transform opens a new, higher one.
//! A tracked tensor wraps its value as the next lower level sees it. Rules get those lower values, so an outer
//! level records the work of an inner one, and no level can mistake another's perturbation for its own.

mod call;
mod foreign;
mod form;
mod level;
mod nan;
mod node;
mod op;
mod recording;
pub(crate) mod replay;
mod tensor;
pub(crate) mod trace;
mod walk;

pub use call::Call;
pub(crate) use call::{Linearized, Origin, attach, same_device};
pub(crate) use foreign::Foreign;
pub(crate) use form::{Border, Causal, Form, FormulaRef, Total};
pub use level::no_grad;
pub(crate) use level::{Level, scoped, without_tape};
pub use nan::detect_nan;
pub(crate) use node::Node;
pub use op::Wanted;
pub(crate) use op::{Inputs, Keeps, Op, Parts, Rule, Saved, parts};
pub(crate) use recording::Recording;
pub use tensor::AnyTensor;
pub(crate) use walk::{Graph, accumulate};
