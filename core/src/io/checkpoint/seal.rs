//! A checkpoint's version, and the checksum that ends it.

use crate::graph::AnyTensor;
use crate::io::safetensors::Contents;
use crate::io::source::{Source, at};
use crate::{DType, Result};
use crc32fast::Hasher;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;

const VERSION: u64 = 1;
const VERSION_KEY: &str = "resume/version";
/// The last tensor: the little-endian CRC-32 of every byte before it.
const CHECKSUM_NAME: &str = "resume/checksum";
const CHECKSUM_BYTES: usize = 4;

struct Summing<W>(W, Hasher);

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| self.1.update(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub(super) fn write(mut contents: Contents, path: &Path, out: &mut dyn Write) -> Result<()> {
    contents.metadata.insert(VERSION_KEY.into(), VERSION.to_string());
    contents
        .tensors
        .push((CHECKSUM_NAME.into(), AnyTensor::constant(crate::Device::CPU, DType::U8, [CHECKSUM_BYTES].into(), 0.0)));
    let header = contents.lay_out(path)?;
    contents.tensors.pop();
    let mut summing = Summing(out, Hasher::new());
    contents.write(&header, path, &mut summing)?;
    summing.0.write_all(&summing.1.finalize().to_le_bytes()).map_err(at(path))
}

/// Whether a safetensors file is a checkpoint. One that is too new or has changed is an error.
pub(in crate::io) fn verify(source: &Source<'_>, metadata: &BTreeMap<String, String>) -> Result<bool> {
    let Some(version) = metadata.get(VERSION_KEY) else { return Ok(false) };
    if version.parse().is_ok_and(|version: u64| version > VERSION) {
        return Err(source.fault(format!(
            "this checkpoint has version {version}, but this shapegrad reads up to version {VERSION}; upgrade it"
        )));
    }
    let summed = source.len() - CHECKSUM_BYTES as u64;
    let mut summing = io::BufWriter::with_capacity(1 << 16, Summing(io::sink(), Hasher::new()));
    io::copy(&mut source.starting_at(0).take(summed), &mut summing)
        .and_then(|_| summing.flush())
        .map_err(|error| source.read_fault(error))?;
    if source.bytes(summed, CHECKSUM_BYTES as u64)? != summing.get_ref().1.clone().finalize().to_le_bytes() {
        return Err(source.fault("the checkpoint is damaged: its checksum does not match its contents"));
    }
    Ok(true)
}
