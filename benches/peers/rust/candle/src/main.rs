//! candle on the workloads of ../../README.md.

use candle_core::{D, Device::Cpu, Module, Result, Shape, Tensor, Var};
use candle_nn::{AdamW, Conv2d, Conv2dConfig, Linear, Optimizer, ParamsAdamW, loss, ops};
use peer_support::{self as support, Init, Step};

#[derive(Default)]
struct Params {
    init: Init,
    vars: Vec<Var>,
}

impl Params {
    fn var(&mut self, data: Vec<f32>, shape: impl Into<Shape>) -> Result<Tensor> {
        let var = Var::from_vec(data, shape.into(), &Cpu)?;
        self.vars.push(var.clone());
        Ok(var.into_inner())
    }

    fn linear(&mut self, from: usize, to: usize) -> Result<Linear> {
        let (w, b) = self.init.layer(to, from);
        Ok(Linear::new(self.var(w, (to, from))?, Some(self.var(b, to)?)))
    }

    fn conv(&mut self, from: usize, to: usize) -> Result<Conv2d> {
        let (w, b) = self.init.layer(to, from * 9);
        let config = Conv2dConfig { padding: 1, ..Default::default() };
        Ok(Conv2d::new(self.var(w, (to, from, 3, 3))?, Some(self.var(b, to)?), config))
    }

    fn norm(&mut self, width: usize) -> Result<impl Fn(&Tensor) -> Result<Tensor> + use<>> {
        let (gain, bias) = self.init.norm(width);
        let (gain, bias) = (self.var(gain, width)?, self.var(bias, width)?);
        // candle_nn::LayerNorm runs a kernel that records no gradient.
        Ok(move |x: &Tensor| ops::layer_norm_slow(x, &gain, &bias, 1e-5))
    }

    fn train(self, forward: impl Fn() -> Result<Tensor> + 'static) -> Result<Step> {
        let mut adam = AdamW::new(self.vars.clone(), ParamsAdamW { weight_decay: 0.0, ..Default::default() })?;
        Ok(boxed(move |probe| {
            let loss = forward()?;
            let grads = loss.backward()?;
            if let Some(probe) = probe {
                for var in &self.vars {
                    let grad = grads.get(var).expect("every parameter has a gradient");
                    probe.push(support::norm(&grad.flatten_all()?.to_vec1()?));
                }
            }
            adam.step(&grads)?;
            Ok(loss.to_scalar::<f32>()?.into())
        }))
    }
}

fn boxed(mut step: impl FnMut(Option<&mut Vec<f64>>) -> Result<f64> + 'static) -> Step {
    Box::new(move |probe| step(probe).expect("the step succeeds"))
}

fn data(make: fn(usize) -> Vec<f32>, shape: &[usize]) -> Result<Tensor> {
    Tensor::from_vec(make(shape.iter().product()), shape, &Cpu)
}

fn tiny_mlp() -> Result<Step> {
    let mut p = Params::default();
    let (a, b, c) = (p.linear(8, 32)?, p.linear(32, 32)?, p.linear(32, 1)?);
    let (x, y) = (data(support::input, &[16, 8])?, data(support::target, &[16, 1])?);
    p.train(move || loss::mse(&x.apply(&a)?.tanh()?.apply(&b)?.tanh()?.apply(&c)?, &y))
}

fn mlp() -> Result<Step> {
    let mut p = Params::default();
    let (a, b, c) = (p.linear(784, 512)?, p.linear(512, 256)?, p.linear(256, 10)?);
    let (x, y) = (data(support::input, &[128, 784])?, Tensor::new(support::labels(128), &Cpu)?);
    p.train(move || loss::cross_entropy(&x.apply(&a)?.relu()?.apply(&b)?.relu()?.apply(&c)?, &y))
}

