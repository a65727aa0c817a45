//! Parameters, buffers, names, ties, and what `#[derive(Module)]` accepts.

use shapegrad::nn::{Buffer, Dropout, Fill, LayerNorm, LinearOf, Mode, RandomStream};
use shapegrad::optim::Sgd;
use shapegrad::prelude::*;
use shapegrad::shape::axis;
use shapegrad::{AnyTensor, bf16, checkpoint, grad};
use shapegrad_tests::{assert_close, panic_message};
use std::marker::PhantomData;

dims!(Width, Hidden);

pub type Pair = Tensor<shape![2]>;

/// Two places that can hold one parameter.
#[derive(Clone, Debug, Module)]
pub struct Twins<E: Float = f32> {
    pub left: Param<(Const<2>,), E>,
    pub right: Param<(Const<2>,), E>,
}

pub fn tied(values: [f32; 2]) -> Twins {
    let left = Param::new(Tensor::new(values));
    Twins { right: left.tied(), left }
}

pub fn separate(left: [f32; 2], right: [f32; 2]) -> Twins {
    Twins { left: Tensor::new(left).into(), right: Tensor::new(right).into() }
}

fn names(tensors: Vec<(String, AnyTensor)>) -> String {
    tensors.into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(" ")
}

#[derive(Module)]
struct Wrapped<L>(L, PhantomData<u8>);

#[derive(Module)]
struct Everything<D: Dim, const N: usize> {
    blocks: [Wrapped<LinearOf<D, D>>; N],
    #[module(rename = "fc.0", adjust = Linear::without_bias)]
    head: Linear<2, 1>,
    spare: Box<Option<Mode>>,
}

#[derive(Clone, Module)]
struct Stateful {
    #[module(init = Fill::Constant(3.0))]
    mean: Buffer<shape![2]>,
    #[module(init = Fill::Ones)]
    gain: Param<shape![2]>,
    #[module(init = 0.1)]
    momentum: f64,
    #[module(skip)]
    notes: Vec<std::time::Duration>,
    mode: Mode,
    stream: RandomStream,
}

#[test]
fn names_are_pytorchs() {
    #[derive(Module)]
    struct Tree {
        r#type: Option<Linear<1, 1>>,
        children: Vec<Tree>,
        #[module(rename = "")]
        flat: (Stateful,),
        label: String,
    }
    let rng = &mut Rng::new(0);
    let mut tree = |r#type, children| Tree { r#type, children, flat: Module::init(rng), label: "tree".into() };
    let leaf = tree(Some(Linear::init(&mut Rng::new(0))), vec![]);
    let root = tree(None, vec![leaf]);
    assert_eq!(names(root.named_parameters()), "children.0.type.weight children.0.type.bias children.0.0.gain 0.gain");
    assert_eq!(names(root.named_buffers()), "children.0.0.mean 0.mean");
    assert_eq!(root.label, "tree");

    let model = Everything::<Width, 2>::init_with(Width(3), rng).unwrap();
    let expected = "blocks.0.0.weight blocks.0.0.bias blocks.1.0.weight blocks.1.0.bias fc.0.weight";
    assert_eq!(names(model.named_parameters()), expected);
    assert_eq!((&model as &dyn Module).parameter_count(), 26);
}

#[test]
fn named_widths_come_from_init_with() {
    #[derive(Module)]
    struct Widths<H: Dim> {
        layer: LinearOf<Width, axis![2 * H]>,
        hidden: H,
    }
    let rng = &mut Rng::new(0);
    let model = Widths::<Hidden>::init_with((Hidden(4), Width(3)), rng).unwrap();
    assert_eq!((model.layer.weight.sizes(), model.hidden), ([8, 3], Hidden(4)));
    let error = Widths::<Hidden>::init_with(Width(3), rng).err().unwrap().to_string();
    assert!(error.contains("axis `Hidden` is not known"), "{error}");
    assert!(panic_message(|| Widths::<Hidden>::init(rng)).contains("init_with"));
    let error = Widths::<Hidden>::init_with((Hidden(1 << 40), Width(1 << 40)), rng).err().unwrap().to_string();
    assert!(error.contains("cannot allocate"), "{error}");
}

