//! Linear algebra.

cases! {
    in f32_and_f64;
    cholesky: |a: [4, 4]| ((a + a.t()) / 2.0).cholesky();
    cholesky_batched: |a: [2, 4, 4]| a.cholesky();
    cholesky_solve: |a: [4, 4], b: [4, 3]| b.cholesky_solve(&a.cholesky());
    solve_vec: |a: [4, 4], b: [4]| a.solve(b);
    solve_mat: |a: [4, 4], b: [4, 3]| a.solve(b);
    solve_batched: |a: [2, 4, 4], b: [2, 4, 3]| a.solve(b);
    solve_lower: |a: [4, 4], b: [4, 3]| a.solve_triangular(b, shapegrad::Triangle::Lower);
    inverse: |a: [4, 4]| a.inverse();
    det: |a: [4, 4]| a.det();
    logdet: |a: [4, 4]| ((a + a.t()) / 2.0).logdet();
    log_abs_det: |a: [4, 4]| a.slogdet().1;
}
