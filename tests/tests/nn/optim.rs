//! What optimisers do besides their formulas, which the reference cases test.

use crate::module::{Pair, Twins, separate, tied};
use shapegrad::nn::Buffer;
use shapegrad::optim::{
    AdamW, Average, Optimizer, RmsProp, Schedule, Sgd, Step, Update, clip_grad_norm, clip_grad_value, scale_grads,
};
use shapegrad::prelude::*;
use shapegrad::{AnyTensor, DType, f16, grad};
use shapegrad_tests::{assert_close, panic_message};

type Grads = <Twins as Differentiable>::Gradient;

fn grads(left: [f32; 2], right: [f32; 2]) -> Grads {
    Grads { left: Tensor::new(left), right: Tensor::new(right) }
}

#[test]
fn adam_adds_epsilon_after_bias_correction() {
    let (mut p, mut adam) = (Param::new(Tensor::new([1.0_f64; 3])), Adam::new(0.1));
    for expected in [[0.95, 0.9, 1.0], [0.9, 0.8, 1.0]] {
        adam.step(&mut p, &Tensor::new([1e-8, 0.5, 0.0]));
        assert_close(&p.to_vec(), &expected, 1e-8);
    }
}

#[test]
fn a_tied_parameter_is_stepped_once_with_its_summed_gradient() {
    let loss = |model: &Twins| (&model.left * 3.0 - &model.right).sum();
    for on_tape in [false, true] {
        let (mut model, mut adam) = (tied([1.0, 2.0]), Adam::new(0.25));
        loss(&model).backward();
        let gradient = if on_tape { model.take_grads() } else { grad(loss, &model) };
        adam.step(&mut model, &gradient);
        assert_eq!((model.left.to_vec(), model.right.to_vec()), (vec![0.75, 1.75], vec![0.75, 1.75]));
        let state = adam.named_state(&model);
        let names: Vec<_> = state.iter().map(|(name, _)| name).collect();
        assert_eq!(names, ["left.exp_avg", "left.exp_avg_sq", "left.step"]);
        assert_close(&state[0].1.to_vec::<f32>(), &[0.2, 0.2], 1e-7);
        assert!(panic_message(|| adam.step(&mut model.left, &Pair::ones())).contains("tied to one outside"));
    }
}

#[test]
fn frozen_and_unused_parameters_are_skipped() {
    let (mut model, mut adamw) = (separate([1.0; 2], [1.0; 2]), AdamW::new(0.5).weight_decay(0.5));
    let unused = grad(|model: &Twins| model.left.sum(), &model);
    adamw.step(&mut model, &unused);
    assert_eq!((model.left.at([0]), model.right.at([0])), (0.25, 1.0));

    model.left.freeze();
    (&model.left * &model.right).sum().backward();
    assert!(model.left.grad().is_none());
    // A gradient of zero is not a missing one: the weight decays.
    adamw.step(&mut model, &grads([1.0; 2], [0.0; 2]));
    assert_eq!((model.left.at([0]), model.right.at([0])), (0.25, 0.75));

    model.unfreeze();
    model.left.sum().backward();
    assert_eq!(model.left.grad(), Some(Pair::ones()));
}

#[test]
fn a_step_writes_in_place_only_when_nothing_else_holds_the_values() {
    let _cpu = shapegrad_tests::default_device(Device::CPU); // Only the CPU shows its addresses.
    let (mut model, mut sgd) = (tied([1.0, 2.0]), Sgd::new(1.0));
    let address = |model: &Twins| model.right.values().as_ptr();
    let start = address(&model);
    sgd.step(&mut model, &grads([1.0; 2], [0.0; 2]));
    assert_eq!(address(&model), start);

    let pending = model.left.square().sum();
    sgd.step(&mut model, &grads([1.0; 2], [0.0; 2]));
    pending.backward();
    assert_eq!((model.left.grad().unwrap().to_vec(), model.right.to_vec()), (vec![0.0, 2.0], vec![-1.0, 0.0]));
}

#[test]
fn state_follows_identity_not_position() {
    let (mut model, mut sgd) = (separate([0.0; 2], [0.0; 2]), Sgd::new(1.0).momentum(1.0));
    sgd.step(&mut model, &grads([1.0; 2], [10.0; 2]));
    std::mem::swap(&mut model.left, &mut model.right);
    let mut copy = model.clone();
    sgd.step(&mut model, &grads([0.0; 2], [0.0; 2]));
    sgd.step(&mut copy, &grads([0.0; 2], [0.0; 2]));
    assert_eq!([model.left.at([0]), model.right.at([0]), copy.left.at([0])], [-20.0, -2.0, -10.0]);
}

#[test]
fn groups_have_their_own_settings_and_share_the_schedule() {
    let sgd = Sgd::new(1.0).group(|name| name == "right", Sgd::new(4.0).momentum(1.0));
    let (mut model, mut sgd) = (separate([0.0; 2], [0.0; 2]), sgd.schedule(Schedule::step(1, 0.5)));
    (0..2).for_each(|_| sgd.step(&mut model, &grads([1.0; 2], [1.0; 2])));
    assert_eq!([model.left.at([0]), model.right.at([0])], [-1.5, -8.0]);
    sgd.set_learning_rate(8.0);
    assert_eq!((sgd.steps(), sgd.learning_rate(), sgd.scheduled_learning_rate()), (2, 8.0, 2.0));
}

