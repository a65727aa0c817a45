//! With the CPU as the default device, nothing that a moved model makes for itself may land there.

use crate::against_cpu::compare;
use crate::{gpu, on};
use shapegrad::nn::{
    BatchNorm, Conv1d, Dropout, Embedding, GroupNorm, Gru, LayerNorm, Lstm, MultiheadAttention, RmsNorm,
};
use shapegrad::onnx::Export;
use shapegrad::optim::Average;
use shapegrad::prelude::*;
use shapegrad_tests::panic_message;

#[derive(Module)]
struct Zoo {
    table: Embedding<9, 4>,
    attention: MultiheadAttention<4, 2>,
    layer_norm: LayerNorm<4>,
    rms_norm: RmsNorm<4>,
    lstm: Lstm<4, 4>,
    gru: Gru<4, 4>,
    conv: Conv1d<3, 4, 3, 1, 1>,
    group_norm: GroupNorm<2, 4>,
    batch_norm: BatchNorm<4>,
    dropout: Dropout,
}

impl Zoo {
    fn forward(&self, tokens: &Tensor<shape![2, 3], u32>) -> Tensor<shape![2, 4, 4]> {
        let x = self.layer_norm.forward(&self.attention.forward(&self.table.forward(tokens)));
        let x = self.gru.forward(&self.lstm.forward(&self.rms_norm.forward(&x)).0).0;
        let x = self.batch_norm.forward(&self.group_norm.forward(&self.conv.forward(&x.flip::<1>())));
        self.dropout.forward(&x).tril(1)
    }
}

fn moved_zoo(device: Device) -> (Zoo, Tensor<shape![2, 3], u32>) {
    let mut zoo = Zoo::init(&mut Rng::new(0));
    zoo.to_device(&device).unwrap();
    (zoo, Tensor::new([[1, 5, 8], [0, 5, 2]]).to_device(&device).unwrap())
}

#[test]
fn every_kind_of_layer_works_after_a_move() {
    compare(|| {
        let device = Device::default();
        on(Device::CPU, || {
            let (zoo, tokens) = moved_zoo(device);
            let y = zoo.forward(&tokens);
            y.sin().sum().backward();
            vec![y.into(), zoo.table.weight.grad().unwrap().into()]
        })
    });
}

#[test]
fn a_model_exports_the_same_file_from_either_device() {
    let export = |device: Device| {
        let (mut zoo, tokens) = moved_zoo(device);
        zoo.eval();
        let path = std::env::temp_dir().join(format!("shapegrad-device-{}.onnx", std::process::id()));
        Export::of(&zoo).save(&path, &tokens, |tokens| zoo.forward(tokens) * 0.5).unwrap();
        (std::fs::read(&path).unwrap(), std::fs::remove_file(path).unwrap())
    };
    let device = gpu();
    on(Device::CPU, || assert!(export(device) == export(Device::CPU)));
}

#[test]
fn values_that_are_set_go_to_the_model_and_an_average_follows_it() {
    let device = gpu();
    on(Device::CPU, || {
        let mut norm = BatchNorm::<2>::init(&mut Rng::new(0));
        let mut average = Average::uniform(&norm);
        average.update(&norm);
        norm.to_device(&device).unwrap();
        norm.weight.as_mut().unwrap().set(&Tensor::full(3.0));
        norm.running_mean.set(&Tensor::ones());
        average.update(&norm);
        for model in [&norm, average.model()] {
            assert!(
                [model.named_parameters(), model.named_buffers()]
                    .concat()
                    .iter()
                    .all(|(_, part)| part.device() == device)
            );
        }
        assert_eq!(average.model().weight.as_ref().unwrap().to_vec(), [2.0, 2.0]);
    });
}

#[test]
fn a_cotangent_on_another_device_is_refused() {
    let (x, cotangent) = (Tensor::<shape![3]>::ones(), on(Device::CPU, Tensor::<shape![3]>::ones));
    let both = format!("is on {}, but", gpu());
    assert!(panic_message(|| x.requires_grad().softmax::<0>().backward_with(&cotangent)).contains(&both));
    assert!(panic_message(|| shapegrad::vjp(|x| x.softmax::<0>(), &x).1(&cotangent)).contains(&both));
}
