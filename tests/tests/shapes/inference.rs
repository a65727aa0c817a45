//! The type and the sizes that each rule gives.

use shapegrad::prelude::*;
use shapegrad::shape::{Axis, Ends, WithLast, axis};

use crate::{Batch, Hidden, Seq, counting};

macro_rules! x {
    ($($shape:tt)*) => { counting::<shape![$($shape)*]>() };
}

#[test]
fn formulas_group_as_arithmetic_does() {
    assert_shape!(x![28 * 28, Seq * 2], [784, 2 * Seq], [784, 6]);
    assert_eq!(x![1 + Batch * Seq, Hidden / 2 * Seq, (Seq + 1) / Batch].sizes(), [7, 6, 2]);
}

#[test]
fn broadcasting() {
    assert_shape!(x![3, 1] + x![1, 4], [3, 4], [3, 4]);
    assert_shape!(x![1, 1] + x![1], [1, 1], [1, 1]);
    assert_shape!(x![] * x![Batch], [Batch], [2]);
    assert_shape!(x![5] * x![Batch, 1, 1], [Batch, 1, 5], [2, 1, 5]);
    assert_shape!(x![2, 1, 4, 1, 6, Seq] + x![3, 1, 5, 1, 1], [2, 3, 4, 5, 6, Seq], [2, 3, 4, 5, 6, 3]);
    assert_shape!(x![Batch, 50257] - x![Batch, 1], [Batch, 50257], [2, 50257]);
}

#[test]
fn size_one_is_one_type_wherever_it_comes_from() {
    fn project<S: Ends<Const<I>>, const I: usize, const O: usize>(
        x: &Tensor<S>,
        weight: &Tensor<shape![{ I }, { O }]>,
    ) -> Tensor<WithLast<S, Const<O>>> {
        x.matmul(weight)
    }
    let output = project(&x![Batch, 3], &x![3, 1]);
    assert_shape!(output.clone(), [Batch, 1], [2, 1]);
    assert_eq!(output.mse(&x![Batch, 1]).item(), (25.0 + 169.0) / 2.0);
    assert_shape!(x![Batch, 3].mean_keepdim::<1>(), [Batch, 1], [2, 1]);
    assert_shape!(x![Batch].unsqueeze::<1>(), [Batch, 1], [2, 1]);
    assert_shape!(Tensor::new([[1.0_f32], [2.0]]), [2, 1], [2, 1]);
}

#[test]
fn size_one_broadcasts_against_generic_axes() {
    fn masked<B: Dim, const H: usize, T: Dim>(
        scores: &Tensor<shape![B, { H }, T, T]>,
        mask: &Tensor<shape![B, 1, 1, T]>,
    ) -> Tensor<shape![B, { H }, T, T]> {
        mask + scores - scores.mean_keepdim::<1>()
    }
    fn centred<S: Axis<-1>>(x: &Tensor<S>) -> Tensor<S> {
        x - x.mean_keepdim::<-1>()
    }
    assert_eq!(masked(&x![1, 1, 2, 2], &x![1, 1, 1, 2]).to_vec(), [0.0, 1.0, 0.0, 1.0]);
    assert_shape!(masked(&x![Batch, 5, Seq, Seq], &x![Batch, 1, 1, Seq]), [Batch, 5, Seq, Seq], [2, 5, 3, 3]);
    assert_eq!(centred(&x![1, Seq]).to_vec(), [-1.0, 0.0, 1.0]);
}

#[test]
fn matmul() {
    assert_shape!(x![3].matmul(&x![3]), [], [0_usize; 0]);
    assert_shape!(x![2, 3].matmul(&x![3]), [2], [2]);
    assert_shape!(x![3].matmul(&x![Batch, 3, 4]), [Batch, 4], [2, 4]);
    assert_shape!(x![Batch, 1, 2, 3].matmul(&x![8, 3, 4]), [Batch, 8, 2, 4], [2, 8, 2, 4]);
}

#[test]
fn reordering() {
    assert_eq!(x![2, 3].t().to_array(), [[0.0, 3.0], [1.0, 4.0], [2.0, 5.0]]);
    assert_shape!(x![Batch, Seq, 5].t(), [Batch, 5, Seq], [2, 5, 3]);
    assert_shape!(x![Batch, Seq, 5].transpose::<0, -1>(), [5, Seq, Batch], [5, 3, 2]);
    assert_shape!(x![Batch, 5].permute::<-1, 0>(), [5, Batch], [5, 2]);
    assert_shape!(x![2, 4, Seq, 5].permute::<3, 0, 2, 1>(), [5, 2, Seq, 4], [5, 2, 3, 4]);
    assert_shape!(x![1, 2, 3, 4, 5, 6].permute::<5, 3, 1, 0, 2, 4>(), [6, 4, 2, 1, 3, 5], [6, 4, 2, 1, 3, 5]);
}

