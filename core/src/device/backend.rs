//! What a GPU supplies, and the functions that send each kernel family to the device of its operands.

use super::families::each_family;
use super::spec::*;
use super::{Array, Check, Convolution, DType, Device, DeviceUsage, Dims, Expression, Memory, Resampling, Role};
use super::{Windows, cpu};
use crate::Result;

/// A device other than the CPU. A method returns as soon as its work is queued, and reports a fault at the next read.
pub(crate) trait Backend: Families + std::any::Any + Send + Sync {
    fn name(&self) -> &str;
    fn description(&self) -> String;
    fn usage(&self) -> DeviceUsage;
    /// Whether it can compute in `f64`. Every device can hold, compare and convert them.
    fn has_f64(&self) -> bool;
    fn allow_tf32(&self, allowed: bool);
    fn begin_capture(&self);
    fn end_capture(&self);
    fn synchronize(&self) -> Result<()>;
    fn has_fault(&self) -> bool;

    /// If there is no room, the memory is lost from the start.
    fn allocate(&'static self, dtype: DType, dims: Dims) -> Memory;
    fn release(&self, address: u64, bytes: usize);
    /// Fills a new array.
    fn upload(&self, target: &Array, bytes: &[u8]);
    /// Reads a contiguous array.
    fn download(&self, source: &Array, bytes: &mut [u8]) -> Result<()>;

    /// Overwrites the elements of a view that nothing else reads yet. The source broadcasts, and converts as `as` does.
    fn write(&self, target: &Array, source: &Array);
    /// The sum of two float arrays of one type, of which the second broadcasts.
    fn add(&self, a: &Array, b: &Array) -> Result<Array>;
    /// Fills each output that is there. The inputs broadcast to `dims`, and half floats are computed as `f32`.
    fn map(
        &self,
        expression: &'static Expression,
        dims: Dims,
        inputs: &[&Array],
        outputs: &[Option<Array>],
    ) -> Result<()>;
    /// The softmax of each row of `[.., queries, keys]` up to the key `diagonal` past its own, and zeros if it sees none.
    fn attention_weights(&self, scores: &Array, diagonal: Option<isize>) -> Result<Array>;
}

macro_rules! dispatch {
    ($($(#[$doc:meta])* on $on:expr => fn $name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {
        pub(crate) trait Families {
            $(fn $name(&self, $($argument: $ty),*) -> Result<$result>;)*
        }
        $(
            $(#[$doc])*
            #[inline]
            pub(crate) fn $name($($argument: $ty),*) -> Result<$result> {
                match $on.device() {
                    Device(None) => indirect!(cpu::$name, $($argument),*),
                    Device(Some(backend)) => backend.$name($($argument),*),
                }
            }
        )*
    };
}
each_family!(dispatch);
