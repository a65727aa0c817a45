//! Starting a job, and ending it whatever becomes of a rank.

use super::Cluster;
use super::fault;
use super::meeting::{Call, Card, digest};
use super::transport::Transport;
use crate::device::cpu::threads;
use crate::error::ensure;
use crate::{Error, Result};
use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use std::cell::Cell;
use std::fmt::Display;
use std::io::{Write, stderr};

/// The exit statuses of a `main` that returns an error, and of one that panics.
const FAILED: i32 = 1;
const PANICKED: i32 = 101;

/// Starts MPI, runs `job` as this process's rank, and waits for the other ranks to finish.
///
/// Call it once, before any tensor op. Ranks that may run on the same cores divide them, unless `SHAPEGRAD_THREADS`
/// or [`set_threads`](crate::set_threads) gives a count.
///
/// With several ranks, a failure does not return, since the others would wait for ever. If `job` returns an error or
/// panics, this prints the cause and ends every rank, with exit status 1 or 101. With one rank, errors and panics
/// reach the caller as usual.
pub fn run<T, E: From<Error> + Display>(job: impl FnOnce(&Cluster) -> Result<T, E>) -> Result<T, E> {
    let Some((_finalizes_when_dropped, _)) = mpi::initialize_with_threading(Threading::Funneled) else {
        return Err(fault("MPI has been started before, and a process can start it only once").into());
    };
    let world = SimpleCommunicator::world();
    let _guard = AbortOnPanic(&world);
    let outcome = Cluster::join().map_err(E::from).and_then(|cluster| {
        let value = job(&cluster)?;
        cluster.leave()?;
        Ok(value)
    });
    if let (Err(error), 2..) = (&outcome, world.size()) {
        // In one write, so that the lines of ranks do not mix. The job must end even if nobody reads it.
        stderr().write_all(format!("error on rank {}: {error}\n", world.rank()).as_bytes()).ok();
        world.abort(FAILED);
    }
    outcome
}

/// Unwinding would otherwise reach `MPI_Finalize`, which waits for ranks that are waiting for this one.
struct AbortOnPanic<'a>(&'a SimpleCommunicator);

impl Drop for AbortOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() && self.0.size() > 1 {
            self.0.abort(PANICKED);
        }
    }
}

impl Cluster {
    fn join() -> Result<Cluster> {
        let transport = Transport::new();
        let host = SimpleCommunicator::world().split_shared(0);
        ensure!(
            threads::share_cores(ranks_on_these_cores(&host)),
            "a tensor op has started a thread on each core; call `distributed::run` before any tensor op"
        );
        crate::random::RANK.get_or_init(|| transport.rank);
        Ok(Cluster { transport, local_rank: host.rank() as usize, batches: Cell::new(0), is_broken: Cell::new(false) })
    }

    fn leave(self) -> Result<()> {
        self.transport.synchronize()?;
        self.together(Call::Leave, Card::default(), |_| Ok(()))?;
        self.transport.close()
    }
}

/// A launcher may bind each rank to cores of its own, several to one socket, or none at all. Only Linux says which
/// cores a process may use; elsewhere all the ranks of a host count as sharing.
fn ranks_on_these_cores(host: &SimpleCommunicator) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let own = digest(status.lines().find(|line| line.starts_with("Cpus_allowed_list:")));
    let mut all = vec![0_u64; host.size() as usize];
    host.all_gather_into(&own, &mut all[..]);
    all.into_iter().filter(|&cores| cores == own).count()
}
