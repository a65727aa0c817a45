//! Scaled dot-product attention.

use super::fused::Gradients;
use super::{Fused, Over, apply, extreme, fused};
use crate::Result;
use crate::device::{Array, Device, Dims, Reduction, Scale, cpu, kernels};
use crate::graph::{AnyTensor, Call, Causal, Form, Saved, Wanted};
use crate::number::table;

/// The operands have one rank, from 2 to 4. A mask is of bools, true where a key is seen, or of floats to add.
#[track_caller]
pub(crate) fn attention(
    operands: [&AnyTensor; 3],
    mask: Option<&AnyTensor>,
    causal: Option<Causal>,
    scale: Option<f64>,
) -> Call {
    let given @ [query, key, value] = operands.map(|operand| *operand.dims());
    let [[batch, heads, queries, width], [key_batch, key_heads, keys, key_width], of_value] = given.map(four_axes);
    let is_grouped = query.len() == 4 && key_heads > 0 && heads.is_multiple_of(key_heads);
    assert!(
        (batch, width) == (key_batch, key_width) && of_value[..3] == [batch, key_heads, keys],
        "attention: queries of shape {query:?} do not fit keys of shape {key:?} and values of shape {value:?}"
    );
    assert!(
        heads == key_heads || is_grouped,
        "attention: queries of shape {query:?} do not split into one group for each entry of axis -3 of keys of shape {key:?}"
    );
    let scores = query.with(query.len() - 1, keys);
    if let Some(mask) = mask.map(AnyTensor::dims).filter(|mask| Dims::broadcast(mask, &scores) != Some(scores)) {
        panic!("attention: a mask of shape {mask:?} does not broadcast to scores of shape {scores:?}");
    }
    let op = Attention {
        causal,
        diagonal: causal.map(|corner| if corner == Causal::UpperLeft { 0 } else { keys as isize - queries as isize }),
        scale: scale.unwrap_or(1.0 / (width.max(1) as f64).sqrt()),
        scores: [batch, heads, queries, keys].into(),
        result: query.with(query.len() - 1, of_value[3]),
    };
    fused("attention", op, operands.into_iter().chain(mask))
}

/// The sizes with ones in front, as `[batch, heads, time, features]`.
fn four_axes(dims: Dims) -> [usize; 4] {
    std::array::from_fn(|axis| (axis + dims.len()).checked_sub(4).map_or(1, |own| dims[own]))
}

struct Attention {
    causal: Option<Causal>,
    diagonal: Option<isize>,
    scale: f64,
    scores: Dims,
    result: Dims,
}

/// A mask as numbers to add to scores like `query`.
fn additive(mask: AnyTensor, query: &AnyTensor) -> AnyTensor {
    if mask.dtype().is_float() {
        return mask;
    }
    apply(table::Select, [&mask.cast(query.dtype()), &query.scalar_like(0.0), &query.scalar_like(f64::NEG_INFINITY)])
}

impl Attention {
    fn with_kernel<R>(&self, inputs: &[&Array], body: impl FnOnce(cpu::Attention) -> Result<R>) -> Result<R> {
        let operand = |index: usize| inputs[index].reshaped(four_axes(*inputs[index].dims()).into());
        let (query, key, value) = (&operand(0)?, &operand(1)?, &operand(2)?);
        let bias = inputs.get(3).map(|&mask| additive(mask.clone().into(), &query.clone().into()).expand(self.scores));
        let bias = bias.as_ref().map(AnyTensor::array);
        body(cpu::Attention { query, key, value, bias, diagonal: self.diagonal, scale: self.scale })
    }
}

impl Fused for Attention {
    fn has_kernel(&self, device: Device) -> bool {
        device.is_cpu()
    }

    fn form(&self) -> Form {
        Form::Attention { causal: self.causal, scale: self.scale }
    }

    fn plain(&self, inputs: &[AnyTensor]) -> AnyTensor {
        let [batch, heads, ..] = four_axes(self.scores);
        let [query, key, value] = [0, 1, 2].map(|index| {
            let [_, own_heads, time, width] = four_axes(*inputs[index].dims());
            let repeated = [batch, own_heads, heads / own_heads.max(1), time, width];
            let apart = inputs[index].reshape([batch, own_heads, 1, time, width]);
            apart.expand(repeated.into()).reshape([batch, heads, time, width])
        });
        let mut scores = query.matmul(&key.t()) * self.scale;
        if let Some(mask) = inputs.get(3) {
            scores = scores + additive(mask.clone(), &query);
        }
        fused("attention", Weights { diagonal: self.diagonal }, [&scores]).run().matmul(&value).reshape(self.result)
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        self.with_kernel(inputs, |kernel| kernel.run())?.into_reshaped(self.result)
    }

    fn run_backward(&self, saved: &Saved, cotangent: &Array, wanted: Wanted) -> Result<Gradients> {
        let inputs: Vec<&Array> = saved.inputs.iter().flatten().map(AnyTensor::array).collect();
        let cotangent = cotangent.reshaped(four_axes(self.result).into())?;
        let of_mask = wanted.has(3) && inputs.get(3).is_some_and(|mask| mask.dtype().is_float());
        let (gradients, of_scores) = self.with_kernel(&inputs, |kernel| kernel.run_backward(&cotangent, of_mask))?;
        let gradient =
            |(i, part): (usize, Array)| wanted.has(i).then(|| part.into_reshaped(*inputs[i].dims())).transpose();
        let of_mask =
            inputs.get(3).map(|mask| Ok(of_scores.map(|all| AnyTensor::from(all).sum_to(mask.dims()).array().clone())));
        gradients.into_iter().enumerate().map(gradient).chain(of_mask).collect()
    }
}

/// The softmax of each query's scores over the keys that it sees. One that sees none gets weights of zero.
struct Weights {
    diagonal: Option<isize>,
}

impl Fused for Weights {
    const READS_OUTPUT: bool = true;

    fn has_kernel(&self, device: Device) -> bool {
        !device.is_cpu()
    }

    fn plain(&self, inputs: &[AnyTensor]) -> AnyTensor {
        let (mut scores, [.., queries, keys]) = (inputs[0].clone(), four_axes(*inputs[0].dims()));
        let hidden = scores.scalar_like(f64::NEG_INFINITY);
        if let Some(diagonal) = self.diagonal {
            let is_seen = |i: usize| (i % keys) as isize <= (i / keys) as isize + diagonal;
            let seen = scores.table_beside("attention", [queries, keys].into(), is_seen);
            scores = apply(table::Select, [&seen.cast(scores.dtype()), &scores, &hidden]);
        }
        if keys == 0 {
            return scores;
        }
        let over = Over::axis(3).keeping();
        let top = extreme(&scores.detach(), over, Reduction::Max).run();
        let is_blind = apply(table::IsEqualTo, [&top, &hidden]);
        let weights = (scores - apply(table::Select, [&is_blind, &top.scalar_like(0.0), &top])).exp();
        &weights / (weights.sum(over) + is_blind)
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        kernels::attention_weights(inputs[0], self.diagonal)
    }

    fn run_backward(&self, saved: &Saved, cotangent: &Array, _: Wanted) -> Result<Gradients> {
        Ok([Some(kernels::softmax_backward(saved.output().array(), cotangent, Scale::Probability)?)]
            .into_iter()
            .collect())
    }
}
