//! Models and their layers.
//!
//! A model is a struct of layers that derives [`Module`]. What it learns is held in [`Param`]s.

mod attention;
mod batch_norm;
mod cache;
mod containers;
mod conv;
mod convert;
mod dropout;
mod dynamic;
mod embedding;
mod identity;
mod init;
mod layer;
mod linear;
mod module;
mod norm;
mod param;
mod pool;
mod recurrent;
mod state;
mod summary;
#[allow(missing_docs)] // It is public only to generated code.
pub(crate) mod visit;

pub use attention::{MultiheadAttention, MultiheadAttentionOf};
pub use batch_norm::{BatchNorm, BatchNorm1d, BatchNorm2d, BatchNormOf};
pub use cache::KvCache;
pub use conv::{Conv1d, Conv1dOf, Conv2d, Conv2dOf};
pub use conv::{ConvTranspose1d, ConvTranspose1dOf, ConvTranspose2d, ConvTranspose2dOf};
pub use convert::Convert;
pub use dropout::Dropout;
pub use dynamic::{DynLayer, DynLayerGradient};
pub use embedding::{Embedding, EmbeddingOf};
pub use init::{Fill, Init, Setup};
pub use layer::{Gelu, Layer, Relu, Sigmoid, Silu, Tanh};
pub use linear::{Linear, LinearOf};
pub use module::Module;
pub use norm::{GroupNorm, GroupNormOf, LayerNorm, LayerNormOf, RmsNorm, RmsNormOf};
pub use param::Param;
pub use pool::{AdaptiveAvgPool2d, AdaptiveMaxPool2d, Flatten, Upsample};
pub use pool::{AvgPool1d, AvgPool1dOf, AvgPool2d, AvgPool2dOf, MaxPool1d, MaxPool1dOf, MaxPool2d, MaxPool2dOf};
pub use recurrent::{Gru, GruOf, Lstm, LstmOf};
pub use shapegrad_macros::Module;
pub use state::{Buffer, Mode, RandomStream};

use convert::Converter;

/// What `#[derive(Module)]` calls.
pub(crate) mod derived {
    pub use super::convert::{Convert, Converter};
    pub use super::init::{Init, Setup, Start, adjusted};
    pub use super::module::Module;
    pub use super::visit::{Path, Visit, VisitMut};
}
