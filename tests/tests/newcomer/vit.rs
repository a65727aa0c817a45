//! A vision transformer, sized by constants, tells which row of a noisy image is bright.

use shapegrad::prelude::*;

const SIDE: usize = 8;
const PATCH: usize = 4;
const WIDTH: usize = 16;
const HEADS: usize = 2;
const DEPTH: usize = 2;
const CLASSES: usize = 4;
const TOKENS: usize = (SIDE / PATCH).pow(2) + 1;

dims!(Batch);
type Images = Tensor<shape![Batch, 1, { SIDE }, { SIDE }]>;
type Tokens = Tensor<shape![Batch, { TOKENS }, { WIDTH }]>;

#[derive(Module)]
struct Block {
    norm1: nn::LayerNorm<WIDTH>,
    attention: nn::MultiheadAttention<WIDTH, HEADS>,
    norm2: nn::LayerNorm<WIDTH>,
    mlp: (Linear<WIDTH, { 2 * WIDTH }>, nn::Gelu, Linear<{ 2 * WIDTH }, WIDTH>),
}

#[differentiable]
impl Layer<Tokens> for Block {
    type Output = Tokens;

    fn forward(&self, x: &Tokens) -> Tokens {
        let x = x + self.attention.forward(&self.norm1.forward(x));
        &x + self.mlp.forward(&self.norm2.forward(&x))
    }
}

#[derive(Module)]
struct Vit {
    patches: nn::Conv2d<1, WIDTH, PATCH, PATCH>,
    #[module(init = nn::Fill::Zeros)]
    class_token: Param<shape![1, { WIDTH }]>,
    #[module(init = nn::Fill::Normal(0.5))]
    positions: Param<shape![{ TOKENS }, { WIDTH }]>,
    blocks: [Block; DEPTH],
    norm: nn::LayerNorm<WIDTH>,
    head: Linear<WIDTH, CLASSES>,
}

#[differentiable]
impl Vit {
    fn forward(&self, images: &Images) -> Tensor<shape![Batch, { CLASSES }]> {
        let patches = self.patches.forward(images).flatten::<2>().transpose::<1, 2>();
        let class_token = self.class_token.expand_with::<shape![Batch, 1, { WIDTH }]>(images.dim::<0>());
        let x = self.blocks.forward(&((class_token, patches).concat::<1>() + &self.positions));
        self.head.forward(&self.norm.forward(&x.select::<1>(0)))
    }
}

#[differentiable]
fn loss(model: &Vit, images: &Images, labels: &Tensor<shape![Batch], u32>) -> Scalar {
    model.forward(images).cross_entropy(labels)
}

fn examples(count: usize, rng: &mut Rng) -> shapegrad::Result<(Images, Tensor<shape![Batch], u32>)> {
    let labels = Tensor::randint_with(Batch(count), CLASSES, rng)?;
    let rows = labels.one_hot::<CLASSES>().cast().repeat_interleave::<1, { SIDE / CLASSES }>();
    Ok((rows.reshape::<shape![Batch, 1, { SIDE }, 1]>() + 0.5 * Images::randn_with(Batch(count), rng)?, labels))
}

#[test]
fn classifies_new_images() -> shapegrad::Result<()> {
    let mut rng = Rng::new(0);
    let mut model = Vit::init(&mut rng);
    let mut adam = optim::AdamW::new(1e-2);
    for _ in 0..60 {
        let (images, labels) = examples(16, &mut rng)?;
        let grads = loss::grad(&model, &images, &labels);
        adam.step(&mut model, &grads);
    }
    let (images, labels) = examples(200, &mut rng)?;
    let accuracy = model.forward(&images).argmax::<1>().eq(&labels).cast::<f32>().mean().item();
    println!("accuracy {accuracy:.2}");
    assert!(accuracy > 0.9);
    Ok(())
}
