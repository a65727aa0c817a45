//! Files hold no device: values are written from any, and go to where their tensor is.

use crate::{gpu, on};
use shapegrad::io::{self, TensorFile};
use shapegrad::nn::{BatchNorm, Dropout};
use shapegrad::prelude::*;

type Model = (Linear<3, 3>, BatchNorm<3>, Dropout);

fn train(model: &mut Model, adam: &mut Adam) {
    model.forward(&Tensor::new([[1.0, 2.0, 4.0], [0.0, -1.0, 3.0], [5.0, 1.0, 1.0]])).square().sum().backward();
    let grads = model.take_grads();
    adam.step(model, &grads);
}

/// The values of the model and the optimiser, which must all be on this device.
fn values_on(device: Device, model: &Model, adam: &Adam) -> Vec<Vec<f64>> {
    let state = adam.named_state(model).into_iter().filter(|(name, _)| !name.ends_with("step"));
    let tensors = model.named_parameters().into_iter().chain(model.named_buffers()).chain(state);
    tensors
        .inspect(|(name, tensor)| assert_eq!(tensor.device(), device, "{name}"))
        .map(|(_, own)| own.to_vec())
        .collect()
}

#[test]
fn a_checkpoint_from_a_gpu_resumes_there_and_on_the_cpu() {
    let path = std::env::temp_dir().join(format!("shapegrad-devices-{}.safetensors", std::process::id()));
    let start = |device, seed| (on(device, || Model::init(&mut Rng::new(seed))), Adam::new(0.1));
    let (mut model, mut adam) = start(gpu(), 0);
    train(&mut model, &mut adam);
    io::save_checkpoint(&path, &model, &[&adam]).unwrap();
    assert_eq!(TensorFile::open(&path).unwrap().get("0.weight").ok(), Some(model.0.weight.clone()));
    for device in [gpu(), Device::CPU] {
        assert_eq!(on(device, || TensorFile::open(&path).unwrap().get_any("0.bias").unwrap().device()), device);
    }

    let ((mut host, mut host_adam), (mut resumed, mut resumed_adam)) = (start(Device::CPU, 1), start(gpu(), 1));
    io::load_checkpoint(&path, &mut host, &mut [&mut host_adam]).unwrap();
    on(Device::CPU, || io::load_checkpoint(&path, &mut resumed, &mut [&mut resumed_adam])).unwrap();
    std::fs::remove_file(path).unwrap();
    assert_eq!(values_on(Device::CPU, &host, &host_adam), values_on(gpu(), &resumed, &resumed_adam));
    train(&mut model, &mut adam);
    train(&mut resumed, &mut resumed_adam);
    assert_eq!(values_on(gpu(), &resumed, &resumed_adam), values_on(gpu(), &model, &adam));
}
