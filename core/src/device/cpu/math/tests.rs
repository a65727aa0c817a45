use super::super::simd::{self, Vectorized};
use super::Lane;
use std::marker::PhantomData;

trait Function {
    fn apply<T: Lane, const FMA: bool>(x: T) -> T;
}

struct Map<'a, T, F>(&'a mut [T], PhantomData<F>);

impl<T: Lane, F: Function> Vectorized for Map<'_, T, F> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        for x in self.0 {
            *x = F::apply::<T, FMA>(*x);
        }
    }
}

/// Special values, the edges of each function's ranges, an even grid, and bit patterns of every exponent.
fn inputs() -> Vec<f64> {
    let mut inputs = vec![0.0, f64::INFINITY, f64::NAN, f64::MAX, f64::MIN_POSITIVE, 5e-324, 1.0, 4.0, 20.0, 40.0];
    inputs.extend([f32::MAX, f32::MIN_POSITIVE, 1e-45, 1f32.next_down(), 1f32.next_up()].map(f64::from));
    inputs.extend([88.72283, 88.72284, 103.97, 103.98, 104.0, 709.78, 709.79, 745.13, 745.14, 1f64.next_down()]);
    // The f32 that lies nearest to a multiple of pi / 2, and its double.
    inputs.extend([72, 73].map(|exponent| 16367173.0 * 2f64.powi(exponent)));
    for step in 0..4000u32 {
        let scattered = u64::from(step).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        inputs.extend([f64::from_bits(scattered), f32::from_bits((scattered >> 32) as u32).into()]);
        inputs.extend([0.00113, 0.187, std::f64::consts::FRAC_PI_2].map(|spacing| f64::from(step) * spacing));
    }
    inputs.iter().flat_map(|&x| [x, -x]).collect()
}

fn f32_ulp(x: f32) -> f64 {
    (x.abs() - x.abs().next_down()).max(x.abs().next_up().min(f32::MAX) - x.abs()).into()
}

fn f64_ulp(x: f64) -> f64 {
    (x.abs() - x.abs().next_down()).max(x.abs().next_up().min(f64::MAX) - x.abs())
}

fn check<T: Lane, F: Function>(reference: fn(f64) -> f64, ulp: fn(T) -> f64, max_ulps: f64) {
    let inputs: Vec<T> = inputs().into_iter().map(T::from_f64).collect();
    simd::for_each_path(|| {
        let mut outputs = inputs.clone();
        simd::dispatch(Map::<T, F>(&mut outputs, PhantomData));
        for (x, got) in inputs.iter().zip(outputs) {
            let (got, exact) = (got.to_f64(), reference(x.to_f64()));
            let rounded = T::from_f64(exact);
            let right = if exact.is_nan() {
                got.is_nan()
            } else if exact == 0.0 || rounded.abs() == T::INFINITY {
                got.to_bits() == rounded.to_f64().to_bits()
            } else {
                (got - exact).abs() / ulp(rounded) <= max_ulps
            };
            assert!(right, "at {x:?} on {:?}: got {got:e}, expected {exact:e}", simd::path());
        }
    });
}

macro_rules! accuracy {
    ($($name:ident: $reference:path, $f32_ulps:literal, $f64_ulps:literal;)*) => {$(
        #[test]
        fn $name() {
            struct Subject;

            impl Function for Subject {
                #[inline(always)]
                fn apply<T: Lane, const FMA: bool>(x: T) -> T {
                    x.$name::<FMA>()
                }
            }

            check::<f32, Subject>($reference, f32_ulp, $f32_ulps);
            check::<f64, Subject>($reference, f64_ulp, $f64_ulps);
        }
    )*};
}

// The bounds for f64 include the reference's own error.
accuracy! {
    exp: libm::exp, 1.5, 2.0;
    exp_m1: libm::expm1, 2.0, 3.0;
    ln: libm::log, 1.5, 2.0;
    ln_1p: libm::log1p, 1.5, 2.0;
    tanh: libm::tanh, 2.5, 4.0;
    sin: f64::sin, 1.0, 2.0;
    cos: f64::cos, 1.0, 2.0;
    erf: libm::erf, 1.5, 0.0;
}

#[test]
fn saturated_results_are_exact() {
    for x in [50.0, 1e30, f32::INFINITY] {
        assert_eq!([Lane::tanh::<false>(x), Lane::erf::<false>(x), -Lane::exp_m1::<false>(-x)], [1.0; 3]);
    }
    assert_eq!([Lane::exp::<false>(0f32), Lane::cos::<false>(0f32)], [1.0; 2]);
}

#[test]
fn mul_add_is_fused_only_on_request() {
    let x = 1.0 + f32::EPSILON;
    assert_eq!(Lane::mul_add::<true>(x, x, -(x * x)), f32::EPSILON * f32::EPSILON);
    assert_eq!(Lane::mul_add::<false>(x, x, -(x * x)), 0.0);
}
