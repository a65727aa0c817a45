//! Printing. Each `Display` string is NumPy 2.4's `str` of the same array.

use shapegrad::prelude::*;
use shapegrad::{bf16, f16};

#[test]
fn floats_take_the_fewest_digits_and_line_up() {
    assert_eq!(
        Tensor::new([[1.0_f32, -2.5], [0.1, 30.0]]).to_string(),
        "\
[[ 1.  -2.5]
 [ 0.1 30. ]]"
    );
    assert_eq!(Tensor::new([1.0_f32 / 3.0, -0.0]).to_string(), "[ 0.33333334 -0.        ]");
    assert_eq!(Tensor::new([2.0_f64 / 3.0, 0.5]).to_string(), "[0.66666667 0.5       ]");
    assert_eq!(Tensor::new([0.1_f32, 3.3]).cast::<f16>().to_string(), "[0.1 3.3]");
    assert_eq!(Tensor::new([f32::NAN, f32::NEG_INFINITY, 1.0]).to_string(), "[ nan -inf   1.]");
}

#[test]
fn a_wide_range_takes_exponents() {
    assert_eq!(Tensor::new([1.5e-5_f32, -1.0]).to_string(), "[ 1.5e-05 -1.0e+00]");
    assert_eq!(Tensor::new([1.0_f32, 1001.0]).to_string(), "[1.000e+00 1.001e+03]");
    assert_eq!(Tensor::new([1e6_f32]).to_string(), "[1.e+06]");
    assert_eq!(Tensor::new([1e6_f64]).to_string(), "[1000000.]");
    assert_eq!(Tensor::new([1e-120_f64, f64::INFINITY, 2.0]).to_string(), "[1.e-120     inf 2.e+000]");
}

#[test]
fn a_scalar_prints_as_a_number() {
    assert_eq!(Tensor::new(2.0_f32).to_string(), "2.0");
    assert_eq!(Tensor::new(-0.1_f32).to_string(), "-0.1");
    assert_eq!(Tensor::new(1.5e-7_f64).to_string(), "1.5e-07");
    assert_eq!(Tensor::new(f32::NAN).to_string(), "nan");
    assert_eq!(Tensor::new(-7_i64).to_string(), "-7");
    assert_eq!(Tensor::new(true).to_string(), "True");
}

#[test]
fn integers_and_bools_align_to_the_right() {
    assert_eq!(
        Tensor::new([[1_i32, -20], [300, 4]]).to_string(),
        "\
[[  1 -20]
 [300   4]]"
    );
    assert_eq!(Tensor::new([i64::MAX, 0]).to_string(), "[9223372036854775807                   0]");
    assert_eq!(Tensor::new([true, false]).to_string(), "[ True False]");
}

#[test]
fn blocks_part_and_long_rows_wrap() {
    assert_eq!(
        Tensor::<shape![2, 2, 2], u8>::arange().to_string(),
        "\
[[[0 1]
  [2 3]]

 [[4 5]
  [6 7]]]"
    );
    assert_eq!(
        Tensor::<shape![2, 20]>::arange().to_string(),
        "\
[[ 0.  1.  2.  3.  4.  5.  6.  7.  8.  9. 10. 11. 12. 13. 14. 15. 16. 17.
  18. 19.]
 [20. 21. 22. 23. 24. 25. 26. 27. 28. 29. 30. 31. 32. 33. 34. 35. 36. 37.
  38. 39.]]"
    );
    assert_eq!(Tensor::<shape![2, 0]>::zeros().to_string(), "[]");
}

#[test]
fn long_axes_are_elided() {
    assert_eq!(Tensor::<shape![1001], u32>::arange().to_string(), "[   0    1    2 ...  998  999 1000]");
    assert_eq!(
        Tensor::<shape![30, 40], i32>::arange().t().to_string(),
        "\
[[   0   40   80 ... 1080 1120 1160]
 [   1   41   81 ... 1081 1121 1161]
 [   2   42   82 ... 1082 1122 1162]
 ...
 [  37   77  117 ... 1117 1157 1197]
 [  38   78  118 ... 1118 1158 1198]
 [  39   79  119 ... 1119 1159 1199]]"
    );
}

#[test]
fn elided_elements_are_not_read() {
    let vast = Tensor::new(1_u8).expand::<shape![1_000_000, 1_000_000]>();
    assert!(vast.to_string().starts_with("[[1 1 1 ... 1 1 1]\n"));
}

#[test]
fn bf16_takes_the_fewest_digits_too() {
    assert_eq!(Tensor::new([0.1_f32, 3.3]).cast::<bf16>().to_string(), "[0.1 3.3]");
}

#[test]
fn a_precision_fixes_the_decimals() {
    let x = Tensor::new([1e-5_f32, -12.5, 2.0 / 3.0]);
    assert_eq!(format!("{x:.3}"), "[  0.000 -12.500   0.667]");
    assert_eq!(format!("{x:.1?}"), "tensor([  0.0, -12.5,   0.7], dtype=f32)");
    assert_eq!(format!("{:.2} {:8.3} {:+.0}", x.sum(), x.min(), x.max()), "-11.83  -12.500 +1");
}

#[test]
fn debug_gives_the_element_type_and_the_op() {
    let x = Tensor::new([[1.0_f64, 2.0], [3.0, 4.0]]);
    assert_eq!(format!("{x:?}"), "tensor([[1., 2.],\n        [3., 4.]], dtype=f64)");
    let row = x.select::<0>(0).requires_grad();
    assert_eq!(format!("{row:?}"), "tensor([1., 2.], dtype=f64, requires_grad=true)");
    assert_eq!(format!("{:?}", &row * &row), "tensor([1., 4.], dtype=f64, op=mul)");
    assert_eq!(format!("{:?}", row.l1(&row)), "tensor(0., dtype=f64, op=l1)");
}

#[test]
fn debug_gives_the_sizes_that_the_elements_do_not_show() {
    assert_eq!(format!("{:?}", Tensor::<shape![2, 0]>::zeros()), "tensor([], shape=[2, 0], dtype=f32)");
    assert_eq!(
        format!("{:?}", Tensor::<shape![1001], u32>::arange()),
        "tensor([   0,    1,    2, ...,  998,  999, 1000], shape=[1001], dtype=u32)"
    );
    assert_eq!(
        format!("{:?}", Tensor::<shape![1001]>::ones() * 0.125),
        "tensor([0.125, 0.125, 0.125, ..., 0.125, 0.125, 0.125],\n       shape=[1001], dtype=f32)"
    );
}
