//! Attention, rotary positions and recurrent layers.

use super::{Lowered, Op};
use crate::device::DType;
use crate::graph::Causal;
use crate::onnx::proto::int;
use crate::onnx::series::Series;
use crate::onnx::wire::Wire;
use std::f64::consts::TAU;

fn fixed(size: &Series, what: &str) -> Result<i64, String> {
    size.fixed().ok_or_else(|| format!("has no ONNX form for a dynamic {what}; `fix` that axis"))
}

impl<'g> Op<'_, 'g> {
    pub fn attention(&self, causal: Option<Causal>, scale: f64) -> Lowered<'g> {
        let (inputs, rank, key_dims) = (self.all_inputs()?, self.dims().len(), &self.inputs[1].dims);
        let (query, mut key, mut value) = (inputs[0], inputs[1], inputs[2]);
        if rank == 4 && self.dims()[1] != key_dims[1] {
            let (heads, groups) = (self.sizes.scalar(&self.dims()[1])?, self.sizes.scalar(&key_dims[1])?);
            [key, value] = [key, value].map(|shared| shared.take(1, heads.positions() * groups / heads));
        }
        let mut scores = query.binary("MatMul", key.transposed(rank)) * scale;
        if let Some(&mask) = inputs.get(3) {
            scores =
                scores + if mask.dtype == DType::Bool { query.like(0.0).when(mask, f64::NEG_INFINITY) } else { mask };
        }
        let (queries, keys) = (&self.dims()[rank - 2], &key_dims[rank - 2]);
        if let Some(corner) = causal {
            let (rows, columns) = (self.sizes.scalar(queries)?, self.sizes.scalar(keys)?);
            let last_seen =
                if corner == Causal::LowerRight { rows.positions() + (columns - rows) } else { rows.positions() };
            scores = scores.when(columns.positions().is("LessOrEqual", last_seen.unsqueeze(1)), f64::NEG_INFINITY);
        }
        let mut weights = scores.with("Softmax", &[], &[int("axis", -1)]);
        // A query that sees no key gets zeros, where a softmax gives NaN.
        if inputs.len() > 3 || (causal == Some(Causal::LowerRight) && queries != keys) {
            weights = weights.unless(scores.reduce("ReduceMax", &[-1], true).is("Equal", f64::NEG_INFINITY), 0.0);
        }
        Ok(weights.binary("MatMul", value))
    }

    /// Each feature times a cosine, plus its partner times a sine.
    pub fn rotary(&self, interleaved: bool, base: f64, direction: f64) -> Lowered<'g> {
        let (x, rank) = (self.input(0)?, self.dims().len());
        let width = fixed(&self.dims()[rank - 1], "width")?;
        let pairs = width / 2;
        let partner = |feature| if interleaved { feature ^ 1 } else { (feature + pairs) % width };
        // The first of a pair turns the other way, which gives its sine the minus sign.
        let frequency = |feature: i64| {
            let pair = if interleaved { feature / 2 } else { feature % pairs };
            direction * (feature - partner(feature)).signum() as f64 * base.powf(-pair as f64 / pairs as f64)
        };
        let (partners, frequencies): (Vec<_>, Vec<_>) =
            (0..width).map(|feature| (partner(feature), frequency(feature))).unzip();
        let positions = self.sizes.scalar(&self.dims()[rank - 2])?.positions() + self.sizes.scalar(self.offset)?;
        // Angles grow with the position, so whole turns are taken away in `f64`.
        let angles = positions.unsqueeze(1).cast(DType::F64) * self.graph.literal(&[frequencies.len()], &frequencies);
        let angles = angles.with("Mod", &[angles.like(TAU)], &[int("fmod", 1)]).cast(x.dtype);
        Ok(x * angles.unary("Cos") + x.take(-1, self.graph.integers(&partners)) * angles.unary("Sin"))
    }

    pub fn recurrent(&self, has_cell: bool) -> Lowered<'g> {
        let (inputs, hidden) = (self.all_inputs()?, fixed(&self.output.dims[2], "hidden size")?);
        let (state, weights) = inputs[1..].split_at(inputs.len() - 5);
        // ONNX has the gates as input, output, forget and cell, or as update, reset and new.
        let (op, gates): (_, &[i64]) = if has_cell { ("LSTM", &[0, 3, 1, 2]) } else { ("GRU", &[1, 0, 2]) };
        let rows: Vec<i64> = gates.iter().flat_map(|gate| gate * hidden..(gate + 1) * hidden).collect();
        let weights: Vec<_> =
            weights.iter().map(|weight| weight.take(0, self.graph.integers(&rows)).unsqueeze(0)).collect();
        let (time_first, lengths) = (inputs[0].permute([1, 0, 2]), self.graph.named("", DType::I32));
        let mut all = vec![time_first, weights[0], weights[1], Wire::concat(&weights[2..], 1), lengths];
        all.extend(state.iter().map(|part| part.unsqueeze(0)));
        let mut attributes = vec![int("hidden_size", hidden)];
        attributes.extend((!has_cell).then(|| int("linear_before_reset", 1)));
        let mut outputs = self.graph.node(op, &all, &attributes, 1 + state.len());
        outputs[0] = outputs[0].squeeze(1);
        Ok(Wire::concat(&outputs, 0).permute([1, 0, 2]))
    }
}
