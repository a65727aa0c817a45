//! Sizes that overflow, or that no memory holds. Each is refused at once, with the op and the cause.

use crate::families::{Input, OPS, VAST, is_about_size, repeated};
use shapegrad::prelude::*;
use shapegrad::shape::Window;
use shapegrad::{Attend, Interpolation};
use shapegrad_tests::{attempt, panic_line, panic_message};

type Matrix<E = f32> = Tensor<(Dyn, Dyn), E>;

/// Its square overflows.
const LONG: usize = 1 << 40;
const OVERFLOWS: &str = "its size overflows";

/// Asserts that an expression on one line panics at that line, with a message that holds each fragment.
macro_rules! assert_refused {
    ($body:expr, $($fragment:expr),+) => {{
        let message = panic_message(|| $body);
        $(assert!(message.contains($fragment), "{:?} is not in {message:?}", $fragment);)+
        let place = format!("{}:{}", file!(), line!());
        let (file, line) = panic_line(|| $body);
        assert!(format!("{file}:{line}") == place || message.contains(&place), "{message}, at {file}:{line}");
    }};
}

fn matrix(rows: usize, columns: usize) -> Matrix {
    Tensor::new(1.0_f32).expand_with((Dyn(rows), Dyn(columns)))
}

#[test]
fn constructors_return_an_error() {
    let rng = &mut Rng::new(0);
    // The products are 2^64, which wraps to 0, and 2^62, whose bytes do.
    for (sizes, cause) in
        [([1 << 32, 1 << 32], OVERFLOWS), ([1 << 31, 1 << 31], OVERFLOWS), ([VAST, 2], "out of memory")]
    {
        let sizes = (Dyn(sizes[0]), Dyn(sizes[1]));
        let results = [
            Matrix::zeros_with(sizes),
            Matrix::arange_with(sizes),
            Matrix::eye_with(sizes),
            Matrix::randn_with(sizes, rng),
        ];
        for message in results.map(|result: shapegrad::Result<Matrix>| result.unwrap_err().to_string()) {
            assert!(message.contains(cause), "{message}");
        }
        assert!(Matrix::<f32>::from_vec_with(sizes, vec![]).is_err());
    }
}

#[test]
fn a_zero_does_not_excuse_the_sizes_beside_it() {
    for sizes in [[0, LONG, LONG, 1], [LONG, 0, LONG, 1], [LONG, LONG, 1, 0], [usize::MAX, 1, 1, 0]] {
        let sizes = <(_, _, _, _)>::from(sizes.map(Dyn));
        for result in [Input::zeros_with(sizes), Input::from_vec_with(sizes, vec![])] {
            assert!(result.unwrap_err().to_string().contains(OVERFLOWS));
        }
        assert_refused!(matrix(0, 1).reshape_with::<(Dyn, Dyn, Dyn, Dyn)>(sizes), "reshape", OVERFLOWS);
        assert_refused!(matrix(1, 1).expand_with::<(Dyn, Dyn, Dyn, Dyn)>(sizes), "expand", OVERFLOWS);
    }
}

#[test]
fn no_op_makes_an_empty_tensor_whose_other_sizes_overflow() {
    let (x, indices) = (repeated(1.0, [LONG, 1, 0, 1]), matrix(LONG, 0).cast::<u32>());
    assert_refused!(x.matmul(&matrix(1, LONG)), "matmul", OVERFLOWS);
    assert_refused!(x.linear(&matrix(LONG, 1), None), "linear", OVERFLOWS);
    assert_refused!(matrix(LONG, 0).unsqueeze::<2>() + matrix(1, LONG), "add", OVERFLOWS);
    assert_refused!(indices.one_hot_with(Dyn(LONG)), "one_hot", OVERFLOWS);
    assert_refused!(x.pad_with::<1>(LONG, 0, 0.0), "pad", OVERFLOWS);
    assert_refused!(matrix(0, LONG).diag_embed(), "diag_embed", OVERFLOWS);
    assert_refused!(x.interpolate(Dyn(1), Dyn(1), Interpolation::Nearest), "interpolate", "no such axis can be empty");
    let no_channels = x.transpose::<1, 2>();
    assert_refused!(no_channels.interpolate(Dyn(LONG), Dyn(1), Interpolation::Nearest), "interpolate", OVERFLOWS);
    assert_refused!(matrix(1, 1 << 10).embedding(&matrix(VAST, 0).cast::<u32>()), "embedding", OVERFLOWS);
    assert_eq!(matrix(0, 1).cast::<u32>().one_hot_with(Dyn(VAST)).sizes(), [0, 1, VAST]);
}

