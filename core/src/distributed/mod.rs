#![doc = include_str!("overview.md")]

mod buckets;
mod job;
mod meeting;
mod outline;
mod replicas;
mod transport;

pub use job::run;

use crate::data::{Examples, Loader};
use crate::{Device, Error, Result};
use meeting::{Call, Card, digest};
use std::cell::Cell;
use std::fmt::{self, Display};
use transport::Transport;

/// The processes of a job, as one of them sees them. [`run`] makes it.
///
/// Every rank must call [`broadcast`](Self::broadcast), [`average_grads`](Self::average_grads), [`mean`](Self::mean)
/// and [`on_rank_0`](Self::on_rank_0) in the same order. Each waits for the other ranks, and is an error if one of them
/// makes another call or has ended. After such an error the job cannot go on.
pub struct Cluster {
    transport: Transport,
    /// Its number among the ranks of this host.
    local_rank: usize,
    /// A digest of every batch that this rank has taken a share of.
    batches: Cell<u64>,
    /// Whether a call was left half done, so that the ranks may be at different points.
    is_broken: Cell<bool>,
}

impl Cluster {
    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.transport.rank
    }

    /// How many ranks there are.
    pub fn size(&self) -> usize {
        self.transport.size
    }

    /// Opens this rank's device. To the first rank on a host `"cuda"` means `cuda:0`, to the next `cuda:1`, and so on,
    /// and likewise `"wgpu"`. Any other name, such as `"cpu"` or `"cuda:0"`, means what it does to `parse`.
    pub fn device(&self, name: &str) -> Result<Device> {
        if matches!(name, "cuda" | "wgpu") { format!("{name}:{}", self.local_rank).parse() } else { name.parse() }
    }

    /// This rank's share of the loader's next batch, and how many examples count in it. The loader's batch size is
    /// that of all ranks together. Like `next`, this gives `None` once at the end of each epoch.
    ///
    /// Shares differ by one example at most. A rank that gets none has a count of 0, with another rank's example as a
    /// filler, so that all ranks can run the same code.
    ///
    /// The loaders of all ranks must have the same settings, seed and place, or the next call that waits is an error.
    pub fn next_share<D: Examples>(&self, loader: &mut Loader<D>) -> Option<(D::Batch, usize)> {
        let place = loader.place;
        let (examples, positions) = loader.advance()?;
        self.batches.set(digest((self.batches.get(), place, examples.count(), positions.len())));
        let (each, spare) = (positions.len() / self.size(), positions.len() % self.size());
        let start = |rank: usize| rank * each + rank.min(spare);
        let share = &positions[start(self.rank())..start(self.rank() + 1)];
        Some((examples.batch(if share.is_empty() { &positions[..1] } else { share }), share.len()))
    }

    /// The mean over all ranks of a loss or a metric, which on this rank is a mean of `count` things.
    ///
    /// A value whose count is 0 is ignored, even if it is NaN. The mean of nothing is NaN.
    pub fn mean(&self, value: impl Into<f64>, count: usize) -> Result<f64> {
        let (weight, value) = (count as f64, value.into());
        let own = Card { count: count as u64, sum: if count == 0 { 0.0 } else { value * weight }, ..Card::default() };
        let cards = self.together(Call::Mean, own, Ok)?;
        Ok(cards.iter().map(|card| card.sum).sum::<f64>() / cards.iter().map(|card| card.count as f64).sum::<f64>())
    }

    /// Does some work, such as saving a checkpoint, on rank 0 alone while the others wait.
    ///
    /// # Errors
    /// If the work fails, every rank gets its message as an [`Error::Cluster`]. The job can go on after that.
    pub fn on_rank_0<E: Display>(&self, work: impl FnOnce() -> Result<(), E>) -> Result<()> {
        // A fault on any GPU has spoilt the gradients of all, and must come out before a good checkpoint is replaced.
        self.or_break(|| self.transport.synchronize())?;
        self.together(Call::OnRank0, Card::default(), |_| Ok(()))?;
        let failure = if self.rank() == 0 { work().err().map(|error| format!("on rank 0: {error}")) } else { None };
        let shared = |_| Ok(self.transport.text_of(0, &failure.unwrap_or_default()));
        let failure = self.together(Call::AfterRank0, Card::default(), shared)?;
        if failure.is_empty() { Ok(()) } else { Err(fault(failure)) }
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Cluster").field("rank", &self.rank()).field("size", &self.size()).finish()
    }
}

fn fault(cause: impl Into<String>) -> Error {
    Error::Cluster { cause: cause.into() }
}
