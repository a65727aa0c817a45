//! The gradient of a convolution's weight.
//!
//! Here the sums run over positions, so vectors run along a panel of output channels, and each tap of each input
//! channel is a row. A group with too few channels for a panel, as in a depthwise convolution, takes dot products.
//!
//! The batch is cut into shares that the sizes and the thread count fix, and the shares are added
//! in order, so the result does not depend on which thread took which.

use super::super::gemm::indirect::{Indirect, Start, Terms, lanes, pack_rows, tile_width};
use super::super::gemm::overlay::add_overlays;
use super::super::gemm::{Gemm, Mat};
use super::super::{chunk_len, threads};
use super::canvas::{Canvas, Patch, Side};
use super::{for_each_with_scratch, task_count, too_wide};
use crate::Result;
use crate::device::{Array, Convolution, Element};
use std::ops::Range;

/// A panel of this many positions stays in the first-level cache.
const MOST_POSITIONS: usize = 256;
/// A group with this many output channels at most takes dot products, over this many positions at most.
const FEW_CHANNELS: usize = 2;
const MOST_DOTTED: usize = 2048;
/// The elements that all shares' sums may take. A larger weight is cut among the tasks instead.
const SHARED_ELEMENTS: usize = 1 << 19;

struct Plan<'a> {
    sizes: &'a Convolution,
    canvas: Canvas,
    patches: Vec<Patch>,
    /// How many images are summed at once. More than one only if an image is a single patch.
    stack: usize,
    /// The channels in a panel, and the panels in a group.
    width: usize,
    panels: usize,
    taps: Vec<usize>,
    terms: Terms,
}

pub(super) fn gradient<T: Gemm + Element>(
    sizes: &Convolution,
    input: &[T],
    output: &[T],
    weight: &mut [T],
) -> Result<()> {
    let plan = Plan::new::<T>(sizes)?;
    let (panels, panel_len) = (sizes.groups * plan.panels, plan.taps.len() * plan.width);
    let (blocks, tasks) = (sizes.batch.div_ceil(plan.stack) * plan.patches.len(), task_count(sizes));
    let per_share = blocks.div_ceil(tasks.min(SHARED_ELEMENTS / (panels * panel_len)).max(1));
    let shares = blocks.div_ceil(per_share);
    let per_task = panels.div_ceil(tasks.div_ceil(2 * shares));

    let mut sums = Array::stale(T::DTYPE, [shares, panels, panel_len].into())?;
    let mut tasks = Vec::new();
    for (share, sums) in sums.values_mut::<T>().chunks_mut(panels * panel_len).enumerate() {
        let blocks = share * per_share..blocks.min((share + 1) * per_share);
        let parts = sums.chunks_mut(per_task * panel_len).enumerate();
        tasks.extend(parts.map(|(part, sums)| (blocks.clone(), part * per_task, sums)));
    }
    let scratch_len = plan.stack * plan.canvas.len + plan.terms.len() * plan.width;
    for_each_with_scratch(tasks, scratch_len, |(blocks, first_panel, sums), scratch| {
        plan.sum(input, output, blocks, first_panel, sums, scratch);
    })?;
    plan.add_shares(sums.values(), panels * panel_len, weight);
    Ok(())
}

