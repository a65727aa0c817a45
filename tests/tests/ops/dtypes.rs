//! Integer arithmetic, half floats and casts.

use shapegrad::prelude::*;
use shapegrad::{Element, bf16, f16};
use shapegrad_tests::{assert_close, panic_message};

const BEYOND_F64: i64 = (1 << 53) + 1;

#[test]
fn integer_operators_broadcast_and_round_toward_zero() {
    let (a, b) = (Tensor::new([[7_i32], [-7]]), Tensor::new([2_i32, -3]));
    assert_eq!((&a + &b).to_vec(), [9, 4, -5, -10]);
    assert_eq!((&a - &b).to_vec(), [5, 10, -9, -4]);
    assert_eq!((&a * &b).to_vec(), [14, -21, -14, 21]);
    assert_eq!((&a / &b).to_vec(), [3, -2, -3, 2]);
    assert_eq!((&a % &b).to_vec(), [1, 1, -1, -1]);
    assert_eq!((-&b).to_vec(), [-2, 3]);
    assert_eq!(b.abs().to_vec(), [2, 3]);
    assert_eq!(a.maximum(&b).to_vec(), [7, 7, 2, -3]);
    assert_eq!(a.minimum(0).to_vec(), [0, -7]);
    let mut c = 10 - &b;
    c *= 2;
    assert_eq!(c.to_vec(), [16, 26]);
}

#[test]
fn i64_keeps_every_digit() {
    let x = Tensor::new([BEYOND_F64, BEYOND_F64 - 1]);
    assert_eq!((&x + 2).to_vec(), [BEYOND_F64 + 2, BEYOND_F64 + 1]);
    assert_eq!((&x - BEYOND_F64).to_vec(), [0, -1]);
    assert_eq!((BEYOND_F64 - &x).to_vec(), [0, 1]);
    assert_eq!((&x * 3 / 3).to_vec(), x.to_vec());
    assert_eq!(x.eq(BEYOND_F64).to_vec(), [true, false]);
    assert_eq!(x.maximum(BEYOND_F64).to_vec(), [BEYOND_F64; 2]);
    assert_eq!((x.sum().item(), x.max().item()), (2 * BEYOND_F64 - 1, BEYOND_F64));
    assert_eq!(x.argmin::<0>().item(), 1);
    assert_eq!(x.cumsum::<0>().to_vec(), [BEYOND_F64, 2 * BEYOND_F64 - 1]);
    assert_eq!(x.pad::<0, 0, 1>(i64::MAX - 1).at([2]), i64::MAX - 1);
    assert_eq!(x.masked_fill(&x.lt(BEYOND_F64), BEYOND_F64 + 2).at([1]), BEYOND_F64 + 2);
}

#[test]
fn elementwise_overflow_wraps() {
    assert_eq!((Tensor::new([250_u8, 3]) + 10).to_vec(), [4, 13]);
    assert_eq!((Tensor::new([0_u32]) - 1).to_vec(), [u32::MAX]);
    assert_eq!((Tensor::new([u32::MAX]) * u32::MAX).to_vec(), [1]);
    assert_eq!((Tensor::new([i64::MIN]) / -1).to_vec(), [i64::MIN]);
}

#[test]
fn a_total_that_its_type_cannot_hold_is_an_error() {
    let pixels = Tensor::new([200_u8, 100]);
    assert_eq!(panic_message(|| pixels.sum()), "sum: the total 300 does not fit in u8; `cast` the tensor to i64 first");
    assert!(panic_message(|| pixels.cumsum::<0>()).starts_with("cumsum: the total 300 does not fit in u8"));
    assert_eq!(pixels.cast::<i64>().sum().item(), 300);
}

#[test]
fn a_number_that_the_type_cannot_hold_is_an_error_but_compares_exactly() {
    let x = Tensor::new([44_u8, 255]);
    assert!(panic_message(|| &x + 300).starts_with("the number 300 does not fit in a tensor of u8"));
    assert!(panic_message(|| x.maximum(-1)).starts_with("the number -1 does not fit"));
    assert_eq!((x.eq(300).to_vec(), x.gt(-1).to_vec()), (vec![false; 2], vec![true; 2]));
}

#[test]
fn integer_division_by_zero_is_an_error() {
    let x = Tensor::new([4_i64, 0]);
    assert_eq!(panic_message(|| &x / 0), "div: integer division by zero");
    assert_eq!(panic_message(|| &x % &x), "rem: integer division by zero at position [1]");
}

#[test]
fn half_sums_neither_stall_nor_overflow() {
    let ones = Tensor::<shape![5000, 2], f16>::ones();
    assert_eq!(ones.sum_axis::<0>().cast::<f32>().to_vec(), [5000.0; 2]);
    assert_eq!(ones.cumsum::<0>().at([4999, 1]).to_f32(), 5000.0);
    let large = Tensor::<shape![300], f16>::ones() * 400;
    assert_eq!((large.mean().item().to_f32(), large.sum().item()), (400.0, f16::INFINITY));
    assert_close(&[large.norm().item()], &[400.0 * 300_f64.sqrt()], 1e-3);
    assert_eq!(Tensor::<shape![1000], bf16>::ones().sum().item().to_f32(), 1000.0);
}