#[test]
fn linear_starts_as_pytorchs_does() {
    let layer = Linear::<100, 200>::init(&mut Rng::new(1));
    for values in [layer.weight.to_vec(), layer.bias.unwrap().to_vec()] {
        assert!(values.iter().all(|value| value.abs() <= 0.1));
        assert!(values.iter().any(|&value| value > 0.09) && values.iter().any(|&value| value < -0.09));
    }
    assert_close(&[layer.weight.square().mean().item() * 300.0], &[1.0], 0.02);
    assert_eq!(Linear::<0, 2>::init(&mut Rng::new(1)).forward(&Tensor::<shape![0]>::zeros()).to_vec(), [0.0, 0.0]);
}

#[test]
fn linear_takes_given_tensors_and_any_leading_axes() {
    let layer = Linear::from_tensors(Tensor::new([[1.0_f32, 2.0]]), Some(Tensor::new([10.0]))).unwrap();
    assert_eq!(layer.forward(&Tensor::new([[[1.0, 1.0]], [[2.0, 0.0]]])), Tensor::new([[[13.0]], [[12.0]]]));
    assert_eq!(layer.without_bias().forward(&Tensor::new([1.0, 1.0])), Tensor::new([3.0]));
    let weight = Tensor::<shape![Width, 2]>::zeros_with(Width(3)).unwrap();
    let error = LinearOf::from_tensors(weight, Tensor::zeros_with(Width(4)).ok()).unwrap_err();
    assert_eq!(error.to_string(), "a weight of shape [3, 2] does not fit a bias of shape [4]");
}

#[test]
fn a_parameter_is_a_leaf_and_an_operand() {
    let mut w = Param::new(Tensor::new([1.0_f32, 2.0]));
    // `clone` is the value, so the gradient still reaches `w`.
    (2.0 * &w + &w * w.clone() - Pair::ones() / -&w).sum().backward();
    assert_eq!(w.grad().unwrap().to_vec(), [3.0, 5.75]);
    let before = w.clone();
    w -= w.grad().unwrap();
    assert_eq!((before.to_vec(), w.to_vec()), (vec![1.0, 2.0], vec![-2.0, -3.75]));
    w.zero_grad();
    w.sum().backward();
    assert_eq!(w.take_grads().to_vec(), [1.0, 1.0]);
    assert!(w.grad().is_none());
}

#[test]
fn setting_by_name_checks_the_value() {
    let mut model = Stateful::init(&mut Rng::new(0));
    model.set_named("gain", Tensor::new([4.0_f32, 5.0])).unwrap();
    model.set_named("mean", Tensor::new([6.0_f32, 7.0])).unwrap();
    let mut fault = |name, value: AnyTensor| model.set_named(name, value).unwrap_err().to_string();
    assert_eq!(fault("gain", Tensor::new([1.0_f32]).into()), "`gain` is [2] of f32, but the value is [1] of f32");
    assert_eq!(fault("mean", Tensor::new([1.0_f64; 2]).into()), "`mean` is [2] of f32, but the value is [2] of f64");
    assert_eq!(fault("bias", Pair::ones().into()), "the model has no parameter or buffer named `bias`");
    assert_eq!((model.gain.to_vec(), model.mean.get().to_vec()), (vec![4.0, 5.0], vec![6.0, 7.0]));
    assert!(
        panic_message(|| model.update(|_, _| Tensor::new([1.0_f32]).into())).contains("`gain` is [2] of f32, not [1]")
    );
}

#[test]
fn modes_reach_nested_layers() {
    let mut model = <(Linear<1, 1>, [Stateful; 2])>::init(&mut Rng::new(0));
    assert_eq!((model.1[1].mode, model.1[1].momentum, model.1[1].notes.len()), (Mode::Train, 0.1, 0));
    model.eval();
    assert!(model.1.iter().all(|layer| !layer.mode.is_training()));
    model.train();
    assert!(model.1.iter().all(|layer| layer.mode.is_training()));
}

