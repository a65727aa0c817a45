//! Ops that combine the elements of an axis: reductions, rankings, products and norms.

use super::{Lowered, Op};
use crate::device::DType;
use crate::graph::Total;
use crate::onnx::proto::{float, int};
use crate::onnx::series::Series;
use crate::onnx::wire::Wire;

impl<'g> Op<'_, 'g> {
    pub fn reduce(&self, total: Total, axes: &[usize], keepdim: bool) -> Lowered<'g> {
        let op = match total {
            Total::Sum => "ReduceSum",
            Total::Mean => "ReduceMean",
            Total::Product => "ReduceProd",
            Total::Max => "ReduceMax",
            Total::Min => "ReduceMin",
        };
        // To ONNX, no axes mean all of them.
        if axes.is_empty() {
            return self.input(0);
        }
        // Accelerators that have no general mean have this one.
        if total == Total::Mean && axes == [2, 3] && self.dims().len() == 4 && self.output.dtype == DType::F32 {
            let pooled = self.input(0)?.unary("GlobalAveragePool");
            return if keepdim { Ok(pooled) } else { self.reshaped(pooled, self.dims(), &self.output.dims) };
        }
        let axes: Vec<i64> = axes.iter().map(|&axis| axis as i64).collect();
        let lost = if keepdim { self.dims().len() - self.output.dims.len() } else { 0 };
        Ok((0..lost).fold(self.input(0)?.numeric().reduce(op, &axes, keepdim), |x, _| x.squeeze(0)))
    }

    pub fn cumsum(&self, axis: usize, reverse: bool) -> Lowered<'g> {
        Ok(self.input(0)?.numeric().with(
            "CumSum",
            &[self.graph.integer(axis as i64)],
            &[int("reverse", reverse.into())],
        ))
    }

    pub fn position(&self, axis: usize, largest: bool) -> Lowered<'g> {
        let op = if largest { "ArgMax" } else { "ArgMin" };
        Ok(self.input(0)?.numeric().with(op, &[], &[int("axis", axis as i64), int("keepdims", 0)]).typed(DType::I64))
    }

    pub fn ranking(&self, axis: usize, descending: bool) -> Lowered<'g> {
        let inputs = [self.input(0)?.numeric(), self.sizes.vector(&self.output.dims[axis..=axis])?];
        let attributes = [int("axis", axis as i64), int("largest", descending.into())];
        Ok(self.graph.node("TopK", &inputs, &attributes, 2)[1].typed(DType::I64))
    }

    pub fn softmax(&self, axis: usize, logarithm: bool) -> Lowered<'g> {
        Ok(self.input(0)?.with(if logarithm { "LogSoftmax" } else { "Softmax" }, &[], &[int("axis", axis as i64)]))
    }

    pub fn product(&self, transposed: [bool; 2]) -> Lowered<'g> {
        let (inputs, ranks) = (self.all_inputs()?, [0, 1].map(|side| self.inputs[side].dims.len()));
        if ranks == [2, 2] && inputs[0].dtype.is_float() {
            let attributes = [int("transA", transposed[0].into()), int("transB", transposed[1].into())];
            return Ok(inputs[0].with("Gemm", &inputs[1..], &attributes));
        }
        let [left, right] =
            [0, 1].map(|side| if transposed[side] { inputs[side].transposed(ranks[side]) } else { inputs[side] });
        Ok(inputs[2..].iter().fold(left.binary("MatMul", right), |product, &bias| product + bias))
    }

    /// The weight and the bias that end the inputs, or ones and zeros of sizes `dims`.
    fn affine(&self, [has_weight, has_bias]: [bool; 2], dims: &[Series]) -> Result<[Wire<'g>; 2], String> {
        let (x, end) = (self.input(0)?, self.inputs.len() - usize::from(has_bias));
        let weight = if has_weight { self.input(end - 1) } else { self.sizes.expand(x.like(1.0), dims) };
        let bias = if has_bias { self.input(end) } else { self.sizes.expand(x.like(0.0), dims) };
        Ok([weight?, bias?])
    }

    pub fn row_norm(&self, axes: usize, centred: bool, eps: f64, affine: [bool; 2]) -> Lowered<'g> {
        let (x, rank) = (self.input(0)?, self.dims().len());
        let [weight, bias] = self.affine(affine, &self.dims()[rank - axes..])?;
        if axes == 0 {
            return Err("over no axes has no ONNX form".to_owned());
        }
        if centred {
            return Ok(x.with(
                "LayerNormalization",
                &[weight, bias],
                &[int("axis", -(axes as i64)), float("epsilon", eps)],
            ));
        }
        let axes: Vec<i64> = (-(axes as i64)..0).collect();
        let normal = x / ((x * x).reduce("ReduceMean", &axes, true) + eps).unary("Sqrt");
        Ok(if affine[0] { normal * weight } else { normal })
    }

    pub fn batch_norm(&self, eps: f64, affine: [bool; 2]) -> Lowered<'g> {
        let [weight, bias] = self.affine(affine, &self.dims()[1..2])?;
        let others = [weight, bias, self.input(1)?, self.input(2)?];
        Ok(self.input(0)?.with("BatchNormalization", &others, &[float("epsilon", eps)]))
    }
}
