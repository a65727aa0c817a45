//! Iterator chains.

use shapegrad::prelude::*;

#[differentiable]
fn square(x: &f64) -> f64 {
    x * x
}

#[differentiable]
fn folds(xs: &[f64], ys: &Vec<f64>, k: f64) -> [f64; 8] {
    let dot: f64 = xs.iter().zip(ys).map(|(x, y)| x * y).sum();
    let top = xs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    [
        dot,
        top + xs.iter().map(|&x| (x - top).exp()).sum::<f64>().ln(),
        xs.iter().rev().fold(0.0, |horner, x| horner * k + x),
        (0..xs.len()).map(|i| xs[i] * i as f64).product::<f64>() + ys.iter().product::<f64>(),
        xs.iter().skip(1).zip(ys.iter().rev().step_by(2)).enumerate().map(|(i, (x, y))| x / y + i as f64).sum(),
        xs.iter().map(square).zip(xs[1..].iter().map(|x| x * k)).take(2).map(|(a, b)| a * b).sum(),
        std::iter::zip(xs, ys).map(|pair| pair.0 - pair.1 * k).sum::<f64>()
            / xs.iter().filter(|x| **x > 0.0).count() as f64,
        "a b c".split(' ').map(|word| word.len() as f64 * k).sum(),
    ]
}

#[test]
fn chains_that_end_in_a_number() {
    folds::gradcheck(&[0.5, -1.5, 2.0, 0.3], &vec![1.1, 0.4, -0.8, 1.9], 0.7).unwrap();
}

#[differentiable]
fn updates(mut u: Vec<f64>, rates: [f64; 3], h: f64) -> Vec<f64> {
    let mut scratch = vec![1.0; 3];
    for (cell, rate) in scratch.iter_mut().zip(rates) {
        let old = *cell;
        *cell += h * rate;
        *cell *= old + rate;
    }
    for (i, cell) in u.iter_mut().enumerate().rev() {
        *cell = cell.sin() * scratch[i];
    }
    for cell in &mut u {
        *cell *= h;
    }
    let mut changing = rates;
    for rate in changing {
        changing[2] *= rate;
    }
    u.iter_mut().for_each(|cell| *cell -= changing[2]);
    u.iter().zip(&scratch).map(|(a, b)| a * b).collect()
}

#[test]
fn loops_that_write_through_references_and_collect() {
    updates::gradcheck(vec![0.2, 0.9, -0.4], [1.5, -0.5, 0.8], 0.3).unwrap();
}

#[differentiable]
fn arrays(x: [f64; 3], k: f64) -> [[f64; 2]; 3] {
    let scaled = x.map(|x| if x > 0.0 { x * k } else { x.exp() });
    std::array::from_fn(|i| std::array::from_fn(|j| scaled[i] * x[j + 1] + k))
}

#[test]
fn array_map_and_from_fn() {
    arrays::gradcheck([0.5, -1.5, 2.0], 0.7).unwrap();
}
