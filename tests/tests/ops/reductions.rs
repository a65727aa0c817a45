//! Statistics, reductions over several axes, ranking and sampling.

use shapegrad::prelude::*;
use shapegrad_tests::{assert_close, panic_message};

dims!(Batch);

check_op!(sum_axes, |x: [2, 3, 5]| -> [3] { x.sum_axes::<axes![0, 2]>() });
check_op!(mean_axes_keepdim, |x: [2, 3, 5]| -> [2, 1, 1] { x.mean_axes_keepdim::<axes![-1, 1]>() });
check_op!(max_axes, |x: [2, 3, 5]| -> [3] { x.max_axes::<axes![0, 2]>() });
check_op!(min_axes_keepdim, |x: [2, 3, 5]| -> [1, 1, 5] { x.min_axes_keepdim::<axes![0, 1]>() });
check_op!(prod, |x: [2, 3]| -> [] { x.prod() });
check_op!(prod_axis, |x: [3, 7]| -> [3] { x.prod_axis::<1>() });
check_op!(var, |x: [3, 5]| -> [] { x.var(1.0) });
check_op!(var_axes, |x: [2, 3, 5]| -> [3] { x.var_axes::<axes![0, 2]>(0.0) });
check_op!(std_keepdim, |x: [3, 5]| -> [3, 1] { x.std_keepdim::<1>(1.0) });
check_op!(logsumexp, |x: [3, 5]| -> [] { x.logsumexp() });
check_op!(logsumexp_axis, |x: [2, 3, 5]| -> [2, 5] { x.logsumexp_axis::<1>() });
check_op!(norm_axis, |x: [3, 5]| -> [5] { x.norm_axis::<0>() });
check_op!(cumsum, |x: [2, 3, 5]| -> [2, 3, 5] { x.cumsum::<1>().sin() });
check_op!(max_with_indices, |x: [2, 3, 5]| -> [2, 5] { x.max_with_indices::<1>().0 });
check_op!(min_with_indices, |x: [3, 5]| -> [3] { let (least, _) = x.min_with_indices::<-1>(); least.sin() });
check_op!(topk, |x: [5, 3]| -> [2, 3] { x.topk::<0, 2>().0 });
check_op!(sort, |x: [3, 5]| -> [3, 5] { x.sort::<1>().0 });

