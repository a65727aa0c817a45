//! The randomness that a layer keeps for itself.

use super::visit::{Part, PartMut, Path, Visit, VisitMut};
use super::{Init, Module, Setup};
use crate::graph::replay;
use crate::{Result, Rng};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A layer's own source of randomness: a key and a count of draws, which `forward` can advance through `&self`.
///
/// A clone goes on from the same point, so it draws the same seeds.
#[derive(Debug)]
pub struct RandomStream {
    key: u64,
    drawn: Arc<AtomicU64>,
}

impl RandomStream {
    /// A stream whose key comes from `rng`.
    pub fn new(rng: &mut Rng) -> RandomStream {
        let key = (0..4).fold(0, |key, _| key << 16 | rng.below(1 << 16) as u64);
        RandomStream::at(key, 0)
    }

    pub(crate) fn at(key: u64, drawn: u64) -> RandomStream {
        RandomStream { key, drawn: Arc::new(drawn.into()) }
    }

    /// A stream whose draws are also this one's.
    pub(super) fn shared(&self) -> RandomStream {
        RandomStream { key: self.key, drawn: self.drawn.clone() }
    }

    /// The key and the count of draws.
    pub(crate) fn position(&self) -> (u64, u64) {
        (self.key, self.drawn.load(Relaxed))
    }

    #[cfg(feature = "mpi")]
    pub(crate) fn skip_to(&self, drawn: u64) {
        self.drawn.store(drawn, Relaxed);
    }

    /// A new seed, as for [`Rng::new`]. While `checkpoint` runs a function again, it is the seed of the first run.
    /// Each rank of a data-parallel job gets another.
    pub fn next_seed(&self) -> u64 {
        let count = replay::draw(|| self.drawn.fetch_add(1, Relaxed));
        crate::random::for_this_rank(crate::device::cpu::random_bits(self.key, count.wrapping_sub(1)))
    }
}

impl Clone for RandomStream {
    fn clone(&self) -> RandomStream {
        let (key, drawn) = self.position();
        RandomStream::at(key, drawn)
    }
}

#[diagnostic::do_not_recommend]
impl Module for RandomStream {
    fn visit<'a>(&'a self, path: &Path<'_>, visit: &mut Visit<'a, '_>) {
        visit(path, Part::Stream(self));
    }
    fn visit_mut<'a>(&'a mut self, visit: &mut VisitMut<'a, '_>) {
        visit(PartMut::Stream(self));
    }
}

#[diagnostic::do_not_recommend]
impl Init for RandomStream {
    fn build(setup: &mut Setup<'_>) -> Result<RandomStream> {
        Ok(RandomStream::new(setup.rng()))
    }
}
