//! Continues a text with a pretrained DistilGPT2, or first trains it further on a file.

mod finetune;
mod generate;
mod model;

use finetune::Finetuning;
use generate::Generation;
use model::{Gpt2, NAME, VOCABULARY};
use shapegrad_examples::hub::model_file;
use shapegrad_examples::tokenizer::Tokenizer;
use shapegrad_examples::{Options, run};

const USAGE: &str = "\
gpt2 [--weights DIR] --prompt TEXT [--tokens N] [--temperature T] [--top-k N] [--seed N] [--device cpu|cuda|wgpu]
       gpt2 [--weights DIR] --finetune FILE [--out DIR] [--steps N] [--batch N] [--context N] [--rate R]
            [--save-every N] [--seed N] [--prompt TEXT] [--device cpu|cuda|wgpu]";

const WEIGHTS: &str = "model.safetensors";
const TOKENIZER: &str = "tokenizer.json";
/// Only Transformers reads this, so a folder may lack it.
const CONFIG: &str = "config.json";

fn main() -> std::process::ExitCode {
    run(|| {
        let options = Options::read(USAGE)?.use_device()?;
        let (prompt, text) = (options.optional::<String>("--prompt")?, options.path("--finetune"));
        if prompt.is_none() && text.is_none() {
            return Err(format!("give `--prompt` or `--finetune`\nusage: {USAGE}").into());
        }
        let file = |name| model_file(NAME, name, options.path("--weights").as_deref());
        let tokenizer_file = file(TOKENIZER)?;
        let tokenizer = Tokenizer::load(&tokenizer_file, VOCABULARY)?;
        // Mistakes are found before the large download and the long training.
        let generation = prompt.map(|prompt| Generation::new(prompt, &tokenizer, &options)).transpose()?;
        let finetuning = text.map(|text| Finetuning::new(&text, &tokenizer, &options)).transpose()?;

        let mut model = Gpt2::load(&file(WEIGHTS)?)?;
        if let Some(finetuning) = finetuning {
            finetuning.run(&mut model, [Some(tokenizer_file), file(CONFIG).ok()].into_iter().flatten())?;
        }
        generation.map_or(Ok(()), |generation| generation.run(&model, &tokenizer))
    })
}
