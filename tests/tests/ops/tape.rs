//! The eager tape.

use shapegrad::prelude::*;
use shapegrad::{AnyTensor, detect_nan};
use shapegrad_tests::{panic_line, panic_message};

dims!(Batch);

fn leaf() -> Tensor<shape![2]> {
    Tensor::new([2.0_f32, -1.0]).requires_grad()
}

fn gradient<S: Shape>(x: &Tensor<S>) -> Vec<f32> {
    x.grad().unwrap().to_vec()
}

#[test]
fn only_a_tracked_leaf_keeps_a_gradient() {
    let (x, constant) = (leaf(), Tensor::new([3.0_f32, 4.0]));
    let product = &x * &constant;
    assert!(x.is_leaf() && x.is_tracked() && x.grad().is_none());
    assert!(constant.is_leaf() && !constant.is_tracked());
    assert!(!product.is_leaf() && product.is_tracked());
    product.sum().backward();
    assert_eq!(gradient(&x), [3.0, 4.0]);
    assert!(product.grad().is_none() && constant.grad().is_none());
    assert!(!x.grad().unwrap().is_tracked());
}

#[test]
fn requires_grad_starts_a_new_leaf() {
    let x = leaf();
    let restarted = (&x * 2.0).requires_grad();
    restarted.square().sum().backward();
    assert!(restarted.is_leaf() && x.grad().is_none());
    assert_eq!(gradient(&restarted), [8.0, -4.0]);
}

#[test]
fn a_clone_is_the_same_leaf() {
    let x = leaf();
    (x.clone() * &x).sum().backward();
    assert_eq!(gradient(&x), [4.0, -2.0]);
}

#[test]
fn backward_with_weights_each_element() {
    let x = leaf();
    x.square().backward_with(&Tensor::new([10.0, 1.0]));
    assert_eq!(gradient(&x), [40.0, -2.0]);
    x.backward_with(&Tensor::new([1.0, 1.0]));
    assert_eq!(gradient(&x), [41.0, -1.0]);
}

#[test]
fn gradients_add_up_until_zero_grad() {
    let x = leaf();
    x.square().sum().backward();
    let first = x.grad().unwrap();
    (&x * 3.0).sum().backward();
    assert_eq!(gradient(&x), [7.0, 1.0]);
    assert_eq!(first.to_vec(), [4.0, -2.0]);
    x.zero_grad();
    assert!(x.grad().is_none());
    x.sum().backward();
    assert_eq!(gradient(&x), [1.0, 1.0]);
}

#[test]
fn leaves_that_shared_a_gradient_accumulate_apart() {
    let (a, b, cotangent) = (leaf(), leaf(), Tensor::new([1.0_f32, 2.0]));
    (&a + &b).backward_with(&cotangent);
    a.sum().backward();
    assert_eq!([gradient(&a), gradient(&b), cotangent.to_vec()], [[2.0, 3.0], [1.0, 2.0], [1.0, 2.0]]);
}

#[test]
fn detach_keeps_the_values_and_stops_the_gradient() {
    let x = leaf();
    assert!(x.detach() == x && !x.detach().is_tracked());
    (&x * x.detach()).sum().backward();
    assert_eq!(gradient(&x), [2.0, -1.0]);
}

#[test]
fn no_grad_nests_and_ends_even_at_a_panic() {
    let x = leaf();
    let tracks = || x.exp().is_tracked();
    assert_eq!(no_grad(|| [tracks(), no_grad(tracks), tracks()]), [false; 3]);
    assert!(tracks());
    panic_message(|| no_grad(|| panic!("inside")));
    assert!(tracks());
}

#[test]
fn nothing_made_under_no_grad_is_tracked() {
    let x = leaf();
    let made =
        no_grad(|| [x.reshape::<shape![2]>(), x.contiguous(), x.cast::<f32>(), x.expand::<shape![2]>(), x.powi(1)]);
    assert_eq!(made.map(|tensor| tensor.is_tracked()), [false; 5]);
}

#[test]
fn no_grad_leaves_other_threads_tracking() {
    let x = leaf();
    assert!(no_grad(|| std::thread::scope(|scope| scope.spawn(|| x.exp().is_tracked()).join().unwrap())));
}

#[test]
fn backward_works_under_no_grad() {
    let x = leaf();
    let loss = x.square().sum();
    no_grad(|| loss.backward());
    assert_eq!(gradient(&x), [4.0, -2.0]);
}

#[test]
fn a_second_backward_is_refused_and_changes_no_gradient() {
    let (x, other) = (leaf(), leaf());
    let shared = x.square();
    shared.sum().backward();
    let message = panic_message(|| (&shared + &other).sum().backward());
    assert!(message.contains("backward_retained") && message.contains("square"), "{message}");
    assert_eq!(gradient(&x), [4.0, -2.0]);
    assert!(other.grad().is_none());
}

#[test]
fn a_retained_graph_serves_again() {
    let x = leaf();
    let loss = x.square().sum();
    loss.backward_retained();
    loss.backward();
    assert_eq!(gradient(&x), [8.0, -4.0]);
}

#[test]
fn backward_from_a_constant_is_refused() {
    let constant = leaf().detach().sum();
    assert!(panic_message(|| constant.backward()).contains("requires_grad"));
    assert_eq!(panic_line(|| constant.backward()), (file!().to_owned(), line!()));
}

