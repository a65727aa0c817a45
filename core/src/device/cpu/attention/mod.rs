//! Scaled dot-product attention, one head and one block of queries at a time.
//!
//! Only that block's scores exist at once, so the backward pass computes them again. A causal block stops at the last
//! key that it can see.

mod heads;
mod weights;

use super::gemm::{Gemm, Mat, MatMut, Write, gathered, gemm_on_this_thread as gemm};
use super::{chunk_len, for_each_with_scratch};
use crate::Result;
use crate::device::{Array, Dims, Element, with_float};
use heads::{Heads, head};
use std::ops::Range;

/// One call. Arrays are `[batch, heads, time, features]`, with any strides.
pub(crate) struct Attention<'a> {
    pub query: &'a Array,
    /// Each head of the keys and values serves a run of query heads.
    pub key: &'a Array,
    pub value: &'a Array,
    /// What to add to the scores, expanded to `[batch, heads, queries, keys]`. Minus infinity hides a key.
    pub bias: Option<&'a Array>,
    /// If it is causal, query `i` sees the keys up to `i` plus this.
    pub diagonal: Option<isize>,
    pub scale: f64,
}

/// The queries in a block. Fewer would skip more of a causal product, but multiply less efficiently.
fn block_height(queries: usize) -> usize {
    if queries < 512 { queries.clamp(1, 32) } else { 64 }
}

/// Splits `jobs` across the pool. Each thread's share gets `scratch_len` stale values to work in.
fn run_jobs<T: Gemm + Element, J: Send>(
    mut jobs: Vec<J>,
    multiply_adds: usize,
    scratch_len: usize,
    run: impl Fn(usize, &mut J, &mut [T]) + Sync,
) -> Result<()> {
    let chunk = chunk_len(jobs.len(), multiply_adds / 4);
    for_each_with_scratch(jobs.chunks_mut(chunk).enumerate().collect(), scratch_len, |(part, jobs), scratch| {
        (part * chunk..).zip(jobs).for_each(|(index, job)| run(index, job, scratch))
    })
}

fn take<'a, T>(scratch: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    scratch.split_off_mut(..len).expect("the scratch was sized for this")
}

/// The sizes of one call.
#[derive(Clone, Copy)]
struct Extent {
    heads: usize,
    /// The query heads for each head of the keys.
    group: usize,
    queries: usize,
    keys: usize,
    key_width: usize,
    value_width: usize,
}

impl Extent {
    fn multiply_adds(&self) -> usize {
        self.queries.saturating_mul(self.keys).saturating_mul(self.key_width + self.value_width)
    }
}

