//! Linear algebra.

use shapegrad::prelude::*;
use shapegrad::{Triangle, gradcheck};
use shapegrad_tests::{assert_close, assert_near, panic_line, panic_message};

/// Adding this makes a random matrix positive definite.
fn ridge() -> Tensor<shape![4, 4], f64> {
    Tensor::eye() * 6.0
}

/// Adding this makes a random matrix regular, with its largest entries off the diagonal.
fn shift() -> Tensor<shape![4, 4], f64> {
    Tensor::new([[0.0, 0.0, 0.0, 5.0], [5.0, 0.0, 0.0, 0.0], [0.0, 5.0, 0.0, 0.0], [0.0, 0.0, 5.0, 0.0]])
}

check_op!(cholesky, |a: [2, 4, 4] small| -> [2, 4, 4] { (a + ridge()).cholesky() });
check_op!(cholesky_solve, |b: [2, 4, 3], l: [2, 4, 4] positive| -> [2, 4, 3] { b.cholesky_solve(l) });
check_op!(solve_vector, |a: [4, 4] small, b: [4]| -> [4] { (a + shift()).solve(b) });
check_op!(solve_vectors, |a: [4, 4, 4] small, b: [4, 4]| -> [4, 4] { (a + shift()).solve(b) });
check_op!(solve_matrices, |a: [2, 4, 4] small, b: [2, 4, 3]| -> [2, 4, 3] { (a + shift()).solve(b) });
check_op!(solve_lower, |a: [4, 4] above_one, b: [4, 3]| -> [4, 3] { a.solve_triangular(b, Triangle::Lower) });
check_op!(solve_upper, |a: [2, 4, 4] above_one, b: [2, 4]| -> [2, 4] { a.solve_triangular(b, Triangle::Upper) });
check_op!(inverse, |a: [2, 4, 4] small| -> [2, 4, 4] { (a + shift()).inverse() });
check_op!(det, |a: [2, 4, 4]| -> [2] { a.det() });
check_op!(logdet, |a: [2, 4, 4] small| -> [2] { (a + ridge()).logdet() });
check_op!(slogdet, |a: [2, 4, 4] small| -> [2] {
    let (sign, logarithm) = (a + shift()).slogdet();
    sign * logarithm
});

#[test]
fn matrices_past_one_block_are_solved() {
    let mut rng = Rng::new(0);
    let (a, x) = (Tensor::<shape![70, 70], f64>::randn(&mut rng), Tensor::<shape![70, 3], f64>::randn(&mut rng));
    assert_close(&a.solve(&a.matmul(&x)).to_vec(), &x.to_vec(), 1e-9);
    let gram = a.matmul(&a.t()) + Tensor::<shape![70, 70], f64>::eye();
    let factor = gram.cholesky();
    assert_close(&factor.matmul(&factor.t()).to_vec(), &gram.to_vec(), 1e-9);
    assert_close(&gram.matmul(&x).cholesky_solve(&factor).to_vec(), &x.to_vec(), 1e-9);
    assert_close(&[gram.logdet().item()], &[2.0 * factor.diagonal().log().sum().item()], 1e-9);
}

#[test]
fn a_triangular_solve_reads_one_triangle() {
    let (a, b) = (Tensor::new([[2.0_f32, f32::NAN], [1.0, 4.0]]), Tensor::new([2.0, 9.0]));
    assert_near(&a.solve_triangular(&b, Triangle::Lower), &[1.0, 2.0]);
    assert_near(&a.t().solve_triangular(&b, Triangle::Upper), &[-0.125, 2.25]);
}

#[test]
fn half_floats_are_solved_and_differentiated() {
    let a = Tensor::new([[4.0_f32, 0.0], [0.0, 16.0]]).cast::<shapegrad::bf16>().requires_grad();
    assert_near(&a.inverse(), &[0.25, 0.0, 0.0, 0.0625]);
    (a.cholesky().diagonal().sum() + a.det()).backward();
    assert_near(&a.grad().unwrap(), &[16.25, 0.0, 0.0, 4.125]);
}

