//! How each call starts. Calls that do not match would hang MPI or mix up values, so the ranks first exchange a card
//! of fixed size that says what each is about to do.

use super::Cluster;
use super::fault;
use crate::Result;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// A hash that is the same in each process of a program.
pub(super) fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

#[derive(Clone, Copy)]
pub(super) enum Call {
    Broadcast,
    AverageGrads,
    Mean,
    OnRank0,
    AfterRank0,
    Leave,
}

/// What a rank is doing, in the order of [`Call`].
const DOINGS: [&str; 6] = [
    "calls `broadcast`",
    "calls `average_grads`",
    "calls `mean`",
    "calls `on_rank_0`",
    "is inside `on_rank_0`",
    "has ended",
];

/// What a rank tells the others, besides its call and its batches.
#[derive(Clone, Copy, Default)]
pub(super) struct Card {
    /// A digest of its model's outline.
    pub model: u64,
    pub count: u64,
    pub sum: f64,
}

/// The first rank whose value is not rank 0's.
pub(super) fn odd_one_out(values: impl IntoIterator<Item = u64>) -> Option<usize> {
    let mut first = None;
    values.into_iter().position(|value| *first.get_or_insert(value) != value)
}

impl Cluster {
    /// Waits until every rank makes this call, and then runs `exchange` on the cards of all, in the order of ranks.
    pub(super) fn together<T>(
        &self,
        call: Call,
        own: Card,
        exchange: impl FnOnce(Vec<Card>) -> Result<T>,
    ) -> Result<T> {
        self.or_break(|| exchange(self.meet(call, own)?))
    }

    /// If the step fails or panics, other ranks may be left inside it, so no later call may speak to them.
    pub(super) fn or_break<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.is_broken.replace(true) {
            return Err(fault("an earlier call to the cluster failed, so the job cannot go on"));
        }
        step().inspect(|_| self.is_broken.set(false))
    }

    fn meet(&self, call: Call, own: Card) -> Result<Vec<Card>> {
        let rows = self.transport.gather([call as u64, self.batches.get(), own.model, own.count, own.sum.to_bits()]);
        if let Some(rank) = odd_one_out(rows.iter().map(|&[call, ..]| call)) {
            let [first, other] = [0, rank].map(|rank| DOINGS[rows[rank][0] as usize]);
            return Err(fault(format!(
                "rank 0 {first}, but rank {rank} {other}; every rank must make the same calls in the same order"
            )));
        }
        if let Some(rank) = odd_one_out(rows.iter().map(|&[_, batches, ..]| batches)) {
            return Err(fault(format!(
                "rank {rank} has taken shares of other batches than rank 0; give every rank's loader the same data, \
                 batch size and seed, and resume all from the same checkpoint"
            )));
        }
        Ok(rows.into_iter().map(|[_, _, model, count, sum]| Card { model, count, sum: f64::from_bits(sum) }).collect())
    }
}