#[test]
fn schedules_have_their_shapes() {
    let factors = |schedule: Schedule| [0, 1, 2, 3, 4, 99].map(|step| schedule.factor(step));
    assert_eq!(factors(Schedule::warmup(3)), [0.25, 0.5, 0.75, 1.0, 1.0, 1.0]);
    assert_eq!(factors(Schedule::warmup(0)), [1.0; 6]);
    assert_eq!(factors(Schedule::step(2, 0.5))[..5], [1.0, 1.0, 0.5, 0.5, 0.25]);
    assert_close(&factors(Schedule::cosine(2, 0.2).after_warmup(1)), &[0.5, 1.0, 0.6, 0.2, 0.2, 0.2], 1e-15);
}

#[test]
fn bad_settings_are_refused() {
    assert_eq!(panic_message(|| Adam::new(-1.0)), "the learning rate must be finite and at least 0, not -1");
    assert_eq!(
        panic_message(|| Adam::new(1.0).betas(0.9, 1.0)),
        "the second beta must be at least 0 and below 1, not 1"
    );
    assert_eq!(panic_message(|| RmsProp::new(1.0).eps(0.0)), "`eps` must be finite and above 0, not 0");
    assert_eq!(panic_message(|| Sgd::new(1.0).momentum(f64::NAN)), "`momentum` must be from 0 to 1, not NaN");
    assert!(panic_message(|| Sgd::new(1.0).nesterov(0.0)).contains("above 0"));
    assert!(panic_message(|| Schedule::cosine(0, 0.0)).contains("at least 1 step"));
    assert!(panic_message(|| Schedule::from_fn(|_| f64::NAN).factor(0)).contains("factor must be finite"));
    let nested = Sgd::new(1.0).schedule(Schedule::warmup(2));
    assert!(panic_message(|| Sgd::new(1.0).group(|_| true, nested)).contains("cannot have groups or a schedule"));
}

#[test]
fn another_models_gradient_changes_nothing() {
    let vector = |len| Tensor::<shape![Dyn]>::ones_with(Dyn(len)).unwrap();
    let (mut model, mut sgd) = (vec![Param::new(vector(2)), Param::new(vector(3))], Sgd::new(1.0));
    let message = panic_message(|| sgd.step(&mut model, &vec![vector(2), vector(4)]));
    assert!(message.starts_with("step: `1` has shape [3], but its gradient has shape [4]"), "{message}");
    assert!(panic_message(|| sgd.step(&mut model, &vec![vector(2)])).contains("2 parameters, but there are 1"));
    assert_eq!((model[0].to_vec(), sgd.steps()), (vec![1.0; 2], 0));
}

#[test]
fn clipping_measures_a_tie_as_one_and_does_not_overflow() {
    let (model, mut gradient) = (tied([0.0; 2]), grads([3.0, 0.0], [3.0, 8.0]));
    assert_eq!(clip_grad_norm(&model, &mut gradient, 5.0).item(), 10.0);
    assert_close(&model.named_grads(&gradient)[0].1.to_vec::<f32>(), &[3.0, 4.0], 1e-6);
    let mut gradient = grads([1.0, -4.0], [1.0, 4.0]);
    clip_grad_value(&model, &mut gradient, 1.5);
    assert_eq!(model.named_grads(&gradient)[0].1.to_vec::<f32>(), [1.5, 0.0]);

    let mut huge = grads([3e30, 4e30], [0.0; 2]);
    let _ = clip_grad_norm(&model, &mut huge, 1.0);
    assert_close(&huge.left.to_vec(), &[0.6, 0.8], 1e-6);
    assert!(clip_grad_norm(&model, &mut grads([f32::NAN; 2], [0.0; 2]), 1.0).item().is_nan());
}

#[test]
fn accumulated_halves_equal_the_whole_batch() {
    let rng = &mut Rng::new(0);
    let (layer, x) = (Linear::<3, 2, f64>::init(rng), Tensor::<shape![Dyn, 3], f64>::randn_with(Dyn(8), rng).unwrap());
    let gradient = |x: &Tensor<shape![Dyn, 3], f64>| grad(|layer| layer.forward(x).square().mean(), &layer);
    let halves: Vec<_> = Dataset::new(x.clone()).unwrap().batches(4).collect();
    let mut sum = gradient(&halves[0]);
    sum.accumulate(gradient(&halves[1]));
    scale_grads(&mut sum, 0.5);
    assert_close(&sum.weight.to_vec(), &gradient(&x).weight.to_vec(), 1e-14);
}

