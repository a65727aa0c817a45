//! Storage and kernel families. Nothing here knows a derivative.
#![allow(unsafe_code)]

mod array;
mod backend;
mod buffer;
mod check;
pub(crate) mod cpu;
#[cfg(feature = "cuda")]
pub(crate) mod cuda;
mod dtype;
mod expression;
mod families;
#[cfg(any(feature = "cuda", feature = "wgpu"))]
mod gpu;
mod halves;
mod handle;
pub(crate) mod kernels;
mod layout;
mod memcheck;
mod memory;
mod spec;
#[cfg(feature = "wgpu")]
pub(crate) mod wgpu;
mod window;

pub use array::Array;
pub(crate) use array::{Patch, bytes_of};
use backend::Backend;
use buffer::{Buffer, CACHE_LINE};
pub(crate) use check::*;
pub use dtype::{DType, Element, Float, Integer, Numeric};
pub(crate) use dtype::{Stored, with_element, with_float, with_number, with_type, with_width};
pub(crate) use expression::{Entry, Expression, Line};
pub use halves::{bf16, f16};
pub use handle::{Device, DeviceUsage};
pub use layout::Dims;
pub(crate) use layout::{Layout, MAX_RANK};
use memory::Memory;
pub(crate) use spec::*;
pub(crate) use window::{Cells, Convolution, Resampling, Role, Sweep, Windows};
