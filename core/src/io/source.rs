//! The bytes of a file, on disk or in memory, and errors that name it.

use crate::{Error, Result};
use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

/// A file stays open, so one that is replaced meanwhile is still read whole. Each clone reads at a position of its own.
#[derive(Clone)]
pub(super) struct Source<'a> {
    shared: Arc<(PathBuf, Bytes<'a>)>,
    len: u64,
    position: u64,
}

enum Bytes<'a> {
    /// With the time of its last change before it was opened.
    Disk(Mutex<File>, Option<SystemTime>),
    Memory(Cow<'a, [u8]>),
}

/// What errors call a file that has no path.
pub(super) const IN_MEMORY: &str = "<bytes>";

/// Attaches a path to the system's error.
pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Io { path: path.to_owned(), cause }
}

pub(super) fn fault(path: &Path, cause: impl Display) -> Error {
    Error::File { path: path.to_owned(), cause: cause.to_string() }
}

impl<'a> Source<'a> {
    pub fn open(path: &Path) -> Result<Self> {
        if !path.metadata().map_err(at(path))?.is_file() {
            return Err(fault(path, "this is not a regular file"));
        }
        let file = File::open(path).map_err(at(path))?;
        let facts = file.metadata().map_err(at(path))?;
        let bytes = Bytes::Disk(file.into(), facts.modified().ok());
        Ok(Source { shared: Arc::new((path.to_owned(), bytes)), len: facts.len(), position: 0 })
    }

    pub fn memory(bytes: Cow<'a, [u8]>) -> Self {
        Source { len: bytes.len() as u64, shared: Arc::new((IN_MEMORY.into(), Bytes::Memory(bytes))), position: 0 }
    }

    pub fn path(&self) -> &Path {
        &self.shared.0
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn starting_at(&self, position: u64) -> Self {
        Source { position, ..self.clone() }
    }

    /// Up to `len` bytes from a position.
    pub fn bytes(&self, position: u64, len: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.starting_at(position).take(len).read_to_end(&mut bytes).map_err(|error| self.read_fault(error))?;
        Ok(bytes)
    }

    pub fn fault(&self, cause: impl Display) -> Error {
        fault(self.path(), cause)
    }

    /// Tells a fault of the contents, as a decompressor reports it, from one of the system.
    pub fn read_fault(&self, error: io::Error) -> Error {
        match error.kind() {
            ErrorKind::UnexpectedEof => self.fault("the file is cut short"),
            ErrorKind::InvalidInput | ErrorKind::InvalidData => self.fault(format!("the file is damaged: {error}")),
            _ => at(self.path())(error),
        }
    }

    /// Refuses a file that has been written in place, since what was learnt of it no longer holds.
    pub fn ensure_unchanged(&self) -> Result<()> {
        let Bytes::Disk(file, modified) = &self.shared.1 else { return Ok(()) };
        let facts = file.lock().unwrap_or_else(PoisonError::into_inner).metadata().map_err(at(self.path()))?;
        let is_same = (facts.len(), facts.modified().ok()) == (self.len, *modified);
        if is_same { Ok(()) } else { Err(self.fault("the file has changed since it was opened; open it again")) }
    }

    /// Refuses data that is not of the length that its header claims.
    pub fn ensure_holds(&self, claimed: u64, held: u64) -> Result<()> {
        let verdict = if claimed > held { "is cut short" } else { "has extra bytes at its end" };
        let cause = || format!("the file {verdict}: its header claims {claimed} bytes of data, but it holds {held}");
        if claimed == held { Ok(()) } else { Err(self.fault(cause())) }
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &self.shared.1 {
            Bytes::Disk(file, _) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(self.position.min(self.len)))?;
                file.read(buffer)?
            }
            Bytes::Memory(bytes) => (&bytes[self.position.min(self.len) as usize..]).read(buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Source<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