#[test]
fn a_singular_matrix_is_an_error_that_says_which() {
    let a = Tensor::new([[[1.0_f32, 0.0], [0.0, 1.0]], [[1.0, 2.0], [2.0, 4.0]]]);
    let cause = "the matrix at [1] is singular: pivot 1 is 0";
    assert_eq!(a.try_inverse().unwrap_err().to_string(), cause);
    assert_eq!(a.try_solve(&a).unwrap_err().to_string(), cause);
    assert_eq!(panic_message(|| a.solve(&a)), format!("solve: {cause}"));
    assert_eq!(panic_line(|| a.inverse()), (file!().to_owned(), line!()));
    let zeros = Tensor::<shape![2, 2]>::zeros();
    assert_eq!(panic_message(|| zeros.cholesky_solve(&zeros)), "cholesky_solve: the matrix is singular: pivot 0 is 0");
}

#[test]
fn cholesky_refuses_what_is_not_positive_definite() {
    let cause = "the matrix is not positive definite: pivot 1 is not a positive number";
    for corner in [1.0_f32, 4.0, f32::NAN] {
        let a = Tensor::new([[1.0, 2.0], [2.0, corner]]);
        assert_eq!(a.try_cholesky().unwrap_err().to_string(), cause);
        assert_eq!(panic_message(|| a.cholesky()), format!("cholesky: {cause}"));
    }
}

#[test]
fn determinants_keep_their_sign_and_their_range() {
    let a = Tensor::new([[[0.0_f32, 2.0], [3.0, 0.0]], [[0.0, 1.0], [0.0, 4.0]], [[1e30, 0.0], [0.0, 1e30]]]);
    let (signs, logarithms) = a.slogdet();
    assert_near(&a.det(), &[-6.0, 0.0, f64::INFINITY]);
    assert_near(&signs, &[-1.0, 0.0, 1.0]);
    assert_near(&logarithms, &[6.0_f64.ln(), f64::NEG_INFINITY, 1e60_f64.ln()]);
    assert!(a.logdet().at([0]).is_nan());
    assert_eq!(a.logdet().to_vec()[1..], logarithms.to_vec()[1..]);
}

#[test]
fn the_determinant_of_a_singular_matrix_has_derivatives() {
    let a = Tensor::new([[1.0_f64, 2.0], [2.0, 4.0]]).requires_grad();
    a.det().backward();
    assert_near(&a.grad().unwrap(), &[4.0, -2.0, -2.0, 1.0]);
    let of_rank_two = Tensor::new([[1.0_f64, 0.0, 2.0], [3.0, 0.0, 1.0], [2.0, 0.0, 5.0]]);
    gradcheck(|a| a.det(), &[of_rank_two, Tensor::eye()].stack::<0>()).unwrap();
}

#[test]
fn run_time_sizes_are_checked() {
    let a = Tensor::<shape![Dyn, Dyn]>::ones_with((Dyn(2), Dyn(3))).unwrap();
    assert_eq!(panic_message(|| a.det()), "det: the last two axes of shape [2, 3] differ");
    assert_eq!(a.try_cholesky().unwrap_err().to_string(), "the last two axes of shape [2, 3] differ");
    assert_eq!(
        panic_message(|| a.t().matmul(&a).solve(&a)),
        "solve: a right side of shape [2, 3] does not fit a matrix of shape [3, 3]"
    );
}

#[test]
fn empty_stacks_and_empty_matrices_work() {
    let (none, empty) =
        (Tensor::<shape![0, 2, 2]>::zeros().requires_grad(), Tensor::<shape![3, 0, 0]>::zeros().requires_grad());
    assert_near(&empty.det(), &[1.0; 3]);
    (none.cholesky().sum() + none.inverse().sum() + none.logdet().sum()).backward();
    (empty.cholesky().sum() + empty.inverse().sum() + empty.det().sum()).backward();
    assert_eq!((none.grad().unwrap().sizes(), empty.grad().unwrap().sizes()), ([0, 2, 2], [3, 0, 0]));
    assert_eq!(ridge().solve(&Tensor::<shape![4, 0], f64>::zeros()).sizes(), [4, 0]);
}
