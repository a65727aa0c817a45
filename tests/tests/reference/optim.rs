//! Ten steps of each optimiser.

use crate::case::Outputs;
use shapegrad::optim::{AdamW, Optimizer, RmsProp, Schedule, Sgd, Update, clip_grad_norm, clip_grad_value};
use shapegrad::prelude::*;

type Input<E> = Tensor<shape![3, 5], E>;
type Target<E> = Tensor<shape![3, 4], E>;

#[derive(Module)]
struct Mlp<E: Float>(Linear<5, 7, E>, Linear<7, 4, E>);

#[differentiable]
fn loss<E: Float>(model: &Mlp<E>, x: &Input<E>, target: &Target<E>) -> Scalar<E> {
    model.1.forward(&model.0.forward(x).tanh()).mse(target)
}

/// The limits on the gradient's norm and on its values.
#[derive(Clone, Copy)]
struct Clip(f64, f64);

const FREE: f64 = f64::INFINITY;

/// Even steps take the derived gradient and odd ones the tape's, so one state serves both.
fn train<E: Float>(
    mut model: Mlp<E>,
    x: &Input<E>,
    target: &Target<E>,
    mut optimizer: Optimizer<impl Update>,
    clip: Clip,
) -> Outputs {
    let mut columns: [Vec<f64>; 11] = Default::default();
    for step in 0..10 {
        let (value, mut grads) = if step % 2 == 0 {
            loss::value_and_grad(&model, x, target)
        } else {
            let value = loss(&model, x, target);
            value.backward();
            (value, model.take_grads())
        };
        let mut row = vec![value.cast().to_vec(), vec![optimizer.scheduled_learning_rate()]];
        row.extend(model.named_grads(&grads).iter().map(|(_, gradient)| gradient.to_vec()));
        row.push(vec![clip_grad_norm(&model, &mut grads, clip.0).item()]);
        clip_grad_value(&model, &mut grads, clip.1);
        optimizer.step(&mut model, &grads);
        row.extend(model.named_parameters().iter().map(|(_, value)| value.to_vec()));
        columns.iter_mut().zip(row).for_each(|(column, values)| column.extend(values));
    }
    let [loss, lr, d_w1, d_b1, d_w2, d_b2, norm, w1, b1, w2, b2] = columns;
    macro_rules! stacked {
        ($($name:ident [$($axis:literal),*])*) => {
            outputs![$($name = Tensor::<shape![10 $(, $axis)*], f64>::from_vec($name).unwrap()),*]
        };
    }
    stacked!(loss[] lr[] norm[] d_w1[7, 5] d_b1[7] d_w2[4, 7] d_b2[4] w1[7, 5] b1[7] w2[4, 7] b2[4])
}

macro_rules! runs {
    ($($name:ident: $optimizer:expr $(, $clip:expr)?;)*) => {
        cases! {
            in f32_and_f64;
            $($name: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| {
                let hidden = Linear::from_tensors(w1.clone(), Some(b1.clone())).unwrap();
                let output = Linear::from_tensors(w2.clone(), Some(b2.clone())).unwrap();
                train(Mlp(hidden, output), x, target, $optimizer, [$($clip,)? Clip(FREE, FREE)][0])
            };)*
        }
    };
}

runs! {
    sgd: Sgd::new(0.1);
    sgd_momentum: Sgd::new(0.05).momentum(0.9);
    sgd_nesterov: Sgd::new(0.05).nesterov(0.9);
    sgd_weight_decay: Sgd::new(0.05).momentum(0.9).weight_decay(0.1);
    sgd_clip_norm: Sgd::new(0.2), Clip(0.75, FREE);
    sgd_clip_value: Sgd::new(0.1), Clip(FREE, 0.125);
    sgd_cosine: Sgd::new(0.05).momentum(0.9).schedule(Schedule::cosine(10, 0.0));
    adam: Adam::new(0.01);
    adam_large_eps: Adam::new(0.01).eps(0.01);
    adam_weight_decay: Adam::new(0.01).weight_decay(0.1);
    adam_warmup: Adam::new(0.01).schedule(Schedule::warmup(3));
    adamw: AdamW::new(0.01).betas(0.9, 0.95).weight_decay(0.1);
    adamw_recipe: AdamW::new(0.01).betas(0.9, 0.95).weight_decay(0.1).schedule(Schedule::cosine(7, 0.0).after_warmup(3)), Clip(0.75, FREE);
    rmsprop: RmsProp::new(0.01);
    rmsprop_centered: RmsProp::new(0.005).alpha(0.9).eps(1e-3).momentum(0.5).centered();
    rmsprop_recipe: RmsProp::new(0.01).schedule(Schedule::cosine(10, 0.0)), Clip(0.75, FREE);
}
