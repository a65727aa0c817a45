//! A padded copy of a patch of an image, on which each tap of a kernel is a fixed offset.
//!
//! A stride is undone by giving each phase of it a plane of its own, so neighbouring outputs always read neighbouring
//! cells. The rows of a patch then form one long run, with a few unused cells between each and the next.

use super::super::math::Lane;
use super::super::threads;
use super::too_wide;
use crate::Result;
use std::ops::Range;

/// The bytes of a canvas that leave room in a second-level cache for the weights that stream past.
const CACHED_BYTES: usize = 192 << 10;
/// A patch has about this many positions at least, so that its tiles are full, whatever the cache holds.
const FEWEST_POSITIONS: usize = 128;
const LINE: usize = 16;

/// One axis of a canvas. Tap `k` of position `i` reads the source at `i * step + taps[k]`.
pub(super) struct Side {
    source: usize,
    pub positions: usize,
    step: usize,
    /// The phase that each plane holds.
    phases: Vec<usize>,
    /// The plane of each tap, and its distance from the first cell.
    taps: Vec<(usize, usize)>,
    /// Where the first cell lies in the source, in steps.
    first: isize,
    /// The largest distance.
    span: usize,
}

impl Side {
    pub fn new(source: usize, positions: usize, step: usize, taps: impl Iterator<Item = isize> + Clone) -> Side {
        let split = taps.map(|tap| (tap.rem_euclid(step as isize) as usize, tap.div_euclid(step as isize)));
        let mut phases: Vec<usize> = split.clone().map(|(phase, _)| phase).collect();
        phases.sort_unstable();
        phases.dedup();
        let first = split.clone().map(|(_, shift)| shift).min().unwrap_or(0);
        let place =
            |(phase, shift): (usize, isize)| (phases.partition_point(|&own| own < phase), shift.abs_diff(first));
        let taps: Vec<_> = split.map(place).collect();
        let span = taps.iter().map(|&(_, distance)| distance).max().unwrap_or(0);
        Side { source, positions, step, phases, taps, first, span }
    }

    /// The cells of a plane that lie inside the source, for a patch of `positions`, and the source of the first.
    fn inside(&self, phase: usize, positions: &Range<usize>) -> (Range<usize>, usize) {
        let origin = self.first + positions.start as isize;
        let available = self.source.saturating_sub(phase).div_ceil(self.step) as isize;
        let cells = (positions.len() + self.span) as isize;
        let (start, end) = ((-origin).clamp(0, cells), (available - origin).clamp(0, cells));
        (start as usize..end as usize, (origin + start).max(0) as usize * self.step + phase)
    }

    /// How many zeros at the end of a whole row can double as those at the start of the next.
    fn shared_padding(&self) -> usize {
        let (inside, _) = self.inside(0, &(0..self.positions));
        inside.start.min(self.positions + self.span - inside.end).min(self.span)
    }
}

/// The rows and columns of the positions that are computed together: whole rows, or a part of one.
pub(super) type Patch = [Range<usize>; 2];

/// The layout of a canvas: channels, each a grid of planes.
pub(super) struct Canvas {
    pub sides: [Side; 2],
    /// The rows and columns of the largest patch.
    pub patch: [usize; 2],
    /// The distance between rows.
    pub pitch: usize,
    plane: usize,
    channel: usize,
    /// The cells of the whole, with room for the last vector to run over.
    pub len: usize,
}

impl Canvas {
    /// Cuts the positions into patches of `most` at most, and fewer if the cache asks for it, or the `tasks` that
    /// share one image do.
    pub fn new<T>(sides: [Side; 2], channels: usize, most: usize, tasks: usize) -> Result<Canvas> {
        let [rows, columns] = &sides;
        let planes = rows.phases.len() * columns.phases.len();
        let most = (CACHED_BYTES / size_of::<T>() / planes / channels).clamp(FEWEST_POSITIONS, most);
        let evenly = |len: usize, most: usize| len.div_ceil(len.div_ceil(most.max(1)));
        let mut bands = rows.positions.div_ceil((most / columns.positions).max(1));
        if tasks > 1 && bands > 1 {
            // So that the threads end together.
            bands = bands.next_multiple_of(if bands > tasks { tasks } else { threads::count() });
        }
        let patch = [rows.positions.div_ceil(bands), evenly(columns.positions, most)];

        let shared = if patch[1] == columns.positions { columns.shared_padding() } else { 0 };
        let pitch = patch[1] + columns.span - shared;
        let plane = (patch[0] + rows.span).saturating_mul(pitch).saturating_add(shared);
        // An odd number of cache lines spreads the channels over all of the cache's sets.
        let channel = (plane.saturating_mul(planes).div_ceil(LINE) | 1).saturating_mul(LINE);
        let len = channel.saturating_mul(channels).saturating_add(LINE);
        u32::try_from(len).map_err(|_| too_wide())?;
        Ok(Canvas { sides, patch, pitch, plane, channel, len })
    }

