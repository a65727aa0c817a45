//! Generic models with no where-clause. Each runs with constant widths and with run-time ones, against plain loops.

use shapegrad::prelude::*;
use shapegrad::shape::{Sizes, axis};
use shapegrad_tests::assert_close;

use crate::{Batch, Hidden, Seq};

dims!(Past, Heads, Input);

type Double<S> = Tensor<S, f64>;

fn random<S: Shape>(sizes: impl Sizes, seed: u64) -> Double<S> {
    Tensor::randn_with(sizes, &mut Rng::new(seed)).unwrap()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// One row times the transpose of a row-major matrix.
fn project(row: &[f64], weight: &[f64]) -> Vec<f64> {
    weight.chunks(row.len()).map(|unit| dot(row, unit)).collect()
}

struct Attention<D: Dim, H: Dim> {
    fused: Double<shape![3 * D, D]>,
    output: Double<shape![D, D]>,
    heads: H,
}

struct Cache<B: Dim, D: Dim, H: Dim> {
    keys: Double<shape![B, H, Past, D / H]>,
    values: Double<shape![B, H, Past, D / H]>,
}

impl<D: Dim, H: Dim> Attention<D, H> {
    fn split<B: Dim, T: Dim>(&self, x: &Double<shape![B, T, D]>) -> Double<shape![B, H, T, D / H]> {
        x.reshape_with::<shape![B, T, H, D / H]>(self.heads).transpose::<1, 2>()
    }

    fn forward<B: Dim, T: Dim>(
        &self,
        x: &Double<shape![B, T, D]>,
        cache: &mut Cache<B, D, H>,
    ) -> Double<shape![B, T, D]> {
        let [queries, keys, values] = x.matmul(&self.fused.t()).chunk::<-1, 3>().map(|part| self.split(&part));
        cache.keys = (&cache.keys, &keys).concat::<2>();
        cache.values = (&cache.values, &values).concat::<2>();
        let scores = queries.matmul(&cache.keys.t()) / (keys.size::<-1>() as f64).sqrt();
        let mixed = scores.softmax::<-1>().matmul(&cache.values).transpose::<1, 2>();
        x + mixed.reshape::<shape![B, T, D]>().matmul(&self.output.t())
    }

    /// The output for the last of one sequence's tokens.
    fn by_loops(&self, tokens: &[f64]) -> Vec<f64> {
        let width = self.output.size::<0>();
        let head = width / self.heads.size();
        let fused: Vec<_> = tokens.chunks(width).map(|token| project(token, &self.fused.to_vec())).collect();
        let mixed = (0..width).map(|column| {
            let start = column / head * head;
            let query = &fused.last().unwrap()[start..][..head];
            let weight = |row: &Vec<f64>| (dot(query, &row[width + start..][..head]) / (head as f64).sqrt()).exp();
            let total: f64 = fused.iter().map(weight).sum();
            fused.iter().map(|row| weight(row) / total * row[2 * width + column]).sum()
        });
        let projected = project(&mixed.collect::<Vec<_>>(), &self.output.to_vec());
        projected.iter().zip(&tokens[tokens.len() - width..]).map(|(a, b)| a + b).collect()
    }
}

fn check_attention<D: Dim, H: Dim>(width: D, heads: H) {
    let block = Attention::<D, H> { fused: random(width, 1), output: random(width, 2), heads };
    let empty = || Tensor::zeros_with((Batch(2), Past(0), width, heads)).unwrap();
    let mut cache = Cache { keys: empty(), values: empty() };
    let tokens = random::<shape![Batch, 4, D]>((Batch(2), width), 3);

    let prompt = block.forward(&tokens.narrow_with::<1, _>(0, Seq(3)), &mut cache);
    let next = block.forward(&tokens.narrow::<1, 3, 1>(), &mut cache);

    assert_eq!(cache.keys.sizes(), [2, 2, 4, 3]);
    for item in 0..2 {
        let sequence = tokens.select::<0>(item).to_vec();
        assert_close(&prompt.select::<0>(item).select::<0>(2).to_vec(), &block.by_loops(&sequence[..3 * 6]), 1e-10);
        assert_close(&next.select::<0>(item).to_vec(), &block.by_loops(&sequence), 1e-10);
    }
}

#[test]
fn attention_with_a_fused_projection_and_a_cache() {
    check_attention(Const::<6>, Const::<2>);
    check_attention(Hidden(6), Const::<2>);
    check_attention(Hidden(6), Heads(2));
}

struct Lstm<I: Dim, H: Dim> {
    weight: Double<shape![4 * H, I + H]>,
    width: H,
}

type State<B, H> = (Double<shape![B, H]>, Double<shape![B, H]>);

impl<I: Dim, H: Dim> Lstm<I, H> {
    fn step<B: Dim>(&self, x: &Double<shape![B, I]>, (hidden, cell): State<B, H>) -> State<B, H> {
        let joined = (x, &hidden).concat_as::<1, axis![I + H]>();
        let [input, forget, candidate, output] = joined.matmul(&self.weight.t()).chunk::<1, 4>();
        let cell = forget.sigmoid() * cell + input.sigmoid() * candidate.tanh();
        (output.sigmoid() * cell.tanh(), cell)
    }

    fn forward<T: Dim, B: Dim>(&self, x: &Double<shape![T, B, I]>) -> Double<shape![B, H]> {
        let zeros = x.new_zeros_with::<shape![B, H]>(self.width);
        (0..x.size::<0>()).fold((zeros.clone(), zeros), |state, time| self.step(&x.select::<0>(time), state)).0
    }

    fn by_loops(&self, steps: std::slice::Chunks<f64>) -> Vec<f64> {
        let width = self.width.size();
        let (mut hidden, mut cell) = (vec![0.0; width], vec![0.0; width]);
        for x in steps {
            let gates = project(&[x, &hidden].concat(), &self.weight.to_vec());
            for unit in 0..width {
                let gate = |index: usize| 1.0 / (1.0 + (-gates[index * width + unit]).exp());
                cell[unit] = gate(1) * cell[unit] + gate(0) * gates[2 * width + unit].tanh();
                hidden[unit] = gate(3) * cell[unit].tanh();
            }
        }
        hidden
    }
}

fn check_lstm<I: Dim, H: Dim>(input: I, width: H) {
    let lstm = Lstm::<I, H> { weight: random((input, width), 1), width };
    let x = random::<shape![Seq, 2, I]>((Seq(4), input), 2);
    for item in 0..2 {
        let expected = lstm.by_loops(x.select::<1>(item).to_vec().chunks(input.size()));
        assert_close(&lstm.forward(&x).select::<0>(item).to_vec(), &expected, 1e-10);
    }
}

#[test]
fn lstm_cell() {
    check_lstm(Const::<3>, Const::<5>);
    check_lstm(Input(3), Hidden(5));
}

fn embed<B: Dim, P: Dim, D: Dim>(
    token: &Tensor<shape![1, 1, D], f64>,
    positions: &Tensor<shape![1, P + 1, D], f64>,
    patches: &Tensor<shape![B, P, D], f64>,
) -> Tensor<shape![B, P + 1, D], f64> {
    let tokens = token.expand_with::<shape![B, 1, D]>(patches.dim::<0>());
    (&tokens, patches).concat_as::<1, axis![P + 1]>() + positions
}

fn check_class_token<P: Dim, D: Dim>(count: P, width: D) {
    let token = Tensor::from_vec_with(width, vec![10.0, 20.0]).unwrap().requires_grad();
    let positions = Tensor::arange_with((count, width)).unwrap();
    let patches = Double::<shape![Batch, P, D]>::ones_with((Batch(3), count, width)).unwrap();
    let embedded = embed(&token, &positions, &patches);
    assert_eq!(embedded.to_vec(), [10.0, 21.0, 3.0, 4.0, 5.0, 6.0].repeat(3));
    embedded.sum().backward();
    assert_eq!(token.grad().unwrap().to_vec(), [3.0, 3.0]);
}

#[test]
fn class_token() {
    check_class_token(Const::<2>, Const::<2>);
    check_class_token(Seq(2), Hidden(2));
}

/// Const parameters in formulas, and `fit` from the number that a caller has.
#[test]
fn const_parameters() {
    fn first_head<const D: usize, const H: usize>(fused: &Double<shape![3 * { D }]>) -> Double<shape![{ D } / { H }]> {
        let [_, keys, _] = fused.chunk::<0, 3>();
        keys.reshape::<shape![{ H }, { D } / { H }]>().select::<0>(0)
    }
    let keys = first_head::<4, 2>(&Double::<shape![12]>::arange().fit());
    assert_eq!(keys.fit::<shape![2]>().to_array(), [4.0, 5.0]);
}
