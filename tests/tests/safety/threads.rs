//! Many threads on one model, and graphs that are too long for a thread's stack.

use shapegrad::nn::Dropout;
use shapegrad::prelude::*;
use shapegrad::{bf16, checkpoint, grad, hvp, jvp};
use shapegrad_tests::assert_close;
use std::cell::RefCell;
use std::sync::Barrier;
use std::thread;

const THREADS: usize = 4;

/// Runs `work` on several threads, which start together.
fn together<R: Send>(work: impl Fn(usize) -> R + Sync) -> [R; THREADS] {
    let (start, work) = (&Barrier::new(THREADS), &work);
    thread::scope(|scope| {
        let threads = std::array::from_fn(|index| scope.spawn(move || (start.wait(), work(index)).1));
        threads.map(|thread| thread.join().unwrap())
    })
}

#[derive(Module)]
struct Mlp {
    hidden: Linear<4, 8, f64>,
    output: Linear<8, 1, f64>,
}

type Rows = Tensor<shape![5, 4], f64>;

#[differentiable]
fn loss(model: &Mlp, x: &Rows) -> Scalar<f64> {
    model.output.forward(&model.hidden.forward(x).tanh()).square().mean()
}

fn rows(seed: usize) -> Rows {
    Tensor::randn(&mut Rng::new(seed as u64))
}

fn flat(model: &Mlp, grads: &MlpGradient) -> Vec<f64> {
    model.named_grads(grads).iter().flat_map(|(_, gradient)| gradient.to_vec::<f64>()).collect()
}

#[test]
fn backward_passes_of_many_threads_add_up_in_one_model() {
    let model = Mlp::init(&mut Rng::new(0));
    let work = |thread: usize| (0..10).for_each(|step| loss(&model, &rows(10 * thread + step)).backward());
    (0..THREADS).for_each(work);
    let expected = flat(&model, &model.take_grads());
    together(work);
    assert_close(&flat(&model, &model.take_grads()), &expected, 1e-12);
}

#[test]
fn threads_in_different_modes_do_not_disturb_each_other() {
    let (model, x) = (Mlp::init(&mut Rng::new(0)), rows(0));
    let direction = loss::grad(&model, &x);
    let work = |mode: usize| match mode % 6 {
        0 => flat(&model, &loss::grad(&model, &x)),
        1 => flat(&model, &hvp(|model| loss(model, &x), &model, &direction)),
        2 => jvp(|model| loss(model, &x), &model, &direction).1.to_vec(),
        3 => grad(|(model, x)| checkpoint(|(model, x)| loss(model, x), (model, x)), (&model, &x)).1.to_vec(),
        4 => vec![no_grad(|| loss(&model, &x)).is_tracked().into()],
        _ => vec![loss(&model, &x).is_tracked().into()],
    };
    let expected: Vec<_> = (0..6).map(work).collect();
    together(|thread| (thread..thread + 12).for_each(|mode| assert_eq!(work(mode), expected[mode % 6], "{mode}")));
    assert!(model.hidden.weight.grad().is_none());
}

#[test]
fn a_transform_follows_work_that_its_function_hands_to_other_threads() {
    let x = Tensor::new([1.0_f64, 2.0]);
    let spread = |x: &Tensor<shape![2], f64>| {
        together(|thread| (x.powi(3) * thread as f64).sum()).into_iter().reduce(|sum, part| sum + part).unwrap()
    };
    assert_eq!(grad(spread, &x).to_array(), [18.0, 72.0]);
    assert_eq!(hvp(spread, &x, &Tensor::ones()).to_array(), [36.0, 72.0]);
}

#[test]
fn threads_can_walk_one_kept_graph_at_once() {
    let x = Tensor::new([1.0_f32, 2.0]).requires_grad();
    let y = checkpoint(|x| x.square(), &(&x * 2.0)).sum();
    together(|_| (0..10).for_each(|_| y.backward_retained()));
    assert_eq!(x.grad().unwrap().to_array(), [320.0, 640.0]);
}

#[test]
fn each_thread_replays_its_own_masks_of_a_shared_dropout() {
    let dropout = Dropout::new(0.5, &mut Rng::new(0));
    let masks = together(|_| {
        Vec::from_iter((0..5).map(|_| {
            let x = Tensor::<shape![64]>::ones().requires_grad();
            let y = checkpoint(|(dropout, x)| dropout.forward(x), (&dropout, &x));
            y.sum().backward();
            assert_eq!(x.grad().unwrap(), y);
            y.to_vec()
        }))
    });
    let masks = masks.concat();
    assert!(masks.iter().enumerate().all(|(i, mask)| !masks[..i].contains(mask)), "a mask was drawn twice");
}

