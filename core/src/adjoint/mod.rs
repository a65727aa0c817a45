//! Values that have gradients, and what generated code does with them.
//!
//! Each differentiable type has two shadows. Its *gradient* is what users see: whole, with the same fields.
//! Its *adjoint* is what a sweep works on: it starts as a lazy zero, and has no shapes in its type.

mod callable;
mod checks;
mod containers;
mod derivative;
mod inert;
mod places;
mod slot;
mod standard;
mod traits;
mod weight;

pub use callable::{Annotated, Callable, HasDerivative};
pub use checks::*;
pub use derivative::{Derivative, Inputs, Lend, Same, Sweep, derived, pull, push, run_sweep};
pub(crate) use inert::inert;
pub use inert::{Discrete, Fixed, Inert, discrete};
pub use places::*;
pub use slot::Slot;
pub use standard::*;
pub use traits::{Adjoint, Differentiable, Gradient, Leaf, Rebuild, Rebuilder, Seed, TensorsOnly, Variable};
pub(crate) use traits::{gather, scatter};
pub use weight::{Holder, IfHeavy, is_heavy, weight};