#[test]
fn state_changes_once_under_checkpoint_and_not_in_a_clone() {
    let model = Stateful::init(&mut Rng::new(0));
    let copy = model.clone();
    let forward = |model: &Stateful| {
        model.mean.set(&(model.mean.get() + &model.gain));
        (&model.gain * (model.stream.next_seed() % 1000) as f32).sum()
    };
    let gradient = grad(|model| checkpoint(forward, model), &model);
    assert_eq!((model.mean.get().to_vec(), copy.mean.get().to_vec()), (vec![4.0; 2], vec![3.0; 2]));
    assert!(!model.mean.get().is_tracked());
    assert_eq!(gradient.gain.to_vec(), [(copy.stream.next_seed() % 1000) as f32; 2]);
    let second = model.stream.next_seed();
    assert!(second == copy.stream.next_seed() && second != model.stream.next_seed());
}

#[test]
fn ties_survive_loads_clones_and_conversions() {
    let mut model = Box::new(tied([1.0, 2.0]));
    model.set_named("right", Tensor::new([3.0_f32, 4.0])).unwrap();
    assert_eq!(model.left.to_vec(), [3.0, 4.0]);

    let (mut first, second) = (model.clone(), model.clone());
    for copy in [&first, &second] {
        assert!(copy.left.is_tied_to(&copy.right) && !copy.left.is_tied_to(&model.left));
    }
    assert!(!first.left.is_tied_to(&second.left));
    first.update(|_, value| value * 2.0);
    assert_eq!([&first, &second, &model].map(|model| model.right.at([0])), [6.0, 3.0, 3.0]);

    let half = (*model).convert::<Twins<bf16>>();
    assert!(half.left.is_tied_to(&half.right));
    assert_eq!(half.convert::<Twins<f64>>().right.to_vec(), [3.0, 4.0]);
}

#[test]
fn one_place_of_a_tie_cannot_change_alone() {
    let mut model = tied([1.0, 2.0]);
    assert!(panic_message(|| model.left.set(&Pair::zeros())).contains("is tied"));
    assert!(panic_message(|| model.left.freeze()).contains("tied to one outside"));
    model.freeze_where(|name| name == "right");
    assert!(model.left.is_frozen() && !model.left.is_tracked());
    let Twins { mut left, right } = model;
    drop(right);
    left.set(&Pair::zeros());
    assert_eq!(left.to_vec(), [0.0, 0.0]);
}

#[test]
fn the_summary_counts_a_tie_once() {
    let mut model = (tied([1.0, 2.0]), Linear::<100, 30>::init(&mut Rng::new(0)));
    model.1.bias.freeze();
    let expected = "\
parameter  shape      size
0.left     [2]           2
0.right    [2]              tied to 0.left
1.weight   [30, 100]  3000
1.bias     [30]         30  frozen
total                 3032  3002 trainable";
    assert_eq!((model.summary().as_str(), model.parameter_count()), (expected, 3032));
}

#[test]
fn an_empty_model_draws_nothing_and_can_still_be_trained() {
    // Its weight would fill 4 TiB.
    let huge = LinearOf::<Width, Hidden>::init_empty_with((Width(1 << 20), Hidden(1 << 20))).unwrap();
    assert_eq!(huge.weight.at([(1 << 20) - 1, 7]), 0.0);
    assert!(LinearOf::<Width, Hidden>::init_empty_with((Width(usize::MAX), Hidden(2))).is_err());
    assert!(panic_message(LinearOf::<Width, Hidden>::init_empty).ends_with("to `init_empty_with`"));
    assert_eq!(LayerNorm::<2>::init_empty().weight.unwrap().to_vec(), [1.0, 1.0]);

    let mut layer = Linear::<2, 2>::init_empty();
    let grads = grad(|layer| layer.forward(&Pair::new([1.0, 2.0])).select::<0>(1), &layer);
    Sgd::new(1.0).step(&mut layer, &grads);
    assert_eq!(layer.weight.to_vec(), [0.0, 0.0, -1.0, -2.0]);
}

#[test]
fn each_converted_copy_has_new_dropout_masks_and_a_clone_has_the_same() {
    let model = (Linear::<2, 2>::init(&mut Rng::new(0)), Dropout::init(&mut Rng::new(1)));
    let mask = |dropout: &Dropout| dropout.forward(&Tensor::<shape![64]>::ones()).to_vec();
    let of_copy = || mask(&model.convert::<(Linear<2, 2, bf16>, Dropout)>().1);
    assert_ne!(of_copy(), of_copy());
    assert_eq!(mask(&model.clone().1), mask(&model.1));
}
