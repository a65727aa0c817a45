//! Linear maps of an image that treat rows and columns separately: average pooling, interpolation, their transposes.

use super::math::Lane;
use super::{chunk_len, simd, threads};
use crate::Result;
use crate::device::{Array, Dims, Resampling, with_float};

/// One weight of the map along an axis.
#[derive(Clone, Copy)]
struct Term {
    to: usize,
    from: usize,
    weight: f64,
}

/// The map's weights, ordered by where they go.
fn terms(axis: Resampling, transposed: bool) -> Vec<Term> {
    let mut terms = Vec::new();
    for output in 0..axis.sizes()[1] {
        axis.terms(output, |input, weight| {
            let (to, from) = if transposed { (input, output) } else { (output, input) };
            terms.push(Term { to, from, weight });
        });
    }
    terms.sort_by_key(|term| term.to);
    terms
}

/// Maps each plane along both axes, or through the transpose of that map. The result has sizes `dims`.
pub(crate) fn resample(array: &Array, axes: [Resampling; 2], transposed: bool, dims: Dims) -> Result<Array> {
    if dims.contains(&0) || array.dims().contains(&0) {
        return Array::full(array.dtype(), dims, 0.0);
    }
    let (mut result, array) = (Array::stale(array.dtype(), dims)?, array.contiguous()?);
    let [from, to] = [transposed, !transposed].map(|side| axes.map(|axis| axis.sizes()[usize::from(side)]));
    let [rows, columns] = axes.map(|axis| terms(axis, transposed));
    let (from_len, to_len) = (from[0] * from[1], to[0] * to[1]);
    let per_task = chunk_len(dims.count() / to_len, rows.len().saturating_mul(from[1]).saturating_add(4 * to_len));
    with_float!(array.dtype(), T => {
        threads::for_each_chunk(result.values_mut::<T>(), per_task * to_len, |task, out| {
            let (planes, mut line) = (array.values::<T>()[task * per_task * from_len..].chunks_exact(from_len), vec![0.0; from[1]]);
            simd::vectorized(
                #[inline(always)]
                || {
                    for (plane, out) in planes.zip(out.chunks_exact_mut(to_len)) {
                        map_plane(plane, &rows, &columns, &mut line, out, to[1]);
                    }
                },
            );
        });
    });
    Ok(result)
}

/// Sums in `f64`, since a global average can have any number of terms.
#[inline(always)]
fn map_plane<T: Lane>(plane: &[T], rows: &[Term], columns: &[Term], line: &mut [f64], out: &mut [T], width: usize) {
    out.fill(T::ZERO);
    for terms in rows.chunk_by(|a, b| a.to == b.to) {
        line.fill(0.0);
        for term in terms {
            let row = &plane[term.from * line.len()..];
            line.iter_mut().zip(row).for_each(|(sum, value)| *sum += term.weight * value.to_f64());
        }
        let out = &mut out[terms[0].to * width..];
        for terms in columns.chunk_by(|a, b| a.to == b.to) {
            out[terms[0].to] = T::from_f64(terms.iter().map(|term| term.weight * line[term.from]).sum());
        }
    }
}
