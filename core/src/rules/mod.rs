//! Each op with its derivative, on erased tensors.
//!
//! A rule is a function that checks its operands and returns a [`Call`](crate::graph::Call). It is one of four kinds:
//! an entry of the pointwise table, a [`Linear`] map with its transpose, a [`Fused`] kernel with its plain definition,
//! or a [`composed`] definition alone. A bilinear op, such as `matmul`, implements [`Op`](crate::graph::Op) itself.

mod attention;
mod batch_norm;
mod conv;
mod discrete;
mod fused;
mod index;
mod join;
#[cfg(feature = "linalg")]
pub(crate) mod linalg;
mod linear;
mod loss;
mod mask;
mod matmul;
mod norm;
mod operators;
#[cfg(test)]
mod oracle;
mod order;
mod pad;
mod pointwise;
mod pool;
mod random;
mod recurrent;
mod reduce;
mod rotary;
mod softmax;
mod statistics;
mod transfer;
mod triangle;
mod view;
mod window;

pub(crate) use crate::graph::{Border, Causal};
pub(crate) use attention::*;
pub(crate) use batch_norm::*;
pub(crate) use conv::*;
pub(crate) use discrete::*;
pub(crate) use fused::{Fused, composed, fused};
pub(crate) use index::*;
pub(crate) use join::*;
pub(crate) use linear::{Linear, linear};
pub(crate) use loss::*;
pub(crate) use mask::*;
pub(crate) use matmul::*;
pub(crate) use norm::*;
pub(crate) use order::*;
pub(crate) use pad::*;
pub(crate) use pointwise::*;
pub use pool::*;
pub(crate) use random::*;
pub(crate) use recurrent::*;
pub(crate) use reduce::*;
pub(crate) use rotary::*;
pub(crate) use softmax::*;
pub(crate) use statistics::*;
pub(crate) use transfer::*;
pub(crate) use triangle::*;
pub(crate) use view::*;
pub(crate) use window::Sliding;
