//! The named tensors of a file, and what can be done to them before they are read.

use super::entry::Entry;
use super::source::{Source, fault};
use super::{format, weights};
use crate::device::{Device, Element};
use crate::graph::AnyTensor;
use crate::nn::Module;
use crate::shape::Shape;
use crate::{Result, Tensor};
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

/// Reads the one array of a `.npy` or IDX file, as [`TensorFile::get`] does.
///
/// # Errors
/// As [`TensorFile::open`] and `get`, or if the file does not hold exactly one tensor.
pub fn read_array<S: Shape, E: Element>(path: impl AsRef<Path>) -> Result<Tensor<S, E>> {
    let file = TensorFile::open(path)?;
    match file.names().collect::<Vec<_>>()[..] {
        [name] => file.get(name),
        ref names => Err(fault(&file.path, format!("it has {} tensors; choose with `TensorFile::get`", names.len()))),
    }
}

/// The named tensors of a safetensors file or its shards, or of a `.npz`, `.npy` or IDX file.
///
/// Opening checks the headers, and a checkpoint's checksum. Values are read when they are asked for. The methods that
/// rename, drop and reorder tensors act at once, so each sees the names that those before it left. None changes the
/// file.
///
/// ```no_run
/// # use shapegrad::{io::TensorFile, prelude::*};
/// # let mut model = Linear::<3, 2>::init(&mut Rng::new(0));
/// TensorFile::open("distilgpt2")?
///     .strip_prefix("transformer.")
///     .ignore(|name| name.ends_with(".attn.bias"))
///     .transpose(|name| name.contains(".c_") && name.ends_with(".weight"))
///     .load_into(&mut model)?;
/// # Ok::<(), shapegrad::Error>(())
/// ```
#[must_use]
pub struct TensorFile<'a> {
    pub(super) path: PathBuf,
    pub(super) entries: Vec<Entry<'a>>,
    pub(super) metadata: BTreeMap<String, String>,
    pub(super) is_checkpoint: bool,
    pub(super) may_be_missing: Vec<Box<dyn Fn(&str) -> bool + Send + Sync + 'a>>,
}

impl TensorFile<'static> {
    /// Opens a file, whose format is told from its contents.
    ///
    /// The path may also be the `.json` index of sharded weights, or a folder that holds an index or one safetensors
    /// file, as Hugging Face's models are laid out.
    ///
    /// # Errors
    /// If the file cannot be read, is in no known format, or is damaged.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        format::open_path(path.as_ref())
    }
}

