//! Storage and kernel families. Nothing here knows a derivative.
#![allow(unsafe_code)]

mod array;
pub(crate) mod cpu;
mod dtype;
mod layout;
mod storage;
mod window;

pub use array::Array;
pub use dtype::{DType, Element, Float, Integer, Numeric, Stored};
pub(crate) use dtype::{with_element, with_float, with_number, with_type, with_width};
pub use layout::Dims;
pub(crate) use layout::{Layout, MAX_RANK};
pub(crate) use storage::Patch;
pub(crate) use window::{Cells, Convolution, Resampling, Role, Sweep, Windows};
