use shapegrad::prelude::*;

fn mistake(queries: &Tensor<shape![2, 4, 10, 16]>, keys: &Tensor<shape![2, 4, 16, 10]>) {
    queries.attention(keys, keys, shapegrad::Attend::ALL);
}

fn main() {}
