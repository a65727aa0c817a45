//! Weights, arrays, tables and checkpoints, through the public API.

mod checkpoints;
#[cfg(unix)]
mod interrupted;
mod loader;
mod weights;
