//! dfdx on the workloads of ../../README.md.

use dfdx::nn::modules::{LayerNorm1D, Linear};
use dfdx::nn::tensor_collection::TensorCollection;
use dfdx::optim::{Adam, Optimizer};
use dfdx::prelude::{Module, ZeroGrads, cross_entropy_with_logits_loss, mse_loss};
use dfdx::{shapes::*, tensor::*, tensor_ops::*};
use peer_support::{self as support, Init, Step};

type Grads = Gradients<f32, Cpu>;
type Traced<S> = Tensor<S, f32, Cpu, OwnedTape<f32, Cpu>>;
type Lin<const I: usize, const O: usize> = Linear<I, O, f32, Cpu>;
type Norm = LayerNorm1D<256, f32, Cpu>;

fn tensor<S: ConstShape>(dev: &Cpu, data: Vec<f32>) -> Tensor<S, f32, Cpu> {
    dev.tensor_from_vec(data, S::default())
}

fn linear<const I: usize, const O: usize>(dev: &Cpu, init: &mut Init) -> Lin<I, O> {
    let (w, b) = init.layer(O, I);
    Linear { weight: tensor(dev, w), bias: tensor(dev, b) }
}

fn norm(dev: &Cpu, init: &mut Init) -> Norm {
    let (gain, bias) = init.norm(256);
    LayerNorm1D { gamma: tensor(dev, gain), beta: tensor(dev, bias), epsilon: 1e-5 }
}

fn linear_norms<const I: usize, const O: usize>(g: &Grads, layer: &Lin<I, O>) -> [f64; 2] {
    [support::norm(&g.get(&layer.weight).as_vec()), support::norm(&g.get(&layer.bias).as_vec())]
}

fn norm_norms(g: &Grads, layer: &Norm) -> [f64; 2] {
    [support::norm(&g.get(&layer.gamma).as_vec()), support::norm(&g.get(&layer.beta).as_vec())]
}

fn train<M: TensorCollection<f32, Cpu> + 'static>(
    mut model: M,
    forward: impl Fn(&M, Grads) -> Traced<Rank0> + 'static,
    norms: fn(&M, &Grads) -> Vec<f64>,
) -> Step {
    let mut adam = Adam::new(&model, AdamConfig::default());
    let mut spare = Some(model.alloc_grads());
    Box::new(move |probe| {
        let loss = forward(&model, spare.take().expect("the last step returns the buffers"));
        let value = loss.array();
        let mut grads = loss.backward();
        if let Some(probe) = probe {
            *probe = norms(&model, &grads);
        }
        adam.update(&mut model, &grads).expect("every parameter has a gradient");
        model.zero_grads(&mut grads);
        spare = Some(grads);
        value.into()
    })
}

fn tiny_mlp<const B: usize, const I: usize, const J: usize, const K: usize>(dev: &Cpu) -> Step {
    let p = &mut Init::default();
    let model = (linear::<I, J>(dev, p), linear::<J, K>(dev, p), linear::<K, 1>(dev, p));
    let x = tensor::<Rank2<B, I>>(dev, support::input(B * I));
    let y = tensor::<Rank2<B, 1>>(dev, support::target(B));
    train(
        model,
        move |(a, b, c), g| mse_loss(c.forward(b.forward(a.forward(x.trace(g)).tanh()).tanh()), y.clone()),
        |(a, b, c), g| [linear_norms(g, a), linear_norms(g, b), linear_norms(g, c)].concat(),
    )
}

fn mlp(dev: &Cpu) -> Step {
    let p = &mut Init::default();
    let model = (linear::<784, 512>(dev, p), linear::<512, 256>(dev, p), linear::<256, 10>(dev, p));
    let x = tensor::<Rank2<128, 784>>(dev, support::input(128 * 784));
    let one_hot = support::labels(128).into_iter().flat_map(|l| (0..10).map(move |c| f32::from(c == l)));
    let y = tensor::<Rank2<128, 10>>(dev, one_hot.collect());
    train(
        model,
        move |(a, b, c), g| {
            cross_entropy_with_logits_loss(c.forward(b.forward(a.forward(x.trace(g)).relu()).relu()), y.clone())
        },
        |(a, b, c), g| [linear_norms(g, a), linear_norms(g, b), linear_norms(g, c)].concat(),
    )
}

