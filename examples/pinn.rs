//! A physics-informed network: it learns the motion of a damped spring from its equation alone, with no data.
//!
//! The equation is `u'' + 2 d u' + (d² + w²) u = 0`, from `u(0) = 1` and `u'(0) = 0`. The loss holds the network's first
//! and second derivatives with respect to time, so its gradient is a third derivative.

use shapegrad::nn::Tanh;
use shapegrad::optim::Lbfgs;
use shapegrad::prelude::*;
use shapegrad::{grad, on_tape};
use shapegrad_examples::plot::Plot;
use shapegrad_examples::{Options, run, save};

const DECAY: f64 = 0.5;
const FREQUENCY: f64 = 3.0;
const DURATION: f64 = 4.0;

dims!(Time);
type Column = Tensor<shape![Time, 1], f64>;
type Net = (Linear<1, 16, f64>, Tanh, Linear<16, 16, f64>, Tanh, Linear<16, 1, f64>);

/// This form meets both initial conditions, whatever the network gives.
#[differentiable]
fn position(t: &Column, net: &Net) -> Column {
    1.0 + t.tanh().square() * net.forward(&(t - DURATION / 2.0))
}

/// Each row depends on its own time alone, so the gradient of the sum holds each row's derivative.
fn velocity(t: &Column, net: &Net) -> Column {
    grad(|t| position(t, net).sum(), t)
}

fn acceleration(t: &Column, net: &Net) -> Column {
    grad(|t| velocity(t, net).sum(), t)
}

#[differentiable]
fn loss(net: &Net, t: &Column) -> Scalar<f64> {
    let (v, a) = on_tape(|(t, net)| (velocity(t, net), acceleration(t, net)), (t, net));
    (a + 2.0 * DECAY * v + (DECAY * DECAY + FREQUENCY * FREQUENCY) * position(t, net)).square().mean()
}

fn exact(t: f64) -> f64 {
    (-DECAY * t).exp() * ((FREQUENCY * t).cos() + DECAY / FREQUENCY * (FREQUENCY * t).sin())
}

fn times(count: usize) -> shapegrad::Result<Column> {
    Ok(Column::arange_with(Time(count))? * (DURATION / (count - 1) as f64))
}

fn main() -> std::process::ExitCode {
    run(|| {
        let mut rng =
            Rng::new(Options::read("pinn [--seed N] [--device cpu|cuda|wgpu]")?.use_device()?.get("--seed", 0)?);
        let t = times(40)?;
        let fit = Lbfgs::new().history(50).minimize(&Net::init(&mut rng), |net| loss::value_and_grad(net, &t))?;
        println!("mean squared residual: {:.1e}, after {} gradients", fit.loss, fit.evaluations);

        // Most of these times lie between those that it trained on.
        let t = times(201)?;
        let learnt: Vec<_> = t.to_vec().into_iter().zip(position(&t, &fit.value).to_vec()).collect();
        let error = learnt.iter().map(|&(t, u)| (u - exact(t)).abs()).max_by(f64::total_cmp).unwrap_or(f64::NAN);
        println!("largest error against the exact solution: {error:.1e}");

        let plot = Plot::new("A damped spring, learnt from its equation", "time", "position");
        let plot = plot.line("exact", learnt.iter().map(|&(t, _)| (t, exact(t))));
        let plot = plot.dots("network", learnt.into_iter().step_by(4));
        println!("plot: {}", save("pinn.svg", &plot.svg())?.display());
        if error < 0.01 { Ok(()) } else { Err("the network misses the exact solution by over 0.01".into()) }
    })
}
