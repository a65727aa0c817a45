//! Making tensors, and reading them back.

use shapegrad::prelude::*;

use crate::{Batch, Hidden, Seq, counting};

fn error<T>(result: shapegrad::Result<T>) -> String {
    result.err().expect("the call should fail").to_string()
}

#[test]
fn filled() {
    assert_eq!(Tensor::<shape![2]>::zeros().to_array(), [0.0; 2]);
    assert_eq!(Tensor::<shape![2], bool>::ones().to_array(), [true; 2]);
    assert_eq!(Tensor::<shape![], i64>::full(i64::MAX - 1).to_array(), i64::MAX - 1);
    assert_eq!(Tensor::<shape![2, 2], u8>::arange().to_array(), [[0, 1], [2, 3]]);
    assert_eq!(Tensor::<shape![2, 3], i32>::eye().to_array(), [[1, 0, 0], [0, 1, 0]]);
    assert_eq!(Tensor::<shape![Seq, 2], i32>::eye_with(Seq(3)).unwrap().to_vec(), [1, 0, 0, 1, 0, 0]);
    assert_eq!(Tensor::<shape![Seq, 0]>::eye_with(Seq(3)).unwrap().sizes(), [3, 0]);
}

#[test]
fn random_tensors_follow_their_seed_and_distribution() {
    let normal = |seed| Tensor::<shape![4000], f64>::randn(&mut Rng::new(seed)).to_vec();
    assert_eq!(normal(1), normal(1));
    assert_ne!(normal(1), normal(2));
    let moment = |values: &[f64], power| values.iter().map(|x| x.powi(power)).sum::<f64>() / values.len() as f64;
    assert!(moment(&normal(1), 1).abs() < 0.05 && (moment(&normal(1), 2) - 1.0).abs() < 0.07);
    let uniform = Tensor::<shape![Batch], f64>::rand_with(Batch(4000), &mut Rng::new(1)).unwrap().to_vec();
    assert!(uniform.iter().all(|x| (0.0..1.0).contains(x)) && (moment(&uniform, 1) - 0.5).abs() < 0.02);
}

/// Worked out apart from the library: ChaCha8, keyed by PCG32 from the seed. A new `rand` must not change them.
#[test]
fn a_seed_keeps_its_stream() {
    let mut rng = Rng::new(0);
    assert_eq!([rng.uniform(), rng.uniform()], [0.7090754154265618, 0.46592172228961015]);
    assert_eq!(Tensor::<shape![4], u32>::randint(1000, &mut rng).to_vec(), [507, 699, 560, 60]);
}

#[test]
fn randint_refuses_a_bound_that_it_cannot_meet() {
    let draw = |bound| error(Tensor::<shape![Batch], u8>::randint_with(Batch(2), bound, &mut Rng::new(0)));
    assert!(draw(0).contains("below 0"), "{}", draw(0));
    for bound in [257, 513, usize::MAX] {
        assert!(draw(bound).contains(&format!("u8 cannot hold every integer below {bound}")), "{}", draw(bound));
    }
}

#[test]
fn rand_never_rounds_up_to_one() {
    let values = Tensor::<shape![4000], shapegrad::bf16>::rand(&mut Rng::new(0)).to_vec();
    assert!(values.iter().all(|value| value.to_f32() < 1.0));
}

