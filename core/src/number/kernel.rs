//! A formula compiled to vectorised loops.

use super::expr::definition;
use super::lower::Lowered;
use super::machine::Lanes;
use super::{Builtins, Formula, Program, Real, Step};
use crate::Result;
use crate::device::cpu::math::Lane;
use crate::device::cpu::simd::{self, Vectorized, Width};
use crate::device::{Array, DType, Dims, Entry, cpu, kernels};
use std::marker::PhantomData;
use std::sync::{LazyLock, OnceLock};

type Loop<T> = fn(&[&[T]], &mut [&mut [T]]);

/// A formula with its type erased.
pub struct Pointwise {
    pub(crate) name: &'static str,
    pub(crate) slopes: LazyLock<Program>,
    pub(crate) definition: fn() -> (Vec<Step>, usize),
    /// Its place in the table. A user's formula has none.
    pub(super) entry: Option<Entry>,
    pub(super) for_gpu: OnceLock<Lowered>,
    cost: usize,
    value: (Loop<f32>, Loop<f64>),
    value_and_slope: Option<(Loop<f32>, Loop<f64>)>,
    gradients: (Loop<f32>, Loop<f64>),
}

impl Pointwise {
    /// `COST` is the work per element, in additions. It decides when threads and wider vectors pay.
    pub(super) const fn new<F: Formula<N>, const N: usize, const COST: usize>(
        name: &'static str,
        entry: Entry,
    ) -> Pointwise {
        Pointwise {
            entry: Some(entry),
            for_gpu: OnceLock::new(),
            name,
            cost: COST,
            slopes: LazyLock::new(Program::of_slopes::<F, N>),
            definition: definition::<F, N>,
            value: (value::<F, _, N, COST>, value::<F, _, N, COST>),
            value_and_slope: None,
            gradients: (gradients::<F, _, N, COST>, gradients::<F, _, N, COST>),
        }
    }

    /// The same for a user's formula, which may be long.
    pub const fn interleaved<F: Formula<N>, const N: usize>(name: &'static str, cost: usize) -> Pointwise {
        use super::interleaved::{gradients, value, value_and_slope};
        /// Past this cost, computing the formula again is slower than storing its slope.
        const WORTH_KEEPING: usize = 16;
        Pointwise {
            entry: None,
            for_gpu: OnceLock::new(),
            name,
            cost,
            slopes: LazyLock::new(Program::of_slopes::<F, N>),
            definition: definition::<F, N>,
            value: (value::<F, _, N>, value::<F, _, N>),
            value_and_slope: match N == 1 && cost >= WORTH_KEEPING {
                true => Some((value_and_slope::<F, _, N>, value_and_slope::<F, _, N>)),
                false => None,
            },
            gradients: (gradients::<F, _, N>, gradients::<F, _, N>),
        }
    }

    pub(crate) fn keeps_slope(&self) -> bool {
        self.value_and_slope.is_some()
    }

    /// Fills the first output with the formula's value, and the second, if there is one, with its slope.
    #[inline]
    pub(crate) fn value(&'static self, dims: Dims, inputs: &[&Array], outputs: &mut [Option<Array>; 2]) -> Result<()> {
        match self.value_and_slope.filter(|_| outputs[1].is_some()) {
            _ if !inputs[0].device().is_cpu() => {
                return kernels::map(&self.lowered().value, dims, inputs, &outputs[..1]);
            }
            Some(loops) => self.run(loops, dims, inputs, outputs),
            None => self.run(self.value, dims, inputs, &mut outputs[..1]),
        }
        Ok(())
    }

    /// Fills each output with one input's gradient, in a single pass. `operands` are the inputs, the value and the
    /// cotangent.
    #[inline]
    pub(crate) fn gradients(
        &'static self,
        dims: Dims,
        operands: &[&Array],
        outputs: &mut [Option<Array>],
    ) -> Result<()> {
        if !operands[0].device().is_cpu() {
            return kernels::map(&self.lowered().gradients, dims, operands, outputs);
        }
        self.run(self.gradients, dims, operands, outputs);
        Ok(())
    }

    fn run(&self, loops: (Loop<f32>, Loop<f64>), dims: Dims, inputs: &[&Array], outputs: &mut [Option<Array>]) {
        match inputs[0].dtype() {
            DType::F32 => cpu::for_each_element(dims, inputs, outputs, self.cost, &loops.0),
            DType::F64 => cpu::for_each_element(dims, inputs, outputs, self.cost, &loops.1),
            other => unreachable!("{} has no kernel for {other}", self.name),
        }
    }
}

/// The cheapest formulas wait for memory, and the dearest call the standard library for each element.
const fn width_for(cost: usize) -> Width {
    match cost {
        ..=2 => Width::Medium,
        3..16 => Width::Wide,
        _ => Width::Narrow,
    }
}