#[test]
fn many_threads_add_to_one_leaf() {
    fn shared<T: Send + Sync>(value: T) -> T {
        value
    }
    let x = shared(leaf());
    shared(AnyTensor::from(x.clone()));
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..100).for_each(|_| x.square().sum().backward()));
        }
    });
    assert_eq!(gradient(&x), [3200.0, -1600.0]);
}

#[test]
fn a_graph_can_be_differentiated_on_another_thread() {
    let x = leaf();
    let loss = x.square().sum();
    std::thread::spawn(move || loss.backward()).join().unwrap();
    assert_eq!(gradient(&x), [4.0, -2.0]);
}

#[test]
fn detect_nan_names_the_forward_op_and_its_line() {
    let x = leaf();
    let (message, line) = (panic_message(|| detect_nan(|| x.square().sqrt() + x.log().exp())), line!());
    assert!(message.starts_with(&format!("`log` at {}:{line}:", file!())), "{message}");
    assert!(message.ends_with("made a NaN in the forward pass"), "{message}");
    assert!(x.log().at([1]).is_nan());
}

#[test]
fn detect_nan_names_the_backward_op_and_its_line() {
    let x = Tensor::new([0.0_f32]).requires_grad();
    let (spread, line) = (x.expand::<shape![2]>(), line!());
    // The slopes at 0 are infinite and of opposite signs, and they meet in the gradient of `expand`.
    let loss = (spread.sqrt() * Tensor::new([1.0_f32, -1.0])).sum();
    let message = panic_message(|| detect_nan(|| loss.backward()));
    assert!(message.starts_with(&format!("`expand` at {}:{line}:", file!())), "{message}");
    assert!(message.ends_with("made a NaN in the backward pass"), "{message}");
}

#[test]
fn detect_nan_accepts_a_loss_that_masks_its_own_nan() {
    let (x, target) = (Tensor::new([0.0_f32, f32::NEG_INFINITY]).requires_grad(), Tensor::new([1.0_f32, 0.0]));
    detect_nan(|| (x.soft_cross_entropy(&target) + x.log_softmax::<0>().kl_div(&target)).backward());
    assert_eq!(gradient(&x), [0.0, 0.0]);
}

#[test]
fn a_run_time_mismatch_gives_both_shapes_at_the_callers_line() {
    let [a, b] = [2, 4].map(|rows| Tensor::<shape![Batch, 3]>::ones_with(Batch(rows)).unwrap().requires_grad());
    let check = |line: u32, shapes: [&str; 2], mistake: &dyn Fn()| {
        let message = panic_message(mistake);
        assert!(shapes.iter().all(|shape| message.contains(shape)), "{message}");
        assert_eq!(panic_line(mistake), (file!().to_owned(), line), "{message}");
    };
    let both = ["[2, 3]", "[4, 3]"];
    check(line!(), both, &|| drop(&a + &b));
    check(line!(), both, &|| drop(a.clone() / b.clone()));
    check(line!(), both, &|| [a.clone()][0] -= &b);
    check(line!(), both, &|| drop(a.maximum(&b)));
    check(line!(), both, &|| drop(a.mse(&b)));
    check(line!(), both, &|| drop(a.huber(&b, 1.0)));
    check(line!(), both, &|| a.backward_with(&b));
    check(line!(), ["[3, 2]", "[4, 3]"], &|| drop(a.t().matmul(&b)));
    check(line!(), ["[2, 3]", "[4]"], &|| drop(a.cross_entropy(&b.argmax::<1>())));
}

#[test]
fn operators_take_values_references_and_numbers_on_either_side() {
    let (a, b) = (Tensor::new([8.0_f32, 2.0]), Tensor::new([2.0_f32, 4.0]));
    macro_rules! check {
        ($op:tt $assign:tt: $both:expr, $number_right:expr, $number_left:expr) => {
            let mut assigned = a.clone();
            assigned $assign &b;
            for found in [&a $op &b, a.clone() $op &b, &a $op b.clone(), a.clone() $op b.clone(), assigned] {
                assert_eq!(found.to_vec(), $both);
            }
            let mut assigned = a.clone();
            assigned $assign 2.0;
            for found in [&a $op 2.0, a.clone() $op 2.0_f32, &a $op 2, &a $op Tensor::new(2.0_f32), assigned] {
                assert_eq!(found.to_vec(), $number_right);
            }
            for found in [2.0 $op &a, 2.0 $op a.clone(), (2.0 $op a.cast::<f64>()).cast()] {
                assert_eq!(found.to_vec(), $number_left);
            }
        };
    }
    check!(+ +=: [10.0, 6.0], [10.0, 4.0], [10.0, 4.0]);
    check!(- -=: [6.0, -2.0], [6.0, 0.0], [-6.0, 0.0]);
    check!(* *=: [16.0, 8.0], [16.0, 4.0], [16.0, 4.0]);
    check!(/ /=: [4.0, 0.5], [4.0, 1.0], [0.25, 1.0]);
    assert_eq!([(-&a).to_vec(), (-a.clone()).to_vec(), a.to_vec()], [[-8.0, -2.0], [-8.0, -2.0], [8.0, 2.0]]);
}

#[test]
fn a_number_is_not_rounded_to_a_half_type_first() {
    let x = Tensor::new([0.5_f32, 1024.0]).cast::<shapegrad::f16>().requires_grad();
    assert_eq!((&x / 131_072.0).cast::<f32>().to_vec(), [0.5 / 131_072.0, 1024.0 / 131_072.0]);
}
