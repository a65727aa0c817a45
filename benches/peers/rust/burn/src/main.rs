//! burn, with its Flex back end, on the workloads of ../../README.md.

use burn::module::{ModuleVisitor, Param};
use burn::nn::conv::{Conv2d, Conv2dConfig};
use burn::nn::loss::{CrossEntropyLossConfig, MseLoss, Reduction};
use burn::nn::pool::MaxPool2dConfig;
use burn::nn::{LayerNorm, LayerNormConfig, Linear, PaddingConfig2d};
use burn::optim::{AdamConfig, GradientsParams};
use burn::prelude::*;
use burn::tensor::activation::{gelu_approximate, relu, sigmoid, softmax};
use burn::tensor::{DType, Gradients};
use peer_support::{self as support, Init, Step};

fn tensor<const D: usize>(dev: &Device, data: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
    Tensor::from_data(TensorData::new(data, shape), dev)
}

fn param<const D: usize>(dev: &Device, data: Vec<f32>, shape: [usize; D]) -> Param<Tensor<D>> {
    Param::from_tensor(tensor(dev, data, shape))
}

fn labels(dev: &Device, len: usize) -> Tensor<1, Int> {
    let labels: Vec<i32> = support::labels(len).into_iter().map(|l| l as i32).collect();
    Tensor::from_data(TensorData::new(labels, [len]), dev)
}

fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().iter::<f32>().collect()
}

fn linear(dev: &Device, init: &mut Init, from: usize, to: usize) -> Linear {
    let (w, b) = init.layer(to, from);
    let w = (0..from * to).map(|i| w[i % to * from + i / to]).collect();
    Linear { weight: param(dev, w, [from, to]), bias: Some(param(dev, b, [to])) }
}

fn conv(dev: &Device, init: &mut Init, from: usize, to: usize) -> Conv2d {
    let (w, b) = init.layer(to, from * 9);
    let mut layer = Conv2dConfig::new([from, to], [3, 3]).with_padding(PaddingConfig2d::Same).init(dev);
    (layer.weight, layer.bias) = (param(dev, w, [to, from, 3, 3]), Some(param(dev, b, [to])));
    layer
}

fn norm(dev: &Device, init: &mut Init) -> LayerNorm {
    let (gain, bias) = init.norm(256);
    let mut layer = LayerNormConfig::new(256).with_epsilon(1e-5).init(dev);
    (layer.gamma, layer.beta) = (param(dev, gain, [256]), Some(param(dev, bias, [256])));
    layer
}

struct Norms<'a>(&'a Gradients, &'a mut Vec<f64>);

impl ModuleVisitor for Norms<'_> {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        self.1.push(support::norm(&values(param.val().grad(self.0).expect("every parameter has a gradient"))));
    }
}

fn train<M: Module + 'static>(model: M, forward: impl Fn(&M) -> Tensor<1> + 'static) -> Step {
    let mut adam = AdamConfig::new().with_epsilon(1e-8).init();
    let mut slot = Some(model);
    Box::new(move |probe| {
        let model = slot.take().expect("the last step returns the model");
        let loss = forward(&model);
        let grads = loss.backward();
        if let Some(probe) = probe {
            model.visit(&mut Norms(&grads, probe));
        }
        let grads = GradientsParams::from_grads(grads, &model);
        slot = Some(adam.step(1e-3, model, grads));
        loss.into_scalar::<f32>().into()
    })
}

#[derive(Module, Debug)]
struct Mlp {
    a: Linear,
    b: Linear,
    c: Linear,
}

impl Mlp {
    fn new(dev: &Device, [i, j, k, l]: [usize; 4]) -> Self {
        let p = &mut Init::default();
        Self { a: linear(dev, p, i, j), b: linear(dev, p, j, k), c: linear(dev, p, k, l) }
    }

    fn forward(&self, x: Tensor<2>, act: fn(Tensor<2>) -> Tensor<2>) -> Tensor<2> {
        self.c.forward(act(self.b.forward(act(self.a.forward(x)))))
    }
}

fn tiny_mlp(dev: &Device) -> Step {
    let (x, y) = (tensor(dev, support::input(16 * 8), [16, 8]), tensor(dev, support::target(16), [16, 1]));
    train(Mlp::new(dev, [8, 32, 32, 1]), move |m| {
        MseLoss::new().forward(m.forward(x.clone(), Tensor::tanh), y.clone(), Reduction::Mean)
    })
}

fn mlp(dev: &Device) -> Step {
    let (x, y) = (tensor(dev, support::input(128 * 784), [128, 784]), labels(dev, 128));
    let loss = CrossEntropyLossConfig::new().init(dev);
    train(Mlp::new(dev, [784, 512, 256, 10]), move |m| loss.forward(m.forward(x.clone(), relu), y.clone()))
}

#[derive(Module, Debug)]
struct Cnn {
    a: Conv2d,
    b: Conv2d,
    c: Linear,
}

