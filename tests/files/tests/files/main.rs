//! Weights, arrays, tables and checkpoints, through the public API.

mod arrays;
mod checkpoints;
#[cfg(unix)]
mod interrupted;
mod loader;
#[cfg(feature = "all")]
mod numpy;
mod samples;
mod tables;
mod weights;
