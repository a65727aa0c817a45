//! Exports the example models: `onnx-models FOLDER GPT2_WEIGHTS RESNET_WEIGHTS`.

#[path = "../../../../examples/fashion_mnist/classifiers.rs"]
mod classifiers;
#[allow(dead_code)]
#[path = "../../../../examples/gpt2/model.rs"]
mod gpt2;
#[allow(dead_code)]
#[path = "../../../../examples/resnet/model.rs"]
mod resnet;

use classifiers::{Batch, Classifier, Cnn, Images, Mlp};
use gpt2::{CONTEXT, Gpt2, Tokens, VOCABULARY};
use resnet::ResNet18;
use shapegrad::onnx::Export;
use shapegrad::prelude::*;
use shapegrad::{AnyTensor, Element, Result};
use shapegrad_onnx::Case;
use std::path::{Path, PathBuf};

dims!(Seq);

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [folder, gpt2, resnet] = &arguments[..] else {
        panic!("usage: onnx-models FOLDER GPT2_WEIGHTS RESNET_WEIGHTS")
    };
    let rng = &mut Rng::new(0);

    let pictures = [Images::rand_with(Batch(1), rng)?, Images::rand_with(Batch(32), rng)?];
    let (mlp, cnn) = (Mlp::init(rng), Cnn::init(rng));
    classifier(folder, "mlp", &mlp, &pictures, |x| mlp.logits(x).into())?;
    classifier(folder, "cnn", &cnn, &pictures, |x| cnn.logits(x).into())?;

    let model = ResNet18::<f32>::load(resnet)?;
    let images: [resnet::Images<Batch>; 2] =
        [resnet::Images::randn_with(Batch(1), rng)?, resnet::Images::randn_with(Batch(5), rng)?];
    classifier(folder, "resnet18", &model, &images, |x| model.forward(x).into())?;

    past_the_limit(folder, rng)?;

    let model = Gpt2::<f32>::load(gpt2)?;
    let mut tokens = |batch, seq| {
        Tokens::<Batch, Seq>::from_vec_with(Seq(seq), (0..batch * seq).map(|_| rng.below(VOCABULARY) as u32).collect())
    };
    let texts = [tokens(1, 7)?, tokens(1, 40)?, tokens(3, 7)?, tokens(3, 40)?, tokens(1, 1)?];
    let export = Export::of(&model).range(Seq(1)..=Seq(CONTEXT));
    write(folder.join("gpt2"), &export, &model, &texts, |x| model.forward(x).into()).map(drop)
}

/// Weights of 2.2 GB, of which the second lies past what 31 bits can address.
fn past_the_limit(folder: &Path, rng: &mut Rng) -> Result<()> {
    type Table = Param<shape![540_000, 1024]>;
    let model = (Table::new(Tensor::arange()), Linear::<1024, 4>::init(rng));
    let rows = [Tensor::<shape![Batch], u32>::from_slice(&[0, 539_999])?, Tensor::from_slice(&[300_000])?];
    let forward = |rows: &Tensor<_, _>| model.1.forward(&(model.0.embedding(rows) * 1e-9)).into();
    write(folder.join("past_2_gib"), &Export::of(&model), &model, &rows, forward).map(drop)
}

/// Writes a model with a dynamic batch, and with a batch of 1 for Core ML.
fn classifier<S: Shape>(
    folder: &Path,
    name: &str,
    model: &impl Module,
    batches: &[Tensor<S>],
    forward: impl Fn(&Tensor<S>) -> AnyTensor,
) -> Result<()> {
    write(folder.join(name), &Export::of(model), model, batches, &forward)?;
    // The second input shows that the file does not merely repeat what the example gave.
    let inputs = [batches[0].clone(), batches[0].cos()];
    let fixed = write(folder.join(format!("{name}_fixed")), &Export::of(model).fix_all(), model, &inputs, forward)?;
    fixed.note("coreml.txt", "");
    Ok(())
}

fn write<S: Shape, E: Element>(
    folder: PathBuf,
    export: &Export,
    model: &impl Module,
    inputs: &[Tensor<S, E>],
    forward: impl Fn(&Tensor<S, E>) -> AnyTensor,
) -> Result<Case> {
    let mut case = Case::new(folder, export, &inputs[0], |x| vec![forward(x)])?;
    case.expect_weights(model.named_parameters().into_iter().map(|(name, _)| name));
    inputs.iter().try_for_each(|x| case.expect(vec![x.clone().into()], vec![no_grad(|| forward(x))]))?;
    Ok(case)
}
