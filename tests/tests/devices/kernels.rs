//! Each kernel at sizes that take it past one warp, one block and one pass, and on each way that operands can lie.

use crate::against_cpu::{compare, compare_in, indices};
use crate::gpu;
use shapegrad::prelude::*;
use shapegrad::shape::Window;
use shapegrad::{Attend, Rotary, bf16, f16};

like_cpu!(dense_with_a_tail, [f32, f64, f16, bf16], |_rng, a: [150_003], b: [150_003]| (a * b).tanh());
like_cpu!(rows_and_columns_broadcast, [f32, f64, f16], |_rng, a: [5, 6, 16], row: [16], column: [6, 1]| a * row + column);
like_cpu!(odd_rows_broadcast, [f32, f16], |_rng, a: [5, 6, 7], row: [7], column: [5, 1, 1]| a * row + column);
like_cpu!(views_off_their_alignment, [f32, f64, f16], |_rng, a: [9, 24], b: [16, 9]| {
    a.narrow::<1, 1, 16>().exp() * a.narrow::<1, 4, 16>() + b.t()
});

like_cpu!(sum_of_everything, [f32, f64], |_rng, x: [1_100_001]| x.square().sum());
like_cpu!(sums_of_rows, [f32, f64], |_rng, a: [300, 5], b: [300, 101], c: [3, 20_002]| {
    (a.sum_axis::<1>() + b.max_axis::<1>()).sum() + c.sum_axis::<1>()
});
like_cpu!(sums_of_columns, [f32, f64], |_rng, a: [2, 9_000, 3], b: [700, 3, 45]| {
    a.sum_axis::<1>() + b.min_axis::<0>().mean_axis::<1>()
});
like_cpu!(running_sums, [f32, f64], |_rng, x: [2, 5_000, 3]| x.cumsum::<1>());
like_cpu!(sorting, [f32], |_rng, x: [3, 1_001]| x.sort_descending::<1>().0 + x.round().sort::<1>().0);

like_cpu!(softmax_of_short_rows, [f32, f64], |_rng, x: [70, 10]| x.softmax::<1>() + x.log_softmax::<0>());
like_cpu!(softmax_of_long_rows, [f32, f64], |_rng, x: [3, 2_000]| x.softmax::<1>());
like_cpu!(softmax_of_a_vocabulary, [f32], |_rng, x: [2, 9_000]| x.log_softmax::<1>());
like_cpu!(cross_entropy_of_many_rows, [f32, f64], |rng, x: [1_500, 11]| x.cross_entropy(&indices::<shape![1_500]>(rng, 11)));
like_cpu!(wide_layer_norm, [f32, f64], |_rng, x: [5, 1_300], w: [1_300], b: [1_300]| x.layer_norm(Some(w), Some(b), 1e-5));
like_cpu!(batch_norm_of_large_planes, [f32, f64], |_rng, x: [6, 3, 15, 15], w: [3], b: [3]| {
    let (mut mean, mut variance) = (Tensor::<shape![3], E>::zeros(), Tensor::<shape![3], E>::ones());
    x.batch_norm_train(&mut mean, &mut variance, Some(w), Some(b), 0.1, 1e-5) + (mean + variance).sum()
});
like_cpu!(grouped_causal_attention, [f32, f64], |_rng, q: [2, 4, 37, 8], k: [2, 2, 41, 8], v: [2, 2, 41, 8]| {
    q.rotary(Rotary::HALVES, 4).attention(k, v, Attend::CAUSAL_LOWER_RIGHT)
});

like_cpu!(products_of_several_tiles, [f32, f64, f16, bf16], |_rng, x: [70, 37], w: [130, 37], b: [130]| x.linear(w, Some(b)));
like_cpu!(products_of_views, [f32, f16], |_rng, a: [3, 9, 2, 8], b: [2, 16, 5], v: [8]| {
    let heads = a.transpose::<1, 2>();
    heads.matmul(&b.slice::<1, 0, 16, 2>()) + heads.matmul(v).unsqueeze::<3>()
});
like_cpu!(convolutions, [f32, f64], |_rng, x: [3, 4, 13, 11], w: [6, 2, 3, 3], b: [6], mix: [5, 6, 1, 1]| {
    x.grouped_conv2d(w, Some(b), Window::<3, 2, 1>, Const::<2>).conv2d(mix, None, Window::<1, 1>).max_pool2d_with(Window::<3, 2, 1>)
});

