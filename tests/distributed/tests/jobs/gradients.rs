//! What one call of `average_grads` does to each kind of part.

use crate::launch::{Job, as_rank};
use crate::training::{Batch, values};
use shapegrad::distributed::Cluster;
use shapegrad::nn::{BatchNorm, Buffer};
use shapegrad::optim::Sgd;
use shapegrad::prelude::*;
use shapegrad::{Result, bf16, f16};

type Pair<E = f32> = Param<(Const<2>,), E>;

fn pair<E: Float>(values: [f64; 2]) -> Tensor<shape![2], E> {
    Tensor::new(values).cast()
}

/// For 2 ranks, with 3 examples and 1.
pub fn average_every_float_type(cluster: &Cluster) -> Result<()> {
    let start = [cluster.rank() as f64 + 1.0, 0.5];
    let mut model: (Pair<f16>, Pair<f64>, Pair<bf16>, Pair) =
        (pair(start).into(), pair(start).into(), pair(start).into(), pair(start).into());
    cluster.broadcast(&mut model)?;
    assert_eq!(values(&model), [1.0, 0.5].repeat(4));

    // Three times 49,152 overflows an f16, and only an f64 holds the last digit of `fine`.
    let fine = 1.0 + 2_f64.powi(-40);
    let (own, count) = [([49_152.0, fine], 3), ([16_384.0, 5.0], 1)][cluster.rank()];
    let mut grads = (pair(own), pair(own), pair(own), pair(own));
    cluster.average_grads(&model, &mut grads, count)?;
    assert_eq!(grads.1.to_vec(), [40_960.0, 0.75 * fine + 1.25]);
    assert_eq!((grads.0, grads.2, grads.3), (pair([40_960.0, 2.0]), pair([40_960.0, 2.0]), pair([40_960.0, 2.0])));
    Ok(())
}

/// For 2 ranks.
pub fn share_buffers(cluster: &Cluster) -> Result<()> {
    let rank = cluster.rank();
    let mask = Buffer::new(Tensor::new([0.1_f32, f32::NEG_INFINITY]));
    let flags = Buffer::new(Tensor::new([rank == 0, false, true]));
    let mut model = (BatchNorm::<1>::init(&mut Rng::new(0)).momentum(0.5), mask, flags);
    cluster.broadcast(&mut model)?;
    assert_eq!(model.2.get().to_vec(), [true, false, true]);

    // Rank 0's batch has mean 2 and variance 2. In the second step it does not count, and rank 1's has 12 and 8.
    let x = Tensor::<shape![Batch, 1]>::from_vec([vec![1.0, 3.0], vec![10.0, 14.0]][rank].clone())?;
    for (count, expected) in [(2, (1.0, 1.5, 1)), (2 * rank, (6.5, 4.75, 2))] {
        model.0.forward(&x).mean().backward();
        cluster.average_grads(&model, &mut model.take_grads(), count)?;
        let (mean, variance) = (model.0.running_mean.get().to_vec()[0], model.0.running_var.get().to_vec()[0]);
        assert_eq!((mean, variance, model.0.num_batches_tracked.get().item()), expected);
    }
    assert_eq!(model.1.get().to_vec(), [0.1, f32::NEG_INFINITY]);
    Ok(())
}

#[test]
fn every_float_type_is_averaged() {
    as_rank(|cluster, _| average_every_float_type(cluster));
    Job::new(2, "").succeeds();
}

#[test]
fn buffers_are_those_of_the_first_rank_that_has_examples() {
    as_rank(|cluster, _| share_buffers(cluster));
    Job::new(2, "").succeeds();
}

#[test]
fn a_rank_with_no_gradient_counts_as_zeros_and_one_with_no_examples_not_at_all() {
    as_rank(|cluster, _| {
        let mut model: [Pair; 3] = std::array::from_fn(|_| pair([1.0, 1.0]).into());
        let (used, slope, count) = [(0, 4.0, 1), (1, 8.0, 3), (2, f64::NAN, 0)][cluster.rank()];
        (&model[used] * pair::<f32>([slope, -slope])).sum().backward();
        let mut grads = model.take_grads();
        cluster.average_grads(&model, &mut grads, count)?;
        let mut sgd = Sgd::new(1.0).weight_decay(0.5);
        sgd.step(&mut model, &grads);
        assert_eq!(values(&model), [-0.5, 1.5, -5.5, 6.5, 1.0, 1.0]);

        cluster.average_grads(&model, &mut grads, 0)?;
        sgd.step(&mut model, &grads);
        assert_eq!(values(&model), [-0.5, 1.5, -5.5, 6.5, 1.0, 1.0]);
        Ok(())
    });
    Job::new(3, "").succeeds();
}

#[test]
fn a_model_of_several_buckets_keeps_each_value_in_its_place() {
    as_rank(|cluster, _| {
        // The first three fill one bucket. The gradients are transposed views.
        let rows = [1_000_000, 0, 3, 700_000, 5];
        let ramp = |place: usize, scale: f64| (0..2 * rows[place]).map(move |i| (i + place) as f64 * scale).collect();
        let new = |place: usize| Tensor::<shape![2, Batch], f64>::zeros_with(Batch(rows[place])).map(Param::new);
        let model = (0..rows.len()).map(new).collect::<Result<Vec<_>>>()?;
        let gradient = |place, scale| Ok(Tensor::<shape![Batch, 2], f64>::from_vec(ramp(place, scale))?.t());
        let own = (0..rows.len()).map(|place| gradient(place, [1.0, 3.0][cluster.rank()]));
        let mut grads = own.collect::<Result<Vec<_>>>()?;
        cluster.average_grads(&model, &mut grads, 1)?;
        for (place, found) in grads.iter().enumerate() {
            assert!(found.to_vec() == gradient(place, 2.0)?.to_vec(), "gradient {place}");
        }
        Ok(())
    });
    Job::new(2, "").succeeds();
}
