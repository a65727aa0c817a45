//! The optimisers' updates, each one pass over a parameter, its gradient and its state.
//!
//! Running averages of a gradient that has died out decay through the denormals, where a CPU is many times slower.
//! So values are flushed to zero a little above that range, far below anything that could move a parameter.

use super::math::{Lane, at_least_or_zero, flushed};
use super::simd::{Vectorized, Width};
use super::strided::TILE;
use super::{chunk_len, simd, threads};
use crate::Result;
use crate::device::{AdamStep, Array, RmsPropStep, SgdStep, with_float};

/// Whether the path has a fused multiply-add. A closure cannot be generic over that, but it folds once inlined.
#[derive(Clone, Copy)]
struct Fma(bool);

impl Fma {
    #[inline(always)]
    fn mul_add<T: Lane>(self, x: T, factor: T, term: T) -> T {
        if self.0 { x.mul_add::<true>(factor, term) } else { x * factor + term }
    }
}

/// The square of a value, or zero if a thousandth of that would be denormal.
#[inline(always)]
fn square<T: Lane>(x: T) -> T {
    let x = at_least_or_zero(x, [4e-18, 1e-150]);
    x * x
}

/// The next running average of squares.
#[inline(always)]
fn mean_square<T: Lane>(fma: Fma, old: T, gradient: T, keep: T, take: T) -> T {
    fma.mul_add(square(gradient), take, at_least_or_zero(old, [2e-38, 1e-305]) * keep)
}

/// The gradient with weight decay. With none, an infinite parameter does not make it NaN.
#[inline(always)]
fn decayed<T: Lane>(gradient: T, param: T, decay: T) -> T {
    flushed(if decay == T::ZERO { gradient } else { gradient + decay * flushed(param) })
}

pub(crate) fn sgd(param: &mut Array, gradient: &Array, state: &mut [&mut Array], step: &SgdStep) -> Result<()> {
    with_float!(param.dtype(), T => {
        let [rate, momentum, decay] = [step.rate, step.momentum, step.weight_decay].map(T::from_f64);
        let nesterov = step.nesterov;
        if state.is_empty() {
            return run(param, gradient, state, #[inline(always)] move |_, p: T, g, []| (p - rate * decayed(g, p, decay), []));
        }
        run(param, gradient, state, #[inline(always)] move |_, p: T, g, [buffer]| {
            let g = decayed(g, p, decay);
            let buffer = flushed(buffer * momentum + g);
            (p - rate * if nesterov { g + momentum * buffer } else { buffer }, [buffer])
        })
    })
}

pub(crate) fn adam(param: &mut Array, gradient: &Array, state: &mut [&mut Array], step: &AdamStep) -> Result<()> {
    let &AdamStep { step_size, spread, betas: (beta1, beta2), eps, weight_decay, shrink } = step;
    with_float!(param.dtype(), T => {
        let [step_size, spread, take1, keep2, take2, eps, decay, shrink] =
            [step_size, spread, 1.0 - beta1, beta2, 1.0 - beta2, eps, weight_decay, shrink].map(T::from_f64);
        run(param, gradient, state, #[inline(always)] move |fma, p: T, g, [mean, squares]| {
            let g = decayed(g, p, decay);
            let (mean, squares) = (flushed(fma.mul_add(g - mean, take1, mean)), mean_square(fma, squares, g, keep2, take2));
            (fma.mul_add(p, shrink, -(step_size * mean / fma.mul_add(squares.sqrt(), spread, eps))), [mean, squares])
        })
    })
}

pub(crate) fn rms_prop(
    param: &mut Array,
    gradient: &Array,
    state: &mut [&mut Array],
    step: &RmsPropStep,
) -> Result<()> {
    with_float!(param.dtype(), T => {
        let [rate, keep, take, eps, momentum, decay] =
            [step.rate, step.alpha, 1.0 - step.alpha, step.eps, step.momentum, step.weight_decay].map(T::from_f64);
        macro_rules! with_state {
            ($($mean:ident)?; $($buffer:ident)?) => {
                run(param, gradient, state, #[inline(always)] move |fma, p: T, g, [squares $(, $mean)? $(, $buffer)?]| {
                    let g = decayed(g, p, decay);
                    let squares = mean_square(fma, squares, g, keep, take);
                    $(let $mean = flushed($mean + (g - $mean) * take);)?
                    // Rounding can take a variance just below zero.
                    let variance = squares $(- square($mean))?;
                    let direction = g / (if variance < T::ZERO { T::ZERO } else { variance }.sqrt() + eps);
                    $(let $buffer = flushed($buffer * momentum + direction);)?
                    let change = [$($buffer,)? direction][0];
                    (p - rate * change, [squares $(, $mean)? $(, $buffer)?])
                })
            };
        }
        match (step.centered, step.momentum > 0.0) {
            (false, false) => with_state!(;),
            (false, true) => with_state!(; buffer),
            (true, false) => with_state!(mean;),
            (true, true) => with_state!(mean; buffer),
        }
    })
}

