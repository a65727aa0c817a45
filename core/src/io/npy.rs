//! NumPy's `.npy`: a mark, a version, the length of a header that is a Python dictionary, and the elements.

use super::encoding::{Encoding, Kind, encode};
use super::entry::Entry;
use super::source::{at, fault};
use super::span::Span;
use super::{TensorFile, atomic, host};
use crate::graph::AnyTensor;
use crate::{DType, Result};
use npyz::{Endianness, NpyHeader, Order};
use std::io::Write;
use std::path::Path;

const MARK: &[u8] = b"\x93NUMPY";
/// NumPy's own limit, in bytes.
const HEADER_LIMIT: usize = 10_000;

const KINDS: [(&str, Kind); 12] = [
    ("f2", Kind::Own(DType::F16)),
    ("f4", Kind::Own(DType::F32)),
    ("f8", Kind::Own(DType::F64)),
    ("i1", Kind::I8),
    ("i2", Kind::I16),
    ("i4", Kind::Own(DType::I32)),
    ("i8", Kind::Own(DType::I64)),
    ("u1", Kind::Own(DType::U8)),
    ("u2", Kind::U16),
    ("u4", Kind::Own(DType::U32)),
    ("u8", Kind::U64),
    ("b1", Kind::Own(DType::Bool)),
];

pub(super) fn open(span: Span<'_>) -> Result<TensorFile<'_>> {
    Ok(TensorFile::new(span.source.path(), vec![entry("", &span)?]))
}

pub(super) fn entry<'a>(name: &str, span: &Span<'a>) -> Result<Entry<'a>> {
    let (mut reader, mut bytes) = (span.reader()?, vec![0; MARK.len() + 2]);
    span.fill(&mut reader, &mut bytes)?;
    let mut len = [0; 4];
    let len_bytes = match bytes.strip_prefix(MARK) {
        Some([1, 0]) => 2,
        Some([2 | 3, 0]) => 4,
        Some([major, minor]) => return Err(span.source.fault(format!("there is no .npy version {major}.{minor}"))),
        _ => return Err(span.source.fault("this is not a NumPy array")),
    };
    span.fill(&mut reader, &mut len[..len_bytes])?;
    bytes.extend(&len[..len_bytes]);
    let (start, len) = (bytes.len(), u32::from_le_bytes(len) as usize);
    if len > HEADER_LIMIT {
        return Err(span.source.fault(format!("the header claims {len} bytes, more than the limit of {HEADER_LIMIT}")));
    }
    bytes.resize(start + len, 0);
    span.fill(&mut reader, &mut bytes[start..])?;
    screen(&String::from_utf8_lossy(&bytes[start..])).map_err(|cause| span.source.fault(cause))?;

    let header = NpyHeader::from_reader(&bytes[..]).map_err(|error| span.source.read_fault(error))?;
    let encoding = encoding(&header.dtype()).map_err(|cause| span.source.fault(cause))?;
    let values = Span { header: bytes.len() as u64, ..span.clone() };
    let entry = Entry::new(name, header.shape(), encoding, values)?;
    Ok(if header.order() == Order::Fortran { entry.column_major() } else { entry })
}

/// Keeps from `npyz` what it cannot take: it recurses on brackets, and multiplies the sizes without a check.
fn screen(header: &str) -> Result<(), &'static str> {
    const DAMAGED: &str = "the header is damaged";
    if header.contains("[(") {
        return Err("this is an array of records; save each field as an array of its own");
    }
    // Their unit is in brackets, as in `<M8[D]`.
    if header.contains("M8") || header.contains("m8") {
        return Err("no tensor can hold dates or durations; save them as numbers, with `astype('int64')`");
    }
    if !header.matches(['{', '(', '[', ')', '\\']).eq(["{", "(", ")"]) {
        return Err(DAMAGED);
    }
    let sizes = header.split(['(', ')']).nth(1).unwrap_or_default().split(',').map(str::trim);
    let mut count = 1_u64;
    for size in sizes.filter(|size| !size.is_empty()) {
        let size: u64 = size.parse().map_err(|_| DAMAGED)?;
        count = count.checked_mul(size.max(1)).ok_or("the header claims a shape with more than can be addressed")?;
    }
    Ok(())
}

fn encoding(dtype: &npyz::DType) -> Result<Encoding, String> {
    let npyz::DType::Plain(plain) = dtype else { return Err("this is an array of records".to_owned()) };
    let letter = plain.type_char().to_str();
    let code = format!("{letter}{}", plain.size_field());
    if let Some(&(_, kind)) = KINDS.iter().find(|(own, _)| *own == code) {
        return Ok(Encoding { kind, is_big_endian: plain.endianness() == Endianness::Big });
    }
    let what = match letter {
        "c" => "complex numbers",
        "O" => "pickled Python objects",
        "S" | "U" => "text",
        _ => "these elements",
    };
    Err(format!("no tensor can hold {what} (NumPy's type `{plain}`)"))
}

/// Saves a tensor as a `.npy` file, for `numpy.load`.
///
/// # Errors
/// If it is of `bf16`, which NumPy lacks, or the file cannot be written. An older one is then left whole.
pub fn write_npy(path: impl AsRef<Path>, tensor: impl Into<AnyTensor>) -> Result<()> {
    let (path, tensor) = (path.as_ref(), tensor.into());
    atomic::replace(path, |out| write(&tensor, path, out))
}

pub(super) fn write(tensor: &AnyTensor, path: &Path, out: &mut dyn Write) -> Result<()> {
    /// The elements start at a multiple of this many bytes.
    const ALIGNMENT: usize = 64;
    let Some((code, _)) = KINDS.iter().find(|(_, kind)| *kind == Kind::Own(tensor.dtype())) else {
        return Err(fault(path, format!("NumPy has no {}; `cast` the tensor to f32 first", tensor.dtype())));
    };
    let order = if tensor.dtype().size() == 1 { '|' } else { '<' };
    let sizes: String = tensor.sizes().iter().map(|size| format!("{size}, ")).collect();
    let text = format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({sizes}), }}");
    let start = MARK.len() + 4;
    let len = (start + text.len() + 1).next_multiple_of(ALIGNMENT) - start;
    let header = [MARK, &[1, 0], &(len as u16).to_le_bytes(), format!("{text:0$}\n", len - 1).as_bytes()].concat();
    let values = host::fetch(tensor)?;
    out.write_all(&header).and_then(|()| encode(&values, out)).map_err(at(path))
}
