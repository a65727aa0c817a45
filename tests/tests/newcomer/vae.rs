//! A variational autoencoder learns noisy copies of four binary patterns.

use shapegrad::losses::Sum;
use shapegrad::prelude::*;

const PIXELS: usize = 16;
const HIDDEN: usize = 32;
const LATENT: usize = 2;

dims!(Batch);

#[derive(Module)]
struct Vae {
    encoder: (Linear<PIXELS, HIDDEN>, nn::Relu, Linear<HIDDEN, { 2 * LATENT }>),
    decoder: (Linear<LATENT, HIDDEN>, nn::Relu, Linear<HIDDEN, PIXELS>),
}

#[differentiable]
fn negative_elbo(model: &Vae, x: &Tensor<shape![Batch, { PIXELS }]>, rng: &mut Rng) -> Scalar {
    let [mean, log_var] = model.encoder.forward(x).chunk::<1, 2>();
    let z = &mean + (0.5 * &log_var).exp() * mean.randn_like(rng);
    let reconstruction = model.decoder.forward(&z).bce_logits_with(x, Sum);
    let divergence = -0.5 * (1.0 + &log_var - mean.square() - log_var.exp()).sum();
    (reconstruction + divergence) / x.size::<0>() as f32
}

#[test]
fn nears_the_entropy_of_its_data() -> shapegrad::Result<()> {
    let mut rng = Rng::new(0);
    let patterns = Tensor::<shape![4, 4]>::eye().repeat_interleave::<1, { PIXELS / 4 }>();
    let chances = 0.02 + 0.96 * patterns.repeat::<0, 128>();
    let data = Dataset::new(chances.rand_like(&mut rng).lt(&chances).cast().fit())?;
    let mut model = Vae::init(&mut rng);
    let mut adam = Adam::new(1e-2);
    for _ in 0..30 {
        for x in data.batches(32).shuffled(&mut rng) {
            let grads = negative_elbo::grad(&model, &x, &mut rng);
            adam.step(&mut model, &grads);
        }
    }
    let loss = negative_elbo(&model, data.all(), &mut rng).item();
    println!("negative ELBO {loss:.2}");
    // The data's entropy, 2.95, bounds it from below. A model that ignores its latent gets 9.2.
    assert!(2.95 < loss && loss < 4.5);
    Ok(())
}