#[test]
fn tied_maxima_share_the_gradient_unless_indices_are_returned() {
    let x = Tensor::new([[5.0_f32, 1.0, 5.0, 5.0], [2.0, 7.0, 0.0, 7.0]]).requires_grad();
    let y = x.max_axis::<1>();
    y.sum().backward();
    assert_eq!(y.to_vec(), [5.0, 7.0]);
    assert_close(&x.grad().unwrap().to_vec(), &[1.0 / 3.0, 0.0, 1.0 / 3.0, 1.0 / 3.0, 0.0, 0.5, 0.0, 0.5], 1e-6);

    x.zero_grad();
    let (y, indices) = x.max_with_indices::<1>();
    y.sum().backward();
    assert_eq!((y.to_vec(), indices.to_vec()), (vec![5.0, 7.0], vec![0, 1]));
    assert_eq!(x.grad().unwrap().to_vec(), [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_product_with_zeros_is_right_to_second_order() {
    let x = Tensor::new([0.0_f64, 0.0, 3.0]);
    let second = shapegrad::hessian(|x| x.prod(), &x);
    assert_eq!(second.to_vec(), [0.0, 3.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn flat_and_masked_rows_have_zero_gradients() {
    let flat = Tensor::<shape![3]>::zeros().requires_grad();
    (flat.norm() + (&flat + 2).std(1.0)).backward();
    assert_eq!(flat.grad().unwrap().to_vec(), [0.0; 3]);

    let masked = Tensor::new([[f32::NEG_INFINITY; 2], [0.0, f32::NEG_INFINITY]]).requires_grad();
    let y = masked.logsumexp_axis::<1>();
    y.sum().backward();
    assert_eq!((y.to_vec(), masked.grad().unwrap().to_vec()), (vec![f32::NEG_INFINITY, 0.0], vec![0.0, 0.0, 1.0, 0.0]));
    assert_eq!(Tensor::new([f32::INFINITY, 0.0]).logsumexp().item(), f32::INFINITY);
}

#[test]
fn reductions_of_no_elements() {
    let x = Tensor::<shape![Batch, 2]>::zeros_with(Batch(0)).unwrap().requires_grad();
    assert_eq!((x.prod().item(), x.norm().item(), x.logsumexp().item()), (1.0, 0.0, f32::NEG_INFINITY));
    assert!(x.var(1.0).item().is_nan() && Tensor::new([1.0_f32]).var(1.0).item().is_nan());
    assert_eq!((x.any().item(), x.all().item(), x.count_nonzero().item()), (false, true, 0));
    assert_eq!(
        panic_message(|| x.max_with_indices::<0>()),
        "max_with_indices: shape [0, 2] has no elements along axis 0"
    );
    assert_eq!(x.categorical(&mut Rng::new(1)).sizes(), [0]);

    let rows = x.var_axis::<1>(1.0) + x.logsumexp_axis::<1>() + x.prod_axis::<1>() + x.max_with_indices::<1>().0;
    (rows.sum() + x.prod() + x.cumsum::<0>().sort::<0>().0.topk::<1, 1>().0.sum()).backward();
    assert_eq!(x.grad().unwrap().sizes(), [0, 2]);
}

#[test]
fn a_permuted_view_reduces_as_its_copy_does() {
    let view = Tensor::<shape![120], i64>::arange().reshape::<shape![2, 3, 4, 5]>().permute::<2, 0, 3, 1>();
    assert_eq!(view.sum_axis::<0>(), view.contiguous().sum_axis::<0>());
    assert_eq!(view.max_axes::<axes![1, 2]>(), view.contiguous().max_axis::<2>().max_axis::<1>());
    assert_eq!(view.sum_axes::<axes![3, 0, 1]>().to_vec(), [1380, 1404, 1428, 1452, 1476]);
}

#[test]
fn several_axes_need_no_bound_in_generic_code() {
    fn centred<B: Dim, C: Dim, L: Dim>(x: &Tensor<(B, C, L)>) -> Tensor<(B, C, L)> {
        x - x.mean_axes_keepdim::<axes![0, 2]>()
    }
    assert_eq!(centred(&Tensor::new([[[1.0], [5.0]], [[3.0], [5.0]]])).to_vec(), [-1.0, 0.0, 1.0, 0.0]);
}

#[test]
fn ranking_is_stable_and_puts_nan_on_top() {
    let x = Tensor::new([2.0_f32, f32::NAN, 1.0, 2.0, -1.0]);
    assert_eq!(x.sort::<0>().1.to_vec(), [4, 2, 0, 3, 1]);
    assert_eq!(x.sort_descending::<0>().1.to_vec(), [1, 0, 3, 2, 4]);
    assert_eq!(x.topk_with::<0, _>(Dyn(0)).0.sizes(), [0]);
    assert_eq!(panic_message(|| x.topk_with::<0, _>(Dyn(6))), "topk: cannot take 6 entries from axis 0 of shape [5]");
    let (values, indices) = Tensor::new([[1_u8, 9], [3, 7], [2, 8]]).topk::<0, 2>();
    assert_eq!((values.to_vec(), indices.to_vec()), (vec![3, 9, 2, 8], vec![1, 0, 2, 2]));
}

#[test]
fn draws_follow_the_weights_and_the_seed() {
    let weights = Tensor::new([0.0_f32, 1.0, 0.0, 3.0, 0.0]).expand::<shape![4000, 5]>();
    let (logits, rng) = (weights.log() + 1000, &mut Rng::new(7));
    let first = logits.categorical(rng);
    assert_eq!(first, logits.categorical(&mut Rng::new(7)));
    assert_ne!(first, logits.categorical(rng));
    for draws in [first, weights.multinomial(rng)] {
        let counts = draws.one_hot::<5>().count_nonzero_axis::<0>().to_vec();
        // Four standard deviations are 110.
        assert!(counts[1] + counts[3] == 4000 && (counts[1] - 1000).abs() < 110, "{counts:?}");
    }
}

#[test]
fn a_row_that_is_no_distribution_is_an_error() {
    for row in [[f32::NEG_INFINITY; 2], [0.0, f32::NAN], [0.0, f32::INFINITY]] {
        let message = panic_message(|| Tensor::new([[0.0, 0.0], row]).categorical(&mut Rng::new(1)));
        assert!(message.starts_with("categorical: cannot draw from the row at [1]: logits must"), "{message}");
    }
    for row in [[0.0_f32; 2], [2.0, -1.0]] {
        assert!(panic_message(|| Tensor::new(row).multinomial(&mut Rng::new(1))).contains("weights must be"));
    }
}

#[test]
fn derived_code_can_draw() {
    #[differentiable]
    fn surprise(logits: &Tensor<shape![2, 3]>, rng: &mut Rng) -> Scalar {
        let action = logits.categorical(rng);
        logits.cross_entropy(&action)
    }
    let logits = Tensor::randn(&mut Rng::new(1));
    let action = logits.categorical(&mut Rng::new(2));
    let expected = shapegrad::grad(|logits| logits.cross_entropy(&action), &logits);
    assert_eq!(surprise::grad(&logits, &mut Rng::new(2)), expected);
}

#[test]
fn a_checkpoint_repeats_its_draws() {
    let x = Tensor::<shape![50, 4]>::zeros().requires_grad();
    let rng = std::sync::Mutex::new(Rng::new(3));
    let pick =
        move |x: &Tensor<shape![50, 4]>| x.gather::<1>(&x.categorical(&mut rng.lock().unwrap()).unsqueeze::<1>());
    shapegrad::checkpoint(pick, &x).sum().backward();
    assert_eq!(x.grad().unwrap().argmax::<1>(), x.categorical(&mut Rng::new(3)));
}
