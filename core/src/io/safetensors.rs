//! The safetensors format: the length of a JSON header, the header, and each tensor's bytes.

use super::encoding::{Encoding, Kind, encode};
use super::entry::Entry;
use super::source::{IN_MEMORY, Source, at, fault};
use super::span::Span;
use super::weights::targets;
use super::{TensorFile, atomic, checkpoint, host};
use crate::Result;
use crate::device::DType;
use crate::graph::AnyTensor;
use crate::nn::Module;
use safetensors::tensor::{Dtype, Metadata};
use serde_json::json;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

/// The format's own limit, in bytes.
pub(super) const HEADER_LIMIT: u64 = 100_000_000;
const LENGTH_BYTES: u64 = 8;

const KINDS: [(Dtype, Kind); 13] = [
    (Dtype::F16, Kind::Own(DType::F16)),
    (Dtype::BF16, Kind::Own(DType::BF16)),
    (Dtype::F32, Kind::Own(DType::F32)),
    (Dtype::F64, Kind::Own(DType::F64)),
    (Dtype::I32, Kind::Own(DType::I32)),
    (Dtype::I64, Kind::Own(DType::I64)),
    (Dtype::U32, Kind::Own(DType::U32)),
    (Dtype::U8, Kind::Own(DType::U8)),
    (Dtype::BOOL, Kind::Own(DType::Bool)),
    (Dtype::I8, Kind::I8),
    (Dtype::I16, Kind::I16),
    (Dtype::U16, Kind::U16),
    (Dtype::U64, Kind::U64),
];

pub(super) fn spelling(dtype: DType) -> Dtype {
    KINDS.iter().find(|(_, kind)| *kind == Kind::Own(dtype)).expect("the format has every type").0
}

