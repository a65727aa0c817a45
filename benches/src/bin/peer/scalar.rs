//! The gradient of a small differential equation, on plain floats.

use crate::data::uniform;
use crate::workload::{Loss, Workload};
use shapegrad::prelude::*;

const STEPS: usize = 1000;
const DT: f64 = 0.05;

/// Euler steps of an epidemic model with four states.
#[differentiable]
fn epidemic(rates: &[f64; 4], start: [f64; 4]) -> f64 {
    let [mut s, mut e, mut i, mut r] = start;
    for _ in 0..STEPS {
        let (infected, ill, recovered, waned) = (rates[0] * s * i, rates[1] * e, rates[2] * i, rates[3] * r);
        s += (waned - infected) * DT;
        e += (infected - ill) * DT;
        i += (ill - recovered) * DT;
        r += (recovered - waned) * DT;
    }
    s * s + e * e + i * i + r * r
}

pub fn ode() -> Workload {
    let rates = std::array::from_fn(|i| [0.9, 0.4, 0.2, 0.05][i] * (1.0 + 0.1 * uniform(10, i)));
    Workload::stateless(move |probe| {
        let (rates, start) = std::hint::black_box((rates, [0.97, 0.02, 0.01, 0.0]));
        let (loss, gradient) = epidemic::value_and_grad(&rates, start);
        if let Some(probe) = probe {
            probe.extend(gradient);
        }
        std::hint::black_box(gradient);
        Loss::Number(loss)
    })
}