like_cpu!(repeated_rows_of_a_table, [f32, f64], |rng, table: [50, 9]| table.embedding(&indices::<shape![400]>(rng, 50)));
like_cpu!(more_indices_than_are_added_in_order, [f32, f64], |rng, x: [300]| x.index_select::<0>(&indices::<shape![70_000]>(rng, 300)));
like_cpu!(dropout_and_noise, [f32, f64, bf16], |rng, x: [3, 1_000]| x.dropout(0.3, rng) + x.rand_like(rng));

#[differentiable(pointwise)]
fn bump(x: f32, y: f32) -> f32 {
    let gate = if x > y { (x - y).sqrt() } else { 0.25 * y };
    gate.gelu() * (-x * x).exp() + y.atan2(x)
}

/// Its gradient has more values alive at once than the interpreter has near registers.
#[differentiable(pointwise)]
fn orbit(x: f32) -> f32 {
    let mut x = x;
    for _ in 0..30 {
        x = 0.9 * x + 0.1 * x.sin() * x.cos();
    }
    x
}

like_cpu!(users_functions, [f32, f64], |_rng, a: [70, 12], b: [12]| (a, b).map::<bump>().map::<orbit>());

#[test]
fn a_users_function_is_one_kernel_each_way() {
    let x = Tensor::<shape![1_000]>::randn(&mut Rng::new(0)).requires_grad();
    let (before, y) = (gpu().usage().launches, x.map::<orbit>());
    assert_eq!(gpu().usage().launches - before, 1);
    y.backward_with(&y.detach());
    assert_eq!(gpu().usage().launches - before, 2);
}

#[test]
fn every_type_converts_to_every_other() {
    macro_rules! each {
        ($x:expr; $($to:ty),*) => { vec![$(shapegrad::AnyTensor::from($x.cast::<$to>())),*] };
    }
    macro_rules! from_each {
        ($($from:ty),*) => {$(compare(|| {
            let x = Tensor::new([0.0, -0.0, 0.7, -1.5, 255.9, 256.0, -3e9, 5e9, 1e19, -1e19, 1e-7, f64::NAN, f64::INFINITY]);
            let x = x.cast::<$from>();
            // Each element on a scale of its own.
            (0..13).flat_map(|i| each!(x.select::<0>(i); f16, bf16, f32, f64, i32, i64, u32, u8, bool)).collect()
        });)*};
    }
    from_each!(f16, bf16, f32, f64, i32, i64, u32, u8, bool);
}

#[test]
fn positions_and_draws() {
    fn run<E: Float>() -> Vec<shapegrad::AnyTensor> {
        let rng = &mut Rng::new(2);
        let x = Tensor::<shape![7, 3_000], E>::randn(rng).round();
        let found = [x.argmax::<1>(), x.argmin::<1>(), x.categorical(rng), x.relu().multinomial(rng)];
        found.into_iter().map(Into::into).chain([x.argmax::<0>().into()]).collect()
    }
    compare_in::<f32>(run::<f32>);
    compare_in::<f64>(run::<f64>);
}

#[test]
fn an_upload_larger_than_the_staging_ring_arrives_whole() {
    let values: Vec<u32> = (0..5_000_000).collect();
    let [first, second] = [&values[..], &values[1..]].map(|part| Tensor::<shape![Dyn], u32>::from_slice(part).unwrap());
    assert!(first.to_vec() == values && second.to_vec() == values[1..]);
}

#[test]
#[ignore = "takes 2 GiB"]
fn positions_pass_two_to_the_31() {
    let row = Tensor::<shape![32_771], i64>::arange().cast::<u8>();
    let whole = row.expand::<shape![65_537, 32_771]>().contiguous();
    assert!(whole.numel() > 1 << 31);
    assert_eq!(whole.select::<0>(65_536), row);
    assert_eq!(whole.select::<1>(32_770), Tensor::full(2));
    assert_eq!(whole.embedding(&Tensor::new([65_536_u32])).select::<0>(0), row);
}
