//! The arithmetic that the shaders do for themselves, held to the CPU's element by element.

use crate::{Flat, gpu, on_both};
use shapegrad::prelude::*;
use shapegrad::{AnyTensor, DType, Rotary, bf16, f16};

fn random_bits(rng: &mut Rng) -> u64 {
    (0..4).fold(0, |bits, _| bits << 16 | rng.below(1 << 16) as u64)
}

/// Special values, then ordinary ones, and then some of every size that `f32` has.
fn samples(rng: &mut Rng) -> Vec<f64> {
    let special =
        [0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 8.0, 80.0, 88.5, 700.0, 1e-20, 1e6, 1e20, f64::INFINITY, f64::NAN];
    let mut sizes = special.to_vec();
    sizes.extend((0..300).map(|_| 4.0 * rng.uniform()));
    sizes.extend((0..200).map(|_| (160.0 * rng.uniform() - 80.0).exp()));
    sizes.into_iter().flat_map(|size| [size, -size]).collect()
}

/// The samples, beside each pair of the special ones.
fn pairs() -> [Vec<f64>; 2] {
    let rng = &mut Rng::new(0);
    let (mut xs, mut ys) = (samples(rng), samples(rng));
    ys.rotate_left(101);
    let special = xs[..32].to_vec();
    xs.extend(special.iter().flat_map(|&x| [x; 32]));
    ys.extend(special.repeat(32));
    [xs, ys]
}

/// The CPU's `f64` result, once rounded, is the right one. The error may be so many times the type's epsilon.
fn check<E: Float>(
    name: &str,
    epsilons: fn(f64) -> f64,
    op: fn(&Flat<E>, &Flat<E>) -> Flat<E>,
    exact: fn(f64, f64) -> f64,
) -> Vec<String> {
    let (epsilon, least) = if E::DTYPE == DType::F64 {
        (f64::EPSILON, f64::MIN_POSITIVE)
    } else {
        (f32::EPSILON.into(), f32::MIN_POSITIVE.into())
    };
    let [x, y] = pairs().map(|values| Flat::from_vec(values).unwrap().cast::<E>());
    let [xs, ys, found] = [&x, &y, &op(&x, &y)].map(|tensor| tensor.cast::<f64>().to_vec());
    let faults = xs.into_iter().zip(ys).zip(found).filter_map(|((x, y), found)| {
        let expected = if E::DTYPE == DType::F64 { exact(x, y) } else { (exact(x, y) as f32).into() };
        // A GPU may flush a subnormal result to zero.
        let is_near =
            expected.is_finite() && (found - expected).abs() <= (epsilons(y) * epsilon * expected.abs()).max(least);
        let agree = found == expected || is_near || (found.is_nan() && expected.is_nan());
        (!agree).then(|| format!("{name}({x:e}, {y:e}) in {} is {found:e}, not {expected:e}", E::DTYPE))
    });
    faults.take(3).collect()
}

macro_rules! functions {
    ($($name:ident($x:ident, $y:ident) within $epsilons:expr => $body:expr;)*) => {$(
        #[test]
        #[allow(unused_variables, unstable_name_collisions)]
        fn $name() {
            #[differentiable(pointwise)]
            fn function($x: f64, $y: f64) -> f64 {
                $body
            }
            let mut faults = check::<f32>(stringify!($name), |$y| $epsilons, |x, y| (x, y).map::<function>(), function);
            if gpu().has_f64() {
                faults.extend(check::<f64>(stringify!($name), |$y| $epsilons, |x, y| (x, y).map::<function>(), function));
            }
            assert!(faults.is_empty(), "{}", faults.join("\n"));
        }
    )*};
}
functions! {
    exp(x, y) within 4.0 => x.exp();
    exp2(x, y) within 4.0 => x.exp2();
    exp_m1(x, y) within 4.0 => x.exp_m1();
    ln(x, y) within 4.0 => x.ln();
    ln_1p(x, y) within 4.0 => x.ln_1p();
    log2(x, y) within 4.0 => x.log2();
    log10(x, y) within 4.0 => x.log10();
    powf(x, y) within 4.0 + y.abs() => x.powf(y);
    sqrt(x, y) within 4.0 => x.sqrt();
    cbrt(x, y) within 4.0 => x.cbrt();
    hypot(x, y) within 4.0 => x.hypot(y);
    erf(x, y) within 4.0 => x.erf();
    sinh(x, y) within 4.0 => x.sinh();
    cosh(x, y) within 4.0 => x.cosh();
    tanh(x, y) within 4.0 => x.tanh();
    asinh(x, y) within 4.0 => x.asinh();
    acosh(x, y) within 4.0 => x.acosh();
    atanh(x, y) within 4.0 => x.atanh();
    sin(x, y) within 4.0 => x.sin();
    cos(x, y) within 4.0 => x.cos();
    tan(x, y) within 4.0 => x.tan();
    asin(x, y) within 4.0 => x.asin();
    acos(x, y) within 4.0 => x.acos();
    atan2(x, y) within 4.0 => x.atan2(y);
    quotient(x, y) within 2.5 => x / y;
    whole_quotient(x, y) within 0.0 => (x.abs().min(200.0).round() * 41.0) / 41.0;
    remainder(x, y) within 0.0 => x % y;
    rem_euclid(x, y) within 1.0 => x.rem_euclid(y);
    round(x, y) within 0.0 => x.round();
    round_ties_even(x, y) within 0.0 => x.round_ties_even();
    floor(x, y) within 0.0 => x.floor();
    ceil(x, y) within 0.0 => x.ceil();
    extremes(x, y) within 0.0 => x.max(y).copysign(x.signum().max(-1.0));
}

