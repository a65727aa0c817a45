//! Trains the digits model in a browser. `serve` builds this for WebAssembly, and `page/worker.js` calls it.

#![cfg(target_arch = "wasm32")]

use shapegrad::optim::Schedule;
use shapegrad::prelude::*;
use shapegrad_examples::digits::{BATCH, Digits, EPOCHS, LEARNING_RATE, Mlp, NOISE, load, logits, loss};
use wasm_bindgen::prelude::*;

/// Throws a panic's message to JavaScript, which would otherwise learn only that the module had trapped.
#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

/// A model part of the way through its training.
#[wasm_bindgen]
pub struct Training {
    model: Mlp,
    adam: Adam,
    rng: Rng,
    train: Digits,
    test: Digits,
}

#[wasm_bindgen]
impl Training {
    #[wasm_bindgen(constructor)]
    pub fn new(seed: u32) -> Result<Training, JsError> {
        let (train, test) = load().map_err(|error| JsError::new(&error.to_string()))?;
        let steps = EPOCHS * train.batches(BATCH).len();
        let adam = Adam::new(LEARNING_RATE).schedule(Schedule::cosine(steps as u64, 0.0));
        let mut rng = Rng::new(seed.into());
        Ok(Training { model: Mlp::init(&mut rng), adam, rng, train, test })
    }

    /// How many epochs the schedule lasts.
    pub fn epochs() -> usize {
        EPOCHS
    }

    /// Trains on each training digit once.
    pub fn run_epoch(&mut self) {
        for (x, y) in self.train.batches(BATCH).shuffled(&mut self.rng) {
            let x = &x + x.randn_like(&mut self.rng) * NOISE;
            let grads = loss::grad(&self.model, &x, &y);
            self.adam.step(&mut self.model, &grads);
        }
    }

    /// The loss on the training set, and on the test set.
    pub fn losses(&self) -> Vec<f32> {
        [self.train.all(), self.test.all()].map(|(x, y)| no_grad(|| loss(&self.model, x, y)).item()).into()
    }

    /// The 64 pixels of each test digit.
    pub fn pixels(&self) -> Vec<f32> {
        self.test.all().0.to_vec()
    }

    /// What each test digit is.
    pub fn labels(&self) -> Vec<u32> {
        self.test.all().1.to_vec()
    }

    /// What the model now reads each test digit as.
    pub fn guesses(&self) -> Vec<u32> {
        no_grad(|| logits(&self.model, &self.test.all().0)).argmax::<1>().to_vec()
    }
}
