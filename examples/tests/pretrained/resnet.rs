//! ResNet-18 against timm.

#[path = "../../resnet/model.rs"]
mod model;

use crate::reference::Reference;
use model::{Images, NAME, ResNet18, SIDE, loss};
use shapegrad::prelude::*;
use shapegrad_examples::hub::model_file;

fn waves<E: Float>() -> Images<Const<1>, E> {
    let value = |position: usize| {
        let [c, i, j] = [position / SIDE / SIDE, position / SIDE % SIDE, position % SIDE].map(|index| index as f64);
        let (a, b) = (0.05, 0.11);
        ((a * (c + 1.0) * i + b * j).sin() + (a * b * i * j + c).cos() / 2.0) as f32
    };
    Images::<Const<1>>::from_vec((0..3 * SIDE * SIDE).map(value).collect()).unwrap().cast()
}

fn first_means<C: Dim, H: Dim, W: Dim, E: Float>(maps: &Tensor<shape![1, C, H, W], E>) -> Tensor<shape![1, 16], E> {
    maps.narrow::<1, 0, 16>().mean_axes::<axes![2, 3]>()
}

fn matches_pytorch<E: Float>() {
    let mut reference = Reference::new("resnet18", E::DTYPE);
    let model = ResNet18::<E>::load(&model_file(NAME, "model.safetensors", None).unwrap()).unwrap();
    let image = waves::<E>();
    reference.check("image_patch", &image.squeeze::<0>().narrow::<1, 222, 2>().narrow::<2, 220, 4>());

    let stem = model.stem(&image);
    let first = model.layer1.forward(&model.maxpool.forward(&stem));
    let second = model.layer2.forward(&first);
    let third = model.layer3.forward(&second);
    let fourth = model.layer4.forward(&third);
    let means =
        [first_means(&stem), first_means(&first), first_means(&second), first_means(&third), first_means(&fourth)];
    reference.check("stage_means", &means.to_vec().concat::<0>());

    let logits = model.forward(&image).squeeze::<0>();
    reference.check("logits", &logits);
    reference.check("top5", &logits.topk::<0, 5>().1);

    let class = Tensor::new([7]);
    let (value, derived) = loss::value_and_grad(&model, &image, &class);
    reference.check("loss", &value);
    reference.check_gradient_norms(model.named_grads(&derived));
    loss(&model, &image, &class).backward();
    reference.check_gradient_norms(model.named_grads(&model.take_grads()));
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
