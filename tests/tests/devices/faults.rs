//! Faults that come out of the next read, and cost a model nothing.

use crate::gpu;
use shapegrad::nn::BatchNorm;
use shapegrad::optim::Sgd;
use shapegrad::prelude::*;
use shapegrad_tests::panic_message;

type Flat = Tensor<shape![Dyn]>;
const TOO_MANY: usize = 1 << 42;

/// Asks for 16 TiB.
fn exhausting(x: &Scalar) -> Scalar {
    x.expand_with::<shape![Dyn]>(Dyn(TOO_MANY)).exp().narrow_with::<0, Dyn>(0, Dyn(1)).sum()
}

#[test]
fn a_bad_index_comes_out_of_the_next_read_with_its_line() {
    let (picked, line) = (Tensor::<shape![3, 2]>::ones().embedding(&Tensor::new([[0, 1], [7, 2]])), line!());
    let message = picked.to_device(&Device::CPU).unwrap_err().to_string();
    assert!(message.starts_with(&format!("{}: embedding at {}:{line}:", gpu(), file!())), "{message}");
    assert!(message.ends_with("index 7 at position [1, 0] is out of range for an axis of size 3"), "{message}");
    gpu().synchronize().unwrap();
}

#[test]
fn a_bad_label_leaves_the_model_as_it_was() {
    let (mut model, mut sgd) = (Linear::<2, 3>::init(&mut Rng::new(0)), Sgd::new(0.1));
    let (before, x) = (model.weight.to_vec(), Tensor::<shape![1, 2]>::ones());
    let mut step = |label: i64| {
        model.forward(&x).cross_entropy(&Tensor::new([label])).backward();
        let grads = model.take_grads();
        sgd.step(&mut model, &grads);
        (gpu().synchronize(), model.weight.to_vec())
    };
    let (outcome, after) = step(-1);
    assert!(outcome.unwrap_err().to_string().contains("label -1 at position [0]") && after == before);
    let (outcome, after) = step(1);
    assert!(outcome.is_ok() && after != before);
}

#[test]
fn a_constructor_returns_the_lack_of_memory() {
    let message = Flat::zeros_with(Dyn(TOO_MANY)).unwrap_err().to_string();
    assert!(message.contains("[4398046511104] of f32: out of memory: it needs 16777216.0 MiB"), "{message}");
    gpu().synchronize().unwrap();
}

#[test]
fn what_depends_on_a_failed_op_never_reads_as_numbers() {
    let one = Scalar::full(1.0);
    let lost = exhausting(&one) + 1.0;
    let message = gpu().synchronize().unwrap_err().to_string();
    assert!(message.contains(&format!("exp at {}", file!())) && message.contains("out of memory"), "{message}");
    assert_eq!(one.item(), 1.0);
    assert!(panic_message(|| lost.item()).contains("out of memory"));
    assert!((lost * 2.0).to_device(&Device::CPU).is_err());
    gpu().synchronize().unwrap();
}

#[test]
fn a_lack_of_memory_leaves_parameters_and_buffers_as_they_were() {
    fn check<E: Float>() {
        let (mut norm, mut adam) = (BatchNorm::<2, E>::init(&mut Rng::new(0)), Adam::new(0.1));
        let x = Tensor::<shape![3, 2], E>::arange();
        let mut step = |factor: Scalar| {
            norm.forward(&(&x * factor.cast::<E>())).exp().sum().backward();
            let grads = norm.take_grads();
            adam.step(&mut norm, &grads);
            let outcome = gpu().synchronize();
            (outcome, (norm.named_parameters()[0].1.to_vec::<f64>(), norm.running_mean.get().cast::<f64>().to_vec()))
        };
        let (_, before) = step(Scalar::full(1.0));
        let (outcome, after) = step(exhausting(&Scalar::full(1.0)));
        assert!(outcome.is_err() && after == before);
        let (outcome, after) = step(Scalar::full(1.0));
        assert!(outcome.is_ok() && after.0 != before.0 && after.1 != before.1);
    }
    check::<f32>();
    check::<shapegrad::f16>();
}