#[test]
fn a_gradient_can_be_added_while_another_thread_first_reads_it() {
    type Long = Tensor<shape![4096], bf16>;
    // The zeros around a slice's gradient are written by its first reader.
    for _ in 0..20 {
        let part = grad(|x| x.select::<0>(1), &Long::ones());
        let sums = together(|thread| {
            let sum = Long::zeros().requires_grad();
            sum.backward_with(&(Long::ones() * 2.0));
            assert!(thread % 2 == 0 || part.at([0]).to_f32() == 0.0);
            sum.backward_with(&part);
            [0, 1].map(|index| sum.grad().unwrap().at([index]).to_f32())
        });
        assert_eq!(sums, [[2.0, 3.0]; THREADS]);
    }
}

#[test]
fn products_that_want_the_pool_at_once_are_right() {
    let x = Tensor::<shape![64, 128]>::randn(&mut Rng::new(0));
    let expected = x.matmul(&x.t());
    together(|_| assert_eq!(x.matmul(&x.t()), expected));
}

#[test]
fn a_thread_can_end_with_a_graph_in_its_own_storage() {
    thread_local!(static KEPT: RefCell<Option<Scalar>> = const { RefCell::new(None) });
    let x = Tensor::new(1.0_f32).requires_grad();
    // The first use of `KEPT` comes before the library's own, so it is dropped after them.
    together(|_| KEPT.with_borrow_mut(|kept| kept.insert(checkpoint(|x| x * 3.0, &x)).backward_retained()));
    assert_eq!(x.grad().unwrap().item(), 12.0);
}

const LINKS: usize = 3000;

/// Runs `body` on a stack that holds far fewer frames than a chain has links.
fn on_a_small_stack(body: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(256 << 10).spawn(body).unwrap().join().unwrap();
}

#[differentiable(rule = by_gain)]
fn amplified(x: &Scalar, #[constant] gain: &Scalar) -> Scalar {
    x * gain
}

fn by_gain(_: &Scalar, gain: &Scalar, _: &Scalar, cotangent: Scalar) -> Scalar {
    cotangent * gain.detach()
}

#[test]
fn a_long_chain_of_any_kind_of_link_can_be_dropped() {
    let links: [fn(&Scalar, Scalar) -> Scalar; 4] = [
        |x, y| amplified(&y, x),
        |_, y| checkpoint(|y| y * 1.0, &y),
        // These hold the link before in the user's own values, and not as an input.
        |x, y| amplified(x, &y),
        |x, y| checkpoint(move |x| x * y.detach(), x),
    ];
    for link in links {
        on_a_small_stack(move || {
            let x = Tensor::new(1.0_f32).requires_grad();
            let chain = (0..LINKS).fold(x.clone(), |y, _| link(&x, y));
            chain.backward_retained();
            assert_eq!((chain.item(), x.grad().unwrap().item()), (1.0, 1.0));
        });
    }
}

#[test]
fn a_long_chain_can_be_differentiated_twice() {
    on_a_small_stack(|| {
        let (x, power) = (Tensor::new(1.0_f64), |x: &Scalar<f64>| (1..LINKS).fold(x.clone(), |y, _| y * x));
        let expected = (LINKS * (LINKS - 1)) as f64;
        assert_eq!(grad(|x| grad(power, x), &x).item(), expected);
        assert_eq!(hvp(power, &x.requires_grad(), &x).item(), expected);
    });
}

#[test]
fn a_long_chain_that_threads_drop_at_once_is_freed() {
    let (x, witness) = (Tensor::new(1.0_f32).requires_grad(), std::sync::Arc::new(1.0));
    let held = witness.clone();
    let mut chain = checkpoint(move |x| x * *held, &x);
    let ends = [(); THREADS].map(|()| {
        chain = (0..LINKS).fold(chain.clone(), |y, _| y * &x);
        chain.clone()
    });
    drop(chain);
    let start = &Barrier::new(THREADS);
    thread::scope(|scope| {
        for end in ends {
            thread::Builder::new()
                .stack_size(256 << 10)
                .spawn_scoped(scope, move || drop((start.wait(), end)))
                .unwrap();
        }
    });
    assert_eq!(std::sync::Arc::strong_count(&witness), 1);
}
