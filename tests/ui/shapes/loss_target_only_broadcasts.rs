use shapegrad::prelude::*;

fn mistake(logits: &Tensor<shape![8, 3]>, target: &Tensor<shape![8, 1]>) {
    let _ = logits.bce_logits(target);
}

fn main() {}
