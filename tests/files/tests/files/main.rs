//! Weights, arrays, tables and checkpoints, through the public API.

mod weights;
