//! A training run with every kind of state: running statistics, dropout, a tie, noise, an average and a loader.

use shapegrad::data::Loader;
use shapegrad::nn::{BatchNorm, Dropout};
use shapegrad::optim::{Average, Optimizer, Update};
use shapegrad::prelude::*;
use shapegrad::{Result, io};
use std::path::Path;

dims!(pub Batch);

#[derive(Module)]
pub struct Model<E: Float = f32> {
    pub first: Linear<3, 3, E>,
    pub norm: BatchNorm<3, E>,
    pub dropout: Dropout,
    pub second: Linear<3, 3, E>,
}

pub struct Run<R, E: Float = f32> {
    pub model: Model<E>,
    pub optimizer: Optimizer<R>,
    pub average: Average<Model<E>>,
    pub rng: Rng,
    pub loader: Loader<Dataset<Tensor<shape![Batch, 3], E>>>,
    pub total_loss: f64,
}

impl<R: Update, E: Float> Run<R, E> {
    /// The data is the same for every seed. An epoch has batches of 4, 4 and 3.
    pub fn new(seed: u64, optimizer: Optimizer<R>) -> Self {
        let x = Tensor::<shape![Batch, 3]>::from_vec((0..33).map(|i| (i * 7 % 11) as f32 / 4.0 - 1.0).collect());
        let mut rng = Rng::new(seed);
        let mut model = Model::<E>::init(&mut rng);
        model.second.weight = model.first.weight.tied();
        let loader = Loader::new(Dataset::new(x.unwrap().cast()).unwrap(), 4).shuffled(&mut rng);
        Run { average: Average::exponential(&model, 0.9), model, optimizer, rng, loader, total_loss: 0.0 }
    }

    /// Trains until the optimiser has taken this many steps.
    pub fn train(&mut self, steps: u64) {
        while self.optimizer.steps() < steps {
            let Some(x) = self.loader.next() else {
                self.optimizer.set_learning_rate(0.05 / self.loader.epoch() as f64);
                continue;
            };
            let Model { first, norm, dropout, second } = &self.model;
            let noisy = x.dropout(0.2, &mut self.rng);
            let loss = second.forward(&dropout.forward(&norm.forward(&first.forward(&noisy)))).mse(&x);
            loss.backward();
            let grads = self.model.take_grads();
            self.optimizer.step(&mut self.model, &grads);
            self.average.update(&self.model);
            self.total_loss += loss.cast::<f64>().item();
        }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let Run { model, optimizer, average, rng, loader, total_loss } = self;
        io::save_checkpoint(path, model, &[optimizer, average, rng, loader, total_loss])
    }

    pub fn load(&mut self, path: &Path) -> Result<()> {
        let Run { model, optimizer, average, rng, loader, total_loss } = self;
        io::load_checkpoint(path, model, &mut [optimizer, average, rng, loader, total_loss])
    }

    /// Every number that the run has reached, read without a file.
    pub fn fingerprint(&self) -> impl PartialEq + std::fmt::Debug + use<R, E> {
        let state =
            self.optimizer.named_state(&self.model).into_iter().map(|(name, value)| (name, value.to_vec::<f64>()));
        (
            [crate::bits(&self.model), crate::bits(self.average.model())],
            state.collect::<Vec<_>>(),
            [self.total_loss, self.rng.clone().uniform(), self.optimizer.scheduled_learning_rate()].map(f64::to_bits),
            (self.loader.epoch(), self.loader.len()),
        )
    }
}
