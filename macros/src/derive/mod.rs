//! The derive macros.

mod differentiable;

pub use differentiable::{differentiable, is_marked_skip};