#[test]
fn flatten() {
    assert_shape!(x![Batch, 512, 7, 7].flatten::<1>(), [Batch, 25088], [2, 25088]);
    assert_shape!(x![2, 3, 4].flatten::<0>(), [24], [24]);
    assert_shape!(x![Batch, 4].flatten::<1>(), [Batch, 4], [2, 4]);
    assert_shape!(x![Batch, Seq, 4].flatten::<1>(), [Batch, 4 * Seq], [2, 12]);
    assert_shape!(x![Batch, Seq, 4].flatten_axes::<0, 1>(), [Batch * Seq, 4], [6, 4]);
    assert_shape!(x![2, 3, 4, 5].flatten_axes::<-3, -2>(), [2, 12, 5], [2, 12, 5]);
}

#[test]
fn reshape_finds_run_time_sizes() {
    assert_eq!(x![Batch, Seq, 8].reshape::<shape![Batch, Seq, 2, 4]>().sizes(), [2, 3, 2, 4]);
    assert_eq!(x![Batch, Seq, 8].reshape::<shape![Dyn, 8]>().sizes(), [6, 8]);
    assert_eq!(x![Batch, 3 * Hidden].reshape::<shape![Batch, 3, Hidden]>().sizes(), [2, 3, 4]);
    assert_eq!(x![Batch, Hidden].reshape::<shape![Batch, 2, Hidden / 2]>().sizes(), [2, 2, 2]);
    let rows = x![Batch, Seq, 8].reshape::<shape![Batch * Seq, 8]>();
    assert_eq!(rows.reshape_with::<shape![Batch, Seq, 8]>(Seq(3)).sizes(), [2, 3, 8]);
}

#[test]
fn dyn_axes_are_kept_in_order_or_inferred_afresh() {
    let x = Tensor::<shape![Dyn, Dyn, 8]>::zeros_with((Dyn(2), Dyn(3))).unwrap();
    assert_eq!(x.reshape::<shape![Dyn, Dyn, 2, 4]>().sizes(), [2, 3, 2, 4]);
    assert_eq!(x.reshape::<shape![Dyn, 8]>().reshape::<shape![Dyn, 4]>().sizes(), [12, 4]);
}

#[test]
fn cutting() {
    assert_eq!(x![2, 5].narrow::<1, 2, 2>().to_array(), [[2.0, 3.0], [7.0, 8.0]]);
    assert_shape!(x![9, 5].narrow_with::<0, _>(1, Seq(3)), [Seq, 5], [3, 5]);
    assert_eq!(x![10].slice::<0, 1, 8, 3>().to_array(), [1.0, 4.0, 7.0]);
    assert_shape!(x![10].slice::<0, 10, 10, 2>(), [0], [0]);
    assert_eq!(x![2, 3].select::<-1>(2).to_array(), [2.0, 5.0]);
    assert_shape!(x![Batch, 1, 3].squeeze::<1>(), [Batch, 3], [2, 3]);
    assert_shape!(x![].unsqueeze::<0>().unsqueeze::<-1>(), [1, 1], [1, 1]);
}

#[test]
fn expand() {
    assert_eq!(x![2, 1].expand::<shape![2, 3]>().to_array(), [[0.0; 3], [1.0; 3]]);
    assert_eq!(x![Seq, 1].expand::<shape![2, Seq, Seq]>().sizes(), [2, 3, 3]);
    assert_eq!(x![1, Seq].expand_with::<shape![Batch, Seq]>(Batch(7)).sizes(), [7, 3]);
}

#[test]
fn chunk() {
    let [first, _, last] = x![2, 3].chunk::<1, 3>();
    assert_eq!((first.to_array(), last.to_array()), ([[0.0], [3.0]], [[2.0], [5.0]]));
    assert_shape!(x![Batch, 2304].chunk::<-1, 3>()[0].clone(), [Batch, 768], [2, 768]);
    assert_shape!(x![4 * Hidden].chunk::<0, 4>()[0].clone(), [Hidden], [4]);
    assert_shape!(x![Hidden].chunk::<0, 2>()[0].clone(), [Hidden / 2], [2]);
}

#[test]
fn joining() {
    assert_eq!((&x![2, 1], &x![2, 2]).concat::<1>().to_array(), [[0.0, 0.0, 1.0], [1.0, 2.0, 3.0]]);
    assert_shape!((&x![Batch, 1280], &x![Batch, 640]).concat::<-1>(), [Batch, 1920], [2, 1920]);
    assert_shape!((&x![1], &x![1369]).concat::<0>(), [1370], [1370]);
    assert_shape!((&x![Seq, 4], &x![1, 4]).concat::<0>(), [Seq, 4], [4, 4]);
    assert_shape!((&x![1, 4], &x![Seq, 4]).concat::<0>(), [Seq, 4], [4, 4]);
    assert_shape!((&x![50257], &x![3]).concat_as::<0, axis![50260]>(), [50260], [50260]);
    assert_eq!([&x![2], &(x![2] + 5.0)].stack::<1>().to_array(), [[0.0, 5.0], [1.0, 6.0]]);
    assert_shape!([&x![Seq], &x![Seq]].stack::<0>(), [2, Seq], [2, 3]);
}

#[test]
fn fit_converts_between_spellings() {
    assert_shape!(x![2, 3 * { 8 }].fit::<shape![Batch, 24]>(), [Batch, 24], [2, 24]);
    assert_shape!(x![Seq].fit::<shape![3]>(), [3], [3]);
}
