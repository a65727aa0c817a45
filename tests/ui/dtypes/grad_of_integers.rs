use shapegrad::prelude::*;

#[differentiable]
fn total(counts: &Tensor<shape![3], i64>) -> Scalar {
    counts.cast::<f32>().sum()
}

fn main() {
    let counts = Tensor::zeros();
    let _ = total::grad(&counts);
    let _ = shapegrad::grad(total, &counts);
}
