//! A character LSTM learns a sentence, and writes it again from its first letter.

use std::collections::BTreeSet;

use shapegrad::prelude::*;

const TEXT: &str = "the quick brown fox jumps over the lazy dog";
const VOCAB: usize = 27;
const EMBED: usize = 8;
const HIDDEN: usize = 32;

dims!(Seq);
type Tokens<T> = Tensor<shape![1, T], u32>;
type State = nn::LstmState<Const<1>, Const<HIDDEN>>;

#[derive(Module)]
struct CharLstm {
    embedding: nn::Embedding<VOCAB, EMBED>,
    lstm: nn::Lstm<EMBED, HIDDEN>,
    head: Linear<HIDDEN, VOCAB>,
}

#[differentiable]
impl CharLstm {
    fn forward<T: Dim>(&self, tokens: &Tokens<T>, state: &State) -> (Tensor<shape![1, T, { VOCAB }]>, State) {
        let (hidden, state) = self.lstm.forward_from(&self.embedding.forward(tokens), state);
        (self.head.forward(&hidden), state)
    }
}

#[differentiable]
fn loss(model: &CharLstm, x: &Tokens<Seq>, y: &Tokens<Seq>) -> Scalar {
    model.forward(x, &model.lstm.zero_state(Const)).0.cross_entropy(y)
}

fn sample(model: &CharLstm, first: u32, length: usize, temperature: f32, rng: &mut Rng) -> Vec<u32> {
    let (mut tokens, mut state) = (vec![first], model.lstm.zero_state(Const));
    while tokens.len() < length {
        let logits;
        (logits, state) = model.forward(&Tensor::new([[tokens[tokens.len() - 1]]]), &state);
        tokens.push((logits / temperature).categorical(rng).at([0, 0]));
    }
    tokens
}

#[test]
fn writes_the_sentence_that_it_learned() -> shapegrad::Result<()> {
    let mut rng = Rng::new(0);
    let alphabet = Vec::from_iter(BTreeSet::from_iter(TEXT.chars()));
    let ids: Vec<_> = TEXT.chars().map(|c| alphabet.binary_search(&c).unwrap() as u32).collect();
    let (x, y) = (Tensor::from_slice(&ids[..ids.len() - 1])?, Tensor::from_slice(&ids[1..])?);
    let mut model = CharLstm::init(&mut rng);
    let mut adam = Adam::new(2e-2);
    for _ in 0..100 {
        let mut grads = loss::grad(&model, &x, &y);
        optim::clip_grad_norm(&model, &mut grads, 1.0);
        adam.step(&mut model, &grads);
    }
    let written: String =
        sample(&model, ids[0], ids.len(), 0.5, &mut rng).iter().map(|&i| alphabet[i as usize]).collect();
    println!("{written}");
    assert_eq!(written, TEXT);
    Ok(())
}
