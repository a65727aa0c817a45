//! Joining tensors along an axis.

use crate::Result;
use crate::device::{Array, Dims, kernels};
use crate::graph::{AnyTensor, Call, Form, Inputs, Keeps, Op, Parts, Saved, Wanted};

/// Joins tensors that agree on every other axis.
#[track_caller]
pub(crate) fn concat(parts: &[&AnyTensor], axis: usize) -> Call {
    let Some(first) = parts.first().map(|part| *part.dims()) else { panic!("concat: there are no tensors to join") };
    if let Some(other) = parts.iter().map(|part| part.dims()).find(|dims| dims.with(axis, 0) != first.with(axis, 0)) {
        panic!("concat: shapes {first:?} and {other:?} differ on an axis other than {axis}");
    }
    let shapes = parts.iter().map(|part| *part.dims()).collect();
    Call::new("concat", Join { axis, adds_axis: false, shapes }, parts.iter().copied())
}

/// Joins tensors of one shape along a new axis.
#[track_caller]
pub(crate) fn stack(parts: &[&AnyTensor], axis: usize) -> Call {
    let Some(first) = parts.first().map(|part| *part.dims()) else { panic!("stack: there are no tensors to join") };
    if let Some(other) = parts.iter().map(|part| part.dims()).find(|&dims| *dims != first) {
        panic!("stack: shapes {first:?} and {other:?} differ");
    }
    let shapes = vec![first.inserted(axis, 1); parts.len()];
    Call::new("stack", Join { axis, adds_axis: true, shapes }, parts.iter().copied())
}

#[derive(Clone)]
struct Join {
    axis: usize,
    adds_axis: bool,
    /// The sizes that each part has within the result.
    shapes: Vec<Dims>,
}

impl Join {
    fn own_dims(&self, part: usize) -> Dims {
        if self.adds_axis { self.shapes[part].removed(self.axis) } else { self.shapes[part] }
    }
}

impl Op for Join {
    fn form(&self) -> Form {
        Form::Join { axis: self.axis, adds_axis: self.adds_axis }
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let parts = inputs.iter().zip(&self.shapes).map(|(input, &dims)| input.reshaped(dims));
        let size = self.shapes.iter().fold(0, |size: usize, dims| size.saturating_add(dims[self.axis]));
        kernels::concat(&parts.collect::<Result<Vec<_>>>()?, self.axis, self.shapes[0].with(self.axis, size))
    }

    fn only_moves(&self) -> bool {
        true
    }

    fn keeps(&self, _: Wanted) -> Keeps {
        Keeps::NOTHING
    }

    fn pull(&self, _: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        let mut end = 0;
        let gradients = self.shapes.iter().enumerate().map(|(part, dims)| {
            let len = dims[self.axis];
            end += len;
            wanted.has(part).then(|| cotangent.narrow(self.axis, end - len, len).reshape(self.own_dims(part)))
        });
        gradients.collect()
    }

    fn push(&self, _: &Saved, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        let given = tangents.iter().flatten().next()?;
        let zeros = |part| given.constant_like(self.own_dims(part), 0.0);
        let parts = tangents.iter().enumerate().map(|(part, tangent)| tangent.clone().unwrap_or_else(|| zeros(part)));
        Some(Call::new("concat", self.clone(), &parts.collect::<Inputs>()).run())
    }
}
