//! The functions as a scientist would write them. `tests/reference/scientific.md` defines the last three.

use shapegrad::prelude::*;

pub const DT: f64 = 1e-3;

#[differentiable]
fn accelerations(s: [f64; 4], p: &[f64; 3]) -> [f64; 4] {
    let spring = p[1] * (s[0] - s[1]).powi(3);
    [s[2], s[3], -p[0] * s[0].sin() - spring - p[2] * s[2], spring - p[0] * s[1].sin() - p[2] * s[3].exp()]
}

/// Two coupled pendulums, by explicit steps.
#[differentiable]
pub fn pendulums(p: &[f64; 3], mut s: [f64; 4], steps: usize) -> f64 {
    for _ in 0..steps {
        let rate = accelerations(s, p);
        for i in 0..4 {
            s[i] += DT * rate[i];
        }
    }
    s[0] * s[0] + s[1] * s[1]
}

#[differentiable]
pub fn lse(x: &[f64]) -> f64 {
    let top = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    top + x.iter().map(|x| (x - top).exp()).sum::<f64>().ln()
}

pub fn point(i: usize, n: usize) -> (f64, f64) {
    let t = (2.0 * i as f64 - (n - 1) as f64) / (n - 1) as f64;
    (t, t.sign())
}

#[differentiable]
pub fn llsq(x: &[f64], n: usize) -> f64 {
    let mut total = 0.0;
    for i in 0..n {
        let (t, mut residual) = point(i, n);
        let mut power = 1.0;
        for coefficient in x {
            residual -= coefficient * power;
            power *= t;
        }
        total += residual * residual;
    }
    total / 2.0
}

#[differentiable]
fn slope(x: &[f64], u: &[f64]) -> Vec<f64> {
    (0..x.len()).map(|i| if i == 0 { x[0] } else { x[i] * u[i - 1] }).collect()
}

#[differentiable]
fn shifted(u: &[f64], k: &[f64], #[constant] h: f64) -> Vec<f64> {
    u.iter().zip(k).map(|(u, k)| u + h * k).collect()
}

#[differentiable]
pub fn ode(x: &[f64], steps: usize) -> f64 {
    let (n, h) = (x.len(), 2.0 / steps as f64);
    let mut u = vec![0.0; n];
    for _ in 0..steps {
        let k1 = slope(x, &u);
        let k2 = slope(x, &shifted(&u, &k1, h / 2.0));
        let k3 = slope(x, &shifted(&u, &k2, h / 2.0));
        let k4 = slope(x, &shifted(&u, &k3, h));
        for i in 0..n {
            u[i] += h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
    }
    u[n - 1]
}
