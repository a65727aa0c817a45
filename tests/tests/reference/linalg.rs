//! Linear algebra.

cases! {
    in f32_and_f64;
    // cholesky: |a: [4, 4]| torch.linalg.cholesky(sym(a));
    // cholesky_batched: |a: [2, 4, 4]| torch.linalg.cholesky(sym(a));
    // cholesky_solve: |a: [4, 4], b: [4, 3]| torch.cholesky_solve(b, torch.linalg.cholesky(sym(a)));
    // solve_vec: |a: [4, 4], b: [4]| torch.linalg.solve(a, b);
    // solve_mat: |a: [4, 4], b: [4, 3]| torch.linalg.solve(a, b);
    // solve_batched: |a: [2, 4, 4], b: [2, 4, 3]| torch.linalg.solve(a, b);
    // solve_lower: |a: [4, 4], b: [4, 3]| torch.linalg.solve_triangular(a.tril(), b, upper=False);
    // inverse: |a: [4, 4]| torch.linalg.inv(a);
    // det: |a: [4, 4]| torch.linalg.det(a);
    // logdet: |a: [4, 4]| torch.logdet(sym(a));
    // log_abs_det: |a: [4, 4]| torch.linalg.slogdet(a).logabsdet;
}
