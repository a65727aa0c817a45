//! Whole runs through derived gradients, and layers as values.

use shapegrad::nn::{DynLayer, Relu, Tanh};
use shapegrad::optim::Sgd;
use shapegrad::prelude::*;
use shapegrad::{bf16, grad};
use shapegrad_tests::assert_close;

dims!(Batch);
type Points<E> = Tensor<shape![Batch, 64], E>;
type Labels = Tensor<shape![Batch], u32>;

#[derive(Module)]
struct Mlp<E: Float = f32> {
    hidden: Linear<64, 160, E>,
    output: Linear<160, 10, E>,
}

#[differentiable]
fn loss<E: Float>(model: &Mlp<E>, x: &Points<E>, y: &Labels) -> Scalar<E> {
    let h = model.hidden.forward(x).relu();
    model.output.forward(&h).cross_entropy(y)
}

/// The label is the largest of the first ten features.
fn data(rng: &mut Rng) -> Dataset<(Points<f32>, Labels)> {
    let x = Points::randn_with(Batch(70), rng).unwrap();
    let y = x.matmul(&Tensor::<shape![64, 10]>::eye()).argmax::<1>();
    Dataset::new((x, y)).unwrap()
}

fn bits(model: &Mlp) -> Vec<u32> {
    model.named_parameters().iter().flat_map(|(_, value)| value.to_vec::<f32>()).map(f32::to_bits).collect()
}

#[test]
fn one_seed_gives_one_run_bit_for_bit() {
    let run = |seed| {
        let mut rng = Rng::new(seed);
        let (data, mut model, mut adam) = (data(&mut rng), Mlp::init(&mut rng), Adam::new(1e-3));
        for (x, y) in data.batches(32).shuffled(&mut rng) {
            let (_, grads) = loss::value_and_grad(&model, &x, &y);
            adam.step(&mut model, &grads);
        }
        bits(&model)
    };
    let first = run(1);
    assert!(first == run(1) && first != run(2));
}

#[test]
fn the_tape_and_the_macro_agree_before_and_after_a_step() {
    let rng = &mut Rng::new(0);
    let (data, mut model, mut sgd) = (data(rng), Mlp::init(rng), Sgd::new(0.1).momentum(0.9));
    let (x, y) = data.all();
    model.hidden.bias.freeze();
    for by_hand in [false, true, false] {
        let derived = loss::grad(&model, x, y);
        assert!(model.output.weight.grad().is_none());
        loss(&model, x, y).backward();
        let taped = model.take_grads();
        assert_eq!((&taped.hidden.weight, &taped.output.bias), (&derived.hidden.weight, &derived.output.bias));
        assert_eq!(derived.hidden.bias, Some(Tensor::zeros()));
        if by_hand {
            model.output.weight -= derived.output.weight * 0.1;
        } else {
            sgd.step(&mut model, &derived);
        }
    }
}

#[test]
fn mixed_precision_keeps_steps_that_bf16_would_round_away() {
    let rng = &mut Rng::new(0);
    let (data, mut model) = (data(rng), Mlp::init(rng));
    let ((x, y), mut pure) = (data.all(), model.convert::<Mlp<bf16>>());
    let (start, half_x) = (loss(&model, x, y).item(), x.cast::<bf16>());
    let (mut adam, mut pure_adam) = (Adam::new(1e-5), Adam::new(1e-5));
    for _ in 0..3 {
        let grads = model.convert_grads(&loss::grad(&model.convert::<Mlp<bf16>>(), &half_x, y));
        let exact = loss::grad(&model, x, y).output.weight.cast::<f64>();
        assert_close(&grads.output.weight.to_vec(), &exact.to_vec(), 2e-3);
        adam.step(&mut model, &grads);
        let grads = loss::grad(&pure, &half_x, y);
        pure_adam.step(&mut pure, &grads);
    }
    let (mixed_gain, pure_gain) =
        (start - loss(&model, x, y).item(), start - loss(&pure.convert::<Mlp>(), x, y).item());
    assert!(mixed_gain > 1e-3 && mixed_gain > 3.0 * pure_gain, "{mixed_gain} against {pure_gain}");
}

type Features = Tensor<shape![2, 3], f64>;
type Square = Linear<3, 3, f64>;

#[derive(Module)]
struct Residual<L>(L);

