//! Files: weights, arrays and checkpoints.
//!
//! [`TensorFile`] reads every format. Each function that writes replaces its file in one step, so a failure or a kill
//! leaves the old file whole.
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
#![cfg_attr(not(feature = "safetensors"), allow(dead_code))]

mod atomic;
#[cfg(feature = "safetensors")]
mod checkpoint;
mod encoding;
mod entry;
mod file;
mod format;
mod host;
#[cfg(feature = "safetensors")]
mod safetensors;
#[cfg(feature = "safetensors")]
mod shards;
mod source;
mod weights;

#[cfg(feature = "safetensors")]
pub use self::safetensors::{save_weights, write_safetensors};
#[cfg(feature = "safetensors")]
pub use checkpoint::{Resumable, load_checkpoint, save_checkpoint};
pub use file::TensorFile;
pub use weights::load_weights;
