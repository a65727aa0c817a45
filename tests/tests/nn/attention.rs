//! Multi-head attention and its cache.

use shapegrad::Attend;
use shapegrad::gradcheck;
use shapegrad::nn::{KvCache, MultiheadAttention, MultiheadAttentionOf};
use shapegrad::prelude::*;
use shapegrad_tests::{assert_close, panic_message};

dims!(Batch, Heads, Seq, Width);

type Attention = MultiheadAttention<6, 2, f64>;
type Sequence = Tensor<shape![2, 5, 6], f64>;

/// A layer whose biases are not zero, and an input.
fn layer_and_input() -> (Attention, Sequence) {
    let rng = &mut Rng::new(0);
    let mut layer = Attention::init(rng);
    layer.in_proj_bias = Some(Tensor::randn(rng).into());
    layer.out_proj.bias = Some(Tensor::randn(rng).into());
    (layer, Tensor::randn(rng))
}

/// Runs `x` through a cache, a few positions at a time.
fn in_pieces(layer: &Attention, x: &Sequence) -> Sequence {
    let mut cache = KvCache::new();
    let mut next = |len| layer.forward_cached(&x.narrow_with::<1, Seq>(cache.len(), Seq(len)), &mut cache);
    [2, 1, 0, 2].map(&mut next).into_iter().reduce(|all, piece| (all, piece).concat::<1>()).unwrap().fit()
}

#[test]
fn parts_have_pytorchs_names_and_starting_values() {
    let layer = MultiheadAttention::<24, 4>::init(&mut Rng::new(0));
    let parts: Vec<_> =
        layer.named_parameters().iter().map(|(name, value)| format!("{name} {:?}", value.sizes())).collect();
    assert_eq!(
        parts,
        ["in_proj_weight [72, 24]", "in_proj_bias [72]", "out_proj.weight [24, 24]", "out_proj.bias [24]"]
    );
    assert!((0.245..=0.25).contains(&layer.in_proj_weight.abs().max().item()));
    assert_eq!(layer.in_proj_bias.unwrap().abs().max().item() + layer.out_proj.bias.unwrap().abs().max().item(), 0.0);
}

#[test]
fn self_attention_is_the_op_between_two_projections() {
    let (layer, x) = layer_and_input();
    let projected = x.linear(&layer.in_proj_weight, layer.in_proj_bias.as_deref());
    let [q, k, v] = projected.chunk::<2, 3>().map(|part| part.reshape::<shape![2, 5, 2, 3]>().transpose::<1, 2>());
    for (layer, attend) in [(layer.clone(), Attend::ALL), (layer.causal(), Attend::CAUSAL)] {
        let expected = layer.out_proj.forward(&q.attention(&k, &v, attend).transpose::<1, 2>().flatten::<2>()).to_vec();
        assert_close(&layer.forward(&x).to_vec(), &expected, 1e-12);
        assert_close(&layer.cross(&x, &x).to_vec(), &expected, 1e-12);
    }
}

#[test]
fn a_masked_key_is_as_good_as_absent() {
    let (layer, x) = layer_and_input();
    let (mask, expected) =
        (Tensor::new([true, true, true, false, false]), layer.cross(&x, &x.narrow::<1, 0, 3>()).to_vec());
    assert_close(&layer.forward_masked(&x, &mask).to_vec(), &expected, 1e-12);
    assert_close(&layer.cross_masked(&x, &x, &mask.cast::<f64>().log()).to_vec(), &expected, 1e-12);
}

#[test]
fn every_size_can_be_named() {
    let (rng, x) = (|| Rng::new(0), layer_and_input().1);
    let named = |heads| MultiheadAttentionOf::<Width, Heads, f64>::init_with((Width(6), Heads(heads)), &mut rng());
    let found = named(2).unwrap().forward(&x.fit::<shape![Dyn, Dyn, Width]>());
    assert_eq!(found.to_vec(), Attention::init(&mut rng()).forward(&x).to_vec());
    assert_eq!(named(4).unwrap_err().to_string(), "cannot split 6 features into 4 equal heads");
}

