//! Where a tensor's bytes lie in a file, and how they are packed.

use super::source::Source;
use crate::Result;
use std::io::{self, ErrorKind, Read};

#[derive(Clone)]
pub(super) struct Span<'a> {
    pub source: Source<'a>,
    pub start: u64,
    /// As packed.
    pub len: u64,
    pub packing: Packing,
    /// The length of a header that comes before the values, as unpacked.
    pub header: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Packing {
    Plain,
    #[cfg(feature = "gzip")]
    Gzip,
    #[cfg(feature = "numpy")]
    Zip {
        is_deflated: bool,
        len: u64,
        checksum: u32,
    },
}

impl<'a> Span<'a> {
    pub fn plain(source: Source<'a>, start: u64, len: u64) -> Self {
        Span { source, start, len, packing: Packing::Plain, header: 0 }
    }

    pub fn whole(source: Source<'a>) -> Self {
        Span::plain(source.clone(), 0, source.len())
    }

    /// The unpacked bytes after the header. A checksum is tested when they end.
    pub fn reader(&self) -> Result<Box<dyn Read + 'a>> {
        let packed = self.source.starting_at(self.start).take(self.len);
        let mut reader: Box<dyn Read + 'a> = match self.packing {
            Packing::Plain => Box::new(packed),
            #[cfg(feature = "gzip")]
            Packing::Gzip => Box::new(flate2::read::MultiGzDecoder::new(packed)),
            #[cfg(feature = "numpy")]
            Packing::Zip { is_deflated, checksum, .. } => super::npz::member_reader(packed, is_deflated, checksum),
        };
        self.skip(&mut reader, self.header)?;
        Ok(reader)
    }

    pub fn fill(&self, reader: &mut dyn Read, bytes: &mut [u8]) -> Result<()> {
        reader.read_exact(bytes).map_err(|error| self.source.read_fault(error))
    }

    pub fn skip(&self, reader: &mut dyn Read, len: u64) -> Result<()> {
        let skipped = io::copy(&mut reader.take(len), &mut io::sink());
        let whole =
            skipped.and_then(|skipped| if skipped == len { Ok(()) } else { Err(ErrorKind::UnexpectedEof.into()) });
        whole.map_err(|error| self.source.read_fault(error))
    }

    /// Checks that a reader which has given all the values has no more.
    pub fn finish(&self, reader: &mut dyn Read) -> Result<()> {
        match reader.read(&mut [0]).map_err(|error| self.source.read_fault(error))? {
            0 => Ok(()),
            _ => Err(self.source.fault("the file has extra bytes at its end")),
        }
    }

    /// Refuses a length of values that these bytes cannot unpack to.
    pub fn ensure_holds(&self, claimed: u64) -> Result<()> {
        /// The most that deflate can shrink anything by.
        const BEST_RATIO: u64 = 1032;
        if self.packing != Packing::Plain && claimed / BEST_RATIO > self.len {
            let cause = format!("the header claims {claimed} bytes of data, more than {} can unpack to", self.len);
            return Err(self.source.fault(cause));
        }
        let held = match self.packing {
            Packing::Plain => self.len,
            // Its length is known only once it is unpacked.
            #[cfg(feature = "gzip")]
            Packing::Gzip => return Ok(()),
            #[cfg(feature = "numpy")]
            Packing::Zip { len, .. } => len,
        };
        self.source.ensure_holds(claimed, held.saturating_sub(self.header))
    }
}
