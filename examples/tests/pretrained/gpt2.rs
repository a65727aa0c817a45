//! DistilGPT2 and its tokenizer against Transformers.

#[allow(dead_code)]
#[path = "../../gpt2/model.rs"]
mod model;

use crate::Scratch;
use crate::reference::Reference;
use model::{CONTEXT, Cache, Gpt2, NAME, Tokens, VOCABULARY, loss};
use shapegrad::prelude::*;
use shapegrad_examples::hub::model_file;
use shapegrad_examples::tokenizer::Tokenizer;
use std::path::PathBuf;

pub const TEXT: &str = "The river runs past the old mill, and every spring the";

dims!(Batch, Time);

pub fn file(name: &str) -> PathBuf {
    model_file(NAME, name, None).unwrap()
}

fn tokenizer() -> Tokenizer {
    Tokenizer::load(&file("tokenizer.json"), VOCABULARY).unwrap()
}

fn matches_pytorch<E: Float>() {
    let mut reference = Reference::new("distilgpt2", E::DTYPE);
    let model = Gpt2::<E>::load(&file("model.safetensors")).unwrap();
    let tokens = Tokens::<Const<1>, Const<12>>::from_vec(tokenizer().encode(TEXT).unwrap()).unwrap();
    reference.check("ids", &tokens.squeeze::<0>());

    let mut states = vec![model.embed(&tokens, 0)];
    for block in &model.blocks[..5] {
        states.push(block.forward(states.last().unwrap()));
    }
    states.push(model.hidden(&tokens));
    reference.check("hidden", &states.concat::<0>().select::<1>(11).narrow::<1, 0, 16>());

    let logits = model.forward(&tokens).squeeze::<0>();
    reference.check("logits_first", &logits.narrow::<1, 0, 64>());
    let every_fiftieth = Tensor::<shape![1006], u32>::arange() * 50;
    reference.check("logits_last_row", &logits.select::<0>(11).index_select::<0>(&every_fiftieth));
    reference.check("logsumexp", &logits.logsumexp_axis::<1>());
    reference.check("argmax", &logits.argmax::<1>());

    let (read, next) = (tokens.narrow::<1, 0, 11>(), tokens.narrow::<1, 1, 11>());
    let (value, derived) = loss::value_and_grad(&model, &read, &next);
    reference.check("loss", &value);
    reference.check_gradient_norms(model.named_grads(&derived));
    loss(&model, &read, &next).backward();
    reference.check_gradient_norms(model.named_grads(&model.take_grads()));

    let (mut cache, mut unread) = (Cache::default(), tokens.fit::<shape![1, Time]>());
    let (mut chosen, mut margins) = (Vec::new(), Vec::new());
    for _ in 0..20 {
        let (scores, best) = model.next_logits(&unread, &mut cache).topk::<1, 2>();
        unread = best.narrow_with::<1, _>(0, Time(1));
        chosen.push(best.select::<1>(0));
        margins.push(scores.select::<1>(0) - scores.select::<1>(1));
    }
    reference.check("greedy", &chosen.concat::<0>());
    reference.check("greedy_margin", &margins.concat::<0>());
    reference.finish();
}

#[test]
fn matches_pytorch_in_f32() {
    matches_pytorch::<f32>();
}

#[test]
fn matches_pytorch_in_f64() {
    matches_pytorch::<f64>();
}

#[test]
fn the_cache_serves_a_batch_up_to_the_last_position() {
    let model: Gpt2 = Gpt2::load(&file("model.safetensors")).unwrap();
    let tokens = Tokens::<Batch, Time>::arange_with((Batch(2), Time(CONTEXT))).unwrap() * 7;
    let whole = model.next_logits(&tokens, &mut Cache::default());
    let mut cache = Cache::default();
    let parts = [(0, 700), (700, 323), (1023, 1)].map(|(start, len)| tokens.narrow_with::<1, _>(start, Time(len)));
    let [.., last] = parts.map(|part| model.next_logits(&part, &mut cache));
    assert!((last - &whole).abs().max().item() <= 1e-4 * whole.abs().max().item());
}

#[test]
fn a_long_text_has_the_tokens_that_it_has_in_one_piece() {
    let text = "It's  naïve,\n\n 日本語 — 12 345\t!\n".repeat(9000);
    let whole = tokenizers::Tokenizer::from_file(file("tokenizer.json")).unwrap().encode(&*text, false).unwrap();
    let tokens = tokenizer().encode(&text).unwrap();
    assert!(tokens == whole.get_ids());
    assert!(tokenizer().decode(&tokens).unwrap() == text);
}

#[test]
fn truncation_that_was_saved_with_a_tokenizer_is_ignored() {
    let (scratch, mut saved) =
        (Scratch::new("truncation"), tokenizers::Tokenizer::from_file(file("tokenizer.json")).unwrap());
    saved.with_truncation(Some(tokenizers::TruncationParams { max_length: 4, ..Default::default() })).unwrap();
    let path = scratch.file("tokenizer.json", saved.to_string(false).unwrap());
    assert_eq!(Tokenizer::load(&path, VOCABULARY).unwrap().encode(TEXT).unwrap().len(), 12);
}