fn transformer(dev: &Cpu) -> Step {
    let p = &mut Init::default();
    let square = linear::<256, 256>;
    let attention = (norm(dev, p), square(dev, p), square(dev, p), square(dev, p), square(dev, p));
    let feed = (norm(dev, p), linear::<256, 1024>(dev, p), linear::<1024, 256>(dev, p));
    let x = tensor::<Rank2<1024, 256>>(dev, support::input(1024 * 256));
    let y = tensor::<Rank2<1024, 256>>(dev, support::target(1024 * 256));
    let mask = tensor::<Rank4<8, 4, 128, 128>>(dev, support::causal_mask(128).repeat(32));
    train(
        (attention, feed),
        move |((norm1, wq, wk, wv, wo), (norm2, up, down)), g| {
            let heads = |w: &Lin<256, 256>, h: Traced<Rank2<1024, 256>>| {
                w.forward(h).reshape::<Rank4<8, 128, 4, 64>>().permute::<_, Axes4<0, 2, 1, 3>>()
            };
            let h = norm1.forward(x.trace(g));
            let (k, v) = (heads(wk, h.with_empty_tape()), heads(wv, h.with_empty_tape()));
            let scores = (heads(wq, h) * 0.125).matmul(k.permute::<_, Axes4<0, 1, 3, 2>>()) + mask.clone();
            let mixed = scores.softmax::<Axis<3>>().matmul(v).permute::<_, Axes4<0, 2, 1, 3>>();
            let h = wo.forward(mixed.reshape::<Rank2<1024, 256>>()) + x.clone();
            let branch = down.forward(up.forward(norm2.forward(h.with_empty_tape())).fast_gelu());
            mse_loss(h + branch, y.clone())
        },
        |((norm1, wq, wk, wv, wo), (norm2, up, down)), g| {
            let [q, k, v, o] = [wq, wk, wv, wo].map(|w| linear_norms(g, w));
            [norm_norms(g, norm1), q, k, v, o, norm_norms(g, norm2), linear_norms(g, up), linear_norms(g, down)]
                .concat()
        },
    )
}

fn elementwise(dev: &Cpu) -> Step {
    let x = tensor::<Rank1<{ support::ELEMENTS }>>(dev, support::elementwise_input());
    Box::new(move |probe| {
        let inner = (x.leaky_trace().square() * -0.5).exp() * x.leaky_trace().tanh() + x.clone();
        let loss = (inner.sigmoid() * x.clone()).sum::<Rank0, _>();
        let value = loss.array();
        let grads = loss.backward();
        if let Some(probe) = probe {
            *probe = support::summary(&grads.get(&x).as_vec());
        }
        value.into()
    })
}

fn scalar_ode(dev: &Cpu) -> Step {
    type Scalar = Tensor<Rank0, f64, Cpu>;
    let rates: [Scalar; 4] = support::ode_rates().map(|v| dev.tensor(v));
    let start: [Scalar; 4] = support::ODE_START.map(|v| dev.tensor(v));
    Box::new(move |probe| {
        let [mut s, mut e, mut i, mut r] = start.each_ref().map(|v| v.leaky_trace());
        let dt = support::ODE_DT;
        for _ in 0..support::ODE_STEPS {
            let a = s.with_empty_tape() * rates[0].clone() * i.with_empty_tape();
            let b = e.with_empty_tape() * rates[1].clone();
            let c = i.with_empty_tape() * rates[2].clone();
            let d = r.with_empty_tape() * rates[3].clone();
            s = s + (d.with_empty_tape() - a.with_empty_tape()) * dt;
            e = e + (a - b.with_empty_tape()) * dt;
            i = i + (b - c.with_empty_tape()) * dt;
            r = r + (c - d) * dt;
        }
        let loss = s.square() + e.square() + i.square() + r.square();
        let value = loss.array();
        let grads = loss.backward();
        if let Some(probe) = probe {
            probe.extend(rates.iter().map(|rate| grads.get(rate).array()));
        }
        value
    })
}

fn main() {
    support::serve(|name| {
        let dev = Cpu::default();
        // The allocation cache is off unless asked for.
        dev.enable_cache();
        // dfdx is the peer to beat on tiny_mlp, so that comes in every size.
        match (name, support::size_options().as_str()) {
            ("tiny_mlp", "--odd") => return Ok(tiny_mlp::<15, 7, 31, 33>(&dev)),
            ("tiny_mlp", "--batch-one") => return Ok(tiny_mlp::<1, 8, 32, 32>(&dev)),
            ("tiny_mlp", "--batch-scale 10") => return Ok(tiny_mlp::<160, 8, 32, 32>(&dev)),
            _ => support::require_usual_size()?,
        }
        match name {
            "tiny_mlp" => Ok(tiny_mlp::<16, 8, 32, 32>(&dev)),
            "mlp" => Ok(mlp(&dev)),
            "cnn" => Err("conv2d and pool2d need nightly Rust".into()),
            "transformer" => Ok(transformer(&dev)),
            "elementwise" => Ok(elementwise(&dev)),
            "scalar_ode" => Ok(scalar_ode(&dev)),
            _ => Err("unknown workload".into()),
        }
    });
}