fn cnn() -> Result<Step> {
    let mut p = Params::default();
    let (a, b, c) = (p.conv(1, 16)?, p.conv(16, 32)?, p.linear(1568, 10)?);
    let (x, y) = (data(support::input, &[64, 1, 28, 28])?, Tensor::new(support::labels(64), &Cpu)?);
    p.train(move || {
        let h = x.apply(&a)?.relu()?.max_pool2d(2)?.apply(&b)?.relu()?.max_pool2d(2)?;
        loss::cross_entropy(&h.flatten_from(1)?.apply(&c)?, &y)
    })
}

fn transformer() -> Result<Step> {
    let mut p = Params::default();
    let norm1 = p.norm(256)?;
    let (wq, wk, wv, wo) = (p.linear(256, 256)?, p.linear(256, 256)?, p.linear(256, 256)?, p.linear(256, 256)?);
    let norm2 = p.norm(256)?;
    let (up, down) = (p.linear(256, 1024)?, p.linear(1024, 256)?);
    let (x, y) = (data(support::input, &[1024, 256])?, data(support::target, &[1024, 256])?);
    let mask = Tensor::from_vec(support::causal_mask(128), (128, 128), &Cpu)?.expand((8, 4, 128, 128))?.contiguous()?;
    p.train(move || {
        let h = norm1(&x)?;
        let heads = |w: &Linear| w.forward(&h)?.reshape((8, 128, 4, 64))?.transpose(1, 2)?.contiguous();
        let scores = ((heads(&wq)? * 0.125)?.matmul(&heads(&wk)?.t()?)? + &mask)?;
        // softmax_last_dim records no gradient.
        let mixed = ops::softmax(&scores, D::Minus1)?.matmul(&heads(&wv)?)?;
        let h = (&x + mixed.transpose(1, 2)?.reshape((1024, 256))?.apply(&wo)?)?;
        loss::mse(&(&h + norm2(&h)?.apply(&up)?.gelu()?.apply(&down)?)?, &y)
    })
}

fn elementwise() -> Result<Step> {
    let var = Var::from_vec(support::elementwise_input(), support::ELEMENTS, &Cpu)?;
    Ok(boxed(move |probe| {
        let x = var.as_tensor();
        let inner = (((x.sqr()? * -0.5)?.exp()? * x.tanh()?)? + x)?;
        let loss = (ops::sigmoid(&inner)? * x)?.sum_all()?;
        let grads = loss.backward()?;
        if let Some(probe) = probe {
            *probe = support::summary(&grads.get(x).expect("x has a gradient").to_vec1()?);
        }
        Ok(loss.to_scalar::<f32>()?.into())
    }))
}

fn scalar_ode() -> Result<Step> {
    let rates = support::ode_rates().map(|v| Var::new(v, &Cpu).expect("a scalar fits"));
    let start = support::ODE_START.map(|v| Tensor::new(v, &Cpu).expect("a scalar fits"));
    Ok(boxed(move |probe| {
        let [mut s, mut e, mut i, mut r] = start.clone();
        let dt = support::ODE_DT;
        for _ in 0..support::ODE_STEPS {
            let a = rates[0].mul(&s)?.mul(&i)?;
            let (b, c, d) = (rates[1].mul(&e)?, rates[2].mul(&i)?, rates[3].mul(&r)?);
            s = (s + ((&d - &a)? * dt)?)?;
            e = (e + ((&a - &b)? * dt)?)?;
            i = (i + ((&b - &c)? * dt)?)?;
            r = (r + ((&c - &d)? * dt)?)?;
        }
        let loss = (s.sqr()? + e.sqr()? + i.sqr()? + r.sqr()?)?;
        let grads = loss.backward()?;
        if let Some(probe) = probe {
            for rate in &rates {
                probe.push(grads.get(rate).expect("every rate has a gradient").to_scalar()?);
            }
        }
        loss.to_scalar()
    }))
}

fn main() {
    support::serve(|name| {
        support::require_usual_size()?;
        let step = match name {
            "tiny_mlp" => tiny_mlp(),
            "mlp" => mlp(),
            "cnn" => cnn(),
            "transformer" => transformer(),
            "elementwise" => elementwise(),
            "scalar_ode" => scalar_ode(),
            _ => return Err("unknown workload".into()),
        };
        Ok(step.expect("the workload builds"))
    });
}
