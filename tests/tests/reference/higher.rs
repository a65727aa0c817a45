//! Forward mode and second order.

use shapegrad::prelude::*;

cases! {
    in f32_and_f64;
    // jvp_elementwise: |x: [3, 5]| x.sin() * x.exp() / (1 + x.square());
    // jvp_broadcast: |a: [2, 3, 5], b: [5]| a * b + b;
    // jvp_matmul: |a: [3, 5], b: [5, 4]| a @ b;
    // jvp_softmax: |x: [3, 5]| x.softmax(1);
    jvp_layer_norm: |x: [3, 5], w: [5], b: [5]| x.layer_norm(Some(w), Some(b), 1e-5);
    jvp_conv2d: |x: [2, 4, 7, 6], w: [6, 4, 3, 2]| x.conv2d(w, None, (Window::<3, 1>, Window::<2, 1>));
    // jvp_solve: |a: [4, 4], b: [4]| torch.linalg.solve(a, b);
    // jvp_mlp: |x: [3, 5], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| mlp(x, w1, b1, w2, b2);
    // hvp_rosenbrock: |x: [5]| (100 * (x[1:] - x[:-1].square()).square() + (1 - x[:-1]).square()).sum();
    hvp_logsumexp: |x: [5]| x.logsumexp();
    // hvp_matmul: |a: [3, 5], b: [5, 4]| (a @ b).tanh().sum();
    hvp_layer_norm: |x: [3, 5], w: [5]| (x.layer_norm::<shape![5]>(None, None, 1e-5) * w).sin().sum();
    hvp_conv2d: |x: [2, 4, 7, 6], w: [6, 4, 3, 2]| x.conv2d(w, None, (Window::<3, 1>, Window::<2, 1>)).gelu().mean();
    // hvp_logdet: |a: [4, 4]| torch.logdet(sym(a));
    // hvp_mlp: |x: [3, 5], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4], t: [3] i64| F.cross_entropy(mlp(x, w1, b1, w2, b2), t);
    // jacobian: |a: [3, 5], x: [5]| torch.func.jacrev(lambda x: (a @ x).tanh())(x);
    // hessian: |a: [3, 5], x: [5]| torch.func.hessian(lambda x: (a @ x).logsumexp(0))(x);
}