#[test]
fn results_that_overflow_are_refused() {
    let (column, row) = (matrix(LONG, 1), matrix(1, LONG));
    assert_refused!(column.matmul(&row), "matmul", OVERFLOWS);
    assert_refused!(matrix(LONG, 0).matmul(&matrix(0, LONG)), "matmul", OVERFLOWS);
    assert_refused!(column.select::<1>(0).outer(&row.select::<0>(0)), "outer", OVERFLOWS);
    assert_refused!(matrix(1 << 60, 1).repeat::<0, 16>(), "repeat", OVERFLOWS);
    assert_refused!(matrix(1 << 60, 1).repeat_interleave::<0, 16>(), "repeat_interleave", OVERFLOWS);
    assert_refused!(matrix(2, 2).pad_with::<0>(usize::MAX, 2, 0.0), "pad", OVERFLOWS);
    assert_refused!(vec![matrix(1 << 60, 1); 16].concat::<0>(), "concat", OVERFLOWS);
    assert_refused!(vec![matrix(1 << 60, 1); 16].stack::<0>(), "stack", OVERFLOWS);
    assert_refused!(Tensor::new([0_u32; 4]).one_hot_with(Dyn(1 << 62)), "one_hot", OVERFLOWS);
    let integers = Tensor::new(1_i64).expand_with::<shape![Dyn, 1]>(Dyn(LONG));
    assert_refused!(&integers / integers.t(), "div", "cannot allocate");
    assert_refused!(column.attention(&matrix(1, 1), &row, Attend::ALL), "attention", OVERFLOWS);
}

#[test]
fn images_that_overflow_are_refused() {
    let (pixel, line) = (repeated(1.0, [1, 1, 1, 1]), repeated(1.0, [1, 1, 1, 1 << 60]));
    let filters = Tensor::new(1.0_f32).expand_with::<shape![Dyn, Dyn, 1, 1]>((Dyn(LONG), Dyn(1)));
    let one = filters.narrow_with::<0, _>(0, Dyn(1));
    assert_refused!(line.conv2d(&filters, None, Window::<1, 1>), "conv2d", OVERFLOWS);
    assert_refused!(line.conv_transpose2d(&one, None, Window::<1, 16>), "conv_transpose2d", "overflows");
    assert_refused!(line.upsample::<32>(Interpolation::Nearest), "upsample", OVERFLOWS);
    assert_refused!(pixel.interpolate(Dyn(LONG), Dyn(LONG), Interpolation::Bilinear), "interpolate", OVERFLOWS);
    assert_refused!(pixel.adaptive_max_pool2d::<LONG, LONG>(), "adaptive_max_pool2d", OVERFLOWS);
    assert_refused!(pixel.adaptive_avg_pool2d::<LONG, LONG>(), "adaptive_avg_pool2d", OVERFLOWS);
}

#[test]
fn every_op_refuses_a_view_that_no_memory_could_hold() {
    let w = Tensor::new(1.0);
    for sizes in [[VAST, 2, 2, 2], [2, VAST, 2, 2], [2, 2, VAST, 2], [2, 2, 2, VAST]] {
        let x = repeated(1.0, sizes);
        // `repeat` makes another view, and a product would add up the vast axis, as it was asked to.
        for op in OPS.iter().filter(|op| !matches!(op.name, "repeat" | "linear" | "matmul")) {
            let Err(message) = attempt(|| (op.run)(&x, &w)) else { panic!("{} took {sizes:?}", op.name) };
            assert!(is_about_size(&message), "{} of {sizes:?}: {message}", op.name);
        }
    }
}

#[test]
fn reading_out_a_vast_view_panics_and_does_not_abort() {
    let x = matrix(VAST, 2);
    assert_refused!(x.to_vec(), "out of memory");
    assert_refused!(x.values(), "out of memory");
    assert_refused!(x.unbind::<0>(), "unbind", "out of memory");
    assert_refused!(matrix(VAST, 0).unbind::<0>(), "unbind", "out of memory");
    assert_eq!(x.at([VAST - 1, 1]), 1.0);
    assert!(x.to_string().contains("..."));
}

#[test]
fn the_gradient_of_a_long_chain_of_slices_needs_no_deep_stack() {
    let body = || {
        let x = Tensor::<(Dyn,)>::ones_with(Dyn(3)).unwrap().requires_grad();
        (0..2000).fold(x.clone(), |rest, _| rest.narrow_with::<0, _>(0, Dyn(2))).sum().backward();
        assert_eq!(x.grad().unwrap().to_vec(), [1.0, 1.0, 0.0]);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(body).unwrap().join().unwrap();
}
