//! Reading any view in row-major order, and the copies built on that.

use super::{chunk_len, threads};
use crate::Result;
use crate::device::{Array, Buffer, Dims, Element, Layout, Patch, with_width};
use bytemuck::Pod;

/// The elements that a kernel handles at a time when it cannot read an operand in place.
pub(crate) const TILE: usize = 512;

/// The side of the squares in which a transposed view is read: a cache line of `f32`.
const BAND: usize = 16;

/// A view, broadcast to some sizes, that hands out runs of its elements.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a, T> {
    storage: &'a [T],
    layout: Layout,
}

impl<'a, T: Pod> Reader<'a, T> {
    pub fn new(array: &'a Array, dims: Dims) -> Self {
        Reader { storage: array.storage(), layout: array.layout().expanded(dims).coalesced() }
    }

    /// Whether every element is the same one.
    pub fn is_constant(&self) -> bool {
        *self.layout.strides == [0]
    }

    /// Whether it is the columns that lie side by side, so that rows are best read a band at a time.
    fn is_transposed(&self) -> bool {
        matches!((&*self.layout.dims, &*self.layout.strides), ([.., (BAND..), (BAND..)], [.., 1, (2..)]))
    }

    /// The elements from `start`, if they lie side by side.
    pub fn borrow(&self, start: usize, len: usize) -> Option<&'a [T]> {
        (*self.layout.strides == [1]).then(|| &self.storage[self.layout.offset + start..][..len])
    }

    /// Fills `out` with the elements from `start`.
    pub fn read(&self, start: usize, mut out: &mut [T]) {
        if out.is_empty() {
            return;
        }
        let (dims, strides) = (&*self.layout.dims, &*self.layout.strides);
        let mut index = if start == 0 { Dims::filled(dims.len(), 0) } else { self.layout.unravel(start) };
        let mut position = self.layout.position(&index);
        let (column, outer) = index.split_last_mut().expect("a coalesced layout has an axis");
        let (width, stride) = (dims[outer.len()], strides[outer.len()]);
        let is_transposed = self.is_transposed();
        while !out.is_empty() {
            let takes_band = is_transposed && *column == 0 && out.len() >= BAND * width;
            let rest = match outer.last_mut() {
                Some(row) if takes_band && *row + BAND <= dims[dims.len() - 2] => {
                    let (band, rest) = out.split_at_mut(BAND * width);
                    read_band(&self.storage[position..], stride, band);
                    (*row, position) = (*row + BAND - 1, position + BAND - 1);
                    rest
                }
                _ => {
                    let (run, rest) = out.split_at_mut((width - *column).min(out.len()));
                    let source = &self.storage[position..][..=(run.len() - 1) * stride];
                    match stride {
                        0 => run.fill(source[0]),
                        1 => run.copy_from_slice(source),
                        _ => run.iter_mut().zip(source.chunks(stride)).for_each(|(slot, values)| *slot = values[0]),
                    }
                    rest
                }
            };
            position -= std::mem::take(column) * stride;
            for (axis, i) in outer.iter_mut().enumerate().rev() {
                (*i, position) = (*i + 1, position + strides[axis]);
                if *i < dims[axis] {
                    break;
                }
                position -= std::mem::take(i) * strides[axis];
            }
            out = rest;
        }
    }
}

/// Fills [`BAND`] rows from columns that are each contiguous and lie `stride` apart. There are at least as many columns.
#[inline(never)]
fn read_band<T: Pod>(source: &[T], stride: usize, out: &mut [T]) {
    let width = out.len() / BAND;
    for first in (0..width).step_by(BAND) {
        // The last square may overlap the one before.
        let first = first.min(width - BAND);
        let mut square = [[T::zeroed(); BAND]; BAND];
        for (column, values) in square.iter_mut().enumerate() {
            values.copy_from_slice(&source[(first + column) * stride..][..BAND]);
        }
        for row in 0..BAND {
            out[row * width + first..][..BAND].iter_mut().zip(&square).for_each(|(slot, column)| *slot = column[row]);
        }
    }
}

pub(crate) fn copy(array: &Array) -> Result<Array> {
    let mut result = Array::stale(array.dtype(), *array.dims())?;
    with_width!(array.dtype(), T => {
        let (reader, out) = (Reader::<T>::new(array, *array.dims()), result.values_mut());
        let chunk = chunk_len(out.len(), 1);
        threads::for_each_chunk(out, chunk, |i, part| reader.read(i * chunk, part));
    });
    Ok(result)
}

/// A copy of a transposed view, memory permitting, as a tile holds too few of its rows to read it well.
pub(super) fn untransposed<T: Pod>(array: &Array) -> Option<Array> {
    let is_transposed = !array.is_contiguous() && Reader::<T>::new(array, *array.dims()).is_transposed();
    is_transposed.then(|| copy(array).ok()).flatten()
}

pub(crate) fn write_slice(target: &mut Array, part: &Array, axis: usize, start: usize, step: usize) {
    let patch = Patch { part: part.clone(), dims: *target.dims(), axis, start, step };
    with_width!(target.dtype(), T => write_patch::<T>(target.values_mut(), &patch));
}

pub(in crate::device) fn write_among_zeros(target: &mut Buffer, patch: &Patch) {
    target.values_mut::<u8>().fill(0);
    with_width!(patch.part.dtype(), T => write_patch::<T>(target.values_mut(), patch));
}

fn write_patch<T: Pod>(target: &mut [T], patch: &Patch) {
    let reader = Reader::new(&patch.part, *patch.part.dims());
    for_each_run(target, patch, |position, run| reader.read(position, run));
}

/// Visits each contiguous run of `target` that a patch covers, with the position in the part at which it starts.
pub(super) fn for_each_run<T>(target: &mut [T], patch: &Patch, mut visit: impl FnMut(usize, &mut [T])) {
    let Patch { ref part, dims, axis, start, step } = *patch;
    if part.dims().count() == 0 {
        return;
    }
    let ((_, size, inner), len) = (dims.around(axis), part.dims()[axis]);
    let (runs, run) = if step == 1 { (1, len * inner) } else { (len, inner) };
    for (outer, block) in target.chunks_exact_mut(size * inner).enumerate() {
        for i in 0..runs {
            visit((outer * runs + i) * run, &mut block[(start + i * step) * inner..][..run]);
        }
    }
}

/// The elements in row-major order. Panics if there is no room for them, as a view can repeat any number.
#[track_caller]
pub(crate) fn to_vec<E: Element>(array: &Array) -> Vec<E> {
    let Ok(mut bits) = bytemuck::allocation::try_zeroed_vec::<E::Bits>(array.dims().count()) else {
        panic!("cannot copy out a tensor of shape {:?}: out of memory", array.dims())
    };
    Reader::new(array, *array.dims()).read(0, &mut bits);
    bits.into_iter().map(E::from_bits).collect()
}
