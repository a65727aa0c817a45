//! Deep learning with tensor shapes checked at compile time.

mod device;
pub mod shape;
