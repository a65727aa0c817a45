//! Tuples, arrays, vectors, options, structs and numbers.

use shapegrad::Inert;
use shapegrad::prelude::*;

#[derive(Clone, Copy, Debug, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

#[derive(Clone, Differentiable)]
struct Mass(f64, u32);

#[derive(Clone, Copy, Differentiable)]
enum Law {
    Linear,
    Power(i32),
}

#[derive(Clone, Differentiable)]
struct Body<const N: usize> {
    path: [Point; N],
    mass: Mass,
    law: Law,
    friction: Option<Box<Point>>,
    #[differentiable(skip)]
    gravity: f64,
    #[differentiable(skip)]
    name: String,
}

#[differentiable]
impl Point {
    fn minus(self, other: Point) -> Point {
        Point { x: self.x - other.x, y: self.y - other.y }
    }

    fn length(&self) -> f64 {
        self.x.hypot(self.y)
    }

    fn on_axis(x: f64) -> Self {
        Self { x, ..Self::origin() }
    }

    fn origin() -> Self {
        Point { x: 0.0, y: 0.0 }
    }

    fn is_above(&self, other: &Self) -> bool {
        self.y.total_cmp(&other.y).is_gt()
    }
}

#[differentiable]
fn work<const N: usize>(body: &Body<N>) -> f64 {
    let Mass(mass, copies) = body.mass;
    let mut total = body.name.len() as f64;
    for i in 1..N {
        let step = body.path[i].minus(body.path[i - 1]);
        let Point { y: rise, .. } = step;
        let lifted = Point { y: 2.0 * rise, ..step };
        total += match body.law {
            Law::Linear => lifted.length(),
            Law::Power(n) => lifted.length().powi(n),
        };
        if step.is_above(&Point::origin()) {
            total += mass * body.gravity * rise * copies as f64;
        }
        if let Some(friction) = &body.friction {
            total += friction.length() * friction.x * Point::on_axis(step.x).length();
        }
    }
    total
}

#[test]
fn structs_enums_and_skipped_fields() {
    let path = [Point { x: 0.1, y: 0.2 }, Point { x: 1.0, y: 1.5 }, Point { x: 1.7, y: 0.4 }];
    let mut body = Body { path, mass: Mass(2.0, 3), law: Law::Linear, friction: None, gravity: 9.8, name: "ab".into() };
    work::gradcheck(&body).unwrap();
    (body.law, body.friction) = (Law::Power(3), Some(Box::new(Point { x: 0.3, y: 0.4 })));
    work::gradcheck(&body).unwrap();
    let gradient = work::grad(&body);
    assert_eq!((gradient.gravity, gradient.mass.1), (Inert, Inert));
    assert!((gradient.mass.0 - 9.8 * 1.3 * 3.0).abs() < 1e-12);
    assert!(format!("{gradient:?}").starts_with("BodyGradient { path: [PointGradient { x: "));
}

#[differentiable]
fn shuffle(input: (f64, [f64; 3]), turns: usize) -> ([f64; 3], f64) {
    let (mut a, [mut b, c, _]) = input;
    let mut ring = [c; 3];
    let mut grid = [[0.0; 2]; 2];
    for turn in 0..turns {
        (a, b) = (b, a.sin() + b);
        ring[turn % 3] *= a;
        ring[(turn + 1) % 3] = ring[turn % 3] + b;
        [ring[0], ring[2]] = [ring[2], ring[0]];
        grid[turn % 2][(turn / 2) % 2] -= ring[1] % 0.37;
    }
    let a = a / b;
    (ring, a + grid[1][0] * grid[0][1])
}

#[test]
fn writes_by_index_and_destructuring_assignment() {
    shuffle::gradcheck((0.3, [0.5, -0.7, 0.9]), 5).unwrap();
}

#[differentiable]
fn total(values: &[f64]) -> f64 {
    values[0] * values[values.len() - 1]
}