/// Slices of one length, which spares the loop its bounds checks.
#[inline(always)]
fn trimmed<'a, T, const N: usize>(slices: &[&'a [T]], len: usize) -> [&'a [T]; N] {
    let mut trimmed = [&slices[0][..len]; N];
    for n in 1..N {
        trimmed[n] = &slices[n][..len];
    }
    trimmed
}

/// The same for outputs.
#[inline(always)]
fn trimmed_mut<'a, T, const N: usize>(slices: &'a mut [&mut [T]], len: usize) -> [&'a mut [T]; N] {
    let slices: &mut [_; N] = slices.try_into().expect("there is an output for each input");
    slices.each_mut().map(
        #[inline(always)]
        |slice| &mut slice[..len],
    )
}

#[inline(always)]
fn lanes_at<T: Lane, const FMA: bool, const N: usize>(slices: &[&[T]; N], i: usize) -> [Lanes<T, FMA>; N] {
    let mut lanes = [Lanes(T::ZERO); N];
    for n in 0..N {
        lanes[n].0 = slices[n][i];
    }
    lanes
}

struct Value<'a, F, T, const N: usize, const COST: usize>(&'a [&'a [T]], &'a mut [T], PhantomData<F>);

#[allow(clippy::needless_range_loop)]
impl<F: Formula<N>, T: Lane + Builtins, const N: usize, const COST: usize> Vectorized for Value<'_, F, T, N, COST> {
    type Output = ();
    const WIDEST: Width = width_for(COST);
    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let (len, out) = (self.1.len(), self.1);
        let inputs = trimmed::<T, N>(self.0, len);
        for i in 0..len {
            out[i] = F::value(lanes_at::<T, FMA, N>(&inputs, i)).0;
        }
    }
}

fn value<F: Formula<N>, T: Lane + Builtins, const N: usize, const COST: usize>(
    inputs: &[&[T]],
    outputs: &mut [&mut [T]],
) {
    simd::dispatch(Value::<F, T, N, COST>(inputs, outputs[0], PhantomData));
}

struct Gradients<'a, 'b, F, T, const N: usize, const COST: usize>(&'a [&'a [T]], &'a mut [&'b mut [T]], PhantomData<F>);

#[allow(clippy::needless_range_loop)]
impl<F: Formula<N>, T: Lane + Builtins, const N: usize, const COST: usize> Vectorized
    for Gradients<'_, '_, F, T, N, COST>
{
    type Output = ();
    const WIDEST: Width = width_for(COST);
    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let len = self.1[0].len();
        let (inputs, [value, cotangent]) = (trimmed::<T, N>(self.0, len), trimmed(&self.0[N..], len));
        let outputs = trimmed_mut::<T, N>(self.1, len);
        for i in 0..len {
            let slopes = F::slopes(lanes_at::<T, FMA, N>(&inputs, i), Lanes(value[i]));
            for n in 0..N {
                outputs[n][i] = Lanes(cotangent[i]).chain(slopes[n]).0;
            }
        }
    }
}

fn gradients<F: Formula<N>, T: Lane + Builtins, const N: usize, const COST: usize>(
    operands: &[&[T]],
    outputs: &mut [&mut [T]],
) {
    simd::dispatch(Gradients::<F, T, N, COST>(operands, outputs, PhantomData));
}

#[cfg(test)]
mod tests {
    use super::super::table;
    use super::*;
    use std::cell::OnceCell;

    #[test]
    fn every_path_gives_each_op_the_baselines_values_and_gradients() {
        let dims = Dims::from([77]);
        for (op, dtype) in table::all().into_iter().flat_map(|op| [(op, DType::F32), (op, DType::F64)]) {
            let wave = |phase| Array::from_fn(dims, |i| 3.0 * (i as f64 * 0.7 + phase as f64).sin()).unwrap();
            let arity = op.slopes.slopes.len();
            let operands: Vec<_> = (0..arity + 2).map(|phase| cpu::cast(&wave(phase), dtype).unwrap()).collect();
            let (operands, baseline) = (Vec::from_iter(&operands), OnceCell::new());
            simd::for_each_path(|| {
                let fresh = || Array::stale(dtype, dims).ok();
                let (mut value, mut gradients) = ([fresh(), None], Vec::from_iter((0..arity).map(|_| fresh())));
                op.value(dims, &operands[..arity], &mut value).unwrap();
                op.gradients(dims, &operands, &mut gradients).unwrap();
                let results = value.iter().chain(&gradients).flatten();
                let found: Vec<f64> = results.flat_map(|x| cpu::to_vec(&cpu::cast(x, DType::F64).unwrap())).collect();
                let limit = if dtype == DType::F32 { 1e-5 } else { 1e-13 };
                for (&a, &b) in found.iter().zip(baseline.get_or_init(|| found.clone())) {
                    let agree = a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= limit * b.abs().max(1.0);
                    assert!(agree, "{} in {dtype} gives {a} and {b}", op.name);
                }
            });
        }
    }
}
