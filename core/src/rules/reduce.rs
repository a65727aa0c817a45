//! Reductions over a set of axes.

use super::linear::linear_now;
use super::{Linear, apply, linear};
use crate::Result;
use crate::device::{Array, DType, Dims, MAX_RANK, Order, Reduction, kernels};
use crate::error::ensure;
use crate::graph::{AnyTensor, Call, Form, Op, Parts, Saved, Total, Wanted};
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

    /// The axes whose bits are set.
    pub fn bits(bits: u32) -> Over {
        Over { axes: (0..MAX_RANK).filter(|axis| bits >> axis & 1 == 1).collect(), keepdim: false }
    }

    pub fn keeping(self) -> Over {
        Over { keepdim: true, ..self }
    }

    pub fn form(self, total: Total) -> Form {
        Form::Reduce { total, axes: self.axes, keepdim: self.keepdim }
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
    dtype: DType,
}

impl Sum {
    fn new(x: &AnyTensor, over: Over) -> Sum {
        Sum { over, dims: *x.dims(), result: over.result(x.dims()), dtype: x.dtype() }
    }
}

impl Linear for Sum {
    fn form(&self) -> Form {
        self.over.form(Total::Sum)
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        kernels::ensure_fits(kernels::reduce_to(inputs[0], &self.over.axes, Reduction::Sum, self.result)?, self.dtype)
    }

    fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
        self.over.aligned(&cotangent, &self.dims).expand(self.dims)
    }
}

#[track_caller]
pub(crate) fn sum(x: &AnyTensor, over: Over) -> Call {
    linear("sum", Sum::new(x, over), [x])
}

/// The mean of no elements is NaN.
#[track_caller]
pub(crate) fn mean(x: &AnyTensor, over: Over) -> Call {
    #[derive(Clone)]
    struct Mean(Sum);
    impl Linear for Mean {
        fn form(&self) -> Form {
            self.0.over.form(Total::Mean)
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let total = AnyTensor::from(self.0.run(inputs)?);
            Ok((total / self.0.over.count(&self.0.dims) as f64).array().clone())
        }
        fn transpose(&self, saved: &Saved, cotangent: AnyTensor) -> AnyTensor {
            let share = cotangent.cast(cotangent.dtype().computed_as()) / self.0.over.count(&self.0.dims) as f64;
            self.0.transpose(saved, share.cast(cotangent.dtype()))
        }
    }
    linear("mean", Mean(Sum::new(x, over)), [x])
}

/// The largest or smallest element. Elements that tie share the gradient equally.
#[track_caller]
pub(crate) fn extreme(x: &AnyTensor, over: Over, reduction: Reduction) -> Call {
    struct Extreme(Over, Reduction);
    impl Op for Extreme {
        fn form(&self) -> Form {
            self.0.form(if self.1 == Reduction::Max { Total::Max } else { Total::Min })
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let dims = inputs[0].dims();
            ensure!(self.0.count(dims) > 0, "shape {dims:?} has no elements along axes {:?}", self.0.axes);
            kernels::reduce(inputs[0], &self.0.axes, self.1)?.reshaped(self.0.result(dims))
        }
        fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
            let (x, dims) = (saved.input(0).detach(), saved.input(0).dims());
            let winners = apply(table::IsEqualTo, [&x, &self.0.aligned(&saved.output().detach(), dims)]);
            // A half float cannot count the ties.
            let wide = |tensor: &AnyTensor| tensor.cast(tensor.dtype().computed_as());
            let share =
                (self.0.aligned(&wide(&cotangent), dims) / wide(&winners).sum(self.0.keeping())).cast(x.dtype());
            wanted.each(1, |_| apply(table::Scale, [&winners, &share]))
        }
    }
    Call::new(if reduction == Reduction::Max { "max" } else { "min" }, Extreme(over, reduction), [x])
}

/// The running sums along an axis.
#[track_caller]
pub(crate) fn cumsum(x: &AnyTensor, axis: usize) -> Call {
    #[derive(Clone)]
    struct Cumsum(usize, Order, DType);
    impl Linear for Cumsum {
        fn form(&self) -> Form {
            Form::Cumsum { axis: self.0, reverse: self.1 == Order::Descending }
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            kernels::ensure_fits(kernels::cumsum(inputs[0], self.0, self.1)?, self.2)
        }
        fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
            let reverse = if self.1 == Order::Ascending { Order::Descending } else { Order::Ascending };
            linear("cumsum", Cumsum(self.0, reverse, self.2), [&cotangent]).run()
        }
    }
    linear("cumsum", Cumsum(axis, Order::Ascending, x.dtype()), [x])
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
        let over = Over { axes, keepdim: true };
        linear_now("sum", Sum { over, dims: *self.dims(), result: *dims, dtype: self.dtype() }, &self)
    }
}
