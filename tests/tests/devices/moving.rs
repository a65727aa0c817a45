//! Moving tensors and models between devices.

use crate::{gpu, on};
use shapegrad::nn::BatchNorm;
use shapegrad::prelude::*;
use shapegrad::{bf16, jvp};
use shapegrad_tests::{assert_near, panic_line, panic_message};

#[test]
fn a_view_crosses_and_comes_back() {
    let x =
        on(Device::CPU, || Tensor::<shape![3, 1, 5], bf16>::arange().transpose::<0, 2>().expand::<shape![5, 4, 3]>());
    let moved = x.to_device(&gpu()).unwrap();
    assert_eq!((x.device(), moved.device()), (Device::CPU, gpu()));
    assert_eq!(moved.to_device(&Device::CPU).unwrap(), x);
    assert_eq!(moved.at([4, 3, 2]), x.at([4, 3, 2]));
    assert!(on(Device::CPU, || format!("{moved:?}")).contains(&format!("device={}", gpu())));
}

#[test]
fn gradients_and_tangents_cross_in_every_mode() {
    #[differentiable]
    fn squares(x: &Tensor<shape![2]>, device: &Device) -> Scalar {
        x.to_device(device).unwrap().square().sum()
    }
    let x = on(Device::CPU, || Tensor::new([1.0_f32, 3.0]));
    let leaf = x.requires_grad();
    squares(&leaf, &gpu()).backward();
    for gradient in [leaf.grad().unwrap(), squares::grad(&x, &gpu())] {
        assert_eq!((gradient.device(), gradient.to_vec()), (Device::CPU, vec![2.0, 6.0]));
    }
    let (_, tangent) = jvp(|x| squares(x, &gpu()), &x, &x);
    assert_eq!((tangent.device(), tangent.item()), (gpu(), 20.0));
}

#[test]
fn mixing_devices_names_both_at_the_callers_line() {
    let (here, there) = (on(Device::CPU, Tensor::<shape![2, 2]>::ones), Tensor::<shape![2, 2]>::ones());
    let both = format!("cannot mix tensors on cpu and on {}; move one of them with `to_device`", gpu());
    assert_eq!(panic_message(|| &here + &there), format!("add: {both}"));
    assert_eq!(panic_message(|| here.matmul(&there)), format!("matmul: {both}"));
    assert!(panic_message(|| there.mse(&here)).contains(&format!("cannot mix tensors on {}", gpu())));
    assert_eq!(panic_line(|| &here * &there), (file!().to_owned(), line!()));
    let norm = BatchNorm::<2>::init(&mut Rng::new(0));
    assert_eq!(panic_message(|| norm.forward(&here)), format!("batch_norm: {both}"));
}

#[derive(Module)]
struct Tied {
    first: Linear<3, 3>,
    norm: BatchNorm<3>,
    second: Linear<3, 3>,
}

#[test]
fn a_model_moves_in_the_middle_of_training_with_its_ties_buffers_and_optimiser() {
    let run = |devices: [Device; 3]| {
        on(Device::CPU, || {
            let rng = &mut Rng::new(0);
            let (mut model, mut adam, x) = (Tied::init(rng), Adam::new(0.1), Tensor::<shape![4, 3]>::randn(rng));
            model.second.weight = model.first.weight.tied();
            // Batch norm cancels this bias, so its gradient is rounding error, which Adam would magnify.
            model.first.bias.freeze();
            for device in devices {
                let x = x.to_device(&model.first.weight.device()).unwrap();
                model.second.forward(&model.norm.forward(&model.first.forward(&x))).square().sum().backward();
                model.to_device(&device).unwrap();
                let grads = model.take_grads();
                adam.step(&mut model, &grads);
                let tensors = [model.named_parameters(), model.named_buffers()].concat();
                assert!(tensors.iter().all(|(_, tensor)| tensor.device() == device));
            }
            assert!(model.second.weight.is_tied_to(&model.first.weight));
            assert_eq!(*model.second.weight, *model.first.weight);
            (model.second.weight.sum_axis::<0>() + model.norm.running_var.get()).cast::<f64>()
        })
    };
    assert_near(&run([gpu(), gpu(), Device::CPU]), &run([Device::CPU; 3]).to_vec());
}

#[test]
fn threads_share_the_device() {
    let x = Tensor::<shape![500]>::arange();
    let work = |thread: u32| (0..20).fold(x.clone(), |x, _| gpu().capture(|| (x + thread).abs())).sum().item();
    let sums = std::thread::scope(|scope| {
        [1, 2, 3].map(|thread| scope.spawn(move || work(thread))).map(|thread| thread.join().unwrap())
    });
    assert_eq!(sums, [134_750.0, 144_750.0, 154_750.0]);
}
