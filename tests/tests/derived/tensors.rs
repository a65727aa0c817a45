//! Tensor code and models.

use shapegrad::nn::LinearOf;
use shapegrad::prelude::*;

dims!(Batch);

type Matrix = Tensor<shape![2, 3], f64>;

#[differentiable]
fn operators(a: &Matrix, row: Tensor<shape![3], f64>, k: f64) -> Matrix {
    let mut y = -(a * &row) + 1.5 - k / (a * a + 2) * k;
    y += &row;
    y /= row.exp();
    y *= 0.5;
    let unused = (a - a).sqrt();
    if k > 100.0 { unused } else { 2.0 * y - a.pow(2) * a.maximum(k) + a.leaky_relu(k) }
}

#[differentiable]
fn held(a: &Matrix) -> Matrix {
    a * constant!(a) * a.detach() * constant!(a.exp())
}

#[test]
fn operators_mix_tensors_references_and_numbers() {
    let rng = &mut Rng::new(2);
    let a = Matrix::randn(rng);
    operators::gradcheck(&a, Tensor::randn(rng), 0.3).unwrap();
    let (tracked, ones) = (a.requires_grad(), a.ones_like());
    held(&tracked).backward_with(&ones);
    shapegrad_tests::assert_close(&held::vjp(&a).1(&ones).to_vec(), &(&a * &a * a.exp()).to_vec(), 1e-14);
    assert_eq!(tracked.grad().unwrap(), held::vjp(&a).1(&ones));
}

#[derive(Module)]
#[module(custom_init)]
struct Stack<const D: usize> {
    blocks: Vec<LinearOf<Const<D>, Const<D>, f64>>,
    heads: [LinearOf<Const<D>, Const<3>, f64>; 2],
    gain: Option<Param<shape![{ D }], f64>>,
    temperature: f64,
}

#[differentiable]
impl<const D: usize> Stack<D> {
    fn forward<B: Dim>(&self, x: &Tensor<shape![B, { D }], f64>) -> Tensor<shape![B, 3], f64> {
        let mut h = x.clone();
        for block in &self.blocks {
            h = &h + block.forward(&h).tanh();
        }
        if let Some(gain) = &self.gain {
            h = h * gain;
        }
        let scale = (x.size::<1>() as f64).sqrt() * self.temperature;
        self.heads.iter().fold(x.new_zeros::<shape![B, 3]>(), |sum, head| sum + head.forward(&h)) / scale
    }
}

#[differentiable(aux)]
fn loss(
    model: &Stack<4>,
    x: &Tensor<shape![Batch, 4], f64>,
    y: &Tensor<shape![Batch], u32>,
) -> (Scalar<f64>, Tensor<shape![Batch], u32>) {
    let logits = model.forward(x);
    (logits.cross_entropy(y), logits.argmax::<1>())
}

#[test]
fn a_model_gets_the_same_gradients_as_on_the_tape() {
    let rng = &mut Rng::new(3);
    let blocks = (0..3).map(|_| LinearOf::init(rng)).collect();
    let mut model = Stack {
        blocks,
        heads: [LinearOf::init(rng), LinearOf::init(rng)],
        gain: Some(Param::new(Tensor::randn(rng))),
        temperature: 2.0,
    };
    let (x, y) = (Tensor::randn_with(Batch(5), rng).unwrap(), Tensor::from_vec(vec![0, 2, 1, 1, 0]).unwrap());
    loss::gradcheck(&model, &x, &y).unwrap();

    model.blocks[1].freeze();
    let ((value, guesses), derived) = loss::value_and_grad(&model, &x, &y);
    assert_eq!((value.clone(), guesses), loss(&model, &x, &y));
    assert!(!value.is_tracked());
    loss(&model, &x, &y).0.backward();
    let taped = model.take_grads();
    assert_eq!(derived.blocks[1].weight, Tensor::zeros());
    for (derived, taped) in derived.blocks.iter().zip(&taped.blocks) {
        shapegrad_tests::assert_close(&derived.weight.to_vec(), &taped.weight.to_vec(), 1e-14);
    }
}
