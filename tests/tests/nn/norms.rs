//! The norm, dropout and embedding layers.

use shapegrad::nn::{
    BatchNorm, BatchNormOf, Dropout, Embedding, EmbeddingOf, GroupNorm, GroupNormOf, LayerNorm, LayerNormOf,
    MultiheadAttention, RmsNorm, RmsNormOf,
};
use shapegrad::prelude::*;
use shapegrad::{bf16, checkpoint, gradcheck};
use shapegrad_tests::{assert_close, assert_near, panic_message};

dims!(Groups, Width);

#[derive(Clone, Module)]
struct Net<C: Dim = Const<4>, E: Float = f64> {
    embedding: EmbeddingOf<Const<6>, C, E>,
    layer: LayerNormOf<C, E>,
    batch: BatchNormOf<C, E>,
    #[module(init = 0.25)]
    dropout: Dropout,
    group: GroupNormOf<Const<1>, C, E>,
    rms: RmsNormOf<C, E>,
}

#[differentiable]
impl<C: Dim, E: Float> Net<C, E> {
    fn forward(&self, x: &Tensor<shape![5, C], E>) -> Tensor<shape![5, C], E> {
        let x = self.layer.forward(&(x + self.embedding.forward(&indices())));
        self.rms.forward(&self.group.forward(&self.dropout.forward(&self.batch.forward(&x)))).sin()
    }
}

fn indices() -> Tensor<shape![5], u32> {
    Tensor::new([3, 0, 3, 5, 1])
}

fn net_and_input() -> (Net, Tensor<shape![5, 4], f64>) {
    let rng = &mut Rng::new(0);
    (Net::init(rng), Tensor::randn(rng))
}

fn flat(grads: <Net as Differentiable>::Gradient) -> Vec<f64> {
    let vectors = [grads.layer.weight, grads.layer.bias, grads.batch.weight, grads.group.bias, grads.rms.weight];
    vectors.iter().flat_map(|vector| vector.as_ref().unwrap().to_vec()).chain(grads.embedding.weight.to_vec()).collect()
}

#[test]
fn parts_have_pytorchs_names_and_starting_values() {
    let (net, _) = net_and_input();
    let parts = net.named_parameters().into_iter().skip(1).chain(net.named_buffers().into_iter().take(2));
    let found: Vec<_> = parts.map(|(name, value)| (name, Tensor::<shape![4], f64>::try_from(value).unwrap())).collect();
    let names = "layer.weight layer.bias batch.weight batch.bias group.weight group.bias rms.weight \
                 batch.running_mean batch.running_var";
    let values = [1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0].map(Tensor::full);
    assert_eq!(found, names.split(' ').map(str::to_owned).zip(values).collect::<Vec<_>>());
    assert_eq!(net.named_parameters()[0].0, "embedding.weight");
    assert_eq!(net.named_buffers()[2].0, "batch.num_batches_tracked");
    assert_eq!(net.layer.without_affine().parameter_count(), 0);

    let table = Embedding::<200, 50>::init(&mut Rng::new(0)).weight;
    assert!(table.mean().item().abs() < 0.04 && (table.square().mean().item() - 1.0).abs() < 0.06);
}

#[test]
fn batch_norm_learns_its_statistics_in_training_and_uses_them_in_evaluation() {
    let mut norm = BatchNorm::<2>::init(&mut Rng::new(0));
    let x = Tensor::new([[[1.0_f32, 3.0], [0.0, 8.0]]]);
    assert_near(&norm.forward(&x), &[-0.999995, 0.999995, -0.9999997, 0.9999997]);
    let single = Tensor::new([[3.0_f32, -1.0]]);
    assert!(panic_message(|| norm.forward(&single)).contains("one value per channel"));

    norm.eval();
    assert_near(&norm.forward(&single), &[2.8 / 1.10001_f64.sqrt(), -1.4 / 4.10001_f64.sqrt()]);
    assert_near(&norm.running_mean.get(), &[0.2, 0.4]);
    assert_near(&norm.running_var.get(), &[1.1, 4.1]);
    assert_eq!(norm.num_batches_tracked.get().item(), 1);
}

#[test]
fn derived_code_gives_batch_norms_parameters_their_gradients_in_evaluation() {
    #[differentiable(wrt(norm, x))]
    fn loss(norm: &BatchNorm<2, f64>, x: &Tensor<shape![2, 2], f64>) -> Scalar<f64> {
        (norm.forward(x) * Tensor::new([[1.0, 2.0], [4.0, 8.0]])).sum()
    }
    let mut norm = BatchNorm::init(&mut Rng::new(0)).eps(3.0);
    norm.eval();
    let x = Tensor::new([[3.0, -1.0], [1.0, 2.0]]);
    let (grads, _) = loss::grad(&norm, &x);
    assert_near(&grads.weight.unwrap(), &[3.5, 7.0]);
    assert_near(&grads.bias.unwrap(), &[5.0, 10.0]);
    loss::gradcheck(&norm, &x).unwrap();
}