    pub fn patches(&self) -> Vec<Patch> {
        let cut = |axis: usize| {
            let (len, step) = (self.sides[axis].positions, self.patch[axis]);
            (0..len).step_by(step).map(move |start| start..len.min(start + step))
        };
        cut(0).flat_map(|rows| cut(1).map(move |columns| [rows.clone(), columns])).collect()
    }

    /// The cell that the first position of a patch reads for one channel and tap.
    pub fn offset(&self, channel: usize, [row, column]: [usize; 2]) -> usize {
        let ((row_plane, down), (column_plane, across)) = (self.sides[0].taps[row], self.sides[1].taps[column]);
        let plane = row_plane * self.sides[1].phases.len() + column_plane;
        channel * self.channel + plane * self.plane + down * self.pitch + across
    }

    /// Copies what `patch` reads from `image`, which holds the canvas's channels.
    pub fn fill<T: Lane>(&self, cells: &mut [T], image: &[T], patch: &Patch) {
        let [rows, columns] = &self.sides;
        cells[..self.len].fill(T::ZERO);
        let phases = rows.phases.iter().flat_map(|&row| columns.phases.iter().map(move |&column| (row, column)));
        for (plane, (row_phase, column_phase)) in phases.enumerate() {
            let ((down, top), (across, left)) =
                (rows.inside(row_phase, &patch[0]), columns.inside(column_phase, &patch[1]));
            if down.is_empty() || across.is_empty() {
                continue;
            }
            let start = plane * self.plane + down.start * self.pitch + across.start;
            let from = Grid { row: rows.step * columns.source, column: columns.step };
            for (cells, image) in cells.chunks_mut(self.channel).zip(image.chunks_exact(rows.source * columns.source)) {
                let (to, image) = (Grid { row: self.pitch, column: 1 }, &image[top * columns.source + left..]);
                copy_block(&mut cells[start..], to, image, from, [down.len(), across.len()]);
            }
        }
    }
}

/// The distances between the rows of a block, and between its columns.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub row: usize,
    pub column: usize,
}

#[inline(always)]
pub(super) fn copy_block<T: Copy>(to: &mut [T], to_grid: Grid, from: &[T], from_grid: Grid, [rows, len]: [usize; 2]) {
    let contiguous = to_grid.column == 1 && from_grid.column == 1;
    if contiguous && to_grid.row == len && from_grid.row == len {
        return to[..rows * len].copy_from_slice(&from[..rows * len]);
    }
    for row in 0..rows {
        let (to, from) = (&mut to[row * to_grid.row..], &from[row * from_grid.row..]);
        if contiguous {
            copy_row(&mut to[..len], &from[..len]);
        } else if (to_grid.column, from_grid.column) == (1, 2) && len > 0 {
            // The usual stride, in a form that vectorises.
            to[..len - 1].iter_mut().zip(from.as_chunks::<2>().0).for_each(|(to, pair)| *to = pair[0]);
            to[len - 1] = from[2 * (len - 1)];
        } else {
            (0..len).for_each(|column| to[column * to_grid.column] = from[column * from_grid.column]);
        }
    }
}

/// Most rows are too short to pay for a call to `memcpy`. The last piece may overlap the one before.
#[inline(always)]
fn copy_row<T: Copy>(to: &mut [T], from: &[T]) {
    #[inline(always)]
    fn both_ends<T: Copy, const N: usize>(to: &mut [T], from: &[T]) {
        let last = to.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..].copy_from_slice(&from[last..]);
    }
    match to.len() {
        4..8 => both_ends::<T, 4>(to, from),
        8..16 => both_ends::<T, 8>(to, from),
        16..=32 => both_ends::<T, 16>(to, from),
        _ => to.copy_from_slice(from),
    }
}
