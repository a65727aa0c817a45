//! The two passes whose result is an image: the convolution, and its transpose, which is the gradient of its input.
//!
//! Vectors run along the positions of a patch and weights are read where they lie, so any channel count is fast.

use super::super::gemm::indirect::{Indirect, Start, Terms, lanes, tile_rows};
use super::super::gemm::{Gemm, MatMut};
use super::canvas::{Canvas, Grid, Patch, Side, copy_block};
use super::{for_each_with_scratch, task_count, too_wide};
use crate::Result;
use crate::device::{Convolution, Element, Sweep};

/// The sums of one tile's rows over this many positions stay in the first-level cache until they are copied out.
const MOST_POSITIONS: usize = 1024;

/// One axis of the result. A transposed stride deals the positions out in phases, each with its own taps.
struct Target {
    len: usize,
    step: usize,
    /// The phase that each tap adds to.
    taps: Vec<usize>,
}

pub(super) struct Pass {
    canvas: Canvas,
    targets: [Target; 2],
    /// The first cell of each phase of the result, and the terms of its sums.
    phases: Vec<([usize; 2], Terms)>,
    /// The channels of one group, in the source and in the result.
    channels: [usize; 2],
    tasks: usize,
}

impl Pass {
    pub fn forward<T>(sizes: &Convolution) -> Result<Pass> {
        let sides = sizes.axes.map(|axis| Side::new(axis.input, axis.output, axis.stride, axis.taps()));
        let targets = sizes.axes.map(|axis| Target { len: axis.output, step: 1, taps: vec![0; axis.kernel] });
        Pass::new::<T>(sides, targets, [sizes.inputs, sizes.outputs], sizes)
    }

    pub fn transposed<T>(sizes: &Convolution) -> Result<Pass> {
        let side = |axis: Sweep| {
            let taps = axis.taps().map(move |tap| -tap.div_euclid(axis.stride as isize));
            Side::new(axis.output, axis.input.div_ceil(axis.stride), 1, taps)
        };
        let target = |axis: Sweep| {
            let taps = axis.taps().map(|tap| tap.rem_euclid(axis.stride as isize) as usize).collect();
            Target { len: axis.input, step: axis.stride, taps }
        };
        Pass::new::<T>(sizes.axes.map(side), sizes.axes.map(target), [sizes.outputs, sizes.inputs], sizes)
    }

    fn new<T>(sides: [Side; 2], targets: [Target; 2], channels: [usize; 2], sizes: &Convolution) -> Result<Pass> {
        let tasks = task_count(sizes);
        let canvas = Canvas::new::<T>(sides, channels[0], MOST_POSITIONS, tasks / (sizes.batch * sizes.groups))?;
        let [rows, columns] = &targets;
        let (height, width) = (rows.taps.len(), columns.taps.len());
        let mut phases = Vec::new();
        for top in 0..rows.step.min(rows.len) {
            for left in 0..columns.step.min(columns.len) {
                let all = (0..height).flat_map(|row| (0..width).map(move |column| [row, column]));
                let taps: Vec<_> =
                    all.filter(|&[row, column]| [rows.taps[row], columns.taps[column]] == [top, left]).collect();
                let term = |channel, tap: [usize; 2]| {
                    [(channel * height + tap[0]) * width + tap[1], canvas.offset(channel, tap)]
                };
                let terms = (0..channels[0]).flat_map(|channel| taps.iter().map(move |&tap| term(channel, tap)));
                phases.push(([top, left], Terms::new(terms).ok_or_else(too_wide)?));
            }
        }
        Ok(Pass { canvas, targets, phases, channels, tasks })
    }

