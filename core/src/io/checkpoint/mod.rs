//! Checkpoints: a file of weights, with all else that a run needs under names that start with `resume/`.

mod optimizer;
mod parts;
mod seal;
mod section;

use super::safetensors::Contents;
use super::weights::{Fit, Plan};
use super::{TensorFile, atomic};
use crate::Result;
use crate::nn::Module;
use parts::{Part, prepare_streams, save_streams};
use section::{Draft, Section};
use std::path::Path;

pub(super) use seal::verify;

/// What a checkpoint holds beside the model: an [`Optimizer`](crate::optim::Optimizer) with its schedule, an
/// [`Average`](crate::optim::Average), an [`Rng`](crate::Rng), a [`Loader`](crate::data::Loader), a
/// [`Tensor`](crate::Tensor), or a `u64`, `usize`, `f32` or `f64` of your own.
#[diagnostic::on_unimplemented(
    message = "a checkpoint cannot hold `{Self}`",
    note = "it holds optimisers, averages, generators, loaders, tensors and numbers; the model is given apart"
)]
pub trait Resumable: Part {}

/// Saves a model with its buffers and the random state of its dropout, and the other parts of a run.
///
/// The file is also one of weights, for [`load_weights`](super::load_weights).
///
/// # Errors
/// If it cannot be written. That, or a kill, leaves the previous file whole.
///
/// ```
/// use shapegrad::{io, prelude::*};
///
/// # let path = std::env::temp_dir().join(format!("shapegrad-doc-{}.checkpoint", std::process::id()));
/// let mut rng = Rng::new(0);
/// let (mut model, mut adam) = (Linear::<3, 2>::init(&mut rng), Adam::new(1e-3));
/// io::save_checkpoint(&path, &model, &[&adam, &rng])?;
///
/// let next = rng.uniform();
/// io::load_checkpoint(&path, &mut model, &mut [&mut adam, &mut rng])?;
/// assert_eq!(rng.uniform(), next);
/// # std::fs::remove_file(path).unwrap();
/// # Ok::<(), shapegrad::Error>(())
/// ```
pub fn save_checkpoint(path: impl AsRef<Path>, model: &impl Module, parts: &[&dyn Resumable]) -> Result<()> {
    save(path.as_ref(), model, parts)
}

/// Puts a run back where [`save_checkpoint`] found it. Parts of one kind come in the order that they were saved in.
///
/// Build the model and the parts as the first run did. Learning rates are restored, not compared. The file does not
/// know a layer's settings, such as a dropout's probability, nor what a closure does, so a change to those goes unseen.
///
/// # Errors
/// If the file is damaged or of a newer version, or differs in the model's names, shapes, element types, ties or random
/// streams, in the list of parts, or in a part's settings. Nothing is changed then.
pub fn load_checkpoint(
    path: impl AsRef<Path>,
    model: &mut impl Module,
    parts: &mut [&mut dyn Resumable],
) -> Result<()> {
    TensorFile::open(path)?.resume(model, parts)
}

impl TensorFile<'_> {
    /// As [`load_checkpoint`], for a file that is in memory or whose model's tensors have been renamed.
    ///
    /// # Errors
    /// As [`load_checkpoint`].
    pub fn resume(&self, model: &mut impl Module, parts: &mut [&mut dyn Resumable]) -> Result<()> {
        load(self, model, parts)
    }
}

/// The name of each part's section, such as `optimizer.0`, and a sorted list of them.
fn section_names(kinds: Vec<&str>) -> (Vec<String>, String) {
    let name = |(position, kind)| format!("{kind}.{}", kinds[..position].iter().filter(|&other| other == kind).count());
    let names: Vec<_> = kinds.iter().enumerate().map(name).collect();
    let mut sorted = names.clone();
    sorted.sort();
    (names, format!("[{}]", sorted.join(", ")))
}

fn save(path: &Path, model: &dyn Module, parts: &[&dyn Resumable]) -> Result<()> {
    let mut contents = Contents::of_model(model);
    let (names, list) = section_names(parts.iter().map(|part| part.kind()).collect());
    let mut root = Draft::root(&mut contents);
    root.note("parts", list);
    save_streams(model, &mut root);
    for (part, name) in parts.iter().zip(names) {
        part.save(model, &mut root.within(&name))?;
    }
    atomic::replace(path, |out| seal::write(contents, path, out))
}

fn load(file: &TensorFile<'_>, model: &mut dyn Module, parts: &mut [&mut dyn Resumable]) -> Result<()> {
    if !file.is_checkpoint {
        return Err(super::source::fault(&file.path, "this is not a checkpoint; for weights, use `load_weights`"));
    }
    let root = Section::root(file);
    let (names, list) = section_names(parts.iter().map(|part| part.kind()).collect());
    root.expect("parts", list)?;
    let (weights, streams) = (Plan::new(file, model, Fit::Exact)?, prepare_streams(model, &root)?);
    let changes = parts.iter_mut().zip(names).map(|(part, name)| part.prepare(model, &root.within(&name)));
    let changes = changes.collect::<Result<Vec<_>>>()?;
    weights.apply(model)?;
    streams(model);
    changes.into_iter().try_for_each(|change| change())
}
