//! Hamiltonian Monte Carlo finds the moments of a banana-shaped density.

use shapegrad::prelude::*;

const STEP: f64 = 0.2;
const LEAPS: usize = 8;
const DRAWS: usize = 2000;

type Point = Tensor<shape![2], f64>;

#[differentiable]
fn potential(q: &Point) -> Scalar<f64> {
    // x is normal about 1, and y is normal about x^2 / 4, both with a variance of 1.
    let (x, y) = (q.select::<0>(0), q.select::<0>(1));
    0.5 * ((&x - 1.0).square() + (y - 0.25 * x.square()).square())
}

fn energy(q: &Point, p: &Point) -> f64 {
    (potential(q) + 0.5 * p.square().sum()).item()
}

fn leapfrog(mut q: Point, mut p: Point) -> (Point, Point) {
    for _ in 0..LEAPS {
        q += 0.5 * STEP * &p;
        p -= STEP * potential::grad(&q);
        q += 0.5 * STEP * &p;
    }
    (q, p)
}

#[test]
fn finds_the_known_moments() {
    let mut rng = Rng::new(0);
    let mut q = Point::zeros();
    let mut draws = vec![];
    for _ in 0..DRAWS {
        let p = q.randn_like(&mut rng);
        let (new_q, new_p) = leapfrog(q.clone(), p.clone());
        if rng.uniform().ln() < energy(&q, &p) - energy(&new_q, &new_p) {
            q = new_q;
        }
        draws.push(q.clone());
    }
    let samples = draws.stack::<0>();
    let (mean, variance) = (samples.mean_axis::<0>(), samples.var_axis::<0>(1.0));
    println!("mean {mean}, variance {variance}");
    assert!((mean - Tensor::new([1.0, 0.5])).abs().max().item() < 0.1);
    assert!((variance - Tensor::new([1.0, 1.375])).abs().max().item() < 0.2);
}