#[test]
fn gradients_match_differences() {
    #[differentiable(wrt(layer, x))]
    fn every_form(layer: &Attention, x: &Tensor<shape![1, 3, 6], f64>) -> Tensor<shape![1, 3, 6], f64> {
        let y = layer.forward_masked(&layer.forward(x), &Tensor::new([true, false, true]));
        layer.cross(x, &y) + layer.cross_masked(&y, x, &x.sum_axis::<2>())
    }
    let (layer, x) = layer_and_input();
    every_form::gradcheck(&layer, &x.narrow::<0, 0, 1>().narrow::<1, 0, 3>()).unwrap();
}

#[test]
fn a_cache_gives_the_uncached_result() {
    let (layer, x) = layer_and_input();
    assert!(panic_message(|| in_pieces(&layer, &x)).contains("only causal attention can use a cache"));
    let layer = layer.causal();
    assert_close(&no_grad(|| in_pieces(&layer, &x)).to_vec(), &layer.forward(&x).to_vec(), 1e-12);
}

#[test]
fn gradients_reach_every_position_through_a_cache() {
    let (layer, x) = layer_and_input();
    let (layer, x) = (layer.causal(), x.requires_grad());
    let gradients = |y: Sequence| {
        y.select::<1>(4).sin().sum().backward();
        let all = [x.grad().unwrap().to_vec(), layer.take_grads().in_proj_weight.to_vec()].concat();
        x.zero_grad();
        all
    };
    assert_close(&gradients(in_pieces(&layer, &x)), &gradients(layer.forward(&x)), 1e-12);
    gradcheck(|x| in_pieces(&layer, x), &x).unwrap();
}

#[test]
fn a_cache_moves_only_when_its_room_doubles() {
    let _cpu = shapegrad_tests::default_device(Device::CPU); // Only the CPU shows its addresses.
    let mut cache = KvCache::<shape![Seq, 1]>::new();
    let mut addresses: Vec<_> = (0..1000_u16)
        .map(|position| {
            let row = Tensor::<shape![1, 1]>::full(position.into());
            cache.append(&row, &row).0.values().as_ptr()
        })
        .collect();
    addresses.dedup();
    assert_eq!(addresses.len(), 11);
    let none = Tensor::<shape![0, 1]>::zeros();
    assert_eq!(cache.append(&none, &none).1.to_vec(), Tensor::<shape![1000]>::arange().to_vec());
}

#[test]
fn a_held_view_and_a_clone_never_change() {
    let row = |value| Tensor::<shape![1, 1]>::full(value);
    let mut cache = KvCache::<shape![Seq, 1]>::new();
    let held = [1.0, 2.0, 3.0].map(|value| cache.append(&row(value), &row(-value)).1);
    let mut branch = cache.clone();
    cache.truncate(1);
    assert_eq!(cache.append(&row(9.0), &row(-9.0)).0.to_vec(), [1.0, 9.0]);
    assert_eq!(branch.append(&row(4.0), &row(-4.0)).0.to_vec(), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(held[2].to_vec(), [-1.0, -2.0, -3.0]);
}

#[test]
fn a_cache_refuses_another_batch_size_until_it_is_emptied() {
    let [two, three] = [2, 3].map(|size| Tensor::<shape![Batch, 1, 4]>::ones_with(Batch(size)).unwrap());
    let mut cache = KvCache::<shape![Batch, Seq, 4]>::new();
    let _ = cache.append(&two, &two);
    assert!(panic_message(|| cache.append(&two, &three)).contains("the values have shape [3, 1, 4]"));
    assert!(panic_message(|| cache.append(&three, &three)).contains("holds shape [2, 1, 4], which shape [3, 1, 4]"));
    assert_eq!(cache.len(), 1);
    cache.truncate(0);
    assert_eq!(cache.append(&three, &three).0.sizes(), [3, 1, 4]);
}
