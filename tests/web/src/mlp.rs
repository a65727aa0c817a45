//! The `mlp` workload of `peer`: a batch of 128 through layers of 784, 512, 256 and 10, and then Adam.

use crate::classifiers::{Batch, Classifier, Images, Mlp};
use shapegrad::prelude::*;
use wasm_bindgen::prelude::*;

type Labels = Tensor<shape![Batch], u32>;

#[differentiable]
fn loss(model: &Mlp, x: &Images, y: &Labels) -> Scalar {
    model.logits(x).cross_entropy(y)
}

#[wasm_bindgen]
pub struct Workload {
    model: Mlp,
    adam: Adam,
    x: Images,
    y: Labels,
}

#[wasm_bindgen]
impl Workload {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Result<Workload, JsError> {
        let mut rng = Rng::new(0);
        let x = Images::rand_with(Batch(128), &mut rng)? * 2.0 - 1.0;
        let y = Labels::from_vec((0..128).map(|row| row % 10).collect())?;
        Ok(Workload { model: Mlp::init(&mut rng), adam: Adam::new(1e-3), x, y })
    }

    /// Forward, backward and Adam. Returns the loss.
    pub fn step(&mut self) -> f32 {
        let (value, grads) = loss::value_and_grad(&self.model, &self.x, &self.y);
        self.adam.step(&mut self.model, &grads);
        value.item()
    }
}
