//! Several ranks against one process on the same batches.

use crate::launch::{Job, as_rank};
use shapegrad::Result;
use shapegrad::data::Loader;
use shapegrad::distributed::Cluster;
use shapegrad::optim::Sgd;
use shapegrad::prelude::*;

dims!(pub Batch);
pub type Inputs = Tensor<shape![Batch, 4]>;
pub type Labels = Tensor<shape![Batch], u32>;

#[derive(Module)]
pub struct Net {
    frozen: Linear<4, 6>,
    first: Linear<6, 6>,
    /// Its weight is the first's.
    second: Linear<6, 6>,
    /// Weight decay would move it, if it were given zeros in place of no gradient.
    unused: Linear<2, 2>,
    output: Linear<6, 3>,
}

impl Net {
    pub fn new(seed: usize) -> Net {
        let mut net = Net::init(&mut Rng::new(seed as u64));
        net.second.weight = net.first.weight.tied();
        net.frozen.freeze();
        net
    }
}

#[differentiable]
pub fn loss(net: &Net, x: &Inputs, y: &Labels) -> Scalar {
    let h = net.first.forward(&net.frozen.forward(x)).tanh();
    net.output.forward(&net.second.forward(&h).tanh()).cross_entropy(y)
}

/// In batches of 8 the last has 3, which 2 ranks share unevenly, and of which the last of 4 ranks gets none.
pub fn data() -> Result<Dataset<(Inputs, Labels)>> {
    let x = Tensor::randn_with(Batch(19), &mut Rng::new(5))?;
    Dataset::new((x, Tensor::from_vec((0..19).map(|i| i % 3).collect())?))
}

/// Every parameter and buffer.
pub fn values(model: &impl Module) -> Vec<f64> {
    let tensors = model.named_parameters().into_iter().chain(model.named_buffers());
    tensors.flat_map(|(_, tensor)| tensor.to_vec::<f64>()).collect()
}

#[track_caller]
pub fn assert_match(found: &[f64], expected: &[f64]) {
    let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-5);
    assert!(is_near, "found {found:?}, not {expected:?}");
}

/// Trains with the cluster and without, and compares each loss and the final weights. Adam would hide a gradient of the
/// wrong scale, so the optimiser is SGD.
pub fn train_both_ways(cluster: &Cluster, is_taped: bool) -> Result<()> {
    let (data, device) = (data()?, Device::default());
    let new_loader = || Loader::new(&data, 8).shuffled(&mut Rng::new(1));
    let new_sgd = || Sgd::new(0.3).momentum(0.9).weight_decay(0.01);
    let (mut alone, mut whole_batches, mut own_sgd) = (Net::new(0), new_loader(), new_sgd());
    let (mut net, mut loader, mut sgd) = (Net::new(cluster.rank()), new_loader(), new_sgd());
    cluster.broadcast(&mut net)?;
    assert_eq!(values(&net), values(&alone));

    while loader.epoch() < 3 {
        while let Some(((x, y), count)) = cluster.next_share(&mut loader) {
            let value = device.capture(|| {
                let (value, mut grads) = if is_taped {
                    let value = loss(&net, &x, &y);
                    value.backward();
                    (value, net.take_grads())
                } else {
                    loss::value_and_grad(&net, &x, &y)
                };
                cluster.average_grads(&net, &mut grads, count)?;
                sgd.step(&mut net, &grads);
                Result::<_>::Ok(value)
            })?;

            let (x, y) = whole_batches.next().unwrap();
            let (expected, grads) = loss::value_and_grad(&alone, &x, &y);
            own_sgd.step(&mut alone, &grads);
            assert_match(&[cluster.mean(value.item(), count)?], &[expected.item().into()]);
        }
        assert!(whole_batches.next().is_none());
    }
    assert_eq!(sgd.steps(), 9);
    assert_match(&values(&net), &values(&alone));
    assert!(net.first.weight.is_tied_to(&net.second.weight) && net.frozen.weight.is_frozen());

    // The copies are equal bit for bit, or they would drift apart.
    let before = values(&net);
    cluster.broadcast(&mut net)?;
    assert_eq!(values(&net), before);
    Ok(())
}

#[test]
fn ranks_match_one_process_with_derived_gradients_and_on_the_tape() {
    as_rank(|cluster, size| {
        assert_eq!(cluster.size().to_string(), size);
        train_both_ways(cluster, false)?;
        train_both_ways(cluster, true)
    });
    for ranks in [1, 2, 4] {
        Job::new(ranks, &ranks.to_string()).succeeds();
    }
}

#[test]
#[cfg(feature = "wgpu")]
fn tensors_on_wgpu_go_through_the_host() {
    as_rank(|cluster, _| {
        cluster.device("wgpu:0")?.set_default();
        crate::gradients::average_every_float_type(cluster)?;
        crate::gradients::share_buffers(cluster)?;
        train_both_ways(cluster, false)
    });
    Job::new(2, "").succeeds();
}

#[test]
fn each_example_counts_on_one_rank() {
    as_rank(|cluster, _| {
        let data = Dataset::new(Tensor::<shape![Batch], u32>::from_vec((0..8).collect())?)?;
        let mut loader = Loader::new(&data, 6);
        let shares = std::iter::from_fn(|| cluster.next_share(&mut loader)).map(|(x, count)| (x.to_vec(), count));
        let expected = [
            [(vec![0, 1], 2), (vec![6], 1)],
            [(vec![2, 3], 2), (vec![7], 1)],
            [(vec![4], 1), (vec![6], 0)],
            [(vec![5], 1), (vec![6], 0)],
        ];
        assert_eq!(shares.collect::<Vec<_>>(), expected[cluster.rank()]);

        let (value, count) = [(1.0, 3), (5.0, 1), (f64::NAN, 0), (f64::INFINITY, 0)][cluster.rank()];
        assert_eq!(cluster.mean(value, count)?, 2.0);
        assert!(cluster.mean(1.0, 0)?.is_nan());
        Ok(())
    });
    Job::new(4, "").succeeds();
}

#[test]
fn ranks_divide_the_cores_that_they_share() {
    as_rank(|_, case| {
        let cores = std::thread::available_parallelism().unwrap().get();
        let square = Tensor::<shape![256, 256]>::ones();
        drop(square.matmul(&square));
        assert!(shapegrad::set_threads(1000).is_err(), "the product has settled the count");
        // It accepts only the count that is in use.
        shapegrad::set_threads(match case {
            "shared" => (cores / 2).max(1),
            "own" => cores,
            _ => 3,
        })
    });
    Job::new(2, "shared").succeeds();
    Job::new(1, "own").succeeds();
    Job::bound_to("core:overload-allowed", 2, "own").succeeds();
    Job::new(2, "given").env("SHAPEGRAD_THREADS", "3").succeeds();
}
