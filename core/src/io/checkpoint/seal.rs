//! A checkpoint's version, and its checksum, which is of the contents and not of how a writer lays them out.

use crate::graph::AnyTensor;
use crate::io::encoding::encode;
use crate::io::host;
use crate::io::safetensors::{Contents, spelling};
use crate::io::source::{Source, at};
use crate::{DType, Result};
use crc32fast::Hasher;
use safetensors::tensor::{Dtype, Metadata, TensorInfo};
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;

const VERSION: u64 = 1;
const VERSION_KEY: &str = "resume/version";
/// A tensor: the little-endian CRC-32 of the metadata, and then of the other tensors, each in the order of their names.
const CHECKSUM_NAME: &str = "resume/checksum";
const CHECKSUM_BYTES: usize = 4;

struct Summing<W>(W, Hasher);

impl<W> Summing<W> {
    /// Ready for a tensor's values.
    fn described(out: W, name: &str, dtype: Dtype, sizes: &[usize]) -> Self {
        let mut sum = Hasher::new();
        sum.update(format!("{name}\0{dtype}\0{sizes:?}\0").as_bytes());
        Summing(out, sum)
    }
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| self.1.update(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn checksum(metadata: &BTreeMap<String, String>, tensors: &BTreeMap<String, Hasher>) -> [u8; CHECKSUM_BYTES] {
    let mut sum = Hasher::new();
    metadata.iter().for_each(|(key, value)| sum.update(format!("{key}\0{value}\0").as_bytes()));
    tensors.values().for_each(|tensor| sum.combine(tensor));
    sum.finalize().to_le_bytes()
}

pub(super) fn write(mut contents: Contents, path: &Path, out: &mut dyn Write) -> Result<()> {
    contents.metadata.insert(VERSION_KEY.into(), VERSION.to_string());
    contents
        .tensors
        .push((CHECKSUM_NAME.into(), AnyTensor::constant(crate::Device::CPU, DType::U8, [CHECKSUM_BYTES].into(), 0.0)));
    let header = contents.lay_out(path)?;
    // The checksum is of the narrowest type, so it is still the last.
    contents.tensors.pop();
    out.write_all(&header).map_err(at(path))?;
    let mut sums = BTreeMap::new();
    for (name, tensor) in contents.tensors {
        let mut summing = Summing::described(&mut *out, &name, spelling(tensor.dtype()), tensor.sizes());
        encode(&host::fetch(&tensor)?, &mut summing).map_err(at(path))?;
        sums.insert(name, summing.1);
    }
    out.write_all(&checksum(&contents.metadata, &sums)).map_err(at(path))
}

/// Whether a safetensors file, whose values begin at `start`, is a checkpoint. One that is too new or has changed is
/// an error.
pub(in crate::io) fn verify(
    source: &Source<'_>,
    start: u64,
    header: &Metadata,
    metadata: &BTreeMap<String, String>,
) -> Result<bool> {
    // Either mark is enough, since damage may have hit the other.
    let (version, saved) = (metadata.get(VERSION_KEY), header.info(CHECKSUM_NAME));
    if version.is_none() && saved.is_none() {
        return Ok(false);
    }
    if let Some(version) = version.filter(|version| version.parse().is_ok_and(|version: u64| version > VERSION)) {
        return Err(source.fault(format!(
            "this checkpoint has version {version}, but this shapegrad reads up to version {VERSION}; upgrade it"
        )));
    }
    let place =
        |info: &TensorInfo| (start + info.data_offsets.0 as u64, (info.data_offsets.1 - info.data_offsets.0) as u64);
    let mut tensors: Vec<_> = header.tensors().into_iter().filter(|(name, _)| name != CHECKSUM_NAME).collect();
    tensors.sort_by_key(|(_, info)| info.data_offsets);
    let mut sums = BTreeMap::new();
    for (name, info) in tensors {
        let ((position, len), mut summing) =
            (place(info), Summing::described(io::sink(), &name, info.dtype, &info.shape));
        let mut values = io::BufReader::with_capacity(1 << 16, source.starting_at(position).take(len));
        io::copy(&mut values, &mut summing).map_err(|error| source.read_fault(error))?;
        sums.insert(name, summing.1);
    }
    match saved.map(place) {
        Some((position, len))
            if len == CHECKSUM_BYTES as u64 && source.bytes(position, len)? == checksum(metadata, &sums) =>
        {
            Ok(true)
        }
        _ => Err(source.fault(
            "the checkpoint is damaged or was edited: its checksum does not match its tensors and metadata; to use an \
             edited one as weights, save it without the tensors and the metadata whose names start with `resume/`",
        )),
    }
}
