//! The LSTM and GRU layers.

use shapegrad::nn::{Gru, GruOf, Lstm, LstmOf};
use shapegrad::prelude::*;
use shapegrad_tests::{assert_close, panic_message};

dims!(Batch, Hidden);

fn input() -> Tensor<shape![2, 5, 3], f64> {
    Tensor::randn(&mut Rng::new(1))
}

#[test]
fn parts_have_pytorchs_names_and_starting_values() {
    let describe = |parts: Vec<(String, shapegrad::AnyTensor)>| {
        parts.iter().map(|(name, value)| format!("{name} {:?}", value.sizes())).collect::<Vec<_>>().join(" ")
    };
    let (lstm, gru) = (Lstm::<3, 16>::init(&mut Rng::new(0)), Gru::<3, 16>::init(&mut Rng::new(0)));
    let expected = "weight_ih_l0 [64, 3] weight_hh_l0 [64, 16] bias_ih_l0 [64] bias_hh_l0 [64]";
    assert_eq!(describe(lstm.named_parameters()), expected);
    assert_eq!(describe(gru.named_parameters()), expected.replace("64", "48"));
    for weight in [lstm.weight_ih_l0.abs().max(), gru.weight_ih_l0.abs().max()] {
        assert!((0.24..=0.25).contains(&weight.item()));
    }
}

#[test]
fn the_layers_are_the_ops_from_a_state_of_zeros() {
    let (x, zeros) = (input(), Tensor::zeros());
    let gru = Gru::<3, 4, f64>::init(&mut Rng::new(0));
    assert_eq!(
        gru.forward(&x),
        x.gru(&zeros, &gru.weight_ih_l0, &gru.weight_hh_l0, gru.bias_ih_l0.as_deref(), gru.bias_hh_l0.as_deref())
    );
    let (lstm, state) = (Lstm::<3, 4, f64>::init(&mut Rng::new(0)), (zeros.clone(), zeros));
    let expected =
        x.lstm(&state, &lstm.weight_ih_l0, &lstm.weight_hh_l0, lstm.bias_ih_l0.as_deref(), lstm.bias_hh_l0.as_deref());
    assert_eq!(lstm.forward(&x), expected);
}

#[differentiable]
fn total(layers: &(Lstm<3, 4, f64>, Gru<4, 4, f64>), #[constant] x: &Tensor<shape![2, 5, 3], f64>) -> Scalar<f64> {
    layers.1.forward(&layers.0.forward(x).0).0.square().sum()
}

#[test]
fn no_bias_is_a_bias_of_zeros() {
    let (mut zeroed, x) = (<(Lstm<3, 4, f64>, Gru<4, 4, f64>)>::init(&mut Rng::new(0)), input());
    zeroed.update(|name, value| if name.contains("bias") { value * 0.0 } else { value.clone() });
    let (lstm, gru) = zeroed.clone();
    let mut bare = (lstm.without_bias(), gru.without_bias());
    assert_eq!(bare.named_parameters().len(), 4);
    assert_eq!(total(&bare, &x), total(&zeroed, &x));
    bare.1.bias_hh_l0 = Some(Param::new(Tensor::ones()));
    total::gradcheck(&bare, &x).unwrap();
}

#[test]
fn single_steps_give_the_sequence_and_its_gradient() {
    let (x, rng) = (input(), &mut Rng::new(0));
    let (lstm, gru) = <(LstmOf<Const<3>, Hidden, f64>, GruOf<Hidden, Hidden, f64>)>::init_with(Hidden(4), rng).unwrap();
    let (outputs, _) = gru.forward(&lstm.forward(&x).0);
    outputs.select::<1>(4).sum().backward();
    let expected = lstm.take_grads().weight_hh_l0.to_vec();

    let (mut first, mut second) = (lstm.zero_state(x.dim::<0>()), gru.zero_state(x.dim::<0>()));
    for time in 0..5 {
        first = lstm.step(&x.select::<1>(time), &first);
        second = gru.step(&first.0, &second);
        assert_close(&second.to_vec(), &outputs.select::<1>(time).to_vec(), 1e-12);
    }
    second.sum().backward();
    assert_close(&lstm.take_grads().weight_hh_l0.to_vec(), &expected, 1e-12);
}

#[test]
fn an_empty_sequence_leaves_the_state() {
    let (gru, state) = (Gru::<3, 4, f64>::init(&mut Rng::new(0)), Tensor::<shape![2, 4], f64>::arange());
    let (outputs, last) = gru.forward_from(&input().narrow::<1, 0, 0>(), &state);
    assert_eq!((outputs.sizes(), last), ([2, 0, 4], state));
    assert_eq!(gru.forward(&input().narrow::<0, 0, 0>()).0.sizes(), [0, 5, 4]);
}

#[test]
fn a_state_of_another_batch_size_is_an_error() {
    let lstm = Lstm::<3, 4, f64>::init(&mut Rng::new(0));
    let message =
        panic_message(|| lstm.forward_from(&input().fit::<shape![Batch, 5, 3]>(), &lstm.zero_state(Batch(7))));
    assert_eq!(message, "lstm: an input of shape [2, 5, 3] needs a state of shape [2, 4], not [7, 4]");
}

#[test]
fn gradients_match_differences() {
    #[differentiable(wrt(lstm, gru))]
    fn last(
        lstm: &Lstm<3, 1, f64>,
        gru: &Gru<1, 2, f64>,
        x: &Tensor<shape![2, 5, 3], f64>,
    ) -> Tensor<shape![2, 2], f64> {
        let (outputs, state) = lstm.forward(x);
        let (_, cell) = lstm.step(&x.select::<1>(0), &state);
        gru.step(&cell, &gru.forward(&outputs).1)
    }
    let rng = &mut Rng::new(0);
    last::gradcheck(&Lstm::init(rng), &Gru::init(rng), &input()).unwrap();
}
