//! NumPy's `.npz`: a zip archive of `.npy` files.

use super::entry::Entry;
use super::source::{Source, at, fault};
use super::span::{Packing, Span};
use super::{TensorFile, atomic, format, npy};
use crate::graph::AnyTensor;
use crate::{Error, Result};
use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use std::collections::HashSet;
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::Path;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

pub(super) fn open(source: Source<'_>) -> Result<TensorFile<'_>> {
    let damaged = |error: ZipError| source.fault(format!("the archive is cut short or damaged: {error}"));
    let mut archive = ZipArchive::new(BufReader::new(source.clone())).map_err(damaged)?;
    let mut entries = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).map_err(damaged)?;
        let name = member.name().map_err(damaged)?;
        if name.ends_with("/data.pkl") {
            return Err(source.fault(format::PICKLE));
        } else if member.is_dir() || name.starts_with("__MACOSX/") {
            continue;
        }
        let (start, len) = (member.data_start().unwrap_or(u64::MAX), member.compressed_size());
        if start.saturating_add(len) > source.len() {
            return Err(source.fault(format!("the archive is damaged: {name:?} claims more bytes than it has")));
        }
        let is_deflated = member.compression() == CompressionMethod::DEFLATE;
        let packing = Packing::Zip { is_deflated, len: member.size(), checksum: member.crc32() };
        let span = Span { packing, ..Span::plain(source.clone(), start, len) };
        let name = name.strip_suffix(".npy").unwrap_or(&name);
        let entry = if member.encrypted() || !(is_deflated || member.compression() == CompressionMethod::STORE) {
            Err(source.fault("it is encrypted, or packed by another method than deflate"))
        } else {
            npy::entry("", &span)
        };
        // Class names and the like often lie beside the numbers, and must not keep those from being read.
        entries.push(match entry {
            Ok(entry) => entry.renamed(name),
            Err(Error::File { cause, .. }) => Entry::unreadable(name, cause, source.clone()),
            Err(other) => return Err(other),
        });
    }
    Ok(TensorFile::new(source.path(), entries))
}

/// The archive's own reader borrows it, so two members could not be read side by side.
pub(super) fn member_reader<'a>(packed: impl Read + 'a, is_deflated: bool, checksum: u32) -> Box<dyn Read + 'a> {
    let unpacked: Box<dyn Read> = if is_deflated { Box::new(DeflateDecoder::new(packed)) } else { Box::new(packed) };
    Box::new(Checked(CrcReader::new(unpacked), checksum))
}

struct Checked<R>(CrcReader<R>, u32);

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        if count == 0 && !buffer.is_empty() && self.0.crc().sum() != self.1 {
            return Err(io::Error::new(ErrorKind::InvalidData, "a checksum does not match"));
        }
        Ok(count)
    }
}

/// Saves named tensors as a `.npz` file, uncompressed as `numpy.savez` does.
///
/// # Errors
/// As [`write_npy`](super::write_npy), or if two tensors have one name.
pub fn write_npz(
    path: impl AsRef<Path>,
    tensors: impl IntoIterator<Item = (impl Into<String>, impl Into<AnyTensor>)>,
) -> Result<()> {
    write(path.as_ref(), tensors.into_iter().map(|(name, tensor)| (name.into(), tensor.into())).collect())
}

fn write(path: &Path, tensors: Vec<(String, AnyTensor)>) -> Result<()> {
    let mut names = HashSet::new();
    if let Some((name, _)) = tensors.iter().find(|(name, _)| !names.insert(name)) {
        return Err(fault(path, format!("the name {name:?} is taken twice")));
    }
    let failed = |error: ZipError| at(path)(error.into());
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    atomic::replace(path, |out| {
        let mut archive = ZipWriter::new(out);
        for (name, tensor) in &tensors {
            archive.start_file(format!("{name}.npy"), options).map_err(failed)?;
            npy::write(tensor, path, &mut archive)?;
        }
        archive.finish().map(drop).map_err(failed)
    })
}
