//! Classifies pictures of clothes: Fashion-MNIST, by Zalando SE, under the MIT licence.

use shapegrad::io::read_array;
use shapegrad::prelude::*;
use shapegrad_examples::classifiers::{Batch, Classifier, Cnn, Images, Mlp};
use shapegrad_examples::{Options, Progress, Result, run};
use std::path::Path;
use std::time::Instant;

const USAGE: &str = "fashion_mnist [--data DIR] [--epochs N] [--model mlp|cnn] [--seed N] [--device cpu|cuda]";
const DEBIAN_FOLDER: &str = "/usr/share/datasets/fashion-mnist";

type Labels = Tensor<shape![Batch], u32>;

#[differentiable]
fn loss<M: Classifier>(model: &M, x: &Images, y: &Labels) -> Scalar {
    model.logits(x).cross_entropy(y)
}

fn main() -> std::process::ExitCode {
    run(|| {
        let options = Options::read(USAGE)?.use_device()?;
        let folder = options.path("--data").unwrap_or(DEBIAN_FOLDER.into());
        let mut rng = Rng::new(options.get("--seed", 0)?);
        match options.get("--model", "mlp".to_owned())?.as_str() {
            "mlp" => train(Mlp::init(&mut rng), &folder, 128, options.get("--epochs", 5)?, &mut rng),
            "cnn" => train(Cnn::init(&mut rng), &folder, 64, options.get("--epochs", 3)?, &mut rng),
            other => Err(format!("`--model {other}`: expected `mlp` or `cnn`").into()),
        }
    })
}

fn train(mut model: impl Classifier, folder: &Path, batch: usize, epochs: usize, rng: &mut Rng) -> Result<()> {
    let (train, test) = (load(folder, "train")?, load(folder, "t10k")?);
    println!("{}\n", model.summary());
    let steps = train.batches(batch).len();
    let mut adam = Adam::new(1e-3).schedule(Schedule::cosine(epochs.saturating_mul(steps).max(1) as u64, 0.1));
    for epoch in 1..=epochs {
        let (clock, mut progress, mut sum) = (Instant::now(), Progress::new(format!("epoch {epoch}"), steps), 0.0);
        for (x, y) in train.batches(batch).shuffled(rng) {
            let (value, grads) = loss::value_and_grad(&model, &x, &y);
            adam.step(&mut model, &grads);
            sum += value.item() * y.numel() as f32;
            progress.step(value.item());
        }
        drop(progress);
        let (mean, seconds) = (sum / train.len() as f32, clock.elapsed().as_secs_f64());
        println!("epoch {epoch}: loss {mean:.4}, accuracy {:.4}, {seconds:.1} s", accuracy(&model, &test));
    }
    println!("test accuracy: {:.4}", accuracy(&model, &test));
    Ok(())
}

fn accuracy(model: &impl Classifier, data: &Dataset<(Images, Labels)>) -> f64 {
    let correct = |(x, y): (Images, Labels)| {
        let guesses = no_grad(|| model.logits(&x)).argmax::<1>().to_vec();
        guesses.into_iter().zip(y.to_vec()).filter(|(guess, label)| guess == label).count()
    };
    data.batches(256).map(correct).sum::<usize>() as f64 / data.len() as f64
}

/// Reads the images and labels whose file names start with `part`.
fn load(folder: &Path, part: &str) -> Result<Dataset<(Images, Labels)>> {
    let find = |name: String| {
        [folder.join(&name), folder.join(format!("{name}.gz"))].into_iter().find(|path| path.is_file()).ok_or(format!(
            "there is no {name} or {name}.gz in {}\nOn Debian or Ubuntu, run `sudo apt install dataset-fashion-mnist`. \
             Elsewhere, download the four .gz files from\n\
             https://github.com/zalandoresearch/fashion-mnist/tree/master/data/fashion and name their folder with --data.",
            folder.display()
        ))
    };
    let (image_file, label_file) =
        (find(format!("{part}-images-idx3-ubyte"))?, find(format!("{part}-labels-idx1-ubyte"))?);
    let images: Tensor<shape![Batch, 28, 28]> = read_array(&image_file)?;
    let labels: Labels = read_array(&label_file)?;
    let (image_file, label_file, [count, ..]) = (image_file.display(), label_file.display(), images.sizes());
    if count == 0 {
        return Err(format!("{image_file} has no images").into());
    }
    if labels.numel() != count {
        return Err(format!("{label_file} has {} labels, but {image_file} has {count} images", labels.numel()).into());
    }
    if let Some((position, label)) = labels.to_vec().into_iter().enumerate().find(|&(_, label)| label > 9) {
        return Err(format!("{label_file}: label {position} is {label}, but the classes are 0 to 9").into());
    }
    Ok(Dataset::new((images.unsqueeze::<1>() / 255.0, labels))?)
}
