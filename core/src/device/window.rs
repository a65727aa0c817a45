//! Where windows lie along one axis of an image.

/// A window that slides along an axis. Tap `k` of output `i` reads input `i * stride + k * dilation - padding`.
///
/// Whoever makes one has checked that the kernel, the stride and the dilation are not zero, and that every such
/// position fits an `isize`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sweep {
    pub input: usize,
    pub output: usize,
    pub kernel: usize,
    pub stride: usize,
    pub padding: usize,
    pub dilation: usize,
}

impl Sweep {
    /// The height of a signal, which kernels see as an image of one row.
    pub const UNIT: Sweep = Sweep { input: 1, output: 1, kernel: 1, stride: 1, padding: 0, dilation: 1 };

    /// The input that each tap of the first output reads.
    pub fn taps(self) -> impl Iterator<Item = isize> + Clone {
        (0..self.kernel).map(move |tap| (tap * self.dilation) as isize - self.padding as isize)
    }

    /// How many taps of output `index` lie before `limit`, which counts from the start of the padding.
    pub fn taps_before(self, index: usize, limit: usize) -> usize {
        limit.saturating_sub(index * self.stride).div_ceil(self.dilation).min(self.kernel)
    }
}

/// The windows that pooling reduces along one axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Windows {
    Sliding(Sweep),
    /// `output` windows that cover the input as evenly as they can.
    Adaptive {
        input: usize,
        output: usize,
    },
}

/// The inputs that one window covers, without its padding.
#[derive(Clone, Copy)]
pub(crate) struct Cells {
    pub first: usize,
    pub count: usize,
    pub step: usize,
}

impl Cells {
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..self.count).map(move |cell| self.first + cell * self.step)
    }
}

impl Windows {
    pub fn input(self) -> usize {
        let (Windows::Sliding(Sweep { input, .. }) | Windows::Adaptive { input, .. }) = self;
        input
    }

    pub fn output(self) -> usize {
        let (Windows::Sliding(Sweep { output, .. }) | Windows::Adaptive { output, .. }) = self;
        output
    }

    pub fn cells(self, index: usize) -> Cells {
        match self {
            Windows::Sliding(sweep) => {
                let skipped = sweep.taps_before(index, sweep.padding);
                let count = sweep.taps_before(index, sweep.padding + sweep.input) - skipped;
                let first = (index * sweep.stride + skipped * sweep.dilation).saturating_sub(sweep.padding);
                Cells { first, count, step: sweep.dilation }
            }
            Windows::Adaptive { input, output } => {
                let (index, input, output) = (index as u128, input as u128, output as u128);
                let (first, end) = (index * input / output, ((index + 1) * input).div_ceil(output));
                Cells { first: first as usize, count: (end - first) as usize, step: 1 }
            }
        }
    }
}

/// How each output along one axis is a weighted sum of inputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Resampling {
    Average { windows: Windows, count_padding: bool },
    Nearest { input: usize, output: usize },
    Linear { input: usize, output: usize, align_corners: bool },
}

impl Resampling {
    /// The sizes of the input and of the output.
    pub fn sizes(self) -> [usize; 2] {
        match self {
            Resampling::Average { windows, .. } => [windows.input(), windows.output()],
            Resampling::Nearest { input, output } | Resampling::Linear { input, output, .. } => [input, output],
        }
    }

    /// Calls `term` with each run of the inputs of output `index`, and the weight that they share.
    pub fn terms(self, index: usize, mut term: impl FnMut(Cells, f64)) {
        let only = |first: usize| Cells { first, count: 1, step: 1 };
        match self {
            Resampling::Average { windows, count_padding } => {
                let cells = windows.cells(index);
                let divisor = match windows {
                    // In ceil mode a window can pass the end of the padding, and that part never counts.
                    Windows::Sliding(sweep) if count_padding => {
                        sweep.taps_before(index, sweep.input + 2 * sweep.padding)
                    }
                    _ => cells.count,
                };
                term(cells, 1.0 / divisor.max(1) as f64);
            }
            Resampling::Nearest { input, output } if output.is_multiple_of(input) => {
                term(only(index / (output / input)), 1.0)
            }
            // PyTorch rounds the scale to `f32`, which now and then decides the pixel.
            Resampling::Nearest { input, output } => {
                term(only(((index as f32 * (input as f32 / output as f32)) as usize).min(input - 1)), 1.0);
            }
            Resampling::Linear { input, output, align_corners } => {
                let position = if align_corners {
                    index as f64 * (input - 1) as f64 / (output - 1).max(1) as f64
                } else {
                    (index as f64 + 0.5) * input as f64 / output as f64 - 0.5
                };
                let position = position.clamp(0.0, (input - 1) as f64);
                term(only(position as usize), 1.0 - position.fract());
                if position.fract() > 0.0 {
                    term(only(position as usize + 1), position.fract());
                }
            }
        }
    }
}

/// One of the three tensors that a convolution relates. Any two give the third.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Role {
    Input,
    Weight,
    Output,
}

/// The sizes of a convolution.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convolution {
    pub batch: usize,
    pub groups: usize,
    /// The input and output channels of one group.
    pub inputs: usize,
    pub outputs: usize,
    pub axes: [Sweep; 2],
}

impl Convolution {
    pub fn sizes(&self, role: Role) -> [usize; 4] {
        let [rows, columns] = self.axes;
        match role {
            Role::Input => [self.batch, self.groups * self.inputs, rows.input, columns.input],
            Role::Weight => [self.groups * self.outputs, self.inputs, rows.kernel, columns.kernel],
            Role::Output => [self.batch, self.groups * self.outputs, rows.output, columns.output],
        }
    }
}
