//! The abstract number that each pointwise op is written over, and the table of those ops.
//!
//! One text serves plain floats, vector lanes, dual numbers and symbolic expressions.

#[macro_use]
pub mod table;

mod dual;
mod expr;
mod interleaved;
mod kernel;
mod lower;
mod machine;
mod real;
mod slopes;

pub use dual::Dual;
pub(crate) use expr::{Program, Step};
pub use kernel::Pointwise;
#[cfg(feature = "wgpu")]
pub use lower::wgpu_shaders;
pub use machine::{Builtins, Machine};
pub use real::{Formula, Real};
pub use slopes::{Erased, Kept, Operand, Partials, RealCompanions, Slope, Unread, slopes_of};