#[differentiable]
impl<L: Layer<Features, Output = Features>> Layer<Features> for Residual<L> {
    type Output = Features;
    fn forward(&self, x: &Features) -> Features {
        x + self.0.forward(x)
    }
}

#[differentiable]
fn energy<L: Layer<Features, Output = Features>>(layer: &L, x: &Features) -> Scalar<f64> {
    layer.forward(x).square().sum()
}

#[test]
fn a_tuple_is_a_chain() {
    let rng = &mut Rng::new(0);
    let (chain, x) =
        (<(Linear<3, 4, f64>, Relu, Linear<4, 3, f64>, Residual<(Square, Tanh)>)>::init(rng), Features::randn(rng));
    let h = chain.2.forward(&chain.0.forward(&x).relu());
    assert_eq!(chain.forward(&x), &h + chain.3.0.0.forward(&h).tanh());
    energy::gradcheck(&chain, &x).unwrap();
}

#[test]
fn an_array_or_a_vec_is_a_chain() {
    let rng = &mut Rng::new(0);
    let (array, x) = (<[(Square, Tanh); 2]>::init(rng), Features::randn(rng));
    assert_eq!(array.forward(&x), array[1].forward(&array[0].forward(&x)));
    energy::gradcheck(&array, &x).unwrap();
    let list = Vec::from(array.clone());
    assert_eq!(energy::grad(&list, &x)[0].0.weight, energy::grad(&array, &x)[0].0.weight);
    assert_eq!(Vec::<Square>::new().forward(&x), x);
}

#[derive(Clone, Module)]
struct Stack {
    layers: Vec<DynLayer<Features>>,
}

#[differentiable]
impl Layer<Features> for Stack {
    type Output = Features;
    fn forward(&self, x: &Features) -> Features {
        let mut h = x.clone();
        for layer in &self.layers {
            h = layer.forward(&h);
        }
        h
    }
}

#[test]
fn boxed_layers_train_as_typed_ones_do() {
    let make = || {
        let first = Square::init(&mut Rng::new(0));
        let mut second = Square::init_empty().without_bias();
        second.weight = first.weight.tied();
        (first, Tanh, Residual(second))
    };
    let (mut typed, parts, x) = (make(), make(), Features::randn(&mut Rng::new(1)));
    let layers = vec![DynLayer::new(parts.0), DynLayer::new(parts.1), DynLayer::new(parts.2)];
    let mut boxed = Stack { layers }.clone();
    assert_eq!(boxed.parameter_count(), 12);
    let (typed_grads, boxed_grads) = (grad(|typed| energy(typed, &x), &typed), energy::grad(&boxed, &x));
    assert_eq!(boxed_grads.layers[2].tensors()[0].to_vec::<f64>(), typed_grads.2.0.weight.to_vec());
    Sgd::new(0.1).step(&mut typed, &typed_grads);
    Sgd::new(0.1).step(&mut boxed, &boxed_grads);
    assert_close(&boxed.forward(&x).to_vec(), &typed.forward(&x).to_vec(), 1e-14);
}

#[test]
fn a_fault_in_a_chain_is_reported_at_the_callers_line() {
    type Wide = nn::LinearOf<Dyn, Dyn>;
    let chain = <(Relu, [(Wide, Tanh); 2])>::init_with(Dyn(3), &mut Rng::new(0)).unwrap();
    let x = Tensor::<shape![Dyn]>::ones_with(Dyn(4)).unwrap();
    assert_eq!(shapegrad_tests::panic_line(|| chain.forward(&x)), (file!().to_owned(), line!()));
}

#[test]
fn sizes_that_do_not_fit_are_one_kind_of_error() {
    let row = |count| Tensor::<shape![Dyn]>::ones_with(Dyn(count)).unwrap();
    for error in [
        shapegrad::AnyTensor::from_slice(&[2, 2], &[1.0_f32]).unwrap_err(),
        Dataset::new((row(2), row(3))).unwrap_err(),
        nn::LinearOf::from_tensors(row(2).unsqueeze::<1>(), Some(row(3))).unwrap_err(),
        Square::init_empty().set_named("bias", row(2).cast::<f64>()).unwrap_err(),
    ] {
        assert!(matches!(error, shapegrad::Error::Shape { .. }), "{error}");
    }
}