#[differentiable]
fn vectors(x: Vec<f64>, fill: f64) -> Vec<f64> {
    let mut out = Vec::with_capacity(x.len());
    let mut work = vec![fill; x.len() + 1];
    for i in 0..x.len() {
        work[i + 1] += work[i] * x[i];
        out.push(work[i + 1]);
        out.push(1.0);
    }
    let copy = work.clone();
    work[1] = 0.0;
    out.push(total(&copy[1..3]) + total(&work) + total(&[fill, x[0]]) + total(&vec![x[1], 2.0][..].to_vec()));
    out
}

#[test]
fn vectors_and_slices() {
    vectors::gradcheck(vec![0.5, -1.5, 2.0], 0.7).unwrap();
    assert_eq!(total::grad(&[2.0, 5.0, 3.0, 7.0]), [7.0, 0.0, 0.0, 2.0]);
    assert_eq!(vectors::jacobian(vec![0.5, -1.5, 2.0], 1.0)[0], [1.0, 0.0, 0.0]);
}

#[differentiable]
fn options(a: Option<f64>, b: &Option<f64>, otherwise: f64) -> f64 {
    a.map(|a| a * otherwise).unwrap_or(otherwise) * b.as_ref().expect("b is given") * b.unwrap()
}

#[test]
fn option_methods() {
    options::gradcheck(Some(2.0), &Some(3.0), 0.5).unwrap();
    options::gradcheck(None, &Some(3.0), 0.5).unwrap();
    assert_eq!(options::grad(None, &Some(3.0), 0.5), None);
}

#[differentiable]
fn standard_methods(x: f64, y: f64) -> [f64; 8] {
    let (sine, cosine) = x.sin_cos();
    [
        x.sqrt() + x.cbrt() + x.exp() + x.exp2() + x.exp_m1() + x.ln() + x.ln_1p() + x.log2() + x.log10() + x.log(y),
        sine * cosine + x.tan() + x.asin() * x.acos() + x.atan() + x.atan2(y) + f64::sin(y),
        x.sinh() + x.cosh() * x.tanh() + x.asinh() + y.acosh() + x.atanh(),
        x.powf(y) + x.powi(-3) + 2.0_f64.powf(x) + x.recip() + x.hypot(y),
        x.max(y) + 2.0 * x.min(y) + (-x).abs() + x.clamp(0.0, y) + y.clamp(0.0, x) + x.copysign(-y),
        y.floor() + y.ceil() + y.round() + y.trunc() + y.fract() + y.signum(),
        x.mul_add(y, x) + (-y).rem_euclid(x) + y % x,
        x.to_degrees() + y.to_radians() + x.sigmoid() + x.softplus(),
    ]
}

#[differentiable]
fn single(x: f32, scale: f64) -> f32 {
    (x.sin() as f64 * scale) as f32 * 2.0 + (x as i32) as f32
}

#[test]
fn the_standard_methods_of_floats() {
    standard_methods::gradcheck(0.6, 2.3).unwrap();
    assert_eq!(single::grad(0.0, 3.0), 6.0);
}

#[differentiable(wrt(b, a), aux)]
fn noisy(rng: &mut Rng, a: f64, #[constant] c: f64, flag: bool, b: f64) -> (f64, usize, f64) {
    let draws = rng.below(3) + 1;
    let noise = if flag && rng.uniform() < a { rng.normal() } else { 0.0 };
    (a * b * c + constant!(a * b) + a.detach() * noise, draws, b * b)
}

#[test]
fn chosen_arguments_extra_values_constants_and_a_generator() {
    let (mut plain, mut derived) = (Rng::new(3), Rng::new(3));
    let (value, gradient) = noisy::value_and_grad(&mut derived, 2.0, 10.0, true, 3.0);
    assert_eq!((value, gradient), (noisy(&mut plain, 2.0, 10.0, true, 3.0), (20.0, 30.0)));
    assert_eq!(plain.uniform(), derived.uniform());
}
