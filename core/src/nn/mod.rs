//! Models and their layers.
//!
//! A model is a struct of layers that derives [`Module`]. What it learns is held in [`Param`]s.

mod containers;
mod convert;
mod identity;
mod init;
mod linear;
mod module;
mod param;
mod state;
mod summary;
#[allow(missing_docs)] // It is public only to generated code.
pub(crate) mod visit;

pub use convert::Convert;
pub use init::{Fill, Init, Setup};
pub use linear::{Linear, LinearOf};
pub use module::Module;
pub use param::Param;
pub use shapegrad_macros::Module;
pub use state::{Buffer, Mode, RandomStream};

use convert::Converter;

/// What `#[derive(Module)]` calls.
pub(crate) mod derived {
    pub use super::convert::{Convert, Converter};
    pub use super::init::{Init, Setup, Start, adjusted};
    pub use super::module::Module;
    pub use super::visit::{Path, Visit, VisitMut};
    pub use crate::Result;
}
