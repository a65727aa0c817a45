//! Runs a loop over contiguous slices on operands of any layout.
//!
//! Broadcast and strided operands are gathered a tile at a time, so each op compiles one loop and no more.

use super::math::Lane;
use super::strided::{Reader, TILE, for_each_run, untransposed};
use super::{chunk_len, simd, threads};
use crate::Result;
use crate::device::{Array, Dims, with_float, with_type};
use crate::error::ensure;
use crate::few::CollectFew;
use bytemuck::Pod;
use smallvec::SmallVec;
use std::ops::Range;

/// Fills each output from the inputs. All slices have one length.
pub(crate) type Loop<'a, T, U = T> = &'a (dyn Fn(&[&[T]], &mut [&mut [U]]) + Sync);

type Few<T> = SmallVec<[T; 4]>;

/// Runs `body` over the inputs, broadcast to `dims`. An output that is `None` is computed and thrown away.
/// `cost` is the work per element, in additions.
#[inline]
pub(crate) fn for_each_element<T: Pod + Sync, U: Pod + Send>(
    dims: Dims,
    inputs: &[&Array],
    outputs: &mut [Option<Array>],
    cost: usize,
    body: Loop<T, U>,
) {
    let count = dims.count();
    let chunk = chunk_len(count, cost);
    let targets = outputs.iter_mut().map(|output| output.as_mut().map(Array::values_mut));
    if count == chunk && run_in_place::<T, U, 4>(inputs, count, 0..count, targets, body) {
        return;
    }
    // Whole tiles keep every task's vectors aligned.
    in_chunks(dims, inputs, outputs, chunk.next_multiple_of(TILE), body);
}

/// Runs `body` on a range of the operands where they lie, and returns true, if each is there with all `count` elements
/// in order. It takes `MOST` inputs and as many outputs, which are cut to the range already.
#[inline(always)]
fn run_in_place<'a, T: Pod, U: Pod, const MOST: usize>(
    inputs: &[&Array],
    count: usize,
    range: Range<usize>,
    outputs: impl ExactSizeIterator<Item = Option<&'a mut [U]>>,
    body: Loop<T, U>,
) -> bool {
    let results = outputs.len();
    if inputs.len().max(results) > MOST {
        return false;
    }
    let (mut sources, mut targets): ([&[T]; MOST], [&mut [U]; MOST]) =
        ([&[]; MOST], std::array::from_fn(|_| Default::default()));
    for (source, input) in sources.iter_mut().zip(inputs) {
        let Some(values) = input.as_slice().filter(|values| values.len() == count) else { return false };
        *source = &values[range.clone()];
    }
    for (target, output) in targets.iter_mut().zip(outputs) {
        let Some(values) = output else { return false };
        *target = values;
    }
    body(&sources[..inputs.len()], &mut targets[..results]);
    true
}

#[inline(never)]
fn in_chunks<T: Pod + Sync, U: Pod + Send>(
    dims: Dims,
    inputs: &[&Array],
    outputs: &mut [Option<Array>],
    chunk: usize,
    body: Loop<T, U>,
) {
    let count = dims.count();
    if count > 8 * TILE
        && let Some((index, copied)) =
            inputs.iter().enumerate().find_map(|(i, input)| Some((i, untransposed::<T>(input)?)))
    {
        let mut inputs: Few<_> = inputs.into();
        inputs[index] = &copied;
        return in_chunks(dims, &inputs, outputs, chunk, body);
    }
    let mut outputs: Few<_> = outputs.iter_mut().map(|output| output.as_mut().map(Array::values_mut)).collect_few();
    if count <= chunk {
        return run_range(dims, inputs, 0, count, outputs, body);
    }
    let ranges = (0..count).step_by(chunk).map(|start| {
        let len = chunk.min(count - start);
        let parts: Few<_> = outputs.iter_mut().map(|rest| rest.as_mut()?.split_off_mut(..len)).collect_few();
        (start, len, parts)
    });
    threads::for_each_item(ranges.collect(), |(start, len, parts)| run_range(dims, inputs, start, len, parts, body));
}

fn run_range<T: Pod, U: Pod>(
    dims: Dims,
    inputs: &[&Array],
    start: usize,
    len: usize,
    mut outputs: Few<Option<&mut [U]>>,
    body: Loop<T, U>,
) {
    // The gradient of a function of four numbers reads them, its value and the cotangent.
    let targets = outputs.iter_mut().map(Option::as_deref_mut);
    if len == 0 || run_in_place::<T, U, 6>(inputs, dims.count(), start..start + len, targets, body) {
        return;
    }
    let tile = TILE.min(len);
    let readers: Few<Reader<T>> = inputs.iter().map(|input| Reader::new(input, dims)).collect_few();
    let mut gathered = vec![T::zeroed(); tile * inputs.len()];
    let mut discarded = vec![U::zeroed(); tile * outputs.iter().filter(|output| output.is_none()).count()];
    for done in (0..len).step_by(tile) {
        let len = tile.min(len - done);
        let tiles = readers.iter().zip(gathered.chunks_exact_mut(tile)).map(|(reader, scratch)| {
            reader.borrow(start + done, len).unwrap_or_else(|| {
                if done == 0 || !reader.is_constant() {
                    reader.read(start + done, &mut scratch[..len]);
                }
                &scratch[..len]
            })
        });
        let mut spare = discarded.chunks_exact_mut(tile);
        let targets = outputs.iter_mut().map(|output| match output {
            Some(output) => &mut output[done..][..len],
            None => &mut spare.next().expect("each discarded output has a tile")[..len],
        });
        body(&tiles.collect_few::<[_; 4]>(), &mut targets.collect_few::<[_; 4]>());
    }
}

pub(crate) fn add_assign(sum: &mut Array, part: &Array) -> Result<()> {
    fn run<T: Lane>(sum: &mut [T], part: &[T]) {
        let chunk = chunk_len(sum.len(), 1);
        threads::for_each_chunk(sum, chunk, |i, sum| {
            simd::vectorized(
                #[inline(always)]
                || sum.iter_mut().zip(&part[i * chunk..]).for_each(|(sum, &part)| *sum += part),
            )
        });
    }
    sum.make_writable()?;
    if let Some(patch) = part.patch() {
        let part = patch.part.contiguous()?;
        with_type!(sum.dtype(), T => for_each_run(sum.values_mut::<T>(), &patch, |position, run| {
            run.iter_mut().zip(&part.values::<T>()[position..]).for_each(|(sum, &part)| *sum += part);
        }); F16 => half::f16, BF16 => half::bf16, F32 => f32, F64 => f64);
        return Ok(());
    }
    // The caller may have seen a patch whose zeros another thread has written since.
    ensure!(sum.dtype() == sum.dtype().computed_as(), "half floats are added in place only as a patch");
    let part = part.contiguous()?;
    with_float!(sum.dtype(), T => run::<T>(sum.values_mut(), part.values()));
    Ok(())
}