impl Attention<'_> {
    fn extent(&self) -> Extent {
        let (query, value) = (self.query.dims(), self.value.dims());
        let (heads, group) = (query[1], query[1] / value[1].max(1));
        Extent { heads, group, queries: query[2], keys: value[2], key_width: query[3], value_width: value[3] }
    }

    /// How many keys, from the first on, a query may see.
    #[inline(always)]
    fn visible(&self, query: usize, keys: usize) -> usize {
        self.diagonal.map_or(keys, |diagonal| (query + 1).saturating_add_signed(diagonal).min(keys))
    }

    /// Each block of queries, with the number of keys that it sees.
    fn blocks(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        let Extent { queries, keys, .. } = self.extent();
        let height = block_height(queries);
        let block = move |start: usize| start..queries.min(start + height);
        (0..queries).step_by(height).map(block).map(move |rows| (rows.clone(), self.visible(rows.end - 1, keys)))
    }

    /// The sizes of the result, if it is empty. It can then have more heads than could be listed.
    fn empty_result(&self) -> Option<Dims> {
        Some(self.query.dims().with(3, self.value.dims()[3])).filter(|dims| dims.contains(&0))
    }

    pub fn run(&self) -> Result<Array> {
        if let Some(dims) = self.empty_result() {
            return self.query.filled(dims, 0.0);
        }
        with_float!(self.query.dtype(), T => self.forward::<T>())
    }

    /// The gradients of the query, the key and the value, and of each score if `of_scores` is set.
    pub fn run_backward(&self, cotangent: &Array, of_scores: bool) -> Result<([Array; 3], Option<Array>)> {
        let scores = of_scores.then(|| self.query.filled(self.query.dims().with(3, self.key.dims()[2]), 0.0));
        let mut scores = scores.transpose()?;
        if self.empty_result().is_some() {
            let zeros = |array: &Array| array.filled(*array.dims(), 0.0);
            return Ok(([zeros(self.query)?, zeros(self.key)?, zeros(self.value)?], scores));
        }
        Ok((with_float!(self.query.dtype(), T => self.backward::<T>(cotangent, scores.as_mut()))?, scores))
    }

    fn forward<T: Gemm + Element>(&self) -> Result<Array> {
        let extent @ Extent { heads, group, queries, keys, key_width, value_width } = self.extent();
        let height = block_height(queries);
        // A copy that the products read faster pays only if several blocks read it.
        let copied = if queries > height { keys } else { 0 };
        let scratch_len = height.saturating_mul(keys).saturating_add(copied * (key_width + value_width));
        let mut output = Heads::like(self.query, value_width)?;
        run_jobs(output.matrices(), extent.multiply_adds(), scratch_len, |job, out, mut scratch| {
            let at @ [item, query_head] = [job / heads, job % heads];
            let [mut key, mut value] = [self.key, self.value].map(|array| head::<T>(array, [item, query_head / group]));
            key = key.transposed();
            if copied > 0 {
                key = gathered(key, take(&mut scratch, keys * key_width));
                value = gathered(value, take(&mut scratch, keys * value_width));
            }
            for (rows, seen) in self.blocks() {
                let query = head(self.query, at).block(rows.clone(), 0..key_width);
                let weights = &mut scratch[..rows.len() * seen];
                gemm(MatMut::new(weights, rows.len(), seen), Write::Overwrite, query, key.block(0..key_width, 0..seen));
                self.weigh(at, rows.clone(), weights);
                let weights = Mat::new(weights, rows.len(), seen, seen, 1);
                gemm(out.some_rows(rows), Write::Overwrite, weights, value.block(0..seen, 0..value_width));
            }
        })?;
        Ok(output.into_array())
    }

    fn backward<T: Gemm + Element>(&self, cotangent: &Array, scores: Option<&mut Array>) -> Result<[Array; 3]> {
        let extent @ Extent { group, queries, keys, key_width, value_width, .. } = self.extent();
        let like = |array: &Array| Heads::like(array, array.dims()[3]);
        let mut gradients = [like(self.query)?, like(self.key)?, like(self.value)?];

        // A job is one head of the keys, whose gradient is a sum over the query heads that it serves.
        let [mut of_query, of_key, of_value] = gradients.each_mut().map(|heads| heads.matrices::<T>().into_iter());
        let mut of_scores = scores.map(Array::values_mut::<T>);
        let jobs = of_key.zip(of_value).map(|(key, value)| Targets {
            queries: of_query.by_ref().take(group).collect(),
            key,
            value,
            scores: of_scores.as_mut().map(|rest| take(rest, group * queries * keys)),
        });
        let per_block = (2 * keys + key_width + value_width).saturating_mul(block_height(queries));
        let scratch_len = per_block.saturating_add(keys.saturating_mul(3 * key_width + 2 * value_width));
        let work = extent.multiply_adds().saturating_mul(2 * group);
        run_jobs(jobs.collect(), work, scratch_len, |job, targets, scratch| {
            self.pull_group([job / self.key.dims()[1], job % self.key.dims()[1]], cotangent, targets, scratch)
        })?;
        Ok(gradients.map(Heads::into_array))
    }

    fn pull_group<T: Gemm>(&self, at: [usize; 2], cotangent: &Array, targets: &mut Targets<T>, mut scratch: &mut [T]) {
        let Extent { group, queries, keys, key_width, value_width, .. } = self.extent();
        let key = gathered(head::<T>(self.key, at), take(&mut scratch, keys * key_width));
        let key_columns = gathered(key.transposed(), take(&mut scratch, keys * key_width));
        let value_columns = gathered(head(self.value, at).transposed(), take(&mut scratch, keys * value_width));
        let (of_key, of_value) = (take(&mut scratch, keys * key_width), take(&mut scratch, keys * value_width));
        of_key.fill(T::ZERO);
        of_value.fill(T::ZERO);

        for (member, of_query) in targets.queries.iter_mut().enumerate() {
            let at = [at[0], at[1] * group + member];
            for (rows, seen) in self.blocks() {
                let (height, mut scratch) = (rows.len(), &mut *scratch);
                let mut block = |array, width| {
                    gathered(head(array, at).block(rows.clone(), 0..width), take(&mut scratch, height * width))
                };
                let (query, given) = (block(self.query, key_width), block(cotangent, value_width));
                let (weights, slopes) = (take(&mut scratch, height * seen), take(&mut scratch, height * seen));

                let product = |out: &mut [T], left, right: Mat<T>, depth| {
                    gemm(MatMut::new(out, height, seen), Write::Overwrite, left, right.block(0..depth, 0..seen))
                };
                product(weights, query, key_columns, key_width);
                self.weigh(at, rows.clone(), weights);
                product(slopes, given, value_columns, value_width);
                let of_scores = targets.scores.as_mut().map(|all| &mut all[(member * queries + rows.start) * keys..]);
                self.pull_scores(weights, slopes, seen, of_scores);

                let [weights, slopes] = [&*weights, &*slopes].map(|block| Mat::new(block, height, seen, seen, 1));
                gemm(of_query.some_rows(rows), Write::Overwrite, slopes, key.block(0..seen, 0..key_width));
                gemm(MatMut::new(of_key, seen, key_width), Write::Add, slopes.transposed(), query);
                gemm(MatMut::new(of_value, seen, value_width), Write::Add, weights.transposed(), given);
            }
        }
        targets.key.copy_from(of_key);
        targets.value.copy_from(of_value);
    }
}

/// Where one job writes its gradients.
struct Targets<'a, T> {
    queries: Vec<MatMut<'a, T>>,
    key: MatMut<'a, T>,
    value: MatMut<'a, T>,
    scores: Option<&'a mut [T]>,
}
