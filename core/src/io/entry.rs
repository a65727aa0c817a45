//! One tensor of a file. It is read a piece at a time, so converting or transposing it needs no second copy.

use super::encoding::{Encoding, Kind, always_fits, convert, encode};
use super::host;
use super::source::{Source, at};
use super::span::{Packing, Span};
use crate::device::{Array, DType, Dims, Layout, MAX_RANK, with_width};
use crate::graph::AnyTensor;
use crate::{Error, Result};
use std::hash::{BuildHasher, RandomState};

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

    pub fn ensure_unchanged(&self) -> Result<()> {
        self.span.source.ensure_unchanged()
    }

    /// The values in the order that they lie in, each piece with the count of those before it.
    fn pieces(&self, dtype: DType) -> Result<impl Iterator<Item = Result<(usize, Array)>>> {
        let (encoding, mut reader) = (self.readable()?, self.span.reader()?);
        let (count, mut bytes) = (self.dims.count(), Vec::new());
        Ok((0..count).step_by(PIECE).map(move |first| {
            bytes.resize(PIECE.min(count - first) * encoding.width(), 0);
            self.span.fill(&mut reader, &mut bytes)?;
            if count - first <= PIECE {
                self.span.finish(&mut reader)?;
            }
            let piece = encoding.decode(&mut bytes).and_then(|piece| convert(&piece, dtype)?.contiguous());
            Ok((first, piece.map_err(|error| self.fault(error))?))
        }))
    }

    /// Cuts a piece into runs, each with the row-major position of its first value and the step to the next.
    fn for_each_run<T>(&self, mut first: usize, mut values: &[T], mut visit: impl FnMut(usize, usize, &[T])) {
        if self.axes.is_sorted() {
            return visit(first, 1, values);
        }
        let mut stored = self.axes;
        self.axes.iter().enumerate().for_each(|(axis, &place)| stored[place] = axis);
        let layout = Layout::row_major(self.dims).permuted(&stored).coalesced();
        let last = layout.dims.len() - 1;
        while !values.is_empty() {
            let index = layout.unravel(first);
            let (run, rest) = values.split_at(values.len().min(layout.dims[last] - index[last]));
            visit(layout.position(&index), layout.strides[last], run);
            (first, values) = (first + run.len(), rest);
        }
    }

    pub fn read(&self, dtype: DType) -> Result<Array> {
        let pieces = self.pieces(dtype)?;
        let len = (self.dims.count() * self.readable()?.width()) as u64;
        if len / TRUSTED_RATIO > self.span.len {
            self.span.skip(&mut self.span.reader()?, len)?;
        }
        let mut array = Array::stale(dtype, self.dims)?;
        for piece in pieces {
            let (first, piece) = piece?;
            with_width!(dtype, T => self.for_each_run(first, piece.values::<T>(), |start, step, run| {
                spread(run, &mut array.values_mut::<T>()[start..], step)
            }));
        }
        self.ensure_unchanged().map(|()| array)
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
        if self.axes != other.axes {
            let keys = RandomState::new();
            return Ok(self.digest(dtype, &keys)? == other.digest(dtype, &keys)?);
        }
        self.pieces(dtype)?.zip(other.pieces(dtype)?).try_fold(true, |all, (own, other)| {
            let ((_, own), (_, other)) = (own?, other?);
            Ok(all && with_width!(dtype, T => own.values::<T>() == other.values::<T>()))
        })
    }

    /// The sum of a hash of each value with its position, which does not depend on the order that they lie in.
    fn digest(&self, dtype: DType, keys: &RandomState) -> Result<u64> {
        let mut sum = 0_u64;
        for piece in self.pieces(dtype)? {
            let (first, piece) = piece?;
            with_width!(dtype, T => self.for_each_run(first, piece.values::<T>(), |start, step, run| {
                let hashes = run.iter().enumerate().map(|(i, value)| keys.hash_one((start + i * step, value)));
                sum = hashes.fold(sum, u64::wrapping_add);
            }));
        }
        Ok(sum)
    }
}

fn spread<T: Copy>(values: &[T], target: &mut [T], step: usize) {
    if step == 1 {
        return target[..values.len()].copy_from_slice(values);
    }
    values.iter().enumerate().for_each(|(i, &value)| target[i * step] = value);
}
