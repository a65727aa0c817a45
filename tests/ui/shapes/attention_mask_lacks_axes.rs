use shapegrad::prelude::*;

dims!(Batch, Seq);

fn mistake(x: &Tensor<shape![Batch, 4, Seq, 16]>, padding: &Tensor<shape![Batch, Seq], bool>) {
    x.masked_attention(x, x, padding, shapegrad::Attend::ALL);
}

fn main() {}
