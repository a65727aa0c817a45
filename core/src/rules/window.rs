//! Places a window on an axis whose size is known, or says why it does not fit.

use crate::device::{Dims, Sweep};
use crate::shape::WindowSpec;

/// The windows along each axis after the channels: one for signals, and two for images.
#[derive(Clone, Copy)]
pub(crate) struct Sliding<'a> {
    pub name: &'static str,
    pub windows: &'a [WindowSpec],
}

impl Sliding<'_> {
    /// Slides the windows over a tensor of sizes `dims`.
    #[track_caller]
    pub fn over(self, dims: &Dims) -> [Sweep; 2] {
        self.place(dims, "does not fit", |window, input| {
            let [size, stride, padding] = [input, window.stride, window.padding].map(|size| size as i128);
            let room = size + 2 * padding - extent(window) + if window.ceil_mode { stride - 1 } else { 0 };
            // In ceil mode the last window may pass the end of the padding, but may not start in it.
            let room = if window.ceil_mode { room.min(size + padding - 1) } else { room };
            [size, if room < 0 { -1 } else { room / stride + 1 }]
        })
    }

    /// The convolution whose output has sizes `dims`, and so whose input is the result of the transposed one.
    #[track_caller]
    pub fn under(self, dims: &Dims) -> [Sweep; 2] {
        self.place(dims, "leaves no output from", |window, output| {
            let [size, stride, padding] = [output, window.stride, window.padding].map(|size| size as i128);
            let input = (size - 1) * stride - 2 * padding + extent(window) + window.output_padding as i128;
            [if size == 0 || input == 0 { -1 } else { input }, size]
        })
    }

    /// `sizes` gives the input and the output along an axis, and a negative size if there is none.
    #[track_caller]
    fn place(self, dims: &Dims, fault: &str, sizes: fn(WindowSpec, usize) -> [i128; 2]) -> [Sweep; 2] {
        let mut sweeps = [Sweep::UNIT; 2];
        for (axis, &window) in (2..).zip(self.windows) {
            let WindowSpec { kernel, stride, padding, dilation, .. } = window;
            let [input, output] = sizes(window, dims[axis]);
            let is_addressable = input + 2 * padding as i128 + stride as i128 + extent(window) < isize::MAX as i128;
            if input < 0 || output < 0 || !is_addressable {
                panic!(
                    "{}: a window of {kernel} with stride {stride}, padding {padding} and dilation {dilation} {} axis \
                     {axis} of shape {dims:?}",
                    self.name,
                    if is_addressable { fault } else { "overflows" },
                );
            }
            let (input, output) = (input as usize, output as usize);
            sweeps[axis - self.windows.len()] = Sweep { input, output, kernel, stride, padding, dilation };
        }
        sweeps
    }
}

fn extent(window: WindowSpec) -> i128 {
    (window.kernel as i128 - 1) * window.dilation as i128 + 1
}

/// The sizes of an image as a tensor of `rank` has them. A signal drops its one row.
pub(super) fn with_rank(sizes: [usize; 4], rank: usize) -> Dims {
    if rank == 3 { Dims::from(sizes).removed(2) } else { sizes.into() }
}