impl Plan<'_> {
    fn new<T: Gemm>(sizes: &Convolution) -> Result<Plan<'_>> {
        let sides = sizes.axes.map(|axis| Side::new(axis.input, axis.output, axis.stride, axis.taps()));
        let width = match sizes.outputs {
            ..=FEW_CHANNELS => 1,
            outputs => outputs.next_multiple_of(lanes::<T>()).min(tile_width::<T>()),
        };
        let canvas = Canvas::new::<T>(sides, sizes.inputs, if width == 1 { MOST_DOTTED } else { MOST_POSITIONS }, 1)?;
        let (patches, [rows, columns]) = (canvas.patches(), canvas.patch);
        let stack = if patches.len() == 1 { (MOST_POSITIONS / (rows * columns)).clamp(1, sizes.batch) } else { 1 };

        let [height, breadth] = sizes.axes.map(|axis| axis.kernel);
        let tap = |index: usize| canvas.offset(index / (height * breadth), [index / breadth % height, index % breadth]);
        let taps = (0..sizes.inputs * height * breadth).map(tap).collect();
        let cell = |index: usize| {
            index / (rows * columns) * canvas.len + index / columns % rows * canvas.pitch + index % columns
        };
        let terms =
            Terms::new((0..stack * rows * columns).map(|index| [cell(index), index * width])).ok_or_else(too_wide)?;
        Ok(Plan { sizes, canvas, patches, stack, width, panels: sizes.outputs.div_ceil(width), taps, terms })
    }

    /// Sums some blocks of the batch, each one patch of a stack of images, for the panels from `first_panel` on.
    fn sum<T: Gemm>(
        &self,
        input: &[T],
        output: &[T],
        blocks: Range<usize>,
        first_panel: usize,
        sums: &mut [T],
        scratch: &mut [T],
    ) {
        let Plan { sizes, canvas, width, terms, .. } = self;
        let [rows, columns] = sizes.axes;
        let (image_len, plane) = (sizes.inputs * rows.input * columns.input, rows.output * columns.output);
        let (cells, packed) = scratch.split_at_mut(self.stack * canvas.len);
        for block in blocks.clone() {
            let (patch, first_image) =
                (&self.patches[block % self.patches.len()], block / self.patches.len() * self.stack);
            let images = first_image..sizes.batch.min(first_image + self.stack);
            let (first_position, positions) =
                (patch[0].start * columns.output + patch[1].start, patch[0].len() * patch[1].len());

            for (panel, sums) in (first_panel..).zip(sums.chunks_exact_mut(self.taps.len() * width)) {
                let (group, channel) = (panel / self.panels, panel % self.panels * width);
                if block == blocks.start {
                    sums.fill(T::ZERO);
                }
                for (slot, image) in images.clone().map(|image| image * sizes.groups + group).enumerate() {
                    let cells = &mut cells[slot * canvas.len..];
                    if panel == first_panel || channel == 0 {
                        canvas.fill(cells, &input[image * image_len..][..image_len], patch);
                    }
                    let from = &output[(image * sizes.outputs + channel) * plane + first_position..];
                    if *width == 1 {
                        let from = Mat::new(from, patch[0].len(), patch[1].len(), columns.output, 1);
                        add_overlays(from, cells, canvas.pitch, &self.taps, sums);
                    } else {
                        let from = Mat::new(from, positions, (sizes.outputs - channel).min(*width), 1, plane);
                        pack_rows(from, &mut packed[slot * positions * width..], *width);
                    }
                }
                if *width > 1 {
                    let (depth, start) = (images.len() * positions, Start::Output);
                    Indirect { left: cells, rows: &self.taps, right: packed, columns: *width, terms, depth, start }
                        .write(sums);
                }
            }
        }
    }

    /// Adds up the shares, whose panels are `[taps, width]`, into the weight's layout.
    fn add_shares<T: Gemm>(&self, sums: &[T], share_len: usize, weight: &mut [T]) {
        /// The taps whose lines stay cached while each channel takes its turn.
        const TAPS: usize = 128;
        let (taps, outputs) = (self.taps.len(), self.sizes.outputs);
        let per_task = chunk_len(weight.len() / taps, taps * (sums.len() / share_len));
        threads::for_each_chunk(weight, per_task * taps, |task, weight| {
            for first_tap in (0..taps).step_by(TAPS) {
                for (channel, row) in (task * per_task..).zip(weight.chunks_exact_mut(taps)) {
                    let (panel, lane) = (
                        channel / outputs * self.panels + channel % outputs / self.width,
                        channel % outputs % self.width,
                    );
                    let row = &mut row[first_tap..taps.min(first_tap + TAPS)];
                    row.fill(T::ZERO);
                    for share in sums.chunks_exact(share_len) {
                        let column = share[(panel * taps + first_tap) * self.width + lane..].iter().step_by(self.width);
                        row.iter_mut().zip(column).for_each(|(sum, &part)| *sum += part);
                    }
                }
            }
        });
    }
}
