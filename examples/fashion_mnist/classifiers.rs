//! The two models of the Fashion-MNIST example.

use shapegrad::nn::Conv2d;
use shapegrad::prelude::*;

dims!(pub Batch);
/// Grey pictures, with values from 0 to 1.
pub type Images = Tensor<shape![Batch, 1, 28, 28]>;
/// Each picture's score for each class.
pub type Logits = Tensor<shape![Batch, 10]>;

/// A model that scores pictures.
#[differentiable]
pub trait Classifier: Module + Differentiable {
    fn logits(&self, x: &Images) -> Logits;
}

/// Three linear layers.
#[derive(Module)]
pub struct Mlp {
    first: Linear<784, 512>,
    second: Linear<512, 256>,
    output: Linear<256, 10>,
}

#[differentiable]
impl Classifier for Mlp {
    fn logits(&self, x: &Images) -> Logits {
        let h = self.first.forward(&x.flatten::<1>()).relu();
        self.output.forward(&self.second.forward(&h).relu())
    }
}

/// Two convolutions and a linear layer.
#[derive(Module)]
pub struct Cnn {
    // Channels in and out, kernel, stride and padding.
    first: Conv2d<1, 16, 3, 1, 1>,
    second: Conv2d<16, 32, 3, 1, 1>,
    output: Linear<1568, 10>,
}

#[differentiable]
impl Classifier for Cnn {
    fn logits(&self, x: &Images) -> Logits {
        let h = self.first.forward(x).relu().max_pool2d::<2>();
        let h = self.second.forward(&h).relu().max_pool2d::<2>();
        self.output.forward(&h.flatten::<1>())
    }
}
