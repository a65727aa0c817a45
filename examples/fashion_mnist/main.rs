//! Classifies pictures of clothes: Fashion-MNIST, by Zalando SE, under the MIT licence.
//!
//! Built with `--features mpi` and started by `mpirun`, its processes share each batch.

mod classifiers;
#[cfg(not(feature = "mpi"))]
#[path = "alone.rs"]
mod distributed;

use classifiers::{Batch, Classifier, Cnn, Images, Mlp};
use distributed::Cluster;
use shapegrad::data::Loader;
#[cfg(feature = "mpi")]
use shapegrad::distributed;
use shapegrad::io::{load_checkpoint, read_array, save_checkpoint};
use shapegrad::optim::Schedule;
use shapegrad::prelude::*;
use shapegrad_examples::{Options, Progress, Result, run};
use std::path::Path;
use std::time::Instant;

const USAGE: &str =
    "fashion_mnist [--data DIR] [--epochs N] [--model mlp|cnn] [--seed N] [--device cpu|cuda|wgpu] [--checkpoint FILE]";
const DEBIAN_FOLDER: &str = "/usr/share/datasets/fashion-mnist";

type Labels = Tensor<shape![Batch], u32>;

#[differentiable]
fn loss<M: Classifier>(model: &M, x: &Images, y: &Labels) -> Scalar {
    model.logits(x).cross_entropy(y)
}

fn main() -> std::process::ExitCode {
    run(|| {
        let options = Options::read(USAGE)?;
        distributed::run(|cluster| {
            cluster.device(&options.get("--device", "cpu".to_owned())?)?.set_default();
            let mut rng = Rng::new(options.get("--seed", 0)?);
            match options.get("--model", "mlp".to_owned())?.as_str() {
                "mlp" => train(cluster, Mlp::init(&mut rng), &options, 128, options.get("--epochs", 5)?, &mut rng),
                "cnn" => train(cluster, Cnn::init(&mut rng), &options, 64, options.get("--epochs", 3)?, &mut rng),
                other => Err(format!("`--model {other}`: expected `mlp` or `cnn`").into()),
            }
        })
    })
}

fn train(
    cluster: &Cluster,
    mut model: impl Classifier,
    options: &Options,
    batch: usize,
    epochs: usize,
    rng: &mut Rng,
) -> Result<()> {
    let folder = options.path("--data").unwrap_or(DEBIAN_FOLDER.into());
    let (train, test) = (load(&folder, "train")?, load(&folder, "t10k")?);
    let is_first = cluster.rank() == 0;
    let say = |line: String| is_first.then(|| println!("{line}"));
    say(format!("{}\n\nprocesses: {}", model.summary(), cluster.size()));
    cluster.broadcast(&mut model)?;

    let mut loader = Loader::new(&train, batch).shuffled(rng);
    let steps = loader.batches_per_epoch();
    let mut adam = Adam::new(1e-3).schedule(Schedule::cosine(epochs.saturating_mul(steps).max(1) as u64, 0.1));
    let checkpoint = options.path("--checkpoint");
    if let Some(path) = checkpoint.as_ref().filter(|path| path.exists()) {
        load_checkpoint(path, &mut model, &mut [&mut adam, &mut loader])?;
    }

    for epoch in loader.epoch() + 1..=epochs {
        let (clock, mut sum, mut seen) = (Instant::now(), 0.0, 0);
        let mut progress = is_first.then(|| Progress::new(format!("epoch {epoch}"), steps));
        while let Some(((x, y), count)) = cluster.next_share(&mut loader) {
            let (value, mut grads) = loss::value_and_grad(&model, &x, &y);
            cluster.average_grads(&model, &mut grads, count)?;
            adam.step(&mut model, &grads);
            (sum, seen) = (sum + value.item() * count as f32, seen + count);
            progress.iter_mut().for_each(|progress| progress.step(value.item()));
        }
        drop(progress);
        let (mean, seconds) = (cluster.mean(sum / seen as f32, seen)?, clock.elapsed().as_secs_f64());
        if let Some(path) = &checkpoint {
            cluster.on_rank_0(|| save_checkpoint(path, &model, &[&adam, &loader]))?;
        }
        let accuracy = accuracy(cluster, &model, &test)?;
        say(format!("epoch {epoch}: loss {mean:.4}, accuracy {accuracy:.4}, {seconds:.2} s"));
    }
    say(format!("test accuracy: {:.4}", accuracy(cluster, &model, &test)?));
    Ok(())
}

fn accuracy(cluster: &Cluster, model: &impl Classifier, data: &Dataset<(Images, Labels)>) -> Result<f64> {
    let (mut loader, mut correct, mut seen) = (Loader::new(data, 256), 0, 0);
    while let Some(((x, y), count)) = cluster.next_share(&mut loader) {
        let guesses = no_grad(|| model.logits(&x)).argmax::<1>().to_vec();
        correct += guesses.into_iter().zip(y.to_vec()).take(count).filter(|(guess, label)| guess == label).count();
        seen += count;
    }
    Ok(cluster.mean(correct as f64 / seen as f64, seen)?)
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
