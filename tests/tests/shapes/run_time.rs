//! Mistakes that only run-time sizes reveal. Each panic points at the caller and gives the sizes.

use shapegrad::prelude::*;
use shapegrad::shape::axis;

use crate::{Batch, Hidden, Seq, counting};

fn rows(count: usize) -> Tensor<shape![Batch, 4]> {
    Tensor::zeros_with(Batch(count)).unwrap()
}

#[test]
fn equal_names_are_still_compared() {
    assert_panics!(rows(2) + rows(3), "[2, 4]", "[3, 4]");
    assert_panics!(rows(2).t().matmul(&rows(3)), "[4, 2]", "[3, 4]");
    assert_panics!((&rows(2), &rows(3)).concat::<1>(), "concat", "[2, 4]", "[3, 4]");
    assert_panics!([&rows(2), &rows(3)].stack::<0>(), "stack", "[2, 4]", "[3, 4]");
}

#[test]
fn reshape() {
    assert_panics!(rows(2).reshape::<shape![3, 4]>(), "reshape", "[2, 4]", "[3, 4]");
    assert_panics!(rows(2).reshape::<shape![Dyn, 3]>(), "reshape", "[2, 4]", "[Dyn, 3]");
    assert_panics!(rows(2).reshape_with::<shape![Batch, Seq]>(Seq(3)), "[2, 4]", "[Batch = 2, Seq = 3]");
    assert_panics!(counting::<shape![Seq]>().reshape::<shape![2, Seq / 2]>(), "reshape", "[3]", "Seq / 2");
}

#[test]
fn ranges() {
    assert_panics!(rows(2).narrow::<0, 1, 2>(), "narrow", "2 entries from 1", "[2, 4]");
    assert_panics!(rows(2).narrow_with::<0, _>(usize::MAX, Seq(2)), "narrow", "[2, 4]");
    assert_panics!(rows(3).slice::<0, 0, 4, 2>(), "slice", "0..4", "[3, 4]");
    assert_panics!(rows(2).select::<1>(4), "select", "index 4", "[2, 4]");
    assert_panics!(rows(3).chunk::<0, 2>(), "chunk", "[3, 4]", "2 equal parts");
}

#[test]
fn expand() {
    assert_panics!(rows(2).expand_with::<shape![Batch, 4]>(Batch(3)), "expand", "[2, 4]", "[3, 4]");
    assert_panics!(rows(2).expand_with::<shape![Seq, Batch, 4]>(()), "expand", "`Seq`");
    assert_panics!(rows(2).expand_with::<shape![Seq, Batch, 4]>(Seq(usize::MAX)), "expand", "overflows");
}

#[test]
fn fit() {
    assert_panics!(rows(2).fit::<shape![3, 4]>(), "fit", "[2, 4]", "[3, 4]");
    assert_panics!(rows(2).fit::<shape![3 * Hidden, 4]>(), "fit", "[2, 4]", "[3 * Hidden, 4]");
    assert_panics!((&rows(2), &rows(2)).concat_as::<0, axis![5]>(), "concat", "[4, 4]", "[5, 4]");
}

#[test]
fn try_fit_allows_a_branch_that_is_not_taken() {
    fn shortcut<const I: usize, const O: usize>(x: &Tensor<shape![{ I }]>) -> Tensor<shape![{ O }]> {
        x.try_fit().unwrap_or_else(|_| x.new_zeros())
    }
    assert_eq!(shortcut::<2, 2>(&counting()).to_array(), [0.0, 1.0]);
    assert_eq!(shortcut::<2, 3>(&counting()).to_array(), [0.0; 3]);
    assert_eq!(rows(2).try_fit::<shape![8]>().unwrap_err().to_string(), "sizes [2, 4] do not fit shape [8]");
}
