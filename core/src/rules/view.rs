//! Ops that see the same elements another way, and copy them only when strides cannot.

use super::{Linear, linear};
use crate::Result;
use crate::device::{Array, DType, Dims, Patch, kernels};
use crate::error::ensure;
use crate::graph::{AnyTensor, Call, Form, Saved, trace};

/// The same elements in the same order, under other sizes.
#[track_caller]
pub(crate) fn reshape(x: &AnyTensor, dims: Dims) -> Call {
    #[derive(Clone)]
    struct Reshape(Dims, Dims);
    impl Linear for Reshape {
        const ONLY_MOVES: bool = true;
        fn form(&self) -> Form {
            Form::Reshape
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let Reshape(from, to) = self;
            let count = to.checked_count();
            ensure!(count.is_some(), "cannot reshape {from:?} to {to:?}: its size overflows");
            ensure!(count == Some(from.count()), "cannot reshape {from:?} to {to:?}");
            inputs[0].reshaped(*to)
        }
        fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
            cotangent.reshape(self.0)
        }
    }
    linear("reshape", Reshape(*x.dims(), dims), [x])
}

/// Axis `i` of the result is axis `axes[i]` of `x`. The caller has checked that `axes` is a permutation.
#[track_caller]
pub(crate) fn permute(x: &AnyTensor, axes: Dims) -> Call {
    #[derive(Clone)]
    struct Permute(Dims);
    impl Linear for Permute {
        const ONLY_MOVES: bool = true;
        fn form(&self) -> Form {
            Form::Permute(self.0)
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            Ok(inputs[0].view(inputs[0].layout().permuted(&self.0)))
        }
        fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
            let mut inverse = self.0;
            self.0.iter().enumerate().for_each(|(to, &from)| inverse[from] = to);
            cotangent.permute(inverse)
        }
    }
    linear("permute", Permute(axes), [x])
}

#[track_caller]
pub(crate) fn transpose(x: &AnyTensor, a: usize, b: usize) -> Call {
    let mut axes: Dims = (0..x.rank()).collect();
    axes.swap(a, b);
    permute(x, axes).named("transpose")
}

/// Repeats axes of size 1, and adds leading ones.
#[track_caller]
pub(crate) fn expand(x: &AnyTensor, dims: Dims) -> Call {
    #[derive(Clone)]
    struct Expand(Dims, Dims);
    impl Linear for Expand {
        const ONLY_MOVES: bool = true;
        fn form(&self) -> Form {
            Form::Expand
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let Expand(from, to) = self;
            ensure!(Dims::broadcast(from, to) == Some(*to), "cannot expand {from:?} to {to:?}");
            let bytes = to.checked_count().and_then(|count| count.checked_mul(size_of::<f64>()));
            ensure!(bytes.is_some(), "cannot expand {from:?} to {to:?}: its size overflows");
            Ok(inputs[0].expanded(*to))
        }
        fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
            cotangent.sum_to(&self.0)
        }
    }
    linear("expand", Expand(*x.dims(), dims), [x])
}

/// `len` entries of an axis, `step` apart.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub axis: usize,
    pub start: usize,
    pub len: usize,
    pub step: usize,
}

impl Span {
    pub fn new(axis: usize, start: usize, len: usize) -> Span {
        Span { axis, start, len, step: 1 }
    }

    pub fn check(&self, dims: &Dims) -> Result<()> {
        let Span { axis, start, len, step } = *self;
        ensure!(step > 0, "the step is 0");
        let extent = len.checked_sub(1).map_or(Some(0), |gaps| gaps.checked_mul(step)?.checked_add(1));
        ensure!(
            extent.and_then(|extent| start.checked_add(extent)).is_some_and(|end| end <= dims[axis]),
            "{len} entries from {start}{} do not fit in axis {axis} of shape {dims:?}",
            if step == 1 { String::new() } else { format!(", {step} apart,") }
        );
        Ok(())
    }
}

