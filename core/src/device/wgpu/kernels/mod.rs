//! The host side of each kernel family. A function here writes the `Parameters` of its shader, and binds its arrays.

pub(super) mod elements;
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

use super::Wgpu as Gpu;
use crate::device::families::each_family;
use crate::device::gpu::by_function_of_that_name;
use {elements::*, norm::*, order::*, random::*, reduce::*, rotary::*, softmax::*, step::*, window::*};

each_family!(by_function_of_that_name);

/// The most terms that one launch has a thread go through. A system ends a dispatch that takes too long.
const MOST_TERMS: usize = 1 << 14;

/// The start and the end of each part of a long loop. There is one part even if it is empty.
fn parts(len: usize) -> impl Iterator<Item = [usize; 2]> {
    // A loop that no shader can count is refused, or found to be lost, in one launch.
    let most = if u32::try_from(len).is_ok() { MOST_TERMS } else { len };
    (0..len.max(1)).step_by(most).map(move |start| [start, len.min(start + most)])
}