#[test]
fn nested_arrays_give_the_shape_and_come_back() {
    assert_shape!(Tensor::new(2.5_f32), [], [0_usize; 0]);
    assert_shape!(Tensor::new([[1_u32, 2, 3], [4, 5, 6]]), [2, 3], [2, 3]);
    assert_shape!(Tensor::new([[0.0_f32; 0]; 2]), [2, 0], [2, 0]);
    let deep = [[[[[[1, 2]], [[3, 4]]]]], [[[[[5, 6]], [[7, 8]]]]]];
    assert_shape!(Tensor::new(deep), [2, 1, 1, 2, 1, 2], [2, 1, 1, 2, 1, 2]);
    assert_eq!(Tensor::new(deep).to_vec(), [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(Tensor::new(deep).to_array(), deep);
}

#[test]
fn from_vec_infers_one_axis() {
    let values = || (0..12).collect::<Vec<i32>>();
    assert_eq!(Tensor::<shape![Batch, 4], _>::from_vec(values()).unwrap().sizes(), [3, 4]);
    assert_eq!(Tensor::<shape![Batch, Seq], _>::from_vec_with(Seq(2), values()).unwrap().sizes(), [6, 2]);
    assert_eq!(Tensor::<shape![3, 4], _>::from_slice(&values()).unwrap().to_vec(), values());
    assert_eq!(Tensor::<shape![Batch, 4]>::from_slice(&[]).unwrap().sizes(), [0, 4]);
}

#[test]
fn a_wrong_length_is_an_error() {
    let five = [0.0; 5];
    assert_eq!(error(Tensor::<shape![2, 3]>::from_slice(&five)), "5 elements do not fill shape [2, 3]");
    assert_eq!(error(Tensor::<shape![Batch, 3]>::from_slice(&five)), "5 elements do not fill shape [Batch, 3]");
    assert_eq!(error(Tensor::<shape![2 * Seq]>::from_slice(&five)), "5 elements do not fill shape [2 * Seq]");
    assert_eq!(error(Tensor::<shape![Batch, 0]>::from_slice(&five)), "5 elements do not fill shape [Batch, 0]");
    let sized = Tensor::<shape![Batch, 1]>::from_slice_with(Batch(4), &five);
    assert_eq!(error(sized), "5 elements do not fill shape [Batch = 4, 1]");
}

#[test]
fn sizes_that_are_missing_or_at_odds_are_errors() {
    assert!(error(Tensor::<shape![Batch, 3 * Hidden]>::zeros_with(Batch(2))).contains("axis `Hidden` is not known"));
    assert!(error(Tensor::<shape![Batch, 0]>::from_slice(&[])).contains("axis `Batch` is not known"));
    assert_eq!(error(Tensor::<shape![Seq]>::zeros_with((Seq(2), Seq(3)))), "axis `Seq` has two sizes, 2 and 3");
    assert!(error(Tensor::<shape![Hidden / 8]>::zeros_with(Hidden(100))).contains("`Hidden / 8` has no exact size"));
    assert!(error(Tensor::<shape![Hidden / Seq]>::zeros_with((Hidden(0), Seq(0)))).contains("no exact size"));
}

#[test]
fn sizes_too_large_are_errors() {
    let huge = usize::MAX / 2;
    assert!(error(Tensor::<shape![Batch, 3]>::zeros_with(Batch(huge))).contains("overflows"));
    assert!(error(Tensor::<shape![3 * Batch]>::ones_with(Batch(huge))).contains("no exact size"));
    assert!(error(Tensor::<shape![Batch], u8>::zeros_with(Batch(huge))).contains("out of memory"));
    assert!(error(Tensor::<shape![Batch, Batch, 0]>::from_slice_with(Batch(huge), &[])).contains("overflows"));
}

#[test]
fn axes_of_one_name_from_two_modules_are_different_axes() {
    mod other {
        shapegrad::dims!(pub Batch);
    }
    let x = Tensor::<shape![Batch, other::Batch]>::zeros_with((other::Batch(5), Batch(2))).unwrap();
    assert_eq!(x.sizes(), [2, 5]);
}

#[test]
fn a_neighbour_lends_its_sizes() {
    let x = counting::<shape![Batch, 2 * Seq]>();
    assert_eq!((x.dim::<0>(), x.size::<-1>(), x.dim::<1>().size()), (Batch(2), 6, 6));
    assert_eq!(x.zeros_like().to_vec(), [0.0; 12]);
    assert_eq!(x.ones_like().to_vec(), [1.0; 12]);
    assert_eq!(x.full_like(7.0).to_vec(), [7.0; 12]);
    assert_eq!(x.new_zeros::<shape![Seq, Batch, 5]>().sizes(), [3, 2, 5]);
    assert_eq!(x.new_zeros_with::<shape![Batch, Hidden]>(Hidden(9)).sizes(), [2, 9]);
}
