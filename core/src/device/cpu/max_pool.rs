//! Max pooling, and the two linear maps that its winners define.

use super::math::Lane;
use super::{chunk_len, simd, threads};
use crate::Result;
use crate::device::{Array, Cells, DType, Dims, Windows, with_float};
use std::ops::Range;

/// The winner of a window that lies wholly in the padding.
const NOWHERE: u32 = u32::MAX;
/// How many neighbouring windows are searched side by side.
const ABREAST: usize = 8;

pub(crate) fn max_pool(array: &Array, windows: [Windows; 2], dims: Dims) -> Result<(Array, Array)> {
    let (mut values, mut winners) = (Array::stale(array.dtype(), dims)?, Array::stale(DType::U32, dims)?);
    if dims.count() == 0 {
        return Ok((values, winners));
    }
    let [height, width] = windows.map(Windows::input);
    let (array, search) = (array.contiguous()?, Search::new(windows));
    let (plane, pooled) = (height * width, windows[0].output() * windows[1].output());
    let per_task = chunk_len(dims.count() / pooled, plane);
    with_float!(array.dtype(), T => {
        let outputs = values.values_mut::<T>().chunks_mut(per_task * pooled).zip(winners.values_mut().chunks_mut(per_task * pooled));
        threads::for_each_item(outputs.enumerate().collect(), |(task, (values, winners))| {
            search.run(&array.values::<T>()[task * per_task * plane..], values, winners);
        });
    });
    Ok((values, winners))
}

struct Search {
    rows: Vec<Cells>,
    columns: Vec<Cells>,
    width: usize,
    plane: usize,
    /// The columns whose windows are whole and `stride` apart.
    regular: Range<usize>,
    stride: usize,
}

impl Search {
    fn new(windows: [Windows; 2]) -> Search {
        let [rows, columns] = windows.map(|axis| (0..axis.output()).map(|index| axis.cells(index)).collect::<Vec<_>>());
        let (regular, stride) = match windows[1] {
            Windows::Sliding(sweep) if sweep.stride <= 2 => {
                let start = columns.iter().take_while(|cells| cells.count < sweep.kernel).count();
                (
                    start..start + columns[start..].iter().take_while(|cells| cells.count == sweep.kernel).count(),
                    sweep.stride,
                )
            }
            _ => (0..0, 1),
        };
        let [height, width] = windows.map(Windows::input);
        Search { rows, columns, width, plane: height * width, regular, stride }
    }

    fn run<T: Lane>(&self, input: &[T], values: &mut [T], winners: &mut [u32]) {
        simd::vectorized(
            #[inline(always)]
            || match self.stride {
                1 => self.planes::<T, 1>(input, values, winners),
                _ => self.planes::<T, 2>(input, values, winners),
            },
        );
    }

    /// Windows that are searched abreast may run past the end of their row. What they write there is overwritten.
    #[inline(always)]
    fn planes<T: Lane, const STRIDE: usize>(&self, input: &[T], values: &mut [T], winners: &mut [u32]) {
        let mut row_start = 0;
        for plane in 0..values.len() / (self.rows.len() * self.columns.len()) {
            let input = &input[plane * self.plane..];
            let has_room = input.len() >= self.plane + ABREAST * STRIDE;
            for &rows in &self.rows {
                let mut column = 0;
                while let Some(&columns) = self.columns.get(column) {
                    let at = row_start + column;
                    if has_room && self.regular.contains(&column) && at + ABREAST <= values.len() && rows.count > 0 {
                        let (best, places) = self.windows::<T, ABREAST, STRIDE>(input, rows, columns);
                        values[at..at + ABREAST].copy_from_slice(&best);
                        winners[at..at + ABREAST].copy_from_slice(&places);
                        column = self.regular.end.min(column + ABREAST);
                    } else {
                        let ([best], [place]) = self.windows::<T, 1, 1>(input, rows, columns);
                        (values[at], winners[at]) =
                            (best, if rows.count.min(columns.count) == 0 { NOWHERE } else { place });
                        column += 1;
                    }
                }
                row_start += self.columns.len();
            }
        }
    }

    /// Searches one window and the `N - 1` that follow it.
    #[inline(always)]
    fn windows<T: Lane, const N: usize, const STRIDE: usize>(
        &self,
        input: &[T],
        rows: Cells,
        columns: Cells,
    ) -> ([T; N], [u32; N]) {
        let (mut best, mut places) = ([T::NEG_INFINITY; N], [(rows.first * self.width + columns.first) as u32; N]);
        for row in rows.iter() {
            for column in columns.iter() {
                let place = row * self.width + column;
                let candidates = &input[place..][..N * STRIDE];
                for lane in 0..N {
                    let value = candidates[lane * STRIDE];
                    let wins = (value > best[lane]) | value.is_nan();
                    best[lane] = if wins { value } else { best[lane] };
                    places[lane] = if wins { place as u32 } else { places[lane] };
                }
            }
        }
        for (lane, place) in places.iter_mut().enumerate() {
            *place = place.wrapping_add((lane * STRIDE) as u32);
        }
        (best, places)
    }
}

/// The elements in one plane of an image, or one channel of a signal.
fn plane_len(dims: &Dims) -> usize {
    dims[2..].iter().product()
}

pub(crate) fn take_winners(array: &Array, winners: &Array) -> Result<Array> {
    fn run<T: Lane>(from: &[T], winners: &[u32], to: &mut [T]) {
        to.iter_mut()
            .zip(winners)
            .for_each(|(to, &winner)| *to = from.get(winner as usize).copied().unwrap_or(T::ZERO));
    }
    with_float!(array.dtype(), T => map_planes::<T>(array, winners, *winners.dims(), run))
}

pub(crate) fn add_at_winners(array: &Array, winners: &Array, _: [Windows; 2], dims: Dims) -> Result<Array> {
    fn run<T: Lane>(from: &[T], winners: &[u32], to: &mut [T]) {
        to.fill(T::ZERO);
        for (&value, &winner) in from.iter().zip(winners) {
            if let Some(sum) = to.get_mut(winner as usize) {
                *sum += value;
            }
        }
    }
    with_float!(array.dtype(), T => map_planes::<T>(array, winners, dims, run))
}

fn map_planes<T: Lane>(array: &Array, winners: &Array, dims: Dims, run: fn(&[T], &[u32], &mut [T])) -> Result<Array> {
    let (array, mut result) = (array.contiguous()?, Array::stale(array.dtype(), dims)?);
    if dims.count() > 0 {
        let [from, pooled, to] = [array.dims(), winners.dims(), &dims].map(plane_len);
        let (values, winners, per_task) =
            (array.values::<T>(), winners.values(), chunk_len(dims.count() / to, from.max(to)));
        threads::for_each_chunk(result.values_mut(), per_task * to, |task, out| {
            for (plane, out) in (task * per_task..).zip(out.chunks_exact_mut(to)) {
                run(&values[plane * from..][..from], &winners[plane * pooled..][..pooled], out);
            }
        });
    }
    Ok(result)
}
