//! Models and their layers.
//!
//! A model is a struct that derives [`Module`](macro@Module). Its forward pass is any function that you write, and
//! its gradient is a struct with the same fields.
//!
//! ```
//! use shapegrad::prelude::*;
//!
//! dims!(Batch);
//! const WIDTH: usize = 8;
//!
//! #[derive(Module)]
//! struct Net {
//!     conv: nn::Conv2d<1, WIDTH, 3, 1, 1>,
//!     blocks: [(nn::LayerNorm<WIDTH>, Linear<WIDTH, WIDTH>, nn::Gelu); 2],
//!     #[module(init = nn::Fill::Normal(0.02))]
//!     shift: Param<shape![{ WIDTH }]>,
//!     #[module(init = 0.1)]
//!     dropout: nn::Dropout,
//! }
//!
//! #[differentiable]
//! impl Net {
//!     fn forward(&self, images: &Tensor<shape![Batch, 1, 6, 6]>) -> Tensor<shape![Batch, { WIDTH }]> {
//!         let mut x = self.conv.forward(images).relu().mean_axes::<axes![2, 3]>() + &self.shift;
//!         for block in &self.blocks {
//!             x = &x + block.forward(&x);
//!         }
//!         self.dropout.forward(&x)
//!     }
//! }
//!
//! let mut net = Net::init(&mut Rng::new(0));
//! net.eval();
//! assert_eq!(net.forward(&Tensor::ones_with(Batch(5))?).sizes(), [5, 8]);
//! # Ok::<(), shapegrad::Error>(())
//! ```
//!
//! | You want | Use |
//! |---|---|
//! | A layer of fixed sizes | `Linear<64, 10>`, `Conv2d<3, 16, 5>` and so on, with PyTorch's order of numbers |
//! | A layer whose sizes are named or generic axes | The type that ends in `Of`, such as `LinearOf<Width, Const<10>>` |
//! | `nn.Sequential` and `nn.ModuleList` | A tuple of [`Layer`]s, or an array or a `Vec` of like ones |
//! | A tensor to train; one to keep | [`Param`]; [`Buffer`] |
//! | Other settings | The layer's own methods, such as `without_bias`, through `#[module(adjust = ..)]` |
//! | Other starting values | `#[module(init = ..)]`, or your own [`Init`] |
//! | To freeze, move, list or convert parameters | The methods of the [`Module`](trait@Module) trait |

mod attention;
mod batch_norm;
mod buffer;
mod cache;
mod containers;
mod conv;
mod convert;
mod dropout;
mod dynamic;
mod embedding;
mod gradients;
mod identity;
mod init;
mod layer;
mod linear;
mod mode;
mod module;
mod norm;
mod param;
mod pool;
mod recurrent;
mod replace;
mod shared;
mod stream;
mod summary;
#[allow(missing_docs)] // It is public only to generated code.
pub(crate) mod visit;

pub use crate::tensor::LstmState;
pub use attention::{MultiheadAttention, MultiheadAttentionOf};
pub use batch_norm::{BatchNorm, BatchNormOf};
pub use buffer::Buffer;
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
pub use mode::Mode;
pub use module::Module;
pub use norm::{GroupNorm, GroupNormOf, LayerNorm, LayerNormOf, RmsNorm, RmsNormOf};
pub use param::Param;
pub use pool::{AdaptiveAvgPool2d, AdaptiveMaxPool2d, Flatten, Upsample};
pub use pool::{AvgPool1d, AvgPool1dOf, AvgPool2d, AvgPool2dOf, MaxPool1d, MaxPool1dOf, MaxPool2d, MaxPool2dOf};
pub use recurrent::{Gru, GruOf, Lstm, LstmOf};
pub use shapegrad_macros::Module;
pub use stream::RandomStream;

use convert::Converter;

/// What `#[derive(Module)]` calls.
pub(crate) mod derived {
    pub use super::convert::{Convert, Converter};
    pub use super::init::{Init, Setup, Start, adjusted};
    pub use super::module::Module;
    pub use super::visit::{Path, Visit, VisitMut};
}
