//! Continuing a prompt, one token at a time.

use crate::model::{CONTEXT, Cache, END_OF_TEXT, Gpt2, Tokens, VOCABULARY};
use shapegrad::prelude::*;
use shapegrad_examples::tokenizer::Tokenizer;
use shapegrad_examples::{Options, Result};
use std::io::{Write, stdout};
use std::num::NonZeroUsize;

const DEFAULT_COUNT: usize = 20;

dims!(Time);

pub struct Generation {
    prompt: String,
    tokens: Vec<u32>,
    count: usize,
    sampler: Sampler,
}

impl Generation {
    pub fn new(prompt: String, tokenizer: &Tokenizer, options: &Options) -> Result<Generation> {
        // With no prompt, the model starts a new document.
        let tokens = if prompt.is_empty() { vec![END_OF_TEXT] } else { tokenizer.encode(&prompt)? };
        let (given, count) = (tokens.len(), options.get("--tokens", DEFAULT_COUNT)?);
        if given.saturating_add(count) > CONTEXT {
            return Err(format!("the prompt's {given} tokens and {count} more are past the model's {CONTEXT}").into());
        }
        Ok(Generation { prompt, tokens, count, sampler: Sampler::new(options)? })
    }

    /// Prints the prompt, and then its continuation as it comes.
    pub fn run(mut self, model: &Gpt2, tokenizer: &Tokenizer) -> Result<()> {
        show(&self.prompt)?;
        let (mut cache, mut unread, mut unshown) = (Cache::default(), self.tokens, Vec::new());
        for _ in 0..self.count {
            let logits = model.next_logits(&Tokens::<Const<1>, Time>::from_vec(unread)?, &mut cache);
            let token = self.sampler.choose(&logits.squeeze::<0>())?;
            if token == END_OF_TEXT {
                break;
            }
            unread = vec![token];
            unshown.push(token);
            // One character can take several tokens.
            let text = tokenizer.decode(&unshown)?;
            if !text.ends_with(char::REPLACEMENT_CHARACTER) {
                show(&text)?;
                unshown.clear();
            }
        }
        show(&(tokenizer.decode(&unshown)? + "\n"))
    }
}

fn show(text: &str) -> Result<()> {
    stdout().write_all(text.as_bytes())?;
    Ok(stdout().flush()?)
}

struct Sampler {
    /// At 0, the best token is always chosen.
    temperature: f64,
    candidates: usize,
    rng: Rng,
}

impl Sampler {
    fn new(options: &Options) -> Result<Sampler> {
        let top_k = options.optional::<NonZeroUsize>("--top-k")?;
        let temperature: f64 = options.get("--temperature", if top_k.is_some() { 1.0 } else { 0.0 })?;
        if !(temperature.is_finite() && temperature >= 0.0) {
            return Err(format!("`--temperature {temperature}`: it must be a finite number, 0 or more").into());
        }
        let candidates = top_k.map_or(50, NonZeroUsize::get).min(VOCABULARY);
        Ok(Sampler { temperature, candidates, rng: Rng::new(options.get("--seed", 0)?) })
    }

    fn choose(&mut self, logits: &Tensor<shape![{ VOCABULARY }]>) -> Result<u32> {
        let (best, token) = logits.max_with_indices::<0>();
        if !best.item().is_finite() {
            return Err("the model's scores are not finite, so its weights are damaged".into());
        }
        if self.temperature == 0.0 {
            return Ok(token.item());
        }
        // With the best score at 0, no temperature is small enough to overflow it.
        let (scores, tokens) = (logits - best).topk_with::<0, _>(Dyn(self.candidates));
        let drawn = (scores.cast::<f64>() / self.temperature).categorical(&mut self.rng);
        Ok(tokens.at([drawn.item() as usize]))
    }
}
