use shapegrad::prelude::*;

fn mistake(x: &Tensor<shape![10, 16]>, mask: &Tensor<shape![10], i64>) {
    x.masked_attention(x, x, mask, shapegrad::Attend::ALL);
}

fn main() {}
