//! DistilGPT2, a language model of six transformer blocks. Its parts have the names and layouts of Hugging Face's files.

use shapegrad::Attend;
use shapegrad::io::TensorFile;
use shapegrad::nn::{Dropout, Embedding, Fill, KvCache, LayerNorm};
use shapegrad::prelude::*;
use std::path::Path;

/// The name of the pretrained weights on Hugging Face.
pub const NAME: &str = "distilbert/distilgpt2";
/// The number of different tokens.
pub const VOCABULARY: usize = 50257;
/// The most positions that the model can read.
pub const CONTEXT: usize = 1024;
/// The token that stands between two documents.
pub const END_OF_TEXT: u32 = 50256;
const BLOCKS: usize = 6;

/// `B` texts of `T` tokens each.
pub type Tokens<B, T> = Tensor<shape![B, T], u32>;
/// The features of each position.
pub type Hidden<B, T, E = f32> = Tensor<shape![B, T, 768], E>;
/// At each position, the score of every token that could come next.
pub type Logits<B, T, E = f32> = Tensor<shape![B, T, { VOCABULARY }], E>;
/// The keys and the values that each block has made of the text so far. It starts as `Cache::default()`.
pub type Cache<B, E = f32> = [BlockCache<B, E>; BLOCKS];

type BlockCache<B, E> = KvCache<shape![B, 12, Dyn, 64], E>;
type Heads<B, T, E> = Tensor<shape![B, 12, T, 64], E>;

/// The whole model. Its output layer is the table of token embeddings, transposed.
#[derive(Module)]
pub struct Gpt2<E: Float = f32> {
    #[module(rename = "transformer.wte")]
    tokens: Embedding<VOCABULARY, 768, E>,
    #[module(rename = "transformer.wpe")]
    positions: Embedding<CONTEXT, 768, E>,
    #[module(init = 0.1)]
    dropout: Dropout,
    /// The transformer blocks, in order.
    #[module(rename = "transformer.h")]
    pub blocks: [Block<E>; BLOCKS],
    #[module(rename = "transformer.ln_f")]
    norm: LayerNorm<768, E>,
}

#[differentiable]
impl<E: Float> Gpt2<E> {
    /// The scores of the token after each position.
    pub fn forward<B: Dim, T: Dim>(&self, tokens: &Tokens<B, T>) -> Logits<B, T, E> {
        self.hidden(tokens).linear(&self.tokens.weight, None)
    }

    /// The features that the scores are made from.
    pub fn hidden<B: Dim, T: Dim>(&self, tokens: &Tokens<B, T>) -> Hidden<B, T, E> {
        let mut x = self.embed(tokens, 0);
        for block in &self.blocks {
            x = block.forward(&x);
        }
        self.norm.forward(&x)
    }

    /// The first block's input, for tokens that begin at position `start`.
    pub fn embed<B: Dim, T: Dim>(&self, tokens: &Tokens<B, T>, start: usize) -> Hidden<B, T, E> {
        let positions = self.positions.weight.narrow_with::<0, T>(start, tokens.dim::<1>());
        self.dropout.forward(&(self.tokens.forward(tokens) + positions))
    }
}

impl<E: Float> Gpt2<E> {
    /// The model in a weights file, in evaluation mode.
    pub fn load(path: &Path) -> shapegrad::Result<Self> {
        let mut model = Self::init_empty();
        let is_causal_mask = |name: &str| name.ends_with(".attn.bias") || name.ends_with(".attn.masked_bias");
        TensorFile::open(path)?.ignore(is_causal_mask).load_into(&mut model)?;
        model.eval();
        Ok(model)
    }

