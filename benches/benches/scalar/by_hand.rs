//! The adjoint of each function in `derived`, written by hand from the same algorithm.

use crate::derived::{DT, point};

pub fn pendulums(p: &[f64; 3], mut s: [f64; 4], steps: usize) -> [f64; 3] {
    let mut trail = Vec::with_capacity(steps);
    for _ in 0..steps {
        let (a, b, gap, e) = (s[0].sin_cos(), s[1].sin_cos(), s[0] - s[1], s[3].exp());
        trail.push((a, b, gap, e, s[2]));
        let spring = p[1] * gap.powi(3);
        let rate = [s[2], s[3], -p[0] * a.0 - spring - p[2] * s[2], spring - p[0] * b.0 - p[2] * e];
        s = std::array::from_fn(|i| s[i] + DT * rate[i]);
    }
    let (mut d, mut g) = ([2.0 * s[0], 2.0 * s[1], 0.0, 0.0], [0.0; 3]);
    for (a, b, gap, e, speed) in trail.into_iter().rev() {
        let r = d.map(|d| DT * d);
        let pull = (r[3] - r[2]) * gap * gap;
        g = [g[0] - r[2] * a.0 - r[3] * b.0, g[1] + pull * gap, g[2] - r[2] * speed - r[3] * e];
        let pull = 3.0 * p[1] * pull;
        let step = [pull - r[2] * p[0] * a.1, -pull - r[3] * p[0] * b.1, r[0] - r[2] * p[2], r[1] - r[3] * p[2] * e];
        d = std::array::from_fn(|i| d[i] + step[i]);
    }
    g
}

pub fn lse(x: &[f64]) -> Vec<f64> {
    let top = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut gradient: Vec<f64> = x.iter().map(|x| (x - top).exp()).collect();
    let total: f64 = gradient.iter().sum();
    gradient.iter_mut().for_each(|weight| *weight /= total);
    gradient
}

pub fn llsq(x: &[f64], n: usize) -> Vec<f64> {
    let mut gradient = vec![0.0; x.len()];
    for i in 0..n {
        let ((t, mut residual), mut power) = (point(i, n), 1.0);
        for coefficient in x {
            residual -= coefficient * power;
            power *= t;
        }
        power = 1.0;
        for slope in &mut gradient {
            *slope -= residual * power;
            power *= t;
        }
    }
    gradient
}

fn slope(x: &[f64], u: &[f64]) -> Vec<f64> {
    (0..x.len()).map(|i| if i == 0 { x[0] } else { x[i] * u[i - 1] }).collect()
}

fn shifted(u: &[f64], k: &[f64], h: f64) -> Vec<f64> {
    u.iter().zip(k).map(|(u, k)| u + h * k).collect()
}

/// Adds to the rates' gradient, and returns that of the state `u`.
fn slope_adjoint(x: &[f64], u: &[f64], cotangent: &[f64], gradient: &mut [f64]) -> Vec<f64> {
    let mut state = vec![0.0; x.len()];
    gradient[0] += cotangent[0];
    for i in 1..x.len() {
        gradient[i] += cotangent[i] * u[i - 1];
        state[i - 1] = cotangent[i] * x[i];
    }
    state
}

pub fn ode(x: &[f64], steps: usize) -> Vec<f64> {
    let (n, h) = (x.len(), 2.0 / steps as f64);
    let (mut u, mut trail) = (vec![0.0; n], Vec::with_capacity(steps));
    for _ in 0..steps {
        let k1 = slope(x, &u);
        let u2 = shifted(&u, &k1, h / 2.0);
        let k2 = slope(x, &u2);
        let u3 = shifted(&u, &k2, h / 2.0);
        let k3 = slope(x, &u3);
        let u4 = shifted(&u, &k3, h);
        let k4 = slope(x, &u4);
        let next = (0..n).map(|i| u[i] + h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])).collect();
        trail.push([std::mem::replace(&mut u, next), u2, u3, u4]);
    }
    let (mut gradient, mut d) = (vec![0.0; n], vec![0.0; n]);
    d[n - 1] = 1.0;
    for [u1, u2, u3, u4] in trail.iter().rev() {
        let cotangent = |weight: f64, later: &[f64], reach: f64| -> Vec<f64> {
            d.iter().zip(later).map(|(d, later)| h * weight * d + reach * later).collect()
        };
        let d4 = slope_adjoint(x, u4, &cotangent(1.0 / 6.0, &d, 0.0), &mut gradient);
        let d3 = slope_adjoint(x, u3, &cotangent(1.0 / 3.0, &d4, h), &mut gradient);
        let d2 = slope_adjoint(x, u2, &cotangent(1.0 / 3.0, &d3, h / 2.0), &mut gradient);
        let d1 = slope_adjoint(x, u1, &cotangent(1.0 / 6.0, &d2, h / 2.0), &mut gradient);
        (0..n).for_each(|i| d[i] += d1[i] + d2[i] + d3[i] + d4[i]);
    }
    gradient
}
