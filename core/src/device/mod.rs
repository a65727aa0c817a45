//! Storage and kernel families. Nothing here knows a derivative.
#![allow(unsafe_code)]

mod array;
mod backend;
mod check;
pub(crate) mod cpu;
#[cfg(feature = "cuda")]
pub(crate) mod cuda;
mod dtype;
mod expression;
mod families;
#[cfg(any(feature = "cuda", feature = "wgpu"))]
mod gpu;
mod handle;
mod header;
pub(crate) mod kernels;
mod layout;
mod memory;
mod spec;
mod storage;
#[cfg(feature = "wgpu")]
pub(crate) mod wgpu;
mod window;

pub use array::Array;
use backend::Backend;
pub(crate) use check::*;
pub use dtype::{DType, Element, Float, Integer, Numeric, Stored};
pub(crate) use dtype::{with_element, with_float, with_number, with_type, with_width};
pub(crate) use expression::{Entry, Expression, Line};
pub use handle::{Device, DeviceUsage};
pub use layout::Dims;
pub(crate) use layout::{Layout, MAX_RANK};
use memory::Memory;
pub(crate) use spec::*;
pub(crate) use storage::Patch;
pub(crate) use window::{Cells, Convolution, Resampling, Role, Sweep, Windows};
