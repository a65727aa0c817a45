use shapegrad::losses::Mean;
use shapegrad::prelude::*;

fn mistake(logits: &Tensor<shape![8, 10]>, labels: &Tensor<shape![8], u32>, weights: &Tensor<shape![8]>) {
    let _ = logits.weighted_cross_entropy(labels, weights, Mean);
}

fn main() {}
