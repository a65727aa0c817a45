//! Reading at the indices that a tensor holds, and its transpose, adding at them.

use super::{Linear, discrete, linear};
use crate::Result;
use crate::device::{Array, Check, Comparison, DType, Dims, bytes_of, kernels};
use crate::graph::{AnyTensor, Call, Form, Saved};

fn checked(indices: &Array, size: usize) -> Result<Array> {
    kernels::checked(indices, Check::Below(size, "index"))
}

/// The entries of an axis at `indices`, whose axes take its place.
#[track_caller]
pub(crate) fn index_select(x: &AnyTensor, axis: usize, indices: &AnyTensor) -> Call {
    #[derive(Clone)]
    struct Select(usize, Dims);
    impl Linear for Select {
        const ONLY_MOVES: bool = true;
        fn form(&self) -> Form {
            Form::IndexSelect { axis: self.0 }
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let Select(axis, dims) = *self;
            let indices = checked(inputs[1], dims[axis])?;
            let result = [&dims[..axis], indices.dims(), &dims[axis + 1..]].into_iter().flatten().copied().collect();
            kernels::index_select(inputs[0], axis, &indices)?.into_reshaped(result)
        }
        fn transpose(&self, saved: &Saved, cotangent: AnyTensor) -> AnyTensor {
            linear("index_add", Add(self.0, self.1), [&cotangent, saved.input(1)]).run()
        }
    }

    #[derive(Clone)]
    struct Add(usize, Dims);
    impl Linear for Add {
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let Add(axis, dims) = *self;
            kernels::index_add(inputs[0], axis, &checked(inputs[1], dims[axis])?, dims)
        }
        fn transpose(&self, saved: &Saved, cotangent: AnyTensor) -> AnyTensor {
            index_select(&cotangent, self.0, saved.input(1)).run()
        }
    }
    linear("index_select", Select(axis, *x.dims()), [x, indices])
}

/// The rows of a table at `indices`. The row `padding` is read like any other, but gets no gradient.
#[track_caller]
pub(crate) fn embedding(table: &AnyTensor, indices: &AnyTensor, padding: Option<usize>) -> Call {
    let Some(padding) = padding else { return index_select(table, 0, indices).named("embedding") };
    let rows = table.dims()[0];
    assert!(padding < rows, "embedding: the padding index {padding} is out of range for a table of {rows} rows");
    Call::composed("embedding", [table, indices], move |inputs| {
        let (rows, indices) = (inputs[0].index_select(0, &inputs[1]), &inputs[1]);
        let is_word = indices.compare(Comparison::Unequal, &Array::scalar(indices.device(), padding as i64).into());
        rows.choose(&is_word.reshape(indices.dims().inserted(indices.rank(), 1)), &rows.detach())
    })
}

#[track_caller]
pub(crate) fn ensure_aligned(name: &str, x: &AnyTensor, axis: usize, other: &AnyTensor) {
    let (own, other) = (x.dims(), other.dims());
    let agree = own.with(axis, 0) == other.with(axis, 0);
    assert!(agree, "{name}: shapes {own:?} and {other:?} differ on an axis other than {axis}");
}

/// The axis, and its size in the tensor that is read.
#[derive(Clone, Copy)]
struct Gather(usize, usize);

impl Linear for Gather {
    const ONLY_MOVES: bool = true;
    fn form(&self) -> Form {
        Form::Gather { axis: self.0 }
    }
    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        kernels::gather(inputs[0], self.0, &checked(inputs[1], self.1)?)
    }
    fn transpose(&self, saved: &Saved, cotangent: AnyTensor) -> AnyTensor {
        linear("scatter_add", Scatter(*self), [&cotangent, saved.input(1)]).run()
    }
}

#[derive(Clone)]
struct Scatter(Gather);

impl Linear for Scatter {
    fn form(&self) -> Form {
        Form::Scatter { axis: self.0.0 }
    }
    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let Gather(axis, size) = self.0;
        kernels::scatter_add(inputs[0], axis, &checked(inputs[1], size)?, size)
    }
    fn transpose(&self, saved: &Saved, cotangent: AnyTensor) -> AnyTensor {
        linear("gather", self.0, [&cotangent, saved.input(1)]).run()
    }
}

/// One element for each index, which replaces its own position along `axis`.
#[track_caller]
pub(crate) fn gather(x: &AnyTensor, axis: usize, indices: &AnyTensor) -> Call {
    ensure_aligned("gather", x, axis, indices);
    linear("gather", Gather(axis, x.dims()[axis]), [x, indices])
}

/// `x` with each element of `source` added where [`gather`] would read it.
#[track_caller]
pub(crate) fn scatter_add(x: &AnyTensor, axis: usize, indices: &AnyTensor, source: &AnyTensor) -> Call {
    ensure_aligned("scatter_add", x, axis, indices);
    let (own, given) = (indices.dims(), source.dims());
    assert!(own == given, "scatter_add: the indices have shape {own:?}, but the source has shape {given:?}");
    let scatter = Scatter(Gather(axis, x.dims()[axis]));
    super::composed("scatter_add", [x, indices, source], |x| {
        &x[0] + linear("scatter_add", scatter, [&x[2], &x[1]]).run()
    })
}

/// Adds a last axis of `classes` flags, of which the one at each index is set.
#[track_caller]
pub(crate) fn one_hot(indices: &AnyTensor, classes: usize) -> Call {
    discrete("one_hot", [indices], move |inputs| {
        let (indices, rank) = (kernels::checked(inputs[0], Check::Below(classes, "class"))?, inputs[0].dims().len());
        let dims = indices.dims().inserted(rank, classes);
        // The list of classes can be long, so it is made only for a result that needs it and can exist.
        if bytes_of(DType::Bool, &dims)? == 0 {
            return indices.fresh(DType::Bool, dims);
        }
        let each = Array::from_fn([classes].into(), |class| class as i64)?;
        kernels::compare(Comparison::Equal, dims, &indices.reshaped(dims.with(rank, 1))?, &each.on(indices.device())?)
    })
    .described(|| Form::OneHot)
}

/// `x` with `part` in place of as many entries of an axis, from `start`.
#[track_caller]
pub(crate) fn slice_scatter(name: &'static str, x: &AnyTensor, axis: usize, start: usize, part: &AnyTensor) -> Call {
    // A part that lacks the axis is one entry of it.
    let dims = if part.rank() < x.rank() { part.dims().inserted(axis, 1) } else { *part.dims() };
    let (own, len, given) = (*x.dims(), dims[axis], part.dims());
    assert!(own.with(axis, len) == dims, "{name}: a part of shape {given:?} is no slice of axis {axis} of {own:?}");
    if let Err(error) = super::Span::new(axis, start, len).check(&own) {
        panic!("{name}: {error}");
    }
    Call::composed(name, [x, part], move |x| {
        let (before, after) = (x[0].narrow(axis, 0, start), x[0].narrow(axis, start + len, own[axis] - start - len));
        super::concat(&[&before, &x[1].reshape(dims), &after], axis).run()
    })
}

impl AnyTensor {
    #[track_caller]
    pub(crate) fn index_select(&self, axis: usize, indices: &AnyTensor) -> AnyTensor {
        index_select(self, axis, indices).run()
    }

    #[track_caller]
    pub(crate) fn gather(&self, axis: usize, indices: &AnyTensor) -> AnyTensor {
        gather(self, axis, indices).run()
    }
}