/// Applies `update` to each element. It writes in place unless another tensor shares the storage.
fn run<T: Lane, const N: usize>(
    param: &mut Array,
    gradient: &Array,
    state: &mut [&mut Array],
    update: impl Fn(Fma, T, T, [T; N]) -> (T, [T; N]) + Copy + Sync,
) -> Result<()> {
    /// Roughly, in additions.
    const COST: usize = 8;
    let copy;
    let gradient = match gradient.as_slice() {
        Some(values) => values,
        None => {
            copy = gradient.contiguous()?;
            copy.values()
        }
    };
    param.make_writable_with(state)?;
    let state: &mut [&mut Array; N] = state.try_into().expect("the rule names the state that its kernel takes");
    let (mut param, mut state) = (param.values_mut::<T>(), state.each_mut().map(|array| array.values_mut::<T>()));
    let part = |(param, gradient, state)| simd::dispatch(Sweep { param, gradient, state, update });
    let chunk = chunk_len(gradient.len(), COST).next_multiple_of(TILE);
    if gradient.len() <= chunk {
        part((param, gradient, state));
        return Ok(());
    }
    let parts = gradient.chunks(chunk).map(|gradient| {
        let front = ..gradient.len();
        let sizes = "a parameter, its gradient and its state have one size";
        let state = state.each_mut().map(|rest| rest.split_off_mut(front).expect(sizes));
        (param.split_off_mut(front).expect(sizes), gradient, state)
    });
    threads::for_each_item(parts.collect(), part);
    Ok(())
}

struct Sweep<'a, T, F, const N: usize> {
    param: &'a mut [T],
    gradient: &'a [T],
    state: [&'a mut [T]; N],
    update: F,
}

impl<T: Lane, F: Fn(Fma, T, T, [T; N]) -> (T, [T; N]), const N: usize> Vectorized for Sweep<'_, T, F, N> {
    type Output = ();
    const WIDEST: Width = Width::Medium;

    #[inline(always)]
    #[allow(clippy::needless_range_loop)] // Plain indices vectorise, and cost a debug build no calls.
    fn run<const FMA: bool>(self) {
        let Sweep { param, gradient, state, update } = self;
        let len = param.len();
        for k in 0..N {
            assert!(state[k].len() == len);
        }
        assert!(gradient.len() == len);
        for i in 0..len {
            let mut own = [T::ZERO; N];
            for k in 0..N {
                own[k] = state[k][i];
            }
            (param[i], own) = update(Fma(FMA), param[i], gradient[i], own);
            for k in 0..N {
                state[k][i] = own[k];
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adam_follows_its_formula_on_every_path() {
        let step =
            AdamStep { step_size: 0.1, spread: 2.0, betas: (0.9, 0.99), eps: 1e-3, weight_decay: 0.5, shrink: 0.8 };
        let wave = |phase: f64| Array::from_fn([37].into(), |i| 1.5 + (i as f64 + phase).sin()).unwrap();
        let [p, g, m, v] = [0.0, 1.0, 2.0, 3.0].map(wave);
        simd::for_each_path(|| {
            let (mut param, mut mean, mut squares) = (p.clone(), m.clone(), v.clone());
            adam(&mut param, &g, &mut [&mut mean, &mut squares], &step).unwrap();
            for i in 0..37 {
                let [p, g, m, v, param, mean, squares] =
                    [&p, &g, &m, &v, &param, &mean, &squares].map(|array| array.values::<f64>()[i]);
                let g = g + 0.5 * p;
                let (m, v) = (0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g * g);
                let errors = [mean - m, squares - v, param - (0.8 * p - 0.1 * m / (2.0 * v.sqrt() + 1e-3))];
                assert!(errors.iter().all(|error| error.abs() < 1e-14), "{errors:?}");
            }
        });
    }
}
