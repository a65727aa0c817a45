//! Ops that move elements.

use super::{Lowered, Op};
use crate::graph::Border;
use crate::onnx::proto::{int, text};
use crate::onnx::series::Series;
use crate::onnx::wire::Wire;

impl<'g> Op<'_, 'g> {
    pub fn reshape(&self) -> Lowered<'g> {
        self.reshaped(self.input(0)?, self.dims(), &self.output.dims)
    }

    pub fn reshaped(&self, x: Wire<'g>, from: &[Series], to: &[Series]) -> Lowered<'g> {
        if from == to {
            return Ok(x);
        }
        // One open size is left for the runtime to work out, which keeps the shape a constant.
        let fixed: Vec<i64> = to.iter().map(|size| size.fixed().unwrap_or(-1)).collect();
        if fixed.iter().filter(|&&size| size < 0).count() <= 1 && !fixed.contains(&0) {
            return Ok(x.binary("Reshape", self.graph.integers(&fixed)));
        }
        Ok(x.with("Reshape", &[self.sizes.vector(to)?], &[int("allowzero", 1)]))
    }

    pub fn slice(&self, axis: usize, step: i64) -> Lowered<'g> {
        let end = self.offset.zip(&self.output.dims[axis], |start, len| start + len * step);
        let [start, end] = [self.offset.clone(), end].map(|bound| self.sizes.vector(&[bound]));
        let [axes, steps] = [axis as i64, step].map(|number| self.graph.integers(&[number]));
        Ok(self.input(0)?.with("Slice", &[start?, end?, axes, steps], &[]))
    }

    pub fn unslice(&self, axis: usize, step: i64) -> Lowered<'g> {
        let (mut x, mut dims) = (self.input(0)?.numeric(), self.dims().to_vec());
        if step > 1 {
            let gaps = [self.graph.integers(&[0, step - 1]), x.like(0.0), self.graph.integers(&[axis as i64 + 1])];
            dims[axis] = dims[axis].map(|len| len * step);
            x = self.reshaped(x.unsqueeze(axis as i64 + 1).with("Pad", &gaps, &[]), &[], &dims)?;
        }
        self.padded(x, axis, &dims[axis], "constant")
    }

    /// Lengthens an axis from `len` to the output's size, with the offset as its first margin.
    fn padded(&self, x: Wire<'g>, axis: usize, len: &Series, mode: &str) -> Lowered<'g> {
        let after =
            self.output.dims[axis].zip(&len.zip(self.offset, |len, before| len + before), |all, used| all - used);
        let margins = self.sizes.vector(&[self.offset.clone(), after])?;
        Ok(x.with("Pad", &[margins, x.like(0.0), self.graph.integers(&[axis as i64])], &[text("mode", mode)]))
    }

    pub fn border(&self, axis: usize, border: Border) -> Lowered<'g> {
        match border {
            Border::Reflect => self.padded(self.input(0)?.numeric(), axis, &self.dims()[axis], "reflect"),
            Border::Replicate => self.padded(self.input(0)?.numeric(), axis, &self.dims()[axis], "edge"),
            Border::Circular => self.wrap(axis),
        }
    }

    /// The output's axis goes round the input's, and reaches its start at the offset.
    pub fn wrap(&self, axis: usize) -> Lowered<'g> {
        let positions = self.sizes.scalar(&self.output.dims[axis])?.positions() - self.sizes.scalar(self.offset)?;
        Ok(self.input(0)?.take(axis as i64, positions.binary("Mod", self.sizes.scalar(&self.dims()[axis])?)))
    }

    pub fn flip(&self, axis: usize) -> Lowered<'g> {
        let backwards = [-1, i64::MIN, axis as i64, -1].map(|number| self.graph.integers(&[number]));
        Ok(self.input(0)?.with("Slice", &backwards, &[]))
    }

    pub fn join(&self, axis: i64, adds_axis: bool) -> Lowered<'g> {
        let parts = self.all_inputs()?.into_iter().map(|part| if adds_axis { part.unsqueeze(axis) } else { part });
        Ok(Wire::concat(&parts.collect::<Vec<_>>(), axis))
    }

    pub fn scatter(&self, axis: usize) -> Lowered<'g> {
        let (source, indices) = (self.input(0)?, self.input(1)?);
        let zeros = self.sizes.expand(source.like(0.0), &self.output.dims)?;
        Ok(zeros.with("ScatterElements", &[indices, source], &[int("axis", axis as i64), text("reduction", "add")]))
    }

    pub fn one_hot(&self) -> Lowered<'g> {
        let classes = self.sizes.scalar(&self.output.dims[self.dims().len()])?;
        Ok(self.input(0)?.unsqueeze(-1).is("Equal", classes.positions()))
    }
}
