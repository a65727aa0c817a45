//! The host side of each kernel family. A file here writes the parameters of the `.cu` file of the same name.

mod conv;
mod discrete;
mod index;
mod matmul;
mod norm;
mod order;
pub(super) mod pointwise;
mod random;
mod reduce;
mod rotary;
pub(super) mod softmax;
mod step;
mod window;

use super::Cuda;
use crate::Result;
use crate::device::backend::Families;
use crate::device::families::each_family;
use crate::device::spec::*;
use crate::device::{Array, Check, Convolution, Dims, Resampling, Role, Windows};
use {conv::*, discrete::*, index::*, matmul::*, norm::*, order::*, random::*, reduce::*, rotary::*};
use {softmax::*, step::*, window::*};

macro_rules! by_function_of_that_name {
    ($($(#[$doc:meta])* on $on:expr => fn $name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {
        impl Families for Cuda {
            $(fn $name(&self, $($argument: $ty),*) -> Result<$result> { $name(self, $($argument),*) })*
        }
    };
}
each_family!(by_function_of_that_name);
