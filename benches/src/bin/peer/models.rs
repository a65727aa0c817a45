//! The two models of the examples, with weights from the formula.

#[allow(dead_code)]
#[path = "../../../../examples/gpt2/model.rs"]
mod gpt2;
#[allow(dead_code)]
#[path = "../../../../examples/resnet/model.rs"]
mod resnet;

use crate::data;
use crate::setup::{Batch, Setup};
use crate::workload::{Loss, Workload};
use gpt2::{Cache, Gpt2, Tokens, VOCABULARY};
use resnet::{Images, ResNet18};
use shapegrad::nn::Init;
use shapegrad::optim::{AdamW, Sgd};
use shapegrad::prelude::*;

/// Weights repeat, so that they are quick to make. A prime above the vocabulary's size keeps all rows different.
const PERIOD: usize = 65_537;
const CONTEXT: usize = 128;
const PROMPT_TOKENS: usize = 8;
const NEW_TOKENS: usize = 20;

dims!(Time);

pub fn named(setup: &Setup, name: &str) -> Option<Workload> {
    let workload = match name {
        "gpt2_finetune" => finetune(setup),
        "gpt2_generate" => generate(setup),
        "resnet_train" => train(setup),
        "resnet_infer" => infer(setup),
        _ => return None,
    };
    Some(Workload { is_slow: true, ..workload })
}

fn evaluating<M: Init>(setup: &Setup) -> M {
    let mut model: M = data::repeating_model(setup, PERIOD);
    model.eval();
    model
}

/// Dropout is off, since no other library would draw the same masks.
fn finetune(setup: &Setup) -> Workload {
    let len = setup.batch(2).size() * CONTEXT;
    let tokens = |stream| -> Tokens<Batch, Const<CONTEXT>> { data::indices(setup, stream, len, VOCABULARY) };
    let learner = (evaluating::<Gpt2>(setup), AdamW::new(5e-5));
    Workload::training(setup, learner, (tokens(1), tokens(2)), gpt2::loss, gpt2::loss::value_and_grad)
}

/// The loss is the sum of the new tokens, and the probe describes the scores of the last.
fn generate(setup: &Setup) -> Workload {
    let (model, device) = (evaluating::<Gpt2>(setup), setup.device);
    let prompt: Tokens<Const<1>, Time> = data::indices(setup, 1, PROMPT_TOKENS, VOCABULARY);
    Workload::stateless(move |mut probe| {
        let (mut cache, mut unread, mut sum) = (Cache::default(), prompt.clone(), 0);
        for count in 1..=NEW_TOKENS {
            let logits = model.next_logits(&unread, &mut cache).squeeze::<0>();
            let token = logits.argmax::<0>().item();
            unread = Tensor::from_vec(vec![token]).and_then(|next| next.to_device(&device)).expect("one token fits");
            sum += token;
            if let Some(probe) = probe.take_if(|_| count == NEW_TOKENS) {
                probe.extend(data::summary(&logits));
            }
        }
        Loss::Number(sum.into())
    })
}

fn train(setup: &Setup) -> Workload {
    let batch = setup.batch(8);
    let examples: (Images<Batch>, _) = (data::input(setup, batch), data::indices(setup, 2, batch.size(), 1000));
    let learner = (data::repeating_model::<ResNet18>(setup, PERIOD), Sgd::new(1e-3).momentum(0.9));
    Workload::training(setup, learner, examples, resnet::loss, resnet::loss::value_and_grad)
}

fn infer(setup: &Setup) -> Workload {
    let (model, image) = (evaluating::<ResNet18>(setup), data::input(setup, Batch(1)));
    Workload::stateless(move |probe| {
        let logits = std::hint::black_box(no_grad(|| model.forward::<Batch>(&image)));
        probe.into_iter().for_each(|probe| probe.extend(data::summary(&logits)));
        Loss::Number(0.0)
    })
}