#[test]
fn small_powers_of_integers_are_exact() {
    let powers = Tensor::new([3.0_f32, -7.0, 10.0, 2.0]).pow(&Tensor::new([2.0, 3.0, 7.0, 100.0]));
    assert_eq!(powers.to_vec(), [9.0, -343.0, 1e7, 2_f32.powi(100)]);
}

#[test]
fn integers_keep_all_64_bits() {
    let [found, expected] = on_both(|| {
        let rng = &mut Rng::new(0);
        let edges = [i64::MIN, i64::MAX, -1, 1, 1 << 32, (1 << 32) - 1, -(1 << 31), 3];
        let mut random =
            || (0..500).map(|_| random_bits(rng) as i64 >> rng.below(64) | 1 << rng.below(2)).collect::<Vec<_>>();
        let a = Flat::from_vec([edges.repeat(8), random()].concat()).unwrap();
        let b = Flat::from_vec([edges.map(|edge| [edge; 8]).concat(), random()].concat()).unwrap();
        let all = [
            &a + &b,
            &a - &b,
            &a * &b,
            &a / &b,
            &a % &b,
            -&a,
            a.abs(),
            a.maximum(&b),
            a.lt(&b).cast(),
            a.sort::<0>().0,
        ];
        all.map(|result| result.to_vec())
    });
    assert_eq!(found, expected);
}

#[test]
fn conversions_have_the_bits_of_the_cpus() {
    let [found, expected] = on_both(|| {
        let rng = &mut Rng::new(0);
        let halves = Flat::from_vec((0..=u16::MAX).map(f16::from_bits).collect()).unwrap();
        // Few digits make ties.
        let mut bits = || random_bits(rng) & u64::MAX << rng.below(56);
        let singles = Flat::from_vec((0..20_000).map(|_| f32::from_bits((bits() >> 32) as u32)).collect()).unwrap();
        let doubles =
            Flat::from_vec((0..20_000).map(|i| bits() as i64 as f64 * 2_f64.powi(i % 300 - 220)).collect()).unwrap();
        let longs = Flat::from_vec((0..20_000).map(|i| bits() as i64 >> (i % 64)).collect()).unwrap();
        macro_rules! casts {
            ($($x:ident as $($to:ty),+;)*) => { [$($((stringify!($x as $to), AnyTensor::from($x.cast::<$to>()))),+),*] };
        }
        let all = casts! {
            halves as f32, f64, i32, u8, bool;
            singles as f16, bf16, f64, i32, u32, i64;
            doubles as f32, i32, u32, i64, u8;
            longs as f32, f64, i32, u8;
        };
        let bits_of = |value: f64| if value.is_nan() { -1 } else { value.to_bits() as i64 };
        all.map(|(name, y)| {
            (name, if y.dtype().is_float() { y.to_vec().into_iter().map(bits_of).collect() } else { y.to_vec::<i64>() })
        })
    });
    for ((name, found), (_, expected)) in found.iter().zip(&expected) {
        assert_eq!(found.iter().zip(expected).find(|(a, b)| a != b), None, "{name}");
    }
}

#[test]
fn a_far_position_turns_as_on_the_cpu() {
    let [found, expected] =
        on_both(|| Tensor::<shape![3, 8]>::ones().rotary(Rotary::HALVES, 5_000_000).cast::<f64>().to_vec());
    shapegrad_tests::assert_close(&found, &expected, 1e-6);
}
