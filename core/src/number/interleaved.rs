//! Kernels for a user's formula, which run four independent elements through each op before the next.
//!
//! A long formula is one chain of dependent instructions, longer than the CPU looks ahead, so a loop over single
//! elements waits on latency. Interleaving fills those waits.

use super::machine::Lanes;
use super::real::{Evaluate, evaluated_operators, operators, real};
use super::{Builtins, Formula, Real};
use crate::device::cpu::math::Lane;
use crate::device::cpu::simd::{self, Vectorized, Width};
use std::marker::PhantomData;
use std::ops::{Add, Mul};

const STREAMS: usize = 4;
/// The elements of each stream in a tile: enough that the loop over them is vectorised rather than unrolled.
const WIDTH: usize = 64;

/// One element of each stream, whose guarded products are plain ones.
///
/// The alignment keeps it from being passed as a packed integer, which vectorises badly.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
#[repr(align(32))]
struct Streams<R>([R; STREAMS]);

impl<R: Real> Evaluate for Streams<R> {
    #[inline(always)]
    fn constant(value: f64) -> Self {
        Streams([R::of(value); STREAMS])
    }

    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    fn evaluate<F: Formula<N>, const N: usize>(inputs: [Self; N]) -> Self {
        #[inline(always)]
        fn one<F: Formula<N>, R: Real, const N: usize>(inputs: &[Streams<R>; N], stream: usize) -> R {
            let mut own = [R::of(0.0); N];
            for n in 0..N {
                own[n] = inputs[n].0[stream];
            }
            R::evaluate::<F, N>(own)
        }
        if const { F::IS_GUARDED_PRODUCT } {
            return inputs[0] * inputs[N - 1];
        }
        Streams([
            one::<F, R, N>(&inputs, 0),
            one::<F, R, N>(&inputs, 1),
            one::<F, R, N>(&inputs, 2),
            one::<F, R, N>(&inputs, 3),
        ])
    }

    fn plain(self) -> f64 {
        unreachable!("a formula reads no value: its branches are `select`")
    }
}

evaluated_operators!([R: Real] Streams<R>);
operators!([R: Real] Streams<R>);
real!([R: Real] Streams<R>);

type Tile<T> = [[T; WIDTH]; STREAMS];
const TILE: usize = STREAMS * WIDTH;

#[inline(always)]
fn column<T: Lane, const FMA: bool>(tile: &Tile<T>, i: usize) -> Streams<Lanes<T, FMA>> {
    Streams([Lanes(tile[0][i]), Lanes(tile[1][i]), Lanes(tile[2][i]), Lanes(tile[3][i])])
}

#[inline(always)]
fn set_column<T: Lane, const FMA: bool>(tile: &mut Tile<T>, i: usize, values: Streams<Lanes<T, FMA>>) {
    [tile[0][i], tile[1][i], tile[2][i], tile[3][i]] = [values.0[0].0, values.0[1].0, values.0[2].0, values.0[3].0];
}

/// One tile of each input, and where its results go.
struct Tiles<'a, T, const N: usize> {
    inputs: [&'a Tile<T>; N],
    value: &'a mut Tile<T>,
    slopes: [&'a mut Tile<T>; N],
}

/// Computes the value, and the slopes with plain products if `SLOPES`.
struct Interleaved<'a, 'b, F, T, const N: usize, const SLOPES: bool>(&'a mut Tiles<'b, T, N>, PhantomData<F>);

#[allow(clippy::needless_range_loop)]
impl<F: Formula<N>, T: Lane + Builtins, const N: usize, const SLOPES: bool> Vectorized
    for Interleaved<'_, '_, F, T, N, SLOPES>
{
    type Output = ();
    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let (inputs, value, results) = self.0.reborrowed();
        for i in 0..WIDTH {
            let mut at = [column::<T, FMA>(inputs[0], i); N];
            for n in 1..N {
                at[n] = column(inputs[n], i);
            }
            set_column(value, i, F::unfolded(at));
            if SLOPES {
                // A user's slopes do not read the value, so an input stands in for it.
                let slopes = F::slopes(at, at[0]);
                for n in 0..N {
                    set_column(results[n], i, slopes[n]);
                }
            }
        }
    }
}

/// Computes the slopes with products in which a zero absorbs what is infinite or NaN.
struct Guarded<'a, 'b, F, T, const N: usize>(&'a mut Tiles<'b, T, N>, PhantomData<F>);

#[allow(clippy::needless_range_loop)]
impl<F: Formula<N>, T: Lane + Builtins, const N: usize> Vectorized for Guarded<'_, '_, F, T, N> {
    type Output = ();
    const WIDEST: Width = Width::Medium;
    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let (inputs, _, results) = self.0.reborrowed();
        for i in 0..TILE {
            let mut at = [Lanes::<T, FMA>(T::ZERO); N];
            for n in 0..N {
                at[n].0 = inputs[n].as_flattened()[i];
            }
            let slopes = F::slopes(at, at[0]);
            for n in 0..N {
                results[n].as_flattened_mut()[i] = slopes[n].0;
            }
        }
    }
}

