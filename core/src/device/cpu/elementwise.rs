//! Runs a loop over contiguous slices on operands of any layout.
//!
//! Broadcast and strided operands are gathered a tile at a time, so each op compiles one loop and no more.

use super::math::Lane;
use super::strided::{Reader, TILE, copy, for_each_run};
use super::{chunk_len, simd, threads};
use crate::Result;
use crate::device::{Array, Dims, with_float, with_type};
use crate::few::CollectFew;
use bytemuck::Pod;
use smallvec::SmallVec;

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
    /// The most operands that go straight to the loop.
    const MOST: usize = 4;
    let count = dims.count();
    let chunk = chunk_len(count, cost);
    if count == chunk && inputs.len().max(outputs.len()) <= MOST {
        let (mut sources, mut targets): ([&[T]; MOST], [&mut [U]; MOST]) = Default::default();
        let mut are_whole = true;
        for (source, input) in sources.iter_mut().zip(inputs) {
            *source = input.as_slice().unwrap_or_default();
            are_whole &= source.len() == count;
        }
        let len = outputs.len();
        for (target, output) in targets.iter_mut().zip(&mut *outputs) {
            *target = output.as_mut().map(Array::values_mut).unwrap_or_default();
            are_whole &= target.len() == count;
        }
        if are_whole {
            return body(&sources[..inputs.len()], &mut targets[..len]);
        }
    }
    // Whole tiles keep every task's vectors aligned.
    in_chunks(dims, inputs, outputs, chunk.next_multiple_of(TILE), body);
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
    // A tile holds too few rows to read a transposed operand well, so that is copied first, memory permitting.
    let is_transposed = |input: &Array| Reader::<T>::new(input, *input.dims()).is_transposed();
    if count > 8 * TILE
        && let Some(index) = inputs.iter().position(|input| is_transposed(input))
        && let Ok(copied) = copy(inputs[index])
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
    let in_place = |input: &'_ &Array| *input.dims() == dims && input.is_contiguous();
    if len == 0 {
        return;
    }
    if inputs.iter().all(in_place) && outputs.iter().all(Option::is_some) {
        let inputs: Few<_> = inputs.iter().map(|input| &input.values()[start..][..len]).collect_few();
        return body(&inputs, &mut outputs.into_iter().flatten().collect_few::<[_; 4]>());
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
    let part = part.contiguous()?;
    with_float!(sum.dtype(), T => run::<T>(sum.values_mut(), part.values()));
    Ok(())
}
