//! The code in the documentation of data-parallel training, as doctests.
#![cfg(all(doctest, feature = "mpi"))]

#[doc = include_str!("../../../docs/distributed.md")]
struct Manual;
#[doc = include_str!("../../../core/src/distributed/overview.md")]
struct Overview;
