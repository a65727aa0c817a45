//! The host side of each kernel family. A file here writes the parameters of the `.cu` file of the same name.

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

use super::Cuda as Gpu;
use crate::device::families::each_family;
use crate::device::gpu::by_function_of_that_name;
use {discrete::*, norm::*, order::*, random::*, reduce::*, rotary::*, softmax::*, step::*, window::*};

each_family!(by_function_of_that_name);