pub(super) fn open(source: Source<'_>) -> Result<TensorFile<'_>> {
    let len = source.bytes(0, LENGTH_BYTES)?.iter().rev().fold(0, |len, &byte| len << 8 | u64::from(byte));
    if len > HEADER_LIMIT {
        return Err(source.fault(format!("the header claims {len} bytes, more than the limit of {HEADER_LIMIT}")));
    }
    let Some(data_len) = source.len().checked_sub(LENGTH_BYTES + len) else {
        return Err(source.fault(format!("the file is cut short: its header alone claims {len} bytes")));
    };
    let header: Metadata = serde_json::from_slice(&source.bytes(LENGTH_BYTES, len)?)
        .map_err(|error| source.fault(format!("the header is damaged: {error}")))?;
    source.ensure_holds(header.data_len() as u64, data_len)?;

    let mut entries = BTreeMap::new();
    for (name, info) in header.tensors() {
        let (start, end) = (info.data_offsets.0 as u64, info.data_offsets.1 as u64);
        let span = Span::plain(source.clone(), LENGTH_BYTES + len + start, end - start);
        let sizes: Vec<_> = info.shape.iter().map(|&size| size as u64).collect();
        let entry = match KINDS.iter().find(|(dtype, _)| *dtype == info.dtype) {
            Some(&(_, kind)) => Entry::new(&name, &sizes, Encoding::little(kind), span)?,
            None => Entry::unreadable(&name, format!("no tensor can hold the type {}", info.dtype), span.source),
        };
        entries.insert(name, entry);
    }
    let metadata: BTreeMap<_, _> = header.metadata().iter().flatten().map(|(k, v)| (k.clone(), v.clone())).collect();
    let is_checkpoint = checkpoint::verify(&source, LENGTH_BYTES + len, &header, &metadata)?;
    // `save_model` writes a tied tensor once, and maps its other names to that one.
    let mut aliases = Vec::new();
    for (name, original) in metadata.iter().filter(|(name, _)| !entries.contains_key(*name)) {
        aliases.extend(entries.get(original).map(|entry| entry.aliased(name)));
    }
    Ok(TensorFile {
        metadata,
        is_checkpoint,
        ..TensorFile::new(source.path(), entries.into_values().chain(aliases).collect())
    })
}

/// Saves a model's parameters and buffers as safetensors, under PyTorch's names.
///
/// A tied parameter is written once, as `safetensors.torch.save_model` does, and `load_model` reads it back.
///
/// # Errors
/// If the file cannot be written. An older one is then left whole.
pub fn save_weights(path: impl AsRef<Path>, model: &impl Module) -> Result<()> {
    Contents::of_model(model).save(path.as_ref())
}

/// What [`save_weights`] would write, for where there is no file system. [`TensorFile::from_bytes`] reads it.
///
/// # Errors
/// If the model is on a GPU that has had a fault.
///
/// ```
/// use shapegrad::{io, prelude::*};
///
/// let (trained, mut model) = (Linear::<3, 2>::init(&mut Rng::new(0)), Linear::<3, 2>::init_empty());
/// io::TensorFile::from_bytes(&io::weights_to_bytes(&trained)?)?.load_into(&mut model)?;
/// assert_eq!(*model.weight, *trained.weight);
/// # Ok::<(), shapegrad::Error>(())
/// ```
pub fn weights_to_bytes(model: &impl Module) -> Result<Vec<u8>> {
    let (mut contents, path, mut bytes) = (Contents::of_model(model), Path::new(IN_MEMORY), Vec::new());
    let header = contents.lay_out(path)?;
    contents.write(&header, path, &mut bytes).map(|()| bytes)
}

/// Saves named tensors as safetensors.
///
/// # Errors
/// If two tensors have one name, or the file cannot be written. An older one is then left whole.
pub fn write_safetensors(
    path: impl AsRef<Path>,
    tensors: impl IntoIterator<Item = (impl Into<String>, impl Into<AnyTensor>)>,
) -> Result<()> {
    let tensors = tensors.into_iter().map(|(name, tensor)| (name.into(), tensor.into())).collect();
    Contents { tensors, metadata: BTreeMap::new() }.save(path.as_ref())
}

/// What is about to be written.
pub(super) struct Contents {
    pub tensors: Vec<(String, AnyTensor)>,
    pub metadata: BTreeMap<String, String>,
}

impl Contents {
    pub fn of_model(model: &dyn Module) -> Contents {
        // Hugging Face's loaders ask for this mark.
        let mut contents = Contents { tensors: Vec::new(), metadata: [("format".into(), "pt".into())].into() };
        for target in targets(model) {
            contents.metadata.extend(target.names[1..].iter().map(|alias| (alias.clone(), target.names[0].clone())));
            contents.tensors.push((target.names[0].clone(), target.value));
        }
        contents
    }

    fn save(mut self, path: &Path) -> Result<()> {
        let header = self.lay_out(path)?;
        atomic::replace(path, |out| self.write(&header, path, out))
    }

    /// Puts the tensors in order, and returns the header. The same contents give the same bytes, which the
    /// `safetensors` crate's own writer does not promise.
    pub fn lay_out(&mut self, path: &Path) -> Result<Vec<u8>> {
        // The widest come first, so that each is aligned.
        self.tensors.sort_by_key(|(_, tensor)| std::cmp::Reverse(tensor.dtype().size()));
        let (mut header, mut end) = (BTreeMap::from([("__metadata__", json!(self.metadata))]), 0);
        for (name, tensor) in &self.tensors {
            let start = end;
            end += tensor.numel() as u64 * tensor.dtype().size() as u64;
            let dtype = spelling(tensor.dtype());
            let info = json!({"dtype": dtype, "shape": tensor.sizes(), "data_offsets": [start, end]});
            if header.insert(name, info).is_some() {
                return Err(fault(path, format!("the name {name:?} is taken twice")));
            }
        }
        let mut header = json!(header).to_string().into_bytes();
        header.resize(header.len().next_multiple_of(LENGTH_BYTES as usize), b' ');
        if header.len() as u64 > HEADER_LIMIT {
            return Err(fault(path, format!("the header would pass the format's limit of {HEADER_LIMIT} bytes")));
        }
        Ok([&(header.len() as u64).to_le_bytes()[..], &header].concat())
    }

    fn write(&self, header: &[u8], path: &Path, out: &mut dyn Write) -> Result<()> {
        out.write_all(header).map_err(at(path))?;
        self.tensors.iter().try_for_each(|(_, tensor)| encode(&host::fetch(tensor)?, out).map_err(at(path)))
    }
}