impl<'a> TensorFile<'a> {
    /// Opens the contents of a file, without copying them.
    ///
    /// # Errors
    /// If they are in no known format, or are damaged.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        format::open(Source::memory(bytes.into()))
    }

    pub(super) fn new(path: &Path, entries: Vec<Entry<'a>>) -> Self {
        TensorFile {
            path: path.to_owned(),
            entries,
            metadata: BTreeMap::new(),
            is_checkpoint: false,
            may_be_missing: Vec::new(),
        }
    }

    /// Adds the tensors of another file, such as the next shard.
    pub fn merge(mut self, other: TensorFile<'a>) -> Self {
        self.entries.extend(other.entries);
        self.metadata.extend(other.metadata);
        self.may_be_missing.extend(other.may_be_missing);
        self
    }

    /// The name of each tensor. That of the one array in a `.npy` or IDX file is empty.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter(|entry| !entry.is_alias).map(|entry| entry.name.as_str())
    }

    /// A value from the `__metadata__` of a safetensors file.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata.get(key).map(String::as_str)
    }

    /// The sizes of a tensor's axes.
    ///
    /// # Errors
    /// If the file has no such tensor, or none that can be read.
    pub fn sizes(&self, name: &str) -> Result<&[usize]> {
        let entry = self.entry(name)?;
        entry.readable().map(|_| &**entry.dims())
    }

    /// The element type that a tensor has in the file, such as `bf16` or `i16`.
    ///
    /// # Errors
    /// If the file has no such tensor, or none that can be read.
    pub fn stored_type(&self, name: &str) -> Result<&'static str> {
        Ok(self.entry(name)?.readable()?.name())
    }

    /// Reads a tensor onto the default device, checks its shape and converts it to `E`.
    ///
    /// A float is rounded to another float type, unless it would overflow. Any other conversion must be exact.
    ///
    /// # Errors
    /// If the file has no such tensor that can be read, its shape is not `S`, or a value does not fit `E`.
    pub fn get<S: Shape, E: Element>(&self, name: &str) -> Result<Tensor<S, E>> {
        let entry = self.entry(name)?;
        entry.readable()?;
        let outline = AnyTensor::constant(Device::CPU, E::DTYPE, *entry.dims(), 0.0);
        let _ = Tensor::<S, E>::try_from(outline).map_err(|error| entry.fault(error))?;
        Ok(Tensor::from_raw(entry.read(E::DTYPE)?.placed()?.into()))
    }

    /// Reads a tensor as it is. One of `i8`, `i16` or `u16` becomes `i32`, and one of `u64` becomes `i64`.
    ///
    /// # Errors
    /// If the file has no such tensor, or none that can be read.
    pub fn get_any(&self, name: &str) -> Result<AnyTensor> {
        let entry = self.entry(name)?;
        Ok(entry.read(entry.readable()?.dtype())?.placed()?.into())
    }

    /// Adds a tensor, in place of any of that name. With [`get`](Self::get), it adapts weights in any way, such as
    /// joining three matrices into one.
    ///
    /// # Errors
    /// If the tensor is on a GPU that has had a fault.
    pub fn insert(&mut self, name: &str, tensor: impl Into<AnyTensor>) -> Result<()> {
        let entry = Entry::holding(name, &tensor.into())?;
        self.entries.retain(|entry| entry.name != name);
        self.entries.push(entry);
        Ok(())
    }

    /// Gives each tensor the name that `new_name` returns, as in `rename(|name| name.replace("gamma", "weight"))`.
    pub fn rename(mut self, mut new_name: impl FnMut(&str) -> String) -> Self {
        self.entries.iter_mut().for_each(|entry| entry.name = new_name(&entry.name));
        self
    }

    /// Takes a prefix, such as `module.`, off each name that has it.
    pub fn strip_prefix(self, prefix: &str) -> Self {
        self.rename(|name| name.strip_prefix(prefix).unwrap_or(name).to_owned())
    }

    /// Drops the tensors whose names `chosen` accepts, so that a model need not have them.
    pub fn ignore(mut self, mut chosen: impl FnMut(&str) -> bool) -> Self {
        self.entries.retain(|entry| !chosen(&entry.name));
        self
    }

    /// Transposes the matrices whose names `chosen` accepts.
    pub fn transpose(self, chosen: impl FnMut(&str) -> bool) -> Self {
        self.permute(chosen, &[1, 0])
    }

    /// Reorders the axes of the tensors whose names `chosen` accepts: axis `i` becomes the one that was `order[i]`.
    ///
    /// It is an error to read one whose axes the order does not list once each.
    pub fn permute(mut self, mut chosen: impl FnMut(&str) -> bool, order: &[usize]) -> Self {
        self.entries.iter_mut().filter(|entry| chosen(&entry.name)).for_each(|entry| entry.permute(order));
        self
    }

    /// Lets the parameters and buffers whose names `chosen` accepts keep their values if the file lacks them.
    pub fn allow_missing(mut self, chosen: impl Fn(&str) -> bool + Send + Sync + 'a) -> Self {
        self.may_be_missing.push(Box::new(chosen));
        self
    }

    /// Gives each parameter and buffer of a model the values of the tensor of its name, converted as by
    /// [`get`](Self::get). A tied parameter needs one of its names, and stays tied. Each stays on its device.
    ///
    /// # Errors
    /// One [`Error::Weights`](crate::Error::Weights) lists everything that is missing, unexpected or does not fit, and
    /// the model is then unchanged. So it is if the file was written in place after it was opened. New values take
    /// the memory of the old, so such a write partway, or a failure of the disk or of a GPU, leaves a model that must
    /// be loaded again.
    pub fn load_into(&self, model: &mut impl Module) -> Result<()> {
        weights::Plan::new(self, model, weights::Fit::Converted)?.apply(model)
    }

    pub(super) fn entry(&self, name: &str) -> Result<&Entry<'a>> {
        const SHOWN: usize = 20;
        let mut found = self.entries.iter().filter(|entry| entry.name == name);
        match (found.next(), found.next()) {
            (Some(entry), None) => Ok(entry),
            (Some(entry), Some(_)) => Err(entry.fault("two tensors have this name")),
            (None, _) => {
                let names: Vec<_> = self.names().take(SHOWN).collect();
                let more = if self.names().count() > SHOWN { " and more" } else { "" };
                Err(fault(&self.path, format!("there is no tensor named {name:?}; the file has {names:?}{more}")))
            }
        }
    }
}

impl fmt::Debug for TensorFile<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.entries.iter().map(|entry| (&entry.name, entry.dims()))).finish()
    }
}