    /// `weight` holds a row for each channel of the result. A task takes a band of rows, or all, from a run of its planes.
    pub fn run<T: Gemm + Element>(&self, source: &[T], weight: &[T], bias: Option<&[T]>, out: &mut [T]) -> Result<()> {
        let Pass { canvas, targets: [rows, columns], channels: [inputs, outputs], .. } = self;
        let (plane, depth) = (rows.len * columns.len, inputs * rows.taps.len() * columns.taps.len());
        let (images, all_outputs) = (out.len() / plane / outputs, weight.len() / depth);
        let (image_len, patches) = (source.len() / images, canvas.patches());
        let weight_rows: Vec<usize> = (0..all_outputs).map(|channel| channel * depth).collect();
        // Each task copies the rows that it reads, so an image is cut into bands sooner than into runs of channels.
        let all_bands = canvas.sides[0].positions.div_ceil(canvas.patch[0]);
        let bands_per_task = all_bands.div_ceil((self.tasks / images).max(1));
        let (bands, band_len) = (
            all_bands.div_ceil(bands_per_task),
            (bands_per_task * canvas.patch[0] * rows.step).min(rows.len) * columns.len,
        );
        let per_task = match self.tasks / (2 * images * bands) {
            0 | 1 => images.div_ceil(self.tasks) * outputs,
            cuts => outputs.div_ceil(cuts),
        };
        let tallest = tile_rows(0..usize::MAX).next().map_or(0, |rows| rows.len());
        let sums_len = tallest * self.run_length::<T>(&patches[0]);

        let runs = (images * outputs).div_ceil(per_task);
        let tasks = MatMut::new(out, images * outputs, plane).grid([runs, bands], [per_task, band_len]);
        let tasks = tasks.into_iter().enumerate().collect();
        for_each_with_scratch(tasks, canvas.len + sums_len, |(task, mut out): (usize, MatMut<T>), scratch| {
            let (cells, sums) = scratch.split_at_mut(canvas.len);
            let (band, mut done) = (task % bands, 0);
            let patches = patches.chunks(patches.len() / all_bands * bands_per_task).nth(band).unwrap_or_default();
            while done < out.rows() {
                let next = task / bands * per_task + done;
                let (first, count) = (next % all_outputs, (outputs - next % outputs).min(out.rows() - done));
                for patch in patches {
                    canvas.fill(cells, &source[next / outputs * image_len..][..image_len], patch);
                    for channels in tile_rows(first..first + count) {
                        let mut planes = out.some_rows(done + channels.start - first..done + channels.end - first);
                        let start = bias.map_or(Start::Zero, |bias| Start::Bias(&bias[channels.clone()]));
                        for (phase, terms) in &self.phases {
                            let (rows, columns) = (&weight_rows[channels.clone()], self.run_length::<T>(patch));
                            Indirect { left: weight, rows, right: cells, columns, terms, depth: terms.len(), start }
                                .write(sums);
                            self.deal(&mut planes, band * band_len, sums.chunks_exact(columns), patch, *phase);
                        }
                    }
                }
                done += count;
            }
        })
    }

    /// The cells from a patch's first position to its last, in whole vectors.
    fn run_length<T: Gemm>(&self, [rows, columns]: &Patch) -> usize {
        ((rows.len() - 1) * self.canvas.pitch + columns.len()).next_multiple_of(lanes::<T>())
    }

    /// Copies each channel's sums for one phase of a patch to its plane. `planes` lacks the first `skipped` cells of each.
    fn deal<'a, T: Gemm>(
        &self,
        planes: &mut MatMut<T>,
        skipped: usize,
        sums: impl Iterator<Item = &'a [T]>,
        patch: &Patch,
        phase: [usize; 2],
    ) {
        let [rows, columns] = &self.targets;
        let first = [0, 1].map(|axis| patch[axis].start * self.targets[axis].step + phase[axis]);
        let size = [0, 1].map(|axis| {
            let Target { len, step, .. } = self.targets[axis];
            len.saturating_sub(first[axis]).div_ceil(step).min(patch[axis].len())
        });
        if size.contains(&0) {
            return;
        }
        let (to, from) =
            (Grid { row: rows.step * columns.len, column: columns.step }, Grid { row: self.canvas.pitch, column: 1 });
        for (channel, sums) in (0..planes.rows()).zip(sums) {
            copy_block(&mut planes.row(channel)[first[0] * columns.len + first[1] - skipped..], to, sums, from, size);
        }
    }
}
