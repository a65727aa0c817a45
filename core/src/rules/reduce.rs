//! Reductions over a set of axes.

use super::{Linear, apply, linear};
use crate::Result;
use crate::device::cpu::{self, Reduction};
use crate::device::{Array, Dims};
use crate::error::ensure;
use crate::graph::{AnyTensor, Call, Keeps, Op, Parts, Saved, Wanted};
use crate::number::table;

/// The axes that a reduction takes, in ascending order, and whether they stay with size 1.
#[derive(Clone, Copy)]
pub(crate) struct Over {
    pub axes: Dims,
    pub keepdim: bool,
}

impl Over {
    pub fn all(rank: usize) -> Over {
        Over { axes: (0..rank).collect(), keepdim: false }
    }

    pub fn axis(axis: usize) -> Over {
        Over { axes: [axis].into(), keepdim: false }
    }

    pub fn keeping(self) -> Over {
        Over { keepdim: true, ..self }
    }

    /// The sizes of the result.
    pub fn result(&self, dims: &Dims) -> Dims {
        let size = |axis| if self.axes.contains(&axis) { self.keepdim.then_some(1) } else { Some(dims[axis]) };
        (0..dims.len()).filter_map(size).collect()
    }

    /// How many elements become one.
    pub fn count(&self, dims: &Dims) -> usize {
        self.axes.iter().map(|&axis| dims[axis]).product()
    }

    /// A result, laid out so that it broadcasts against an input of sizes `dims`.
    pub fn aligned(&self, result: &AnyTensor, dims: &Dims) -> AnyTensor {
        let leading = self.axes.iter().enumerate().all(|(position, &axis)| position == axis);
        if leading { result.clone() } else { result.reshape(self.keeping().result(dims)) }
    }
}

#[derive(Clone)]
struct Sum {
    over: Over,
    dims: Dims,
    /// The sizes that the sums are given.
    result: Dims,
}

impl Linear for Sum {
    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        cpu::reduce(inputs[0], &self.over.axes, Reduction::Sum)?.reshaped(self.result)
    }

    fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
        self.over.aligned(&cotangent, &self.dims).expand(self.dims)
    }
}

#[track_caller]
pub(crate) fn sum(x: &AnyTensor, over: Over) -> Call {
    linear("sum", Sum { over, dims: *x.dims(), result: over.result(x.dims()) }, [x])
}

/// The mean of no elements is NaN.
#[track_caller]
pub(crate) fn mean(x: &AnyTensor, over: Over) -> Call {
    #[derive(Clone)]
    struct Mean(Sum);
    impl Linear for Mean {
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let total = AnyTensor::from(self.0.run(inputs)?);
            Ok((total / self.0.over.count(&self.0.dims) as f64).array().clone())
        }
        fn transpose(&self, saved: &Saved, cotangent: AnyTensor) -> AnyTensor {
            let share = cotangent.cast(cotangent.dtype().computed_as()) / self.0.over.count(&self.0.dims) as f64;
            self.0.transpose(saved, share.cast(cotangent.dtype()))
        }
    }
    linear("mean", Mean(Sum { over, dims: *x.dims(), result: over.result(x.dims()) }), [x])
}

/// The largest or smallest element. Elements that tie share the gradient equally.
#[track_caller]
pub(crate) fn extreme(x: &AnyTensor, over: Over, reduction: Reduction) -> Call {
    struct Extreme(Over, Reduction);
    impl Op for Extreme {
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let dims = inputs[0].dims();
            ensure!(self.0.count(dims) > 0, "shape {dims:?} has no elements along axes {:?}", self.0.axes);
            cpu::reduce(inputs[0], &self.0.axes, self.1)?.reshaped(self.0.result(dims))
        }
        fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
            let (x, dims) = (saved.input(0).detach(), saved.input(0).dims());
            let winners = apply(table::IsEqualTo, [&x, &self.0.aligned(&saved.output().detach(), dims)]);
            let share = self.0.aligned(&cotangent, dims) / winners.sum(self.0.keeping());
            wanted.each(1, |_| apply(table::Scale, [&winners, &share]))
        }
    }
    Call::new(if reduction == Reduction::Max { "max" } else { "min" }, Extreme(over, reduction), [x])
}

/// The position of the first largest or smallest element along an axis, as `u32`.
#[track_caller]
pub(crate) fn position_of(x: &AnyTensor, axis: usize, reduction: Reduction) -> Call {
    struct Position(usize, Reduction);
    impl Op for Position {
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let (dims, axis) = (inputs[0].dims(), self.0);
            ensure!(dims[axis] > 0, "shape {dims:?} has no elements along axis {axis}");
            ensure!(u32::try_from(dims[axis]).is_ok(), "axis {axis} of shape {dims:?} is too long for u32 positions");
            cpu::position_of(inputs[0], axis, self.1 == Reduction::Max)
        }
        fn keeps(&self, _: Wanted) -> Keeps {
            Keeps::NOTHING
        }
        fn pull(&self, _: &Saved, _: AnyTensor, _: Wanted) -> Parts {
            [None].into_iter().collect()
        }
        fn push(&self, _: &Saved, _: &[Option<AnyTensor>]) -> Option<AnyTensor> {
            None
        }
    }
    Call::new(if reduction == Reduction::Max { "argmax" } else { "argmin" }, Position(axis, reduction), [x])
}

impl AnyTensor {
    #[track_caller]
    pub(crate) fn sum(&self, over: Over) -> AnyTensor {
        sum(self, over).run()
    }

    #[track_caller]
    pub(crate) fn mean(&self, over: Over) -> AnyTensor {
        mean(self, over).run()
    }

    /// The transpose of broadcasting from `dims`: sums over the axes that were added or repeated.
    #[track_caller]
    pub(crate) fn sum_to(self, dims: &Dims) -> AnyTensor {
        if self.dims() == dims {
            return self;
        }
        let added = self.rank() - dims.len();
        let axes = (0..self.rank()).filter(|&axis| axis < added || dims[axis - added] != self.dims()[axis]).collect();
        linear("sum", Sum { over: Over { axes, keepdim: true }, dims: *self.dims(), result: *dims }, [&self]).run()
    }
}
