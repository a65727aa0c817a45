//! One tensor of a file. It is read a piece at a time, so converting or transposing it needs no second copy.

use super::encoding::{Encoding, Kind, always_fits, convert, encode};
use super::host;
use super::source::{Source, at};
use crate::device::{Array, DType, Dims, Layout, MAX_RANK, cpu};
use crate::graph::AnyTensor;
use crate::{Error, Result};
use std::io::Read;

/// The elements that are read at a time.
const PIECE: usize = 1 << 16;

#[derive(Clone)]
pub(super) struct Entry<'a> {
    pub name: String,
    /// A second name for a tensor, as tied weights have. It may go unused.
    pub is_alias: bool,
    /// Or why this tensor cannot be read, which is no reason to refuse the others.
    pub encoding: Result<Encoding, String>,
    dims: Dims,
    /// For each axis, its place in the order that the elements lie in.
    axes: Dims,
    span: Span<'a>,
}

/// Where some bytes lie.
#[derive(Clone)]
pub(super) struct Span<'a> {
    pub source: Source<'a>,
    pub start: u64,
    pub len: u64,
}

impl<'a> Span<'a> {
    pub fn reader(&self) -> Result<Box<dyn Read + 'a>> {
        Ok(Box::new(self.source.starting_at(self.start).take(self.len)))
    }
}

impl<'a> Entry<'a> {
    /// A row-major tensor.
    pub fn new(name: &str, sizes: &[u64], encoding: Result<Encoding, String>, span: Span<'a>) -> Result<Self> {
        let mut entry =
            Entry { name: name.to_owned(), is_alias: false, encoding, dims: [].into(), axes: [].into(), span };
        if sizes.len() > MAX_RANK {
            return Err(entry.fault(format!("it has {} axes, but the limit is {MAX_RANK}", sizes.len())));
        }
        entry.dims = sizes.iter().map(|&size| usize::try_from(size).unwrap_or(usize::MAX)).collect();
        entry.axes = (0..sizes.len()).collect();
        match entry.dims.checked_count().and_then(|count| count.checked_mul(entry.width())) {
            Some(_) => Ok(entry),
            None => Err(entry.fault(format!("the header claims shape {sizes:?}, more than can be addressed"))),
        }
    }

    pub fn holding(name: &str, tensor: &AnyTensor) -> Result<Self> {
        let mut bytes = Vec::new();
        encode(&host::fetch(tensor)?, &mut bytes).map_err(at(name.as_ref()))?;
        let span = Span { start: 0, len: bytes.len() as u64, source: Source::memory(bytes.into()) };
        let sizes: Vec<_> = tensor.sizes().iter().map(|&size| size as u64).collect();
        Entry::new(name, &sizes, Ok(Encoding::little(Kind::Own(tensor.dtype()))), span)
    }

    pub fn aliased(&self, name: &str) -> Self {
        Entry { name: name.to_owned(), is_alias: true, ..self.clone() }
    }

    pub fn dims(&self) -> &Dims {
        &self.dims
    }

    fn width(&self) -> usize {
        self.encoding.as_ref().map_or(1, |encoding| encoding.width())
    }

    pub fn readable(&self) -> Result<Encoding> {
        self.encoding.clone().map_err(|cause| self.fault(cause))
    }

    /// Axis `i` becomes the one that was `order[i]`. An order that does not suit it makes it unreadable.
    pub fn permute(&mut self, order: &[usize]) {
        if order.len() != self.dims.len() || !(0..order.len()).all(|axis| order.contains(&axis)) {
            self.encoding = Err(format!("shape {:?} cannot take the order of axes {order:?}", self.dims));
            return;
        }
        let pick = |values: &Dims| order.iter().map(|&axis| values[axis]).collect();
        (self.dims, self.axes) = (pick(&self.dims), pick(&self.axes));
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        let name = if self.name.is_empty() { String::new() } else { format!("`{}`: ", self.name.escape_debug()) };
        self.span.source.fault(format!("{name}{cause}"))
    }

    /// The sizes in the order that the elements lie in, and each axis's place among them. With no reordering, it is
    /// one long axis.
    fn stored(&self) -> (Dims, Dims) {
        if self.axes.is_sorted() || self.dims.count() == 0 {
            return ([self.dims.count()].into(), [0].into());
        }
        let mut dims = self.dims;
        self.axes.iter().zip(self.dims.iter()).for_each(|(&place, &size)| dims[place] = size);
        (dims, self.axes)
    }

    /// Each piece is a range of the axis that is stored first.
    fn pieces(&self, dtype: DType) -> Result<impl Iterator<Item = Result<Array>>> {
        let (encoding, mut reader, (dims, axes)) = (self.readable()?, self.span.reader()?, self.stored());
        let row = dims.removed(0).count();
        let (step, mut bytes) = ((PIECE / row).max(1), Vec::new());
        Ok((0..dims[0]).step_by(step).map(move |first| {
            let rows = step.min(dims[0] - first);
            bytes.resize(rows * row * encoding.width(), 0);
            reader.read_exact(&mut bytes).map_err(|error| self.span.source.read_fault(error))?;
            let piece = encoding.decode(&mut bytes).and_then(|piece| convert(&piece, dtype));
            let piece = piece.map_err(|error| self.fault(error))?;
            Ok(piece.view(Layout::row_major(dims.with(0, rows)).permuted(&axes)))
        }))
    }

    pub fn read(&self, dtype: DType) -> Result<Array> {
        let (pieces, (dims, axes)) = (self.pieces(dtype)?, self.stored());
        let mut array = Array::stale(dtype, Layout::row_major(dims).permuted(&axes).dims)?;
        let (axis, mut start) = (axes.iter().position(|&place| place == 0).unwrap_or(0), 0);
        for piece in pieces {
            let piece = piece?;
            cpu::write_slice(&mut array, &piece, axis, start, 1);
            start += piece.dims()[axis];
        }
        array.into_reshaped(self.dims)
    }

    /// Finds any fault that [`read`](Self::read) would find in the values, and keeps none of them.
    pub fn rehearse(&self, dtype: DType) -> Result<()> {
        let encoding = self.readable()?;
        if encoding.kind != Kind::U64 && always_fits(encoding.dtype(), dtype) {
            return Ok(());
        }
        self.pieces(dtype)?.try_for_each(|piece| piece.map(drop))
    }

    /// Whether two of one shape have the same bits as `dtype`.
    pub fn equals(&self, other: &Entry<'_>, dtype: DType) -> Result<bool> {
        let same = |own: Array, other: Array| -> Result<bool> {
            let (own, other) = (own.contiguous()?, other.contiguous()?);
            Ok(crate::device::with_width!(dtype, T => own.values::<T>() == other.values::<T>()))
        };
        if self.axes != other.axes {
            return same(self.read(dtype)?, other.read(dtype)?);
        }
        self.pieces(dtype)?.zip(other.pieces(dtype)?).try_fold(true, |all, (own, other)| Ok(all && same(own?, other?)?))
    }
}
