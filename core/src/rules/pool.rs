//! Pooling and interpolation. Averages and interpolation are linear, and a maximum is linear once its winners are known.

use super::window::{Sliding, with_rank};
use super::{Linear, linear};
use crate::Result;
use crate::device::{Array, Dims, Resampling, Sweep, Windows, kernels};
use crate::error::ensure;
use crate::graph::{AnyTensor, Call, Form, Keeps, Op, Parts, Saved, Wanted};
use std::sync::OnceLock;

/// How [`Tensor::interpolate`](crate::Tensor::interpolate) fills in values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// Each output copies one input, as PyTorch's `mode="nearest"` does.
    #[default]
    Nearest,
    /// Linear along each axis, with the outer edges of the two images aligned.
    Bilinear,
    /// Linear along each axis, with the centres of the corner pixels aligned: `align_corners=True`.
    BilinearAlignCorners,
}

#[track_caller]
pub(crate) fn max_pool(sliding: Sliding, x: &AnyTensor) -> Call {
    MaxPool::call(sliding.name, x, sliding.over(x.dims()).map(Windows::Sliding))
        .described(|| Form::MaxPool(sliding.windows.to_vec()))
}

#[track_caller]
pub(crate) fn avg_pool(sliding: Sliding, x: &AnyTensor, count_padding: bool) -> Call {
    let average = |sweep: Sweep| Resampling::Average { windows: Windows::Sliding(sweep), count_padding };
    Resample::call(sliding.name, x, sliding.over(x.dims()).map(average))
        .described(|| Form::AveragePool { windows: sliding.windows.to_vec(), count_padding })
}

#[track_caller]
pub(crate) fn adaptive_max_pool(name: &'static str, x: &AnyTensor, sizes: &[usize]) -> Call {
    MaxPool::call(name, x, resized(name, x, sizes).map(|[input, output]| Windows::Adaptive { input, output }))
        .described(|| Form::AdaptivePool { largest: true })
}

#[track_caller]
pub(crate) fn adaptive_avg_pool(name: &'static str, x: &AnyTensor, sizes: &[usize]) -> Call {
    let average = |[input, output]: [usize; 2]| Resampling::Average {
        windows: Windows::Adaptive { input, output },
        count_padding: false,
    };
    Resample::call(name, x, resized(name, x, sizes).map(average)).described(|| Form::AdaptivePool { largest: false })
}

#[track_caller]
pub(crate) fn interpolate(name: &'static str, x: &AnyTensor, sizes: &[usize], mode: Interpolation) -> Call {
    let axis = |[input, output]: [usize; 2]| match mode {
        Interpolation::Nearest => Resampling::Nearest { input, output },
        Interpolation::Bilinear => Resampling::Linear { input, output, align_corners: false },
        Interpolation::BilinearAlignCorners => Resampling::Linear { input, output, align_corners: true },
    };
    Resample::call(name, x, resized(name, x, sizes).map(axis)).described(|| Form::Interpolate {
        linear: mode != Interpolation::Nearest,
        align_corners: mode == Interpolation::BilinearAlignCorners,
    })
}

/// The rows and the columns, before and after.
#[track_caller]
fn resized(name: &str, x: &AnyTensor, sizes: &[usize]) -> [[usize; 2]; 2] {
    if sizes.contains(&0) || x.dims()[2..].contains(&0) {
        panic!("{name}: cannot resize shape {:?} to {sizes:?} after its channels: no such axis can be empty", x.dims());
    }
    let mut axes = [[1, 1]; 2];
    for (axis, &size) in (2..).zip(sizes) {
        axes[axis - sizes.len()] = [x.dims()[axis], size];
    }
    axes
}

fn with_plane(dims: &Dims, [rows, columns]: [usize; 2]) -> Dims {
    with_rank([dims[0], dims[1], rows, columns], dims.len())
}

#[derive(Clone)]
struct Resample {
    axes: [Resampling; 2],
    transposed: bool,
}

impl Resample {
    #[track_caller]
    fn call(name: &'static str, x: &AnyTensor, axes: [Resampling; 2]) -> Call {
        linear(name, Resample { axes, transposed: false }, [x])
    }
}

impl Linear for Resample {
    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let plane = self.axes.map(|axis| axis.sizes()[usize::from(!self.transposed)]);
        kernels::resample(inputs[0], self.axes, self.transposed, with_plane(inputs[0].dims(), plane))
    }

    fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
        linear("resample", Resample { transposed: !self.transposed, ..*self }, [&cotangent]).run()
    }
}

struct MaxPool {
    windows: [Windows; 2],
    input: Dims,
    /// Left by `run`, so that no derivative needs the input.
    winners: OnceLock<Array>,
}

impl MaxPool {
    #[track_caller]
    fn call(name: &'static str, x: &AnyTensor, windows: [Windows; 2]) -> Call {
        Call::new(name, MaxPool { windows, input: *x.dims(), winners: OnceLock::new() }, [x])
    }

    fn at_winners(&self, x: &AnyTensor, transposed: bool) -> AnyTensor {
        let winners = self.winners.get().expect("an op runs before it is differentiated").clone();
        linear("max_pool_winners", AtWinners { winners, windows: self.windows, input: self.input, transposed }, [x])
            .run()
    }
}

impl Op for MaxPool {
    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let [height, width] = self.windows.map(Windows::input);
        let has_places = height.saturating_mul(width) < u32::MAX as usize || self.input.count() == 0;
        ensure!(has_places, "a plane of {height} by {width} is too large to pool");
        let (values, winners) =
            kernels::max_pool(inputs[0], self.windows, with_plane(&self.input, self.windows.map(Windows::output)))?;
        self.winners.get_or_init(|| winners);
        Ok(values)
    }

    fn keeps(&self, _: Wanted) -> Keeps {
        Keeps::NOTHING
    }

    fn pull(&self, _: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        wanted.each(1, |_| self.at_winners(&cotangent, true))
    }

    fn push(&self, _: &Saved, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        tangents[0].as_ref().map(|tangent| self.at_winners(tangent, false))
    }
}

/// Takes the value at each winner or, transposed, adds a value there.
#[derive(Clone)]
struct AtWinners {
    winners: Array,
    windows: [Windows; 2],
    input: Dims,
    transposed: bool,
}

impl Linear for AtWinners {
    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        if self.transposed {
            kernels::add_at_winners(inputs[0], &self.winners, self.windows, self.input)
        } else {
            kernels::take_winners(inputs[0], &self.winners)
        }
    }

    fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
        linear("max_pool_winners", AtWinners { transposed: !self.transposed, ..self.clone() }, [&cotangent]).run()
    }
}
