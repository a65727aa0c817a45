//! The derive macros.

mod differentiable;
pub mod module;

pub use differentiable::{differentiable, is_marked_skip};
