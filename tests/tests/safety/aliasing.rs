//! Tensors that share memory. Whatever is written in place, no other tensor may change.

use crate::families::{Input, OPS};
use shapegrad::nn::KvCache;
use shapegrad::optim::{RmsProp, Sgd};
use shapegrad::prelude::*;
use shapegrad_tests::assert_close;

type Square = Tensor<shape![2, 2]>;

const VALUES: [f32; 4] = [1.0, 2.0, 3.0, 4.0];

fn square() -> Square {
    Tensor::new([[1.0, 2.0], [3.0, 4.0]])
}

/// Each way to change a parameter.
const CHANGES: [fn(&mut Param<shape![2, 2]>, &Square); 5] = [
    |param, gradient| Sgd::new(0.5).momentum(0.9).step(param, gradient),
    |param, gradient| Adam::new(0.5).step(param, gradient),
    |param, gradient| RmsProp::new(0.5).step(param, gradient),
    |param, other| *param += other,
    |param, other| param.set(&other.t()),
];

/// The same values in memory of their own.
fn copy<S: Shape>(x: &Tensor<S>) -> Tensor<S> {
    x * 1.0
}

#[test]
fn every_op_reads_repeated_elements_as_it_reads_their_copies() {
    let sizes = [2, 2, 4, 4].map(Dyn);
    for axes in [[0, 2], [1, 3]] {
        let mut own = sizes;
        axes.iter().for_each(|&axis| own[axis] = Dyn(1));
        let source = Input::randn_with(<(_, _, _, _)>::from(own), &mut Rng::new(1)).unwrap();
        let (before, view) = (source.to_vec(), source.expand_with(<(_, _, _, _)>::from(sizes)));
        for op in OPS {
            let [found, expected] = [view.clone(), copy(&view)].map(|x: Input| {
                let (x, w) = (x.requires_grad(), Tensor::new(0.5_f32).requires_grad());
                let y = (op.run)(&x, &w);
                (y.sum() + x.sum() + &w).backward();
                [y.to_vec(), x.grad().unwrap().to_vec(), w.grad().unwrap().to_vec()].concat()
            });
            println!("{}", op.name);
            assert_close(&found, &Vec::from_iter(expected.into_iter().map(f64::from)), 1e-5);
        }
        assert_eq!(source.to_vec(), before);
    }
}

#[test]
fn a_change_of_a_parameter_leaves_its_views_alone() {
    let views: [fn(&Square) -> Tensor<(Dyn,)>; 3] =
        [|x| x.reshape(), |x| x.select::<0>(1).reshape(), |x| x.select::<1>(1).reshape()];
    for (change, view) in CHANGES.into_iter().flat_map(|change| views.map(|view| (change, view))) {
        let mut param = Param::new(square());
        let held = view(&param.detach());
        change(&mut param, &Square::ones());
        assert_eq!(held, view(&square()));
        assert_ne!(param.to_vec(), VALUES);
    }
}

#[test]
fn a_parameter_that_is_a_view_changes_as_its_copy_does() {
    let views: [fn(&Tensor<shape![3, 2]>) -> Square; 3] =
        [|x| x.select::<0>(1).expand(), |x| x.narrow::<0, 1, 2>(), |x| x.narrow::<0, 0, 2>().t()];
    for (change, view) in CHANGES.into_iter().flat_map(|change| views.map(|view| (change, view))) {
        let source = Tensor::arange();
        // The second alone holds its memory, so it may be written where it lies.
        let [shared, alone, copied] = [view(&source), view(&Tensor::arange()), copy(&view(&source))].map(|value| {
            let mut param = Param::new(value);
            change(&mut param, &(square() - 2.5));
            param.to_vec()
        });
        assert_eq!((&shared, &alone, source), (&copied, &copied, Tensor::arange()));
    }
}

#[test]
fn a_parameter_may_change_by_a_view_of_itself() {
    let views: [fn(&Square) -> Square; 3] = [Square::clone, |x| x.t(), |x| x.select::<0>(0).expand()];
    for (change, view) in CHANGES.into_iter().flat_map(|change| views.map(|view| (change, view))) {
        let (mut param, mut twin) = (Param::new(square()), Param::new(square()));
        let own = view(&param.detach());
        change(&mut param, &own);
        change(&mut twin, &copy(&view(&square())));
        assert_eq!((param.to_vec(), own), (twin.to_vec(), view(&square())));
    }
}

#[test]
fn a_step_changes_neither_a_saved_value_nor_state_that_was_read() {
    let (mut param, mut adam, x) = (Param::new(square()), Adam::new(0.5), Square::ones().requires_grad());
    let loss = (&x * &param).sum();
    adam.step(&mut param, &square());
    let state = adam.named_state(&param).swap_remove(0).1;
    let before = state.to_vec::<f32>();
    adam.step(&mut param, &square());
    loss.backward();
    assert_eq!((x.grad().unwrap(), state.to_vec::<f32>()), (square(), before));
}

#[test]
fn a_tensor_may_be_assigned_from_itself() {
    let mut x = square();
    let first = x.clone();
    x += x.t();
    x *= x.select::<0>(0);
    x -= &first;
    assert_eq!((x.to_vec(), first), (vec![3.0, 23.0, 7.0, 36.0], square()));

    let row = Tensor::new([1.0_f32, 2.0]);
    let mut repeated: Square = row.expand();
    repeated += square();
    assert_eq!((repeated.to_vec(), row.to_vec()), (vec![2.0, 4.0, 4.0, 6.0], vec![1.0, 2.0]));
}

#[test]
fn gradients_add_up_without_changing_a_cotangent_or_one_that_was_read() {
    let (x, cotangent) = (square().requires_grad(), square());
    (&x + x.t() + &x).backward_with(&cotangent);
    let first = x.grad().unwrap();
    (&x + x.select::<0>(1)).backward_with(&first);
    assert_eq!((cotangent, first.to_vec()), (square(), vec![3.0, 7.0, 8.0, 12.0]));
    assert_eq!(x.grad().unwrap().to_vec(), [6.0, 14.0, 27.0, 43.0]);
}

#[test]
fn a_cache_may_be_fed_its_own_contents_while_they_are_held() {
    let mut cache = KvCache::<shape![Dyn, 2]>::new();
    _ = cache.append(&square(), &square());
    let (keys, values) = cache.append(&square(), &-square());
    cache.truncate(1);
    let (longer, _) = cache.append(&values, &keys);
    assert_eq!(keys.to_vec(), [VALUES; 2].concat());
    assert_eq!(longer.to_vec(), [&VALUES[..2], &VALUES, &VALUES.map(|value| -value)].concat());
}

#[test]
fn a_long_strided_loss_equals_that_of_its_copy() {
    let source = Tensor::<shape![96, 2, 96]>::randn(&mut Rng::new(0)).select::<1>(1);
    for view in [source.clone(), source.t(), source.select::<0>(3).expand()] {
        let [found, expected] = [view.clone(), copy(&view)].map(|x| {
            let x = x.requires_grad();
            let loss = x.mse(&source.select::<1>(5).expand::<shape![96, 96]>());
            loss.backward();
            (loss.item(), x.grad().unwrap().to_vec())
        });
        assert!(found == expected);
    }
}
