//! Training the model further on a text file, in a run that can be stopped and taken up again.

use crate::model::{CONTEXT, Gpt2, Tokens, loss};
use crate::{CONFIG, TOKENIZER, WEIGHTS};
use shapegrad::data::Loader;
use shapegrad::io::{load_checkpoint, save_checkpoint, save_weights};
use shapegrad::optim::{AdamW, Schedule, clip_grad_norm};
use shapegrad::prelude::*;
use shapegrad_examples::tokenizer::Tokenizer;
use shapegrad_examples::{Options, Result};
use std::fs;
use std::io::Write;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

const CHECKPOINT: &str = "checkpoint.safetensors";
const WARMUP_STEPS: u64 = 9;
const MOST_GRADIENT_NORM: f64 = 1.0;

dims!(Batch, Time);

/// Stretches of the text, and the token that follows each of their tokens.
type Passages = Dataset<(Tokens<Batch, Time>, Tokens<Batch, Time>)>;

pub struct Finetuning {
    loader: Loader<Passages>,
    /// Tells a checkpoint of other passages, or another order of them, from one of these.
    digest: u64,
    folder: PathBuf,
    steps: u64,
    save_every: u64,
    rate: f64,
}

impl Finetuning {
    pub fn new(file: &Path, tokenizer: &Tokenizer, options: &Options) -> Result<Finetuning> {
        let size = |name, default| Result::Ok(options.optional(name)?.map_or(default, NonZeroUsize::get));
        let (batch, context, rate) = (size("--batch", 4)?, size("--context", 128)?, options.get("--rate", 5e-5_f64)?);
        if context > CONTEXT {
            return Err(format!("`--context {context}`: the model reads at most {CONTEXT} tokens").into());
        }
        if !(rate.is_finite() && rate > 0.0) {
            return Err(format!("`--rate {rate}`: it must be a finite number above 0").into());
        }
        let folder = options.path("--out").unwrap_or_else(|| "finetuned".into());
        let holds = |name| folder.join(name).exists();
        if !holds(CHECKPOINT) && [WEIGHTS, TOKENIZER, CONFIG].into_iter().any(holds) {
            return Err(format!("{} holds another model's files; give `--out` a new folder", folder.display()).into());
        }
        let tokens = read_tokens(file, tokenizer).map_err(|error| format!("{}: {error}", file.display()))?;
        let context = context.min(tokens.len() - 1);
        let seed: u64 = options.get("--seed", 0)?;
        let summed = [context as u64, seed].into_iter().chain(tokens.iter().copied().map(u64::from));
        Ok(Finetuning {
            loader: Loader::new(passages(&tokens, context)?, batch).shuffled(&mut Rng::new(seed)),
            digest: summed.fold(0_u64, |sum, value| (sum ^ value).wrapping_mul(0x100_0000_01b3)),
            folder,
            steps: options.get("--steps", 100)?,
            save_every: options.optional("--save-every")?.map_or(25, NonZeroU64::get),
            rate,
        })
    }

    /// Trains, and leaves a folder for `--weights`: the new weights, beside copies of the model's other files.
    pub fn run(mut self, model: &mut Gpt2, other_files: impl Iterator<Item = PathBuf>) -> Result<()> {
        let folder = self.folder.clone();
        let unwritable = |error| format!("cannot write to {}: {error}", folder.display());
        fs::create_dir_all(&folder).map_err(unwritable)?;
        let is_shift_or_scale = |name: &str| name.ends_with(".bias") || name.contains(".ln_");
        let mut adamw = AdamW::new(self.rate)
            .group(is_shift_or_scale, AdamW::new(self.rate).weight_decay(0.0))
            .schedule(Schedule::warmup(WARMUP_STEPS));
        if folder.join(CHECKPOINT).exists() {
            self.resume(model, &mut adamw)?;
        }

        model.train();
        while adamw.steps() < self.steps {
            let Some((tokens, next)) = self.loader.next() else { continue };
            let (value, mut grads) = loss::value_and_grad(model, &tokens, &next);
            if !clip_grad_norm(model, &mut grads, MOST_GRADIENT_NORM).item().is_finite() {
                return Err("the gradient is not finite; start a new `--out` with a lower `--rate`".into());
            }
            adamw.step(model, &grads);
            let step = adamw.steps();
            if step.is_multiple_of(self.save_every) || step == self.steps {
                save_checkpoint(folder.join(CHECKPOINT), model, &[&adamw, &self.loader, &self.digest, &self.rate])?;
            }
            eprintln!("step {step}/{}  loss {:.4}", self.steps, value.item());
        }
        model.eval();
        if adamw.steps() > 0 {
            save_weights(folder.join(WEIGHTS), model)?;
            copy_into(&folder, other_files).map_err(unwritable)?;
            eprintln!("saved {0}; run it with `--weights {0}`", folder.display());
        }
        Ok(())
    }

    fn resume(&mut self, model: &mut Gpt2, adamw: &mut AdamW) -> Result<()> {
        let (path, mut digest, mut rate) = (self.folder.join(CHECKPOINT), 0, 0.0);
        let refuse = |cause| Err(format!("{cause}\ngive `--out` a new folder to start afresh").into());
        match load_checkpoint(&path, model, &mut [adamw, &mut self.loader, &mut digest, &mut rate]) {
            Err(error) => refuse(error.to_string()),
            Ok(()) if digest != self.digest => {
                refuse(format!("{} is of another text, `--context` or `--seed`", path.display()))
            }
            Ok(()) if rate != self.rate => refuse(format!("{} is of a run with `--rate {rate}`", path.display())),
            Ok(()) => {
                eprintln!("resuming after step {} from {}", adamw.steps(), path.display());
                Ok(())
            }
        }
    }
}

fn read_tokens(file: &Path, tokenizer: &Tokenizer) -> Result<Vec<u32>> {
    // What an editor on Windows adds is not for the model to learn.
    let text = fs::read_to_string(file)?.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    match tokenizer.encode(&text)? {
        tokens if tokens.len() >= 2 => Ok(tokens),
        tokens => Err(format!("training needs at least 2 tokens, and it has {}", tokens.len()).into()),
    }
}

/// The last passage overlaps the one before it, so that the end of the text is not left out.
fn passages(tokens: &[u32], context: usize) -> Result<Passages> {
    let last = tokens.len() - 1 - context;
    let shifted = |by: usize| {
        let starts = (0..last).step_by(context).chain([last]);
        Tensor::from_vec_with(
            Time(context),
            starts.flat_map(|start| &tokens[start + by..][..context]).copied().collect(),
        )
    };
    Ok(Dataset::new((shifted(0)?, shifted(1)?))?)
}

fn copy_into(folder: &Path, files: impl Iterator<Item = PathBuf>) -> std::io::Result<()> {
    for file in files {
        let (copy, bytes) = (folder.join(file.file_name().unwrap_or_default()), fs::read(&file)?);
        // If `--out` is also `--weights`, the two are one file.
        if fs::read(&copy).is_ok_and(|old| old == bytes) {
            continue;
        }
        // A kill or a full disk must leave the old file whole.
        let draft = copy.with_extension("partial");
        let mut out = fs::File::create(&draft)?;
        out.write_all(&bytes)?;
        out.sync_all()?;
        fs::rename(&draft, &copy)?;
    }
    Ok(())
}
