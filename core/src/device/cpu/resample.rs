//! Linear maps of an image that treat rows and columns separately: average pooling, interpolation, their transposes.
//!
//! Sums are kept in `f64`, since a global average can have any number of terms.

use super::math::Lane;
use super::{chunk_len, simd, threads};
use crate::Result;
use crate::device::{Array, Cells, Dims, Resampling, with_float};

/// Along one axis, some inputs that share a weight in one output.
struct Term {
    output: usize,
    cells: Cells,
    weight: f64,
}

struct Map {
    /// The terms of the rows and of the columns, in the order of their outputs.
    terms: [Vec<Term>; 2],
    /// The columns of the input and of the output.
    widths: [usize; 2],
}

pub(crate) fn resample(array: &Array, axes: [Resampling; 2], transposed: bool, dims: Dims) -> Result<Array> {
    if dims.contains(&0) || array.dims().contains(&0) {
        return Array::full(array.dtype(), dims, 0.0);
    }
    let (mut result, array) = (Array::stale(array.dtype(), dims)?, array.contiguous()?);
    let (map, planes) = (Map::new(axes), dims[0] * dims[1]);
    let (from, to) = (array.dims().count() / planes, dims.count() / planes);
    let per_task = chunk_len(planes, 4 * from.max(to));
    with_float!(array.dtype(), T => {
        threads::for_each_chunk(result.values_mut::<T>(), per_task * to, |task, out| {
            let planes = array.values::<T>()[task * per_task * from..].chunks_exact(from);
            let mut line = vec![0.0; map.widths[0]];
            simd::vectorized(
                #[inline(always)]
                || {
                    for (plane, out) in planes.zip(out.chunks_exact_mut(to)) {
                        out.fill(T::ZERO);
                        if transposed { map.spread(plane, &mut line, out) } else { map.gather(plane, &mut line, out) }
                    }
                },
            );
        });
    });
    Ok(result)
}

impl Map {
    fn new(axes: [Resampling; 2]) -> Map {
        let terms = axes.map(|axis| {
            let mut terms = Vec::new();
            for output in 0..axis.sizes()[1] {
                axis.terms(output, |cells, weight| terms.push(Term { output, cells, weight }));
            }
            terms
        });
        Map { terms, widths: axes[1].sizes() }
    }

    /// Adds the map of `input` to `output`. `line` is room for one row of the input.
    #[inline(always)]
    fn gather<T: Lane>(&self, input: &[T], line: &mut [f64], output: &mut [T]) {
        for rows in self.terms[0].chunk_by(|a, b| a.output == b.output) {
            line.fill(0.0);
            for term in rows {
                for row in term.cells.iter() {
                    let row = &input[row * self.widths[0]..];
                    line.iter_mut().zip(row).for_each(|(sum, value)| *sum += term.weight * value.to_f64());
                }
            }
            let output = &mut output[rows[0].output * self.widths[1]..];
            for term in &self.terms[1] {
                output[term.output] += T::from_f64(term.weight * term.cells.iter().map(|cell| line[cell]).sum::<f64>());
            }
        }
    }

    /// The transpose of [`gather`](Self::gather).
    #[inline(always)]
    fn spread<T: Lane>(&self, output: &[T], line: &mut [f64], input: &mut [T]) {
        for rows in self.terms[0].chunk_by(|a, b| a.output == b.output) {
            line.fill(0.0);
            let output = &output[rows[0].output * self.widths[1]..];
            for term in &self.terms[1] {
                let part = term.weight * output[term.output].to_f64();
                term.cells.iter().for_each(|cell| line[cell] += part);
            }
            for term in rows {
                for row in term.cells.iter() {
                    let row = &mut input[row * self.widths[0]..];
                    row.iter_mut().zip(&*line).for_each(|(sum, part)| *sum += T::from_f64(term.weight * part));
                }
            }
        }
    }
}
