//! Comparisons, masks and triangles.

use shapegrad::prelude::*;
use shapegrad_tests::{assert_close, panic_message};

dims!(Batch);

check_op!(where_, |a: [2, 1, 5], b: [5], c: [3, 1]| -> [2, 3, 5] { a.where_(&c.gt(b), b).sin() });
check_op!(where_number, |x: [3, 5]| -> [3, 5] { x.square().where_(&x.gt(0), 2.0) });
check_op!(masked_fill, |x: [2, 3, 5], m: [3, 5]| -> [2, 3, 5] { x.masked_fill(&m.lt(0.0), -2.0).sin() });
check_op!(masked_fill_tensor, |x: [3, 5], value: []| -> [3, 5] { x.masked_fill(&x.lt(0.0), value).sin() });
check_op!(mask_operators, |x: [3, 5]| -> [3, 5] { x.masked_fill(&(x.lt(0.5) & !x.le(-0.5)), 0.0).sin() });
check_op!(tril, |x: [2, 3, 5]| -> [2, 3, 5] { x.tril(1) });
check_op!(triu, |x: [5, 3]| -> [5, 3] { x.triu(-1) });
check_op!(diagonal, |x: [2, 3, 3]| -> [2, 3] { x.diagonal() });
check_op!(diag_embed, |x: [2, 3]| -> [2, 3, 3] { x.diag_embed() });
check_op!(outer, |a: [3], b: [5]| -> [3, 5] { a.outer(b) });
check_op!(remainder, |a: [3, 5], b: [5] nonzero| -> [3, 5] { a % b });

#[test]
fn only_ne_holds_for_nan() {
    let x = Tensor::new([1.0_f32, 2.0, f32::INFINITY, f32::NAN]);
    let masks = [x.eq(2), x.ne(2), x.lt(2), x.le(2), x.gt(2), x.ge(2), x.isnan(), x.isinf(), x.isfinite()];
    let flags = masks.map(|mask| mask.to_vec().iter().map(|&flag| if flag { 'x' } else { '.' }).collect::<String>());
    assert_eq!(flags, [".x..", "x.xx", "x...", "xx..", "..x.", ".xx.", "...x", "..x.", "xx.."]);
}

#[test]
fn accuracy_takes_one_line_with_labels_of_any_integer_type() {
    let logits = Tensor::new([[0.1_f32, 0.9], [0.8, 0.2], [0.3, 0.7], [0.6, 0.4]]);
    let labels = Tensor::new([1_i64, 0, -100, 0]);
    assert_eq!(logits.argmax::<-1>().eq(&labels).cast::<f32>().mean().item(), 0.75);
    assert_eq!(logits.argmax::<-1>().eq(&labels).count_nonzero().item(), 3);
    assert!(labels == labels.clone() && labels != -&labels);
}

#[test]
fn masks_combine_and_broadcast() {
    let (a, b) = (Tensor::new([[true], [false]]), Tensor::new([true, false]));
    assert_eq!((&a & &b).to_vec(), [true, false, false, false]);
    assert_eq!((&a | &b).to_vec(), [true, true, true, false]);
    assert_eq!((&a ^ &b).to_vec(), [false, true, true, false]);
    assert_eq!((a.logical_and(&b), a.logical_or(&b), a.logical_xor(&b)), (&a & &b, &a | &b, &a ^ &b));
    assert_eq!(a.eq(&b), !(&a ^ &b));
    assert_eq!(b.masked_fill(&!&b, true).to_vec(), [true; 2]);
    assert_eq!((&a | &b).all_axis::<1>().to_vec(), [true, false]);
    assert_eq!((&a & &b).any_axis::<0>().to_vec(), [true, false]);
}

#[test]
fn an_infinite_fill_leaves_no_nan_in_the_gradient() {
    let scores = Tensor::<shape![2, 2]>::zeros().requires_grad();
    let future = Tensor::<shape![2, 2], bool>::ones().triu(1);
    let weights = scores.masked_fill(&future, f32::NEG_INFINITY).softmax::<-1>();
    assert_eq!(weights.to_vec(), [1.0, 0.0, 0.5, 0.5]);
    (weights * Tensor::new([1.0_f32, 3.0])).sum().backward();
    assert_close(&scores.grad().unwrap().to_vec(), &[0.0, 0.0, -0.5, 0.5], 1e-6);
}

#[test]
fn the_side_that_is_not_chosen_may_be_nan() {
    let x = Tensor::new([4.0_f32, 0.0, -1.0]).requires_grad();
    let y = x.sqrt().where_(&x.gt(0), &x);
    y.sum().backward();
    assert_eq!((y.to_vec(), x.grad().unwrap().to_vec()), (vec![2.0, 0.0, -1.0], vec![0.25, 1.0, 1.0]));
    assert_eq!(Tensor::new([[1.0, f32::NAN], [2.0, 3.0]]).tril(0).to_vec(), [1.0, 0.0, 2.0, 3.0]);
}

#[test]
fn diagonals_and_outer_products() {
    let x = Tensor::new([[1_i32, 2], [3, 4]]);
    assert_eq!(x.diagonal().to_vec(), [1, 4]);
    assert_eq!(x.diag_embed().to_vec(), [1, 0, 0, 2, 3, 0, 0, 4]);
    assert_eq!((x.tril(isize::MAX), x.triu(2)), (x.clone(), x.zeros_like()));
    assert_eq!(Tensor::new([1_i32, 2]).outer(&Tensor::new([3, 4, 5])).to_vec(), [3, 4, 5, 6, 8, 10]);
    let oblong = Tensor::<shape![Dyn, Dyn]>::zeros_with((Dyn(2), Dyn(3))).unwrap();
    assert_eq!(panic_message(|| oblong.diagonal()), "diagonal: the last two axes of shape [2, 3] differ");
}

#[test]
fn empty_axes() {
    let x = Tensor::<shape![Batch, 3]>::zeros_with(Batch(0)).unwrap().requires_grad();
    let y = x.masked_fill(&x.gt(0), 1.0).where_(&x.isnan(), &x).tril(0).t().triu(0).diag_embed().diagonal();
    y.sum().backward();
    assert_eq!((y.sizes(), x.grad().unwrap().sizes()), ([3, 0], [0, 3]));
}

#[test]
fn a_mask_may_not_grow_the_tensor() {
    let x = Tensor::<shape![Batch]>::zeros_with(Batch(1)).unwrap();
    let mask = Tensor::<shape![Batch], bool>::zeros_with(Batch(3)).unwrap();
    assert_eq!(panic_message(|| x.masked_fill(&mask, 1.0)), "masked_fill: cannot expand [3] to [1]");
}
