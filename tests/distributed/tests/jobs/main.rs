//! Data-parallel training, in real MPI jobs on this host. Each test starts itself again as the ranks of its jobs.

mod cuda;
mod failures;
mod gradients;
mod launch;
mod restart;
mod training;
