//! Graphs that fork, join and detach.

use shapegrad::shape::Window;

cases! {
    in f32_and_f64;
    same_operand: |x: [3, 5]| x * x + x;
    diamond: |x: [3, 5]| { let h = x.tanh(); h.exp() * h.sin() + h };
    detach: |x: [3, 5]| x * x.detach();
    straight_through: |x: [3, 5]| x + (x.round() - x).detach();
    reduce_then_broadcast: |x: [3, 5]| x / x.square().sum_keepdim::<1>().sqrt();
    own_transpose: |x: [3, 5]| x.matmul(&x.t());
    overlapping_slices: |x: [3, 5]| x.narrow::<1, 1, 4>() * x.narrow::<1, 0, 4>();
    tied_weights: |i: [2, 3] i64, w: [7, 5]| w.embedding(i).tanh().matmul(&w.t());
    residual_block: |x: [2, 4, 7, 6], w1: [6, 4, 3, 3], w2: [4, 6, 3, 3]| (x + x.conv2d(w1, None, Window::<3, 1, 1>).relu().conv2d(w2, None, Window::<3, 1, 1>)).relu();
    gradient_penalty: |x: [3, 5], w: [5, 4]| {
        let slopes = shapegrad::grad(|x| x.matmul(w).tanh().sum(), x);
        (slopes.square().sum_axis::<1>().sqrt() - 1.0).square().mean()
    };
}
