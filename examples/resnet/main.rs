//! Says what a picture shows, with a pretrained ResNet-18.

#[allow(dead_code, reason = "the tests and benchmarks also train the model")]
mod model;

use model::{NAME, ResNet18};
use shapegrad::prelude::*;
use shapegrad_examples::hub::model_file;
use shapegrad_examples::{Options, picture, run};
use std::io::{Write, stdout};

const USAGE: &str = "resnet [--weights DIR] [--device cpu|cuda|wgpu] IMAGE";
const CLASSES: &str = include_str!("../data/imagenet_classes.txt");

fn main() -> std::process::ExitCode {
    run(|| {
        let options = Options::read(USAGE)?.use_device()?;
        let picture = picture::read(&options.path("IMAGE").ok_or(format!("name a PNG or JPEG file\nusage: {USAGE}"))?)?;
        let model: ResNet18 =
            ResNet18::load(&model_file(NAME, "model.safetensors", options.path("--weights").as_deref())?)?;

        let logits = no_grad(|| model.forward(&picture.unsqueeze::<0>()));
        let (chances, classes) = logits.softmax::<1>().topk::<1, 5>();
        let names: Vec<&str> = CLASSES.lines().collect();
        for (chance, class) in chances.to_vec().into_iter().zip(classes.to_vec()) {
            writeln!(stdout(), "{:5.1}%  {class:3}  {}", 100.0 * chance, names[class as usize])?;
        }
        Ok(())
    })
}
