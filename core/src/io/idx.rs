//! IDX, the format of MNIST: two zeros, a type, a rank, each size, and the elements. All is big-endian.

use super::TensorFile;
use super::encoding::{Encoding, Kind};
use super::entry::Entry;
use super::span::Span;
use crate::{DType, Result};

pub(super) fn open(span: Span<'_>) -> Result<TensorFile<'_>> {
    let mut reader = span.reader()?;
    let mut word = || {
        let mut bytes = [0; 4];
        span.fill(&mut reader, &mut bytes).map(|()| bytes)
    };
    let [0, 0, code, rank] = word()? else {
        return Err(span.source.fault("this is gzipped, but is not an IDX file; unpack it first"));
    };
    let kind = match code {
        0x08 => Kind::Own(DType::U8),
        0x09 => Kind::I8,
        0x0b => Kind::I16,
        0x0c => Kind::Own(DType::I32),
        0x0d => Kind::Own(DType::F32),
        0x0e => Kind::Own(DType::F64),
        _ => return Err(span.source.fault(format!("IDX has no element type {code:#04x}"))),
    };
    let sizes = (0..rank).map(|_| Ok(u32::from_be_bytes(word()?).into())).collect::<Result<Vec<u64>>>()?;
    let values = Span { header: 4 * (1 + u64::from(rank)), ..span.clone() };
    let entry = Entry::new("", &sizes, Encoding { kind, is_big_endian: true }, values)?;
    Ok(TensorFile::new(span.source.path(), vec![entry]))
}