#[track_caller]
pub(crate) fn slice(x: &AnyTensor, span: Span) -> Call {
    #[derive(Clone)]
    struct Slice(Span, usize);
    impl Linear for Slice {
        const ONLY_MOVES: bool = true;
        fn form(&self) -> Form {
            Form::Slice { axis: self.0.axis, start: self.0.start as isize, step: self.0.step }
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let Span { axis, start, len, step } = self.0;
            self.0.check(inputs[0].dims())?;
            Ok(inputs[0].view(inputs[0].layout().sliced(axis, start, len, step)))
        }
        fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
            unslice(&cotangent, self.0, self.1).run()
        }
    }
    linear("slice", Slice(span, x.dims()[span.axis]), [x])
}

/// The transpose of [`slice`]: zeros whose axis has `size` entries, with `x` at `span`.
#[track_caller]
pub(crate) fn unslice(x: &AnyTensor, span: Span, size: usize) -> Call {
    #[derive(Clone)]
    struct Unslice(Span, usize);
    impl Linear for Unslice {
        const ONLY_MOVES: bool = true;
        fn form(&self) -> Form {
            Form::Unslice { axis: self.0.axis, start: self.0.start as isize, step: self.0.step }
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let (Span { axis, start, step, .. }, part) = (self.0, inputs[0].clone());
            kernels::zeros_around(Patch { dims: part.dims().with(axis, self.1), part, axis, start, step })
        }
        fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
            slice(&cotangent, self.0).run()
        }
    }
    linear("pad", Unslice(span, size), [x])
}

/// The same values in row-major order.
#[track_caller]
pub(crate) fn contiguous(x: &AnyTensor) -> Call {
    #[derive(Clone)]
    struct Contiguous;
    impl Linear for Contiguous {
        const ONLY_MOVES: bool = true;
        fn form(&self) -> Form {
            Form::Identity
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            inputs[0].contiguous()
        }
        fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
            cotangent
        }
    }
    linear("contiguous", Contiguous, [x])
}

#[track_caller]
pub(crate) fn cast(x: &AnyTensor, dtype: DType) -> Call {
    #[derive(Clone)]
    struct Cast(DType, DType);
    impl Linear for Cast {
        const ONLY_MOVES: bool = true;
        fn form(&self) -> Form {
            Form::Cast
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            kernels::cast(inputs[0], self.1)
        }
        fn transpose(&self, _: &Saved, cotangent: AnyTensor) -> AnyTensor {
            cotangent.cast(self.0)
        }
    }
    linear("cast", Cast(x.dtype(), dtype), [x])
}

/// The forms that rules use. Each skips an op that would change nothing, unless a trace must hold for other sizes too.
impl AnyTensor {
    #[track_caller]
    pub(crate) fn reshape(&self, dims: impl Into<Dims>) -> AnyTensor {
        let dims = dims.into();
        if dims == *self.dims() && !trace::is_on() { self.clone() } else { reshape(self, dims).run() }
    }

    #[track_caller]
    pub(crate) fn expand(&self, dims: Dims) -> AnyTensor {
        if dims == *self.dims() && !trace::is_on() { self.clone() } else { expand(self, dims).run() }
    }

    #[track_caller]
    pub(crate) fn permute(&self, axes: impl Into<Dims>) -> AnyTensor {
        permute(self, axes.into()).run()
    }

    #[track_caller]
    pub(crate) fn transpose(&self, a: usize, b: usize) -> AnyTensor {
        if a == b { self.clone() } else { transpose(self, a, b).run() }
    }

    /// Swaps the last two axes.
    #[track_caller]
    pub(crate) fn t(&self) -> AnyTensor {
        self.transpose(self.rank() - 2, self.rank() - 1)
    }

    #[track_caller]
    pub(crate) fn narrow(&self, axis: usize, start: usize, len: usize) -> AnyTensor {
        slice(self, Span::new(axis, start, len)).run()
    }

    #[track_caller]
    pub(crate) fn cast(&self, dtype: DType) -> AnyTensor {
        if dtype == self.dtype() { self.clone() } else { cast(self, dtype).run() }
    }
}
