//! Files: weights, arrays, tables and checkpoints.
//!
//! [`TensorFile`] reads every format of tensors. Each function that writes replaces its file in one step, so a
//! failure or a kill leaves the old file whole.
//!
//! ```
//! use shapegrad::{io, prelude::*};
//!
//! # let path = std::env::temp_dir().join(format!("shapegrad-doc-{}.safetensors", std::process::id()));
//! let trained = Linear::<3, 2>::init(&mut Rng::new(0));
//! io::save_weights(&path, &trained)?;
//!
//! let mut model = Linear::<3, 2>::init(&mut Rng::new(1));
//! io::load_weights(&path, &mut model)?;
//! assert_eq!(*model.weight, *trained.weight);
//! # std::fs::remove_file(path).unwrap();
//! # Ok::<(), shapegrad::Error>(())
//! ```

// The formats share their parts, and each format is optional.
#![cfg_attr(not(all(feature = "safetensors", feature = "numpy")), allow(dead_code))]

mod atomic;
#[cfg(feature = "safetensors")]
mod checkpoint;
#[cfg(feature = "csv")]
mod csv;
mod encoding;
mod entry;
mod file;
mod format;
mod host;
mod idx;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "numpy")]
mod npy;
#[cfg(feature = "numpy")]
mod npz;
#[cfg(feature = "safetensors")]
mod safetensors;
#[cfg(feature = "safetensors")]
mod shards;
mod source;
mod span;
mod weights;

#[cfg(feature = "csv")]
pub use self::csv::Csv;
#[cfg(feature = "safetensors")]
pub use self::safetensors::{save_weights, weights_to_bytes, write_safetensors};
#[cfg(feature = "safetensors")]
pub use checkpoint::{Resumable, load_checkpoint, save_checkpoint};
pub use file::{TensorFile, read_array};
pub use weights::load_weights;
#[cfg(feature = "onnx")]
pub(crate) use {atomic::replace, encoding::encode, host::fetch, source::at};
#[cfg(feature = "numpy")]
pub use {npy::write_npy, npz::write_npz};