impl<T: Lane + Builtins, const N: usize> Tiles<'_, T, N> {
    /// As locals, which a store cannot change.
    #[inline(always)]
    fn reborrowed(&mut self) -> ([&Tile<T>; N], &mut Tile<T>, [&mut Tile<T>; N]) {
        (self.inputs, self.value, self.slopes.each_mut().map(|tile| &mut **tile))
    }

    fn value_alone<F: Formula<N>>(&mut self) {
        simd::dispatch(Interleaved::<F, T, N, false>(self, PhantomData));
    }

    /// The guards cost as much as the formula, and matter only where plain products give a NaN.
    fn value_and_slopes<F: Formula<N>>(&mut self) {
        simd::dispatch(Interleaved::<F, T, N, true>(self, PhantomData));
        if self.slopes.iter().any(|tile| has_nan(tile)) {
            simd::dispatch(Guarded::<F, T, N>(self, PhantomData));
        }
    }
}

fn has_nan<T: Lane>(tile: &Tile<T>) -> bool {
    simd::vectorized(
        #[inline(always)]
        || tile.as_flattened().iter().fold(false, |found, x| found | x.is_nan()),
    )
}

fn whole<T: Lane>(values: &mut [T]) -> &mut Tile<T> {
    bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(values))
}

/// Runs `compute` on each tile, where it lies. With a cotangent, the outputs are its products with the slopes.
/// Without, they are the value and any slopes.
fn in_tiles<T: Lane + Builtins, const N: usize>(
    inputs: &[&[T]],
    cotangent: Option<&[T]>,
    outputs: &mut [&mut [T]],
    compute: fn(&mut Tiles<'_, T, N>),
) {
    let blank: Tile<T> = [[T::ZERO; WIDTH]; STREAMS];
    let (mut padded, mut spare_value, mut spare_slopes) = ([blank; N], blank, [blank; N]);
    let (len, first_slope) = (outputs[0].len(), usize::from(cotangent.is_none()));
    for start in (0..len).step_by(TILE) {
        let range = start..len.min(start + TILE);
        if range.len() == TILE {
            let mut tiles = outputs.iter_mut().map(|output| whole(&mut output[range.clone()]));
            let value = cotangent.is_none().then(|| tiles.next()).flatten().unwrap_or(&mut spare_value);
            let slopes = spare_slopes.each_mut().map(|spare| tiles.next().unwrap_or(spare));
            let inputs = std::array::from_fn(|n| bytemuck::from_bytes(bytemuck::cast_slice(&inputs[n][range.clone()])));
            compute(&mut Tiles { inputs, value, slopes });
        } else {
            for (tile, input) in padded.iter_mut().zip(inputs) {
                // Zeros could give a NaN that no element does.
                *tile = [[input[start]; WIDTH]; STREAMS];
                tile.as_flattened_mut()[..range.len()].copy_from_slice(&input[range.clone()]);
            }
            compute(&mut Tiles { inputs: padded.each_ref(), value: &mut spare_value, slopes: spare_slopes.each_mut() });
            let results = [&spare_value].into_iter().take(first_slope).chain(&spare_slopes);
            for (output, result) in outputs.iter_mut().zip(results) {
                output[range.clone()].copy_from_slice(&result.as_flattened()[..range.len()]);
            }
        }
        for (output, cotangent) in outputs.iter_mut().zip(cotangent.iter().cycle()) {
            let pairs = output[range.clone()].iter_mut().zip(&cotangent[start..]);
            simd::vectorized(
                #[inline(always)]
                || pairs.for_each(|(slope, &given)| *slope = Lanes::<T, false>(given).chain(Lanes(*slope)).0),
            );
        }
    }
}

// The operands of these three are those of [`Pointwise`](super::Pointwise).
pub(super) fn value<F: Formula<N>, T: Lane + Builtins, const N: usize>(inputs: &[&[T]], outputs: &mut [&mut [T]]) {
    in_tiles::<T, N>(inputs, None, outputs, |tiles| tiles.value_alone::<F>());
}

pub(super) fn value_and_slope<F: Formula<N>, T: Lane + Builtins, const N: usize>(
    inputs: &[&[T]],
    outputs: &mut [&mut [T]],
) {
    in_tiles::<T, N>(inputs, None, outputs, |tiles| tiles.value_and_slopes::<F>());
}

pub(super) fn gradients<F: Formula<N>, T: Lane + Builtins, const N: usize>(
    operands: &[&[T]],
    outputs: &mut [&mut [T]],
) {
    in_tiles::<T, N>(operands, Some(operands[N + 1]), outputs, |tiles| tiles.value_and_slopes::<F>());
}
