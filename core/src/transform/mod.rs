//! Derivatives of whole functions: of closures over eager tensors, and of annotated functions.

mod arguments;
mod closures;
mod derived;
mod gradcheck;
mod jacobian;
mod lift;
mod recompute;
mod rule;
mod taped;

pub use closures::{grad, hessian, hvp, jacobian, jvp, value_and_grad, vjp};
pub use gradcheck::gradcheck;
pub use recompute::checkpoint;
pub use taped::on_tape;

/// What generated code calls.
pub mod generated {
    pub use super::arguments::{Copied, Traced, copy, for_tape, own};
    pub use super::derived::Linearization;
    pub use super::gradcheck::check_derived;
    pub use super::jacobian::{Rows, forward_over, reverse_over, rows_of};
    pub use super::lift::Lift;
    pub use super::rule::{by_rule, is_followed, with_rule_if};
    pub use super::taped::{Taped, taped};
}
