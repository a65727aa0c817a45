//! Kernels for a user's formula, which run four independent elements through each op before the next.
//!
//! A long formula is one chain of dependent instructions, longer than the CPU looks ahead, so a loop over single
//! elements waits on latency. Interleaving fills those waits.

use super::machine::Lanes;
use super::real::{Evaluate, evaluated_operators, operators, real};
use super::{Builtins, Formula, Real};
use crate::device::cpu::math::Lane;
use crate::device::cpu::simd::{self, Vectorized};
use std::marker::PhantomData;
use std::ops::{Add, Mul};

const STREAMS: usize = 4;
/// The elements of each stream in a tile: enough that the loop over them is vectorised rather than unrolled.
const WIDTH: usize = 64;

/// One element of each stream. The alignment keeps it from being passed as a packed integer, which vectorises badly.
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

#[inline(always)]
fn column<T: Lane, const FMA: bool>(tile: &Tile<T>, i: usize) -> Streams<Lanes<T, FMA>> {
    Streams([Lanes(tile[0][i]), Lanes(tile[1][i]), Lanes(tile[2][i]), Lanes(tile[3][i])])
}

pub(super) const VALUE: u8 = 0;
pub(super) const VALUE_AND_SLOPE: u8 = 1;
pub(super) const GRADIENTS: u8 = 2;

#[inline(always)]
fn set_column<T: Lane, const FMA: bool>(tile: &mut Tile<T>, i: usize, values: Streams<Lanes<T, FMA>>) {
    [tile[0][i], tile[1][i], tile[2][i], tile[3][i]] = [values.0[0].0, values.0[1].0, values.0[2].0, values.0[3].0];
}

/// One of the three jobs above. The operands are those of [`Pointwise`](super::Pointwise).
struct Tiled<'a, 'b, F, T, const N: usize, const JOB: u8>(&'a [&'a [T]], &'a mut [&'b mut [T]], PhantomData<F>);

#[allow(clippy::needless_range_loop)]
impl<F: Formula<N>, T: Lane + Builtins, const N: usize, const JOB: u8> Vectorized for Tiled<'_, '_, F, T, N, JOB> {
    type Output = ();
    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Tiled(operands, outputs, _) = self;
        let blank: Tile<T> = [[T::ZERO; WIDTH]; STREAMS];
        let (mut inputs, mut cotangent, mut value, mut results) = ([blank; N], blank, blank, [blank; N]);
        let len = outputs[0].len();
        for start in (0..len).step_by(STREAMS * WIDTH) {
            let count = (len - start).min(STREAMS * WIDTH);
            for n in 0..N {
                inputs[n].as_flattened_mut()[..count].copy_from_slice(&operands[n][start..][..count]);
            }
            if JOB == GRADIENTS {
                cotangent.as_flattened_mut()[..count].copy_from_slice(&operands[N + 1][start..][..count]);
            }
            for i in 0..WIDTH {
                let mut at = [column::<T, FMA>(&inputs[0], i); N];
                for n in 1..N {
                    at[n] = column(&inputs[n], i);
                }
                if JOB != GRADIENTS {
                    set_column(&mut value, i, F::unfolded(at));
                }
                if JOB != VALUE {
                    // A user's slopes do not read the value, so an input stands in for it.
                    let slopes = F::slopes(at, at[0]);
                    for n in 0..N {
                        let result = if JOB == GRADIENTS { column(&cotangent, i).chain(slopes[n]) } else { slopes[n] };
                        set_column(&mut results[n], i, result);
                    }
                }
            }
            let tiles = (JOB != GRADIENTS).then_some(&value).into_iter().chain(&results);
            for (output, result) in outputs.iter_mut().zip(tiles) {
                output[start..][..count].copy_from_slice(&result.as_flattened()[..count]);
            }
        }
    }
}

pub(super) fn kernel<F: Formula<N>, T: Lane + Builtins, const N: usize, const JOB: u8>(
    operands: &[&[T]],
    outputs: &mut [&mut [T]],
) {
    simd::dispatch(Tiled::<F, T, N, JOB>(operands, outputs, PhantomData));
}