fn cnn(dev: &Device) -> Step {
    let p = &mut Init::default();
    let model = Cnn { a: conv(dev, p, 1, 16), b: conv(dev, p, 16, 32), c: linear(dev, p, 1568, 10) };
    let (x, y) = (tensor(dev, support::input(64 * 784), [64, 1, 28, 28]), labels(dev, 64));
    let pool = MaxPool2dConfig::new([2, 2]).with_strides([2, 2]).init();
    let loss = CrossEntropyLossConfig::new().init(dev);
    train(model, move |m| {
        let h = pool.forward(relu(m.a.forward(x.clone())));
        let h = pool.forward(relu(m.b.forward(h)));
        loss.forward(m.c.forward(h.reshape([64, 1568])), y.clone())
    })
}

#[derive(Module, Debug)]
struct Block {
    norm1: LayerNorm,
    wq: Linear,
    wk: Linear,
    wv: Linear,
    wo: Linear,
    norm2: LayerNorm,
    up: Linear,
    down: Linear,
}

fn transformer(dev: &Device) -> Step {
    let p = &mut Init::default();
    let model = Block {
        norm1: norm(dev, p),
        wq: linear(dev, p, 256, 256),
        wk: linear(dev, p, 256, 256),
        wv: linear(dev, p, 256, 256),
        wo: linear(dev, p, 256, 256),
        norm2: norm(dev, p),
        up: linear(dev, p, 256, 1024),
        down: linear(dev, p, 1024, 256),
    };
    let x = tensor(dev, support::input(1024 * 256), [1024, 256]);
    let y = tensor(dev, support::target(1024 * 256), [1024, 256]);
    let mask = tensor(dev, support::causal_mask(128).repeat(32), [8, 4, 128, 128]);
    train(model, move |m| {
        let h = m.norm1.forward(x.clone());
        let heads = |w: &Linear| w.forward(h.clone()).reshape([8, 128, 4, 64]).swap_dims(1, 2);
        let scores = (heads(&m.wq) * 0.125).matmul(heads(&m.wk).transpose()) + mask.clone();
        let mixed = softmax(scores, 3).matmul(heads(&m.wv));
        let h = x.clone() + m.wo.forward(mixed.swap_dims(1, 2).reshape([1024, 256]));
        let out = h.clone() + m.down.forward(gelu_approximate(m.up.forward(m.norm2.forward(h))));
        MseLoss::new().forward(out, y.clone(), Reduction::Mean)
    })
}

fn elementwise(dev: &Device) -> Step {
    let data = tensor(dev, support::elementwise_input(), [support::ELEMENTS]);
    Box::new(move |probe| {
        let x = data.clone().detach().require_grad();
        let inner = (x.clone() * x.clone() * -0.5).exp() * x.clone().tanh() + x.clone();
        let loss = (sigmoid(inner) * x.clone()).sum();
        let grad = x.grad(&loss.backward()).expect("x has a gradient");
        if let Some(probe) = probe {
            *probe = support::summary(&values(grad));
        }
        loss.into_scalar::<f32>().into()
    })
}

fn scalar_ode(dev: &Device) -> Step {
    let scalar = |v: f64| Tensor::<1>::from_data([v], (dev, DType::F64));
    let (rates, start) = (support::ode_rates().map(scalar), support::ODE_START.map(scalar));
    Box::new(move |probe| {
        let rates = rates.clone().map(|rate| rate.detach().require_grad());
        let [mut s, mut e, mut i, mut r] = start.clone();
        let dt = support::ODE_DT;
        for _ in 0..support::ODE_STEPS {
            let a = rates[0].clone() * s.clone() * i.clone();
            let b = rates[1].clone() * e.clone();
            let c = rates[2].clone() * i.clone();
            let d = rates[3].clone() * r.clone();
            s = s + (d.clone() - a.clone()) * dt;
            e = e + (a - b.clone()) * dt;
            i = i + (b - c.clone()) * dt;
            r = r + (c - d) * dt;
        }
        let loss = s.clone() * s + e.clone() * e + i.clone() * i + r.clone() * r;
        let grads = loss.backward();
        if let Some(probe) = probe {
            probe.extend(rates.iter().map(|p| p.grad(&grads).expect("every rate has a gradient").into_scalar::<f64>()));
        }
        loss.into_scalar::<f64>()
    })
}

fn main() {
    support::serve(|name| {
        support::require_usual_size()?;
        let dev = Device::flex().autodiff();
        match name {
            "tiny_mlp" => Ok(tiny_mlp(&dev)),
            "mlp" => Ok(mlp(&dev)),
            "cnn" => Ok(cnn(&dev)),
            "transformer" => Ok(transformer(&dev)),
            "elementwise" => Ok(elementwise(&dev)),
            "scalar_ode" => Ok(scalar_ode(&dev)),
            _ => Err("unknown workload".into()),
        }
    });
}