#[test]
fn half_gradients_add_up_in_f32() {
    let bias = Tensor::<shape![2], bf16>::zeros().requires_grad();
    (Tensor::<shape![1000, 2], bf16>::ones() + &bias).sum().backward();
    bias.index_select::<0>(&Tensor::<shape![1000], u8>::ones()).sum().backward();
    assert_eq!(bias.grad().unwrap().cast::<f32>().to_vec(), [1000.0, 2000.0]);
}

#[test]
fn a_number_beside_a_half_tensor_is_not_rounded_first() {
    let x = Tensor::<shape![1], f16>::ones() * 50_000;
    assert_close(&(&x / 1e5).to_vec(), &[0.5], 1e-3);
    assert_close(&(x * 1e-8 * 1e3).to_vec(), &[0.5], 1e-3);
}

/// Calls a function with each pair of the types.
macro_rules! each_pair {
    ($function:ident: $($from:ty),* => $to:tt) => { $(each_pair!(@row $function, $from, $to);)* };
    (@row $function:ident, $from:ty, [$($to:ty),*]) => { $($function::<$from, $to>();)* };
}

#[test]
fn every_type_casts_to_every_other() {
    fn check<From: Element, To: Element>() {
        let view = Tensor::new([[0.0, 1.0], [3.0, 200.0]]).cast::<From>().t();
        let is_flag = [From::DTYPE, To::DTYPE].contains(&bool::DTYPE);
        let expected = if is_flag { [0.0, 1.0, 1.0, 1.0] } else { [0.0, 3.0, 1.0, 200.0] };
        assert_eq!(view.cast::<To>().cast::<f64>().to_vec(), expected, "{} to {}", From::DTYPE, To::DTYPE);
    }
    each_pair!(check: f16, bf16, f32, f64, i32, i64, u32, u8, bool => [f16, bf16, f32, f64, i32, i64, u32, u8, bool]);
}

#[test]
fn a_gradient_passes_between_any_two_floats() {
    fn check<From: Float, To: Float>() {
        let x = Tensor::new([1.5, -2.0]).cast::<From>().requires_grad();
        let y = x.cast::<To>();
        (&y * &y).sum().backward();
        assert_eq!(x.grad().unwrap().cast::<f64>().to_vec(), [3.0, -4.0], "{} to {}", From::DTYPE, To::DTYPE);
    }
    each_pair!(check: f16, bf16, f32, f64 => [f16, bf16, f32, f64]);
    assert!(!Tensor::new([1.5_f32]).requires_grad().cast::<i32>().cast::<f32>().is_tracked());
}

#[test]
fn casts_convert_as_rust_does() {
    let x = Tensor::new([-1.9_f32, 300.7, f32::NAN, f32::INFINITY]);
    assert_eq!(x.cast::<i32>().to_vec(), [-1, 300, 0, i32::MAX]);
    assert_eq!(x.cast::<u8>().to_vec(), [0, 255, 0, 255]);
    assert_eq!(Tensor::new([-1_i64, 257]).cast::<u8>().to_vec(), [255, 1]);
    let many = Tensor::<shape![1001]>::randn(&mut Rng::new(1)).exp().powi(5);
    assert_eq!(many.cast::<f16>().to_vec(), many.to_vec().into_iter().map(f16::from_f32).collect::<Vec<_>>());
    assert_eq!(many.cast::<bf16>().to_vec(), many.to_vec().into_iter().map(bf16::from_f32).collect::<Vec<_>>());
}

#[test]
fn derived_code_does_not_round_the_number_either() {
    #[differentiable]
    fn scaled(x: &Scalar<f16>) -> Scalar<f16> {
        x / 1e5 * 1e4
    }
    let one = Scalar::<f16>::ones();
    assert_close(&[scaled::grad(&(&one * 1000)).item(), shapegrad::grad(scaled, &one).item()], &[0.1; 2], 1e-3);
}

#[test]
fn integers_and_masks_pass_through_derived_code() {
    #[differentiable]
    fn after_the_peak(x: &Tensor<shape![4]>) -> Scalar {
        let next = (x.argmax::<0>() + 1) % 4;
        let picked = x.index_select::<0>(&next.unsqueeze::<0>()).sum();
        let negative = x.lt(0);
        if negative.any().item() { picked * negative.count_nonzero().cast::<f32>() } else { picked }
    }
    assert_eq!(after_the_peak::grad(&Tensor::new([-1.0, -2.0, 0.0, 5.0])).to_vec(), [2.0, 0.0, 0.0, 0.0]);
}
