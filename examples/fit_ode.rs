//! Fits the Lotka-Volterra equations to counts of hares and lynxes, by differentiating through an ODE solver.
//!
//! The counts are the pelts that the Hudson's Bay Company collected from 1900 to 1920. They are from the data file of
//! Bob Carpenter's Stan case study *Predator-Prey Population Dynamics* (2018), which credits Howard (2009):
//! <https://github.com/stan-dev/example-models/blob/3057930d/knitr/lotka-volterra/hudson-bay-lynx-hare.csv>.

use shapegrad::optim::Lbfgs;
use shapegrad::prelude::*;
use shapegrad_examples::plot::Plot;
use shapegrad_examples::{run, save};
use std::array::from_fn;

/// Thousands of hares and of lynxes, for each year from 1900.
#[rustfmt::skip]
const PELTS: [[f64; 2]; 21] = [
    [30.0, 4.0], [47.2, 6.1], [70.2, 9.8], [77.4, 35.2], [36.3, 59.4], [20.6, 41.7], [18.1, 19.0],
    [21.4, 13.0], [22.0, 8.3], [25.4, 9.1], [27.1, 7.4], [40.3, 8.0], [57.0, 12.3], [76.6, 19.5],
    [52.3, 45.7], [19.5, 51.1], [11.2, 29.7], [7.6, 15.8], [14.6, 9.7], [16.2, 10.1], [24.7, 8.6],
];
const STEPS_PER_YEAR: usize = 20;

#[derive(Differentiable)]
struct Model {
    rates: [f64; 4],
    start: [f64; 2],
}

#[differentiable]
fn lotka_volterra([hares, lynxes]: [f64; 2], [alpha, beta, gamma, delta]: [f64; 4]) -> [f64; 2] {
    [(alpha - beta * lynxes) * hares, (delta * hares - gamma) * lynxes]
}

/// Solves `y' = f(y, parameters)` by the classical Runge-Kutta method, and returns every state on the way.
#[differentiable]
fn rk4<const N: usize, const P: usize>(
    f: impl Fn([f64; N], [f64; P]) -> [f64; N],
    mut y: [f64; N],
    parameters: [f64; P],
    h: f64,
    steps: usize,
) -> Vec<[f64; N]> {
    let mut path = vec![y];
    for _ in 0..steps {
        let k1 = f(y, parameters);
        let k2 = f(from_fn(|i| y[i] + h / 2.0 * k1[i]), parameters);
        let k3 = f(from_fn(|i| y[i] + h / 2.0 * k2[i]), parameters);
        let k4 = f(from_fn(|i| y[i] + h * k3[i]), parameters);
        y = from_fn(|i| y[i] + h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]));
        path.push(y);
    }
    path
}

#[differentiable]
fn simulate(model: &Model) -> Vec<[f64; 2]> {
    rk4(lotka_volterra, model.start, model.rates, 1.0 / STEPS_PER_YEAR as f64, (PELTS.len() - 1) * STEPS_PER_YEAR)
}

#[differentiable]
fn mean_squared_error(model: &Model) -> f64 {
    let path = simulate(model);
    let mut total = 0.0;
    for (fit, seen) in path.iter().step_by(STEPS_PER_YEAR).zip(PELTS) {
        total += (fit[0] - seen[0]).powi(2) + (fit[1] - seen[1]).powi(2);
    }
    total / (2 * PELTS.len()) as f64
}

fn main() -> std::process::ExitCode {
    run(|| {
        // The cycle takes about 10 years, which is 2π / sqrt(alpha gamma), around 30 thousand hares and 20 of lynxes.
        let guess = Model { rates: [0.6, 0.6 / 20.0, 0.6, 0.6 / 30.0], start: PELTS[0] };
        let fit = Lbfgs::new().minimize(&guess, mean_squared_error::value_and_grad)?;

        let Model { rates: [alpha, beta, gamma, delta], start: [hares, lynxes] } = fit.value;
        let error = fit.loss.sqrt();
        println!("hares'  = ({alpha:.4} - {beta:.5} lynxes) hares,  from {hares:.2} thousand");
        println!("lynxes' = ({delta:.5} hares - {gamma:.4}) lynxes, from {lynxes:.2} thousand");
        println!("root-mean-square error: {error:.3} thousand pelts, after {} gradients", fit.evaluations);

        let path = simulate(&fit.value);
        let mut plot = Plot::new("Pelts of the Hudson's Bay Company", "year", "thousands of pelts");
        for (species, name) in ["hares", "lynxes"].into_iter().enumerate() {
            let point = |step: usize| (1900.0 + step as f64 / STEPS_PER_YEAR as f64, path[step][species]);
            plot = plot.dots(name, (1900..).map(f64::from).zip(PELTS.map(|pelts| pelts[species])));
            plot = plot.same_colour().line("fit", (0..path.len()).map(point));
        }
        println!("plot: {}", save("fit_ode.svg", &plot.svg())?.display());
        if error < 5.0 { Ok(()) } else { Err("the fit misses the counts by over 5 thousand pelts".into()) }
    })
}