#[test]
fn a_users_rule_keeps_state_and_the_parameter_stays_a_leaf() {
    struct Adagrad;
    impl Update for Adagrad {
        fn state_names(&self) -> &[&'static str] {
            &["sum"]
        }
        fn update(&self, param: &mut AnyTensor, grad: &AnyTensor, state: &mut [AnyTensor], step: Step) {
            state[0] = &state[0] + grad * grad;
            *param = &*param - step.learning_rate * grad / state[0].sqrt();
        }
    }
    let (mut p, mut adagrad) = (Param::new(Tensor::new([2.0_f64])), Optimizer::with_rule(Adagrad, 1.0));
    for slope in [3.0, 4.0] {
        (&p * slope).sum().backward();
        let gradient = p.take_grads();
        adagrad.step(&mut p, &gradient);
    }
    assert_close(&p.to_vec(), &[0.2], 1e-15);

    struct Wrong;
    impl Update for Wrong {
        fn update(&self, param: &mut AnyTensor, _: &AnyTensor, _: &mut [AnyTensor], _: Step) {
            *param = Pair::ones().into();
        }
    }
    let message = panic_message(|| Optimizer::with_rule(Wrong, 1.0).step(&mut p, &Tensor::ones()));
    assert_eq!((message.as_str(), p.sizes()), ("step: the rule turned a parameter [1] of f64 into [2] of f32", [1]));
}

#[test]
fn parameters_can_be_updated_by_hand() {
    let mut line = Linear::<1, 1>::init(&mut Rng::new(0));
    let (x, y) = (Tensor::new([[-1.0], [0.0], [1.0]]), Tensor::new([[-1.0], [1.0], [3.0]]));
    for _ in 0..60 {
        let gradient = grad(|line| line.forward(&x).mse(&y), &line);
        line.weight -= gradient.weight * 0.3;
        *line.bias.as_mut().unwrap() -= gradient.bias.unwrap() * 0.3;
    }
    assert_close(&[line.weight.at([0, 0]), line.bias.unwrap().at([0])], &[2.0, 1.0], 1e-6);
}

#[test]
fn a_half_parameter_has_f32_state() {
    // In f16 this gradient's square and epsilon would both be zero.
    let (mut p, mut adam) = (Param::new(Tensor::<shape![1], f16>::ones()), Adam::new(0.25));
    adam.step(&mut p, &Tensor::new([f16::from_f32(1e-4)]));
    assert_eq!((p.at([0]).to_f32(), adam.named_state(&p)[1].1.dtype()), (0.75, DType::F32));
}

#[test]
fn state_never_decays_into_denormals() {
    let _cpu = shapegrad_tests::default_device(Device::CPU); // Only the CPU is slowed by them.
    fn check(mut optimizer: Optimizer<impl Update>) {
        let mut p = Param::new(Pair::ones());
        for step in 0..200 {
            optimizer.step(&mut p, &Tensor::new([if step == 0 { 1.0 } else { 0.0 }, 1e-20]));
            for (name, state) in optimizer.named_state(&p) {
                let values = state.to_vec::<f32>();
                // A mean square takes one step through the denormals on its way to zero.
                assert!(step < 130 || values.iter().all(|value| !value.is_subnormal()), "{name} at {step}: {values:?}");
            }
        }
    }
    check(Sgd::new(0.1).momentum(0.5));
    check(Adam::new(0.1).betas(0.5, 0.5));
    check(RmsProp::new(0.1).alpha(0.5).momentum(0.5).centered());
}

#[test]
fn a_large_strided_step_equals_the_formula() {
    let rng = &mut Rng::new(0);
    let (start, gradient) = (Tensor::<shape![301, 67]>::randn(rng), Tensor::<shape![67, 301]>::randn(rng).t());
    let (mut p, mut optimizer) =
        (Param::new(start.clone()), RmsProp::new(0.1).alpha(0.75).momentum(0.5).weight_decay(2.0));
    optimizer.step(&mut p, &gradient);
    let decayed = (gradient + &start * 2.0).cast::<f64>();
    assert_close(&p.to_vec(), &(start.cast::<f64>() - &decayed / (decayed.abs() * 0.5 + 1e-8) * 0.1).to_vec(), 1e-6);
}

#[test]
fn averages_follow_their_definitions() {
    let mut model = (tied([0.0; 2]), Buffer::new(Pair::zeros()));
    let (mut uniform, mut moving) = (Average::uniform(&model), Average::exponential(&model, 0.75));
    for value in [4.0, 8.0, 18.0] {
        model.update(|_, _| Pair::full(value).into());
        model.1.set(&Pair::full(value));
        uniform.update(&model);
        moving.update(&model);
    }
    let (uniform, moving) = (uniform.model(), moving.model());
    assert_eq!([uniform.0.right.at([0]), moving.0.right.at([0]), moving.1.get().at([0])], [10.0, 8.25, 18.0]);
}

#[test]
fn running_an_average_leaves_the_masks_of_training_alone() {
    let (model, x) = (nn::Dropout::new(0.5, &mut Rng::new(0)), Tensor::<shape![64]>::ones());
    let (twin, average) = (model.clone(), optim::Average::uniform(&model));
    assert_ne!(average.model().forward(&x), x);
    assert_eq!(model.forward(&x), twin.forward(&x));
}
