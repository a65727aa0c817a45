//! Axes, shapes and the rules that relate them.
//!
//! A shape is a tuple of up to six axes, written with [`shape!`]. An axis is a fixed size ([`Const`]), a name whose
//! size is known at run time ([`dims!`]), or a formula of other axes ([`Times`], [`SumOf`], [`Per`]). Each rule is a
//! sealed trait with its own compiler message.

mod append;
mod arithmetic;
mod attention;
mod axes;
mod broadcast;
mod channels;
pub(crate) mod check;
mod diagnostic;
mod dim;
mod error;
mod formula;
mod groups;
mod index;
mod join;
mod macros;
mod matmul;
mod norm;
mod rearrange;
mod reduce;
mod resize;
mod sizes;
mod slide;
mod slide_arithmetic;
mod square;
mod table;
mod target;
mod text;
mod tuple;
mod window;
pub(crate) mod window_check;

pub(crate) use append::Append;
pub(crate) use attention::grows;
pub use attention::{Attends, Masks};
pub use axes::{Axis, Ends, Insert, WithLast};
pub use broadcast::{Broadcast, Expand};
pub use channels::{Images, ImagesOf, Signals, SignalsOf, Spatial};
pub use dim::{Const, Dim, Dyn, One, Per, SumOf, Times};
pub(crate) use error::ShapeError;
#[cfg(feature = "onnx")]
pub(crate) use formula::Formula;
pub use groups::{Groups, InGroups};
pub use index::{Aligned, Diagonal, IndexList};
pub use join::{Chunk, Concat, ConcatAs};
pub use macros::{axes, axis, dims, shape};
pub use matmul::MatMul;
pub(crate) use norm::splits;
pub use norm::{Channels, EndsWith};
pub use rearrange::{At, Flatten, Permute, Slice, Squeeze, Transpose};
pub use reduce::Axes;
pub use resize::{Pad, Repeat};
pub use sizes::Sizes;
pub use slide::{Halves, Pooled, Resized, Scaled, Slid1d, Slid2d, Slide, Spread, Spread1d, Spread2d, Strided};
pub use square::{Solve, Square};
pub use target::{Labels, NoAxes, SameShape};
pub use tuple::Shape;
pub(crate) use window::WindowSpec;
pub use window::{CeilMode, KernelOf, OutputPadding, Window, Window1d, Window2d};
// The compiler drops a type's path only under a name that no other crate exports, and `core` has a `Const` too.
/// [`Const`], under the name that compiler messages give it.
#[doc(no_inline)]
pub use dim::Const as Size;
#[doc(hidden)]
pub use {dim::Named, sizes::SizeList};
