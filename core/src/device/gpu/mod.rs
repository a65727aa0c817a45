//! What every GPU back end does alike.
//!
//! Where a kernel family has logic on the host, a file here holds it, with a trait for the launches that it needs.

pub(super) mod cache;
pub(super) mod conv;
pub(super) mod faults;
pub(super) mod index;
pub(super) mod matmul;
pub(super) mod norm;
pub(super) mod order;
pub(super) mod print;
pub(super) mod tables;
pub(super) mod window;

use super::{Array, Check, Dims, Layout};
use crate::Result;
use crate::error::ensure;

/// Why a call failed, in words.
pub(super) type Outcome<T = ()> = std::result::Result<T, String>;

/// Gives `Gpu` each family, as the function of its name that is here or else in scope.
macro_rules! by_function_of_that_name {
    ($($(#[$doc:meta])* on $on:expr => fn $name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {
        const _: () = {
            use crate::device::gpu::{conv::convolve, index::*, matmul::*, norm::row_norm_backward, order::ranking, window::*};
            use crate::device::{Array, Check, Convolution, Dims, Resampling, Role, Windows, spec::*};
            impl crate::device::backend::Families for Gpu {
                $(fn $name(&self, $($argument: $ty),*) -> crate::Result<$result> { $name(self, $($argument),*) })*
            }
        };
    };
}
pub(super) use by_function_of_that_name;

/// Where an array's first element is. Its layout is checked against its memory here, as no kernel can.
pub(super) fn address_of(array: &Array) -> u64 {
    let (memory, layout) = (array.memory().expect("the array is in a GPU's memory"), array.layout());
    if layout.dims.count() == 0 {
        return 0;
    }
    let last: Dims = layout.dims.iter().map(|size| size - 1).collect();
    assert!(layout.position(&last) < memory.bytes / array.dtype().size(), "a view lies within its storage");
    memory.address + (layout.offset * array.dtype().size()) as u64
}

/// Each array with the layout that repeats it to `dims`.
pub(super) fn broadcast<'a>(dims: Dims, arrays: &[&'a Array]) -> smallvec::SmallVec<[(&'a Array, Layout); 4]> {
    arrays.iter().map(|&array| (array, array.layout().expanded(dims))).collect()
}

/// The [`span`](Check::span) of a check. A kernel replaces a bad value by the first good one, so that the kernels which
/// follow stay within their arrays.
pub(super) fn admitted(integers: &Array, check: Check) -> Result<(i64, u64)> {
    let (first, count) = check.span();
    ensure!(count > 0 || integers.dims().count() == 0, "no index is in range for an axis of size 0");
    Ok((first, count))
}
