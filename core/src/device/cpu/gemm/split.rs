//! Splits a product across the pool.
//!
//! Only the output is cut, never the sum, and the cuts depend on the sizes and the thread count alone. So the result
//! is the same whichever thread computes which block.

use super::super::math::Lane;
use super::super::threads;
use super::Product;
use std::ops::Range;

/// The multiply-adds that make a task worth handing to another thread: a few microseconds' worth.
const TASK_WORK: usize = 1 << 17;
/// A thread takes several tasks, so that a slow core can take fewer, if each still has this many outputs and this much
/// work. Smaller ones would spend their time packing.
const LARGE_BLOCK: usize = 128 * 256;
const LONG_TASK: usize = 1 << 22;
const MOST_TURNS: usize = 8;
/// A product with fewer rows or columns than this waits for memory, and takes as long as if it had this many.
const MEMORY_BOUND: usize = 4;
/// Blocks begin at multiples of these, which are whole tiles for the kernels.
const ROW_STEP: usize = 4;
const COL_STEP: usize = 16;

#[inline]
pub(super) fn run<T: Lane>(product: &mut Product<T>, serial: fn(&mut Product<T>)) {
    let (m, k, n) = (product.a.rows, product.a.cols, product.b.cols);
    let work = (m * n).max(m.max(n) * MEMORY_BOUND).saturating_mul(k);
    if work < 2 * TASK_WORK {
        return serial(product);
    }
    let threads = threads::count();
    let turns = if threads == 1 { 1 } else { (m * n / LARGE_BLOCK).min(work / LONG_TASK) / threads };
    run_grid(product, grid(m, n, (threads * turns.clamp(1, MOST_TURNS)).min(work / TASK_WORK)), serial);
}

pub(super) fn run_grid<T: Lane>(product: &mut Product<T>, (down, across): (usize, usize), serial: fn(&mut Product<T>)) {
    let Product { ref c, write, a, b } = *product;
    threads::for_each(down * across, &|index| {
        let rows = part(c.rows, ROW_STEP, down, index / across);
        let cols = part(c.cols, COL_STEP, across, index % across);
        if rows.is_empty() || cols.is_empty() {
            return;
        }
        serial(&mut Product {
            // SAFETY: each index comes once and has its own cell of the grid.
            c: unsafe { c.block_unchecked(rows.clone(), cols.clone()) },
            write: write.columns(cols.clone()),
            a: a.block(rows, 0..a.cols),
            b: b.block(0..b.rows, cols),
        });
    });
}

/// How many blocks to cut down and across, `tasks` at most, so that the slowest is done soonest.
fn grid(m: usize, n: usize, tasks: usize) -> (usize, usize) {
    /// Reading and packing a row or column of an operand takes about as long as computing this many outputs.
    const EDGE_COST: usize = 4;
    let cost = |&(down, across): &(usize, usize)| {
        let (rows, cols) = (part(m, ROW_STEP, down, 0).len(), part(n, COL_STEP, across, 0).len());
        rows * cols + EDGE_COST * (rows + cols)
    };
    (1..=tasks).map(|down| (down, tasks / down)).min_by_key(cost).unwrap_or((1, 1))
}

/// Part `index` of `0..len` cut into `parts` at multiples of `step`. The first part is the longest.
fn part(len: usize, step: usize, parts: usize, index: usize) -> Range<usize> {
    let steps = len.div_ceil(step);
    let cut = |index: usize| ((steps / parts * index + index.min(steps % parts)) * step).min(len);
    cut(index)..cut(index + 1)
}
