//! ResNet-18, an image classifier. Its parts have the names that timm and torchvision give them.

use shapegrad::nn::{BatchNorm, Conv2dOf, MaxPool2d};
use shapegrad::prelude::*;
use shapegrad::shape::{Strided, Window};
use std::path::Path;

/// The name of the pretrained weights on Hugging Face.
pub const NAME: &str = "timm/resnet18.a1_in1k";
/// The height and the width of the model's input.
pub const SIDE: usize = 224;

/// `B` images, each as its red, green and blue planes.
pub type Images<B, E = f32> = Tensor<shape![B, 3, { SIDE }, { SIDE }], E>;
/// Each image's score for each class of ImageNet.
pub type Logits<B, E = f32> = Tensor<shape![B, 1000], E>;

type Maps<B, const C: usize, H, W, E> = Tensor<shape![B, { C }, H, W], E>;
type Conv<const I: usize, const O: usize, W, E> = Conv2dOf<Const<I>, Const<O>, W, Const<1>, E>;

/// The whole model.
#[derive(Module)]
pub struct ResNet18<E: Float = f32> {
    #[module(adjust = Conv::without_bias)]
    conv1: Conv<3, 64, Window<7, 2, 3>, E>,
    bn1: BatchNorm<64, E>,
    /// Halves the stem's maps.
    pub maxpool: MaxPool2d<3, 2, 1>,
    /// The stage with maps of 56 by 56.
    pub layer1: (Block<64, E>, Block<64, E>),
    /// The stage with maps of 28 by 28.
    pub layer2: (HalvingBlock<64, 128, E>, Block<128, E>),
    /// The stage with maps of 14 by 14.
    pub layer3: (HalvingBlock<128, 256, E>, Block<256, E>),
    /// The stage with maps of 7 by 7.
    pub layer4: (HalvingBlock<256, 512, E>, Block<512, E>),
    fc: Linear<512, 1000, E>,
}

impl<E: Float> ResNet18<E> {
    /// The model in a weights file, in evaluation mode.
    pub fn load(path: &Path) -> shapegrad::Result<Self> {
        let mut model = Self::init_empty();
        shapegrad::io::load_weights(path, &mut model)?;
        model.eval();
        Ok(model)
    }
}

#[differentiable]
impl<E: Float> ResNet18<E> {
    /// Scores each image.
    pub fn forward<B: Dim>(&self, images: &Images<B, E>) -> Logits<B, E> {
        let x = self.layer1.forward(&self.maxpool.forward(&self.stem(images)));
        let x = self.layer4.forward(&self.layer3.forward(&self.layer2.forward(&x)));
        self.fc.forward(&x.mean_axes::<axes![2, 3]>())
    }

    /// The first feature maps.
    pub fn stem<B: Dim>(&self, images: &Images<B, E>) -> Tensor<shape![B, 64, 112, 112], E> {
        self.bn1.forward(&self.conv1.forward(images)).relu()
    }
}

/// The mean cross-entropy of the model's scores against the true classes.
#[differentiable]
pub fn loss<B: Dim, E: Float>(
    model: &ResNet18<E>,
    images: &Images<B, E>,
    classes: &Tensor<shape![B], u32>,
) -> Scalar<E> {
    model.forward(images).cross_entropy(classes)
}

/// Two convolutions whose result is added to their input.
#[derive(Module)]
pub struct Block<const C: usize, E: Float = f32> {
    #[module(adjust = Conv::without_bias)]
    conv1: Conv<C, C, Window<3, 1, 1>, E>,
    bn1: BatchNorm<C, E>,
    #[module(adjust = Conv::without_bias)]
    conv2: Conv<C, C, Window<3, 1, 1>, E>,
    bn2: BatchNorm<C, E>,
}

#[differentiable]
impl<B: Dim, const C: usize, H: Dim, W: Dim, E: Float> Layer<Maps<B, C, H, W, E>> for Block<C, E> {
    type Output = Maps<B, C, H, W, E>;

    fn forward(&self, x: &Maps<B, C, H, W, E>) -> Self::Output {
        let y = self.bn1.forward(&self.conv1.forward(x)).relu();
        (self.bn2.forward(&self.conv2.forward(&y)) + x).relu()
    }
}

/// A [`Block`] that halves the height and the width and goes from `I` channels to `O`, on both of its paths.
#[derive(Module)]
pub struct HalvingBlock<const I: usize, const O: usize, E: Float = f32> {
    #[module(adjust = Conv::without_bias)]
    conv1: Conv<I, O, Window<3, 2, 1>, E>,
    bn1: BatchNorm<O, E>,
    #[module(adjust = Conv::without_bias)]
    conv2: Conv<O, O, Window<3, 1, 1>, E>,
    bn2: BatchNorm<O, E>,
    #[module(adjust = |(conv, norm)| (conv.without_bias(), norm))]
    downsample: (Conv<I, O, Window<1, 2>, E>, BatchNorm<O, E>),
}

#[differentiable]
impl<B: Dim, const I: usize, const O: usize, H: Strided<2>, W: Strided<2>, E: Float> Layer<Maps<B, I, H, W, E>>
    for HalvingBlock<I, O, E>
{
    type Output = Maps<B, O, H::Out, W::Out, E>;

    fn forward(&self, x: &Maps<B, I, H, W, E>) -> Self::Output {
        let y = self.bn1.forward(&self.conv1.forward(x)).relu();
        (self.bn2.forward(&self.conv2.forward(&y)) + self.downsample.forward(x)).relu()
    }
}
