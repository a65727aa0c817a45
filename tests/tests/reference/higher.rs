//! Forward mode and second order.

use shapegrad::prelude::*;
use shapegrad::shape::Window;

cases! {
    in f32_and_f64;
    jvp_elementwise: |x: [3, 5]| x.sin() * x.exp() / (x.square() + 1.0);
    jvp_broadcast: |a: [2, 3, 5], b: [5]| a * b + b;
    jvp_matmul: |a: [3, 5], b: [5, 4]| a.matmul(b);
    jvp_softmax: |x: [3, 5]| x.softmax::<1>();
    jvp_layer_norm: |x: [3, 5], w: [5], b: [5]| x.layer_norm(Some(w), Some(b), 1e-5);
    jvp_conv2d: |x: [2, 4, 7, 6], w: [6, 4, 3, 2]| x.conv2d(w, None, (Window::<3, 1>, Window::<2, 1>));
    jvp_solve: |a: [4, 4], b: [4]| a.solve(b);
    jvp_mlp: |x: [3, 5], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| x.linear(w1, Some(b1)).tanh().linear(w2, Some(b2));
    hvp_rosenbrock: |x: [5]| {
        let (early, late) = (x.narrow::<0, 0, 4>(), x.narrow::<0, 1, 4>());
        ((late - early.square()).square() * 100.0 + (early - 1.0).square()).sum()
    };
    hvp_logsumexp: |x: [5]| x.logsumexp();
    hvp_matmul: |a: [3, 5], b: [5, 4]| a.matmul(b).tanh().sum();
    hvp_layer_norm: |x: [3, 5], w: [5]| (x.layer_norm::<shape![5]>(None, None, 1e-5) * w).sin().sum();
    hvp_conv2d: |x: [2, 4, 7, 6], w: [6, 4, 3, 2]| x.conv2d(w, None, (Window::<3, 1>, Window::<2, 1>)).gelu().mean();
    hvp_logdet: |a: [4, 4]| ((a + a.t()) / 2.0).logdet();
    hvp_mlp: |x: [3, 5], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4], t: [3] i64| {
        x.linear(w1, Some(b1)).tanh().linear(w2, Some(b2)).cross_entropy(t)
    };
    jacobian: |a: [3, 5], x: [5]| shapegrad::jacobian(|x| a.matmul(x).tanh(), x);
    hessian: |a: [3, 5], x: [5]| shapegrad::hessian(|x| a.matmul(x).logsumexp(), x);
}