#[test]
fn dropout_draws_new_masks_from_its_seed_and_does_nothing_in_evaluation() {
    let ([mut layer, twin], x) = ([(); 2].map(|()| Dropout::new(0.5, &mut Rng::new(1))), Tensor::<shape![64]>::ones());
    let (first, second) = (layer.forward(&x), layer.forward(&x));
    assert_ne!(first, second);
    layer.eval();
    assert_eq!(layer.forward(&x), x);
    assert_eq!((twin.forward(&x), twin.forward(&x)), (first, second));
    assert!(panic_message(|| twin.probability(1.5)).contains("from 0 to 1, not 1.5"));
}

#[test]
fn the_padding_row_is_zero_and_gets_no_gradient() {
    let layer = Embedding::from_tensor(Tensor::new([[1.0_f32, 2.0], [3.0, 4.0]])).padding_idx(1);
    let y = layer.forward(&Tensor::new([0_i64, 1, 0]));
    y.sum().backward();
    assert_near(&y, &[1.0, 2.0, 0.0, 0.0, 1.0, 2.0]);
    assert_near(&layer.weight.grad().unwrap(), &[2.0, 2.0, 0.0, 0.0]);
    assert!(panic_message(|| layer.padding_idx(2)).contains("index 2 is out of range for a table of 2 rows"));
}

#[test]
fn a_named_width_and_a_half_type_compute_the_same() {
    let (net, x) = net_and_input();
    let named = Net::<Width>::init_with(Width(4), &mut Rng::new(0)).unwrap();
    // A copy of a clone has the same dropout masks.
    let half = net.clone().convert::<Net<Const<4>, bf16>>();
    let expected = net.forward(&x).to_vec();
    assert_eq!(named.forward(&x.fit()).to_vec(), expected);
    assert_close(&half.forward(&x.cast()).to_vec(), &expected, 0.05);

    let uneven = GroupNormOf::<Groups, Width>::init_with((Groups(3), Width(4)), &mut Rng::new(0));
    assert_eq!(uneven.unwrap_err().to_string(), "cannot split 4 channels into 3 equal groups");
}

#[test]
fn gradients_match_differences() {
    let (mut net, x) = net_and_input();
    net.dropout.eval();
    gradcheck(|(net, x)| net.forward(x), (&net, &x)).unwrap();
}

#[test]
fn checkpoint_replays_dropout_and_updates_the_running_statistics_once() {
    let (plain, x) = net_and_input();
    let recomputed = plain.clone();
    for step in 1..=2 {
        plain.forward(&x).sum().backward();
        checkpoint(|(net, x)| net.forward(x), (&recomputed, &x)).sum().backward();
        assert_eq!(flat(recomputed.take_grads()), flat(plain.take_grads()));
        assert_eq!(recomputed.batch.running_var.get(), plain.batch.running_var.get());
        assert_eq!(recomputed.batch.num_batches_tracked.get().item(), step);
    }
}

#[differentiable]
fn loss(net: &Net, x: &Tensor<shape![5, 4], f64>, recompute: bool) -> Scalar<f64> {
    if recompute { checkpoint(|(net, x)| net.forward(x), (net, x)).sum() } else { net.forward(x).sum() }
}

#[test]
fn derived_code_matches_the_tape_with_and_without_checkpoint() {
    for recompute in [false, true] {
        let (taped, x) = net_and_input();
        let derived = taped.clone();
        taped.forward(&x).sum().backward();
        assert_close(&flat(loss::grad(&derived, &x, recompute)), &flat(taped.take_grads()), 1e-12);
        assert_eq!(derived.batch.running_var.get(), taped.batch.running_var.get());
        assert_eq!(derived.batch.num_batches_tracked.get().item(), 1);
    }
}

#[test]
fn the_layers_form_chains() {
    type Chain =
        (Embedding<6, 4>, LayerNorm<4>, RmsNorm<4>, MultiheadAttention<4, 2>, Dropout, BatchNorm<5>, GroupNorm<1, 5>);
    let y = Chain::init(&mut Rng::new(0)).forward(&indices().expand::<shape![3, 5]>());
    assert_near(&y.square().mean_axes::<axes![1, 2]>().round(), &[1.0; 3]);
}
