//! The seeded random generator.

use crate::graph::trace;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) const DRAWS: &str = "draws random numbers; pass them in as an input";

/// This process's rank, once it has joined a data-parallel job.
#[cfg(feature = "mpi")]
pub(crate) static RANK: std::sync::OnceLock<usize> = std::sync::OnceLock::new();

/// Turns a seed that all ranks draw alike into this rank's own. Generators stay the same on every rank, so one
/// checkpoint serves them all.
pub(crate) fn for_this_rank(seed: u64) -> u64 {
    #[cfg(feature = "mpi")]
    let seed = seed ^ RANK.get().map_or(0, |&rank| (rank as u64).wrapping_mul(0xd134_2543_de82_ef95));
    seed
}

/// A seeded random generator. One seed gives one stream of numbers, on every machine.
///
/// There is no global generator: whatever draws numbers takes `&mut Rng`.
///
/// ```
/// # use shapegrad::prelude::*;
/// let mut rng = Rng::new(0);
/// let noise = Tensor::<shape![3]>::randn(&mut rng);
/// assert_eq!(noise, Tensor::randn(&mut Rng::new(0)));
/// assert!(rng.below(6) < 6);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rng(ChaCha8Rng);

impl Rng {
    /// A generator at the start of this seed's stream.
    pub fn new(seed: u64) -> Rng {
        Rng(ChaCha8Rng::seed_from_u64(seed))
    }

    /// The stream, for a draw that no exported model could repeat.
    #[inline]
    #[track_caller]
    fn stream(&mut self, name: &'static str) -> &mut ChaCha8Rng {
        trace::refuse(name, DRAWS);
        &mut self.0
    }

    /// A number from 0 up to, but not including, 1.
    #[track_caller]
    pub fn uniform(&mut self) -> f64 {
        self.stream("uniform").random()
    }

    /// A number from the standard normal distribution.
    #[track_caller]
    pub fn normal(&mut self) -> f64 {
        self.stream("normal").sample(rand_distr::StandardNormal)
    }

    /// An integer from 0 up to, but not including, `bound`.
    ///
    /// # Panics
    /// If `bound` is 0.
    #[track_caller]
    pub fn below(&mut self, bound: usize) -> usize {
        assert!(bound > 0, "below: no integer is at least 0 and below 0");
        self.stream("below").random_range(0..bound)
    }

    /// 64 random bits, such as the key of a counter-based stream.
    pub(crate) fn bits(&mut self) -> u64 {
        self.0.random()
    }

    /// The key of the stream, and the words that have been drawn from it.
    #[cfg(feature = "safetensors")]
    pub(crate) fn position(&self) -> ([u8; 32], u128) {
        (self.0.get_seed(), self.0.get_word_pos())
    }

    #[cfg(feature = "safetensors")]
    pub(crate) fn at(key: [u8; 32], drawn: u128) -> Rng {
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_word_pos(drawn);
        Rng(generator)
    }

    /// Puts the items in a random order.
    #[track_caller]
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(self.stream("shuffle"));
    }
}
