//! One tensor of a file. It is read a piece at a time, so converting or transposing it needs no second copy.

use super::encoding::{Encoding, Kind, always_fits, convert, encode};
use super::host;
use super::source::{Source, at};
use super::span::{Packing, Span};
use crate::device::{Array, DType, Dims, Layout, MAX_RANK, kernels};
use crate::graph::AnyTensor;
use crate::{Error, Result};

/// The elements that are read at a time.
const PIECE: usize = 1 << 15;
/// Packed values that claim to be more than this many times their size are counted before memory is taken for them.
const TRUSTED_RATIO: u64 = 16;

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

impl<'a> Entry<'a> {
    /// A row-major tensor. It is an error if the span cannot hold it.
    pub fn new(name: &str, sizes: &[u64], encoding: Encoding, span: Span<'a>) -> Result<Self> {
        let mut entry = Entry::unreadable(name, String::new(), span.source.clone());
        if sizes.len() > MAX_RANK {
            return Err(entry.fault(format!("it has {} axes, but the limit is {MAX_RANK}", sizes.len())));
        }
        entry.dims = sizes.iter().map(|&size| usize::try_from(size).unwrap_or(usize::MAX)).collect();
        let Some(len) = entry.dims.checked_count().and_then(|count| count.checked_mul(encoding.width())) else {
            return Err(entry.fault(format!("the header claims shape {sizes:?}, more than can be addressed")));
        };
        span.ensure_holds(len as u64)?;
        Ok(Entry { encoding: Ok(encoding), axes: (0..sizes.len()).collect(), span, ..entry })
    }

    pub fn unreadable(name: &str, cause: String, source: Source<'a>) -> Self {
        let span = Span::whole(source);
        Entry { name: name.to_owned(), is_alias: false, encoding: Err(cause), dims: [].into(), axes: [].into(), span }
    }

    pub fn column_major(self) -> Self {
        Entry { axes: (0..self.dims.len()).rev().collect(), ..self }
    }

    pub fn holding(name: &str, tensor: &AnyTensor) -> Result<Self> {
        let mut bytes = Vec::new();
        encode(&host::fetch(tensor)?, &mut bytes).map_err(at(name.as_ref()))?;
        let span = Span::whole(Source::memory(bytes.into()));
        let sizes: Vec<_> = tensor.sizes().iter().map(|&size| size as u64).collect();
        Entry::new(name, &sizes, Encoding::little(Kind::Own(tensor.dtype())), span)
    }

    pub fn renamed(self, name: &str) -> Self {
        Entry { name: name.to_owned(), ..self }
    }

    pub fn aliased(&self, name: &str) -> Self {
        Entry { is_alias: true, ..self.clone().renamed(name) }
    }

    pub fn dims(&self) -> &Dims {
        &self.dims
    }

    pub fn readable(&self) -> Result<Encoding> {
        self.encoding.clone().map_err(|cause| self.fault(cause))
    }

    /// Axis `i` becomes the one that was `order[i]`. An order that does not suit it makes it unreadable.
    pub fn permute(&mut self, order: &[usize]) {
        if order.len() != self.dims.len() || !(0..order.len()).all(|axis| order.contains(&axis)) {
            let cause = format!("shape {:?} cannot take the order of axes {order:?}", self.dims);
            self.encoding = self.encoding.clone().and(Err(cause));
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
            self.span.fill(&mut reader, &mut bytes)?;
            if first + rows == dims[0] {
                self.span.finish(&mut reader)?;
            }
            let piece = encoding.decode(&mut bytes).and_then(|piece| convert(&piece, dtype));
            let piece = piece.map_err(|error| self.fault(error))?;
            Ok(piece.view(Layout::row_major(dims.with(0, rows)).permuted(&axes)))
        }))
    }

    pub fn read(&self, dtype: DType) -> Result<Array> {
        let (pieces, (dims, axes)) = (self.pieces(dtype)?, self.stored());
        let len = (self.dims.count() * self.readable()?.width()) as u64;
        if len / TRUSTED_RATIO > self.span.len {
            self.span.skip(&mut self.span.reader()?, len)?;
        }
        let mut array = Array::stale(dtype, Layout::row_major(dims).permuted(&axes).dims)?;
        let (axis, mut start) = (axes.iter().position(|&place| place == 0).unwrap_or(0), 0);
        for piece in pieces {
            let piece = piece?;
            kernels::write_slice(&mut array, &piece, axis, start, 1);
            start += piece.dims()[axis];
        }
        array.into_reshaped(self.dims)
    }

    /// Finds any fault that [`read`](Self::read) would find in the values, and keeps none of them.
    pub fn rehearse(&self, dtype: DType) -> Result<()> {
        let encoding = self.readable()?;
        if self.span.packing == Packing::Plain && encoding.kind != Kind::U64 && always_fits(encoding.dtype(), dtype) {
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
