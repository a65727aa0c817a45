//! Runs the same code on both devices.

use crate::{gpu, on};
use shapegrad::prelude::*;
use shapegrad::{AnyTensor, DType};

/// Defines a test that an op's value and gradients on the GPU are the CPU's, in each of the listed types.
///
/// The inputs are seeded normal numbers, and `rng` is there for anything else.
macro_rules! like_cpu {
    ($name:ident, [$($float:ty),+], |$rng:ident $(, $input:ident: [$($axis:tt)*])*| $body:expr) => {
        #[test]
        fn $name() {
            fn run<E: Float>() -> Vec<shapegrad::AnyTensor> {
                let $rng = &mut Rng::new(1);
                $(let $input = &Tensor::<shape![$($axis)*], E>::randn($rng).requires_grad();)*
                let y = $body;
                y.backward_with(&y.randn_like($rng));
                vec![y.into() $(, $input.grad().unwrap().into())*]
            }
            $($crate::against_cpu::compare_in::<$float>(run::<$float>);)+
        }
    };
}

/// A device that cannot compute in the type must say so.
pub fn compare_in<E: Float>(run: impl Fn() -> Vec<AnyTensor>) {
    if E::DTYPE == DType::F64 && !gpu().has_f64() {
        return assert!(shapegrad_tests::panic_message(run).contains("cannot compute in f64"));
    }
    compare(run);
}

pub fn compare(run: impl Fn() -> Vec<AnyTensor>) {
    let (found, expected) = (run(), on(Device::CPU, &run));
    assert_eq!(found.len(), expected.len());
    for (number, (found, expected)) in found.iter().zip(&expected).enumerate() {
        assert_eq!((found.device(), expected.device()), (gpu(), Device::CPU));
        assert_eq!((found.sizes(), found.dtype()), (expected.sizes(), expected.dtype()));
        let dtype = found.dtype();
        // A few roundings of the type, on the scale of the tensor's largest element.
        let share = match dtype {
            DType::F64 => 1e-12,
            DType::F32 => 2e-5,
            DType::F16 => 4e-3,
            DType::BF16 => 3e-2,
            _ => {
                assert!(found.to_vec::<i64>() == expected.to_vec::<i64>(), "tensor {number} of {dtype} differs");
                continue;
            }
        };
        let (found, expected) = (found.to_vec::<f64>(), expected.to_vec::<f64>());
        let scale =
            expected.iter().filter(|value| value.is_finite()).fold(0.0, |scale: f64, value| scale.max(value.abs()));
        for (at, (a, b)) in found.into_iter().zip(expected).enumerate() {
            let agree = a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= share * scale;
            assert!(agree, "tensor {number} of {dtype}, element {at}: {a} on the GPU, but {b} on the CPU");
        }
    }
}

pub fn indices<S: Shape>(rng: &mut Rng, bound: usize) -> Tensor<S, u32> {
    let count = Tensor::<S, u8>::zeros_with(()).unwrap().numel();
    Tensor::from_vec_with((), (0..count).map(|_| rng.below(bound) as u32).collect()).unwrap()
}

#[test]
fn a_small_difference_is_caught() {
    let skewed = || vec![Tensor::new([1.0_f32, if Device::default() == Device::CPU { 1.0 } else { 1.0001 }]).into()];
    assert!(shapegrad_tests::panic_message(|| compare(skewed)).contains("element 1"));
}