    /// Reads the tokens that follow those in the cache, and scores the one after the last. It records no gradient.
    ///
    /// # Panics
    /// If there is no token, or the text grows past [`CONTEXT`].
    pub fn next_logits<B: Dim, T: Dim>(
        &self,
        tokens: &Tokens<B, T>,
        cache: &mut Cache<B, E>,
    ) -> Tensor<shape![B, { VOCABULARY }], E> {
        no_grad(|| {
            let mut x = self.embed(tokens, cache[0].len());
            for (block, cache) in self.blocks.iter().zip(cache) {
                x = block.forward_cached(&x, cache);
            }
            let last = x.select::<1>(x.size::<1>().saturating_sub(1));
            self.norm.forward(&last).linear(&self.tokens.weight, None)
        })
    }
}

/// The mean cross-entropy of the model's guesses, where `next` holds the token that truly follows each of `tokens`.
#[differentiable]
pub fn loss<B: Dim, T: Dim, E: Float>(model: &Gpt2<E>, tokens: &Tokens<B, T>, next: &Tokens<B, T>) -> Scalar<E> {
    model.forward(tokens).cross_entropy(next)
}

/// Causal attention and then a feed-forward network, each added to its input.
#[derive(Module)]
pub struct Block<E: Float = f32> {
    ln_1: LayerNorm<768, E>,
    #[module(rename = "attn.c_attn")]
    to_heads: Projection<768, 2304, E>,
    #[module(rename = "attn.c_proj")]
    from_heads: Projection<768, 768, E>,
    ln_2: LayerNorm<768, E>,
    #[module(rename = "mlp.c_fc")]
    widen: Projection<768, 3072, E>,
    #[module(rename = "mlp.c_proj")]
    narrow: Projection<3072, 768, E>,
    #[module(init = 0.1)]
    dropout: Dropout,
}

#[differentiable]
impl<E: Float> Block<E> {
    /// Applies the block to whole texts.
    pub fn forward<B: Dim, T: Dim>(&self, x: &Hidden<B, T, E>) -> Hidden<B, T, E> {
        let [queries, keys, values] = self.heads(x);
        self.finish(x, &queries.attention(&keys, &values, Attend::CAUSAL))
    }

    fn heads<B: Dim, T: Dim>(&self, x: &Hidden<B, T, E>) -> [Heads<B, T, E>; 3] {
        let fused = self.to_heads.forward(&self.ln_1.forward(x));
        fused.reshape::<shape![B, T, 36, 64]>().transpose::<1, 2>().chunk::<1, 3>()
    }

    fn finish<B: Dim, T: Dim>(&self, x: &Hidden<B, T, E>, attended: &Heads<B, T, E>) -> Hidden<B, T, E> {
        let attended = attended.transpose::<1, 2>().flatten::<2>();
        let x = x + self.dropout.forward(&self.from_heads.forward(&attended));
        let wide = self.widen.forward(&self.ln_2.forward(&x)).gelu_tanh();
        x + self.dropout.forward(&self.narrow.forward(&wide))
    }
}

impl<E: Float> Block<E> {
    fn forward_cached<B: Dim, T: Dim>(&self, x: &Hidden<B, T, E>, cache: &mut BlockCache<B, E>) -> Hidden<B, T, E> {
        let [queries, keys, values] = self.heads(x);
        let (keys, values) = cache.append(&keys, &values);
        self.finish(x, &queries.attention(&keys, &values, Attend::CAUSAL_LOWER_RIGHT))
    }
}

/// A [`Linear`] layer whose weight has one row for each input, as GPT-2's files hold it.
#[derive(Module)]
struct Projection<const I: usize, const O: usize, E: Float> {
    #[module(init = Fill::Normal(0.02))]
    weight: Param<shape![{ I }, { O }], E>,
    #[module(init = Fill::Zeros)]
    bias: Param<shape![{ O }], E>,
}

#[differentiable]
impl<const I: usize, const O: usize, E: Float> Projection<I, O, E> {
    fn forward<B: Dim, T: Dim>(&self, x: &Tensor<shape![B, T, { I }], E>) -> Tensor<shape![B, T, { O }], E> {
        x.matmul(&self.weight) + &self.bias
    }
}
