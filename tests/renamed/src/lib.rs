//! A user's library of annotated items. It knows shapegrad as `sg`, and imports no prelude.
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unused, deprecated, clippy::all, clippy::pedantic)]
#![deny(missing_copy_implementations, missing_debug_implementations, trivial_numeric_casts, unreachable_pub)]

use sg::nn::{Linear, Module};
use sg::shape::Dim;
use sg::{Differentiable, Real, Scalar, Tensor, constant, differentiable, shape};

/// A spring, with a private field and a constant one.
#[derive(Clone, Debug, Differentiable)]
#[non_exhaustive]
pub struct Spring {
    /// The force for each unit of stretch.
    pub stiffness: f64,
    rest: f64,
    #[differentiable(skip)]
    copies: u8,
}

#[differentiable]
impl Spring {
    /// Two equal springs side by side.
    #[must_use]
    pub fn pair(stiffness: f64, rest: f64) -> Self {
        Self { stiffness, rest, copies: 2 }
    }

    /// The force at this length.
    #[must_use]
    pub fn force(&self, length: f64) -> f64 {
        -f64::from(self.copies) * self.stiffness * self.stretch(length)
    }

    fn stretch(&self, length: f64) -> f64 {
        length - self.rest
    }
}

/// Something that stores energy.
#[differentiable]
pub trait Potential: Differentiable {
    /// The energy at a position.
    fn energy(&self, x: f64) -> f64;

    /// The work to reach a position from the origin.
    fn work(&self, x: f64) -> f64 {
        self.energy(x) - self.energy(0.0)
    }
}

#[differentiable]
impl Potential for Spring {
    fn energy(&self, x: f64) -> f64 {
        -0.5 * self.force(x) * self.stretch(x)
    }
}

/// How a [`total`] counts its terms.
#[derive(Clone, Copy, Debug, Differentiable)]
pub enum Count {
    /// As they are.
    Plain,
    /// To this power.
    Power(i32),
}

/// The sum of the positive terms, up to the first that passes the limit.
#[differentiable(wrt(terms), aux)]
#[must_use]
pub fn total(terms: &[f64], count: Count, #[constant] limit: f64) -> (f64, usize) {
    let (mut sum, mut used) = (0.0, 0);
    for &term in terms {
        if term < 0.0 {
            continue;
        }
        if term > limit {
            return (sum, used);
        }
        sum += match count {
            Count::Plain => term,
            Count::Power(n) => term.powi(n),
        };
        used += 1;
    }
    (sum, used)
}

/// Euler's method for `y' = f(y)`, up to time 1.
#[differentiable(wrt(y))]
pub fn euler(f: impl Fn(f64) -> f64, mut y: f64, steps: u32) -> f64 {
    for _ in 0..steps {
        y += f(y) / f64::from(steps);
    }
    y
}

/// The cube of any kind of number.
#[differentiable(pointwise)]
pub fn cube<R: Real>(x: R) -> R {
    x * x * x
}

/// The positive part.
#[differentiable(pointwise)]
#[deprecated = "use `relu`"]
#[must_use]
pub fn ramp(x: f64) -> f64 {
    if x > 0.0 { x } else { 0.0 }
}

/// A model that is on its way out.
#[derive(Debug, Module)]
#[deprecated = "use `Mlp`"]
pub struct Perceptron(Linear<2, 1>);

/// The square, with one factor held constant.
#[differentiable]
#[must_use]
pub fn half_held(x: f64) -> f64 {
    x * constant!(x)
}

/// Rounds, and passes its gradient straight through.
#[differentiable(rule = straight_through)]
#[must_use]
pub fn snap(x: f64) -> f64 {
    x.round()
}

#[allow(clippy::trivially_copy_pass_by_ref)] // A rule takes the output by reference.
fn straight_through(_: f64, _: &f64, cotangent: f64) -> f64 {
    cotangent
}

/// Squares a tensor again and again.
#[differentiable(tape)]
#[must_use]
pub fn tower(x: &Scalar<f64>, height: usize) -> Scalar<f64> {
    if height == 0 { x.clone() } else { tower(x, height - 1).square() }
}

/// A small model.
#[derive(Debug, Module)]
pub struct Mlp {
    /// The first layer.
    pub hidden: Linear<2, 3, f64>,
    output: Linear<3, 1, f64>,
}

#[differentiable]
impl Mlp {
    /// One number for each row.
    #[must_use]
    pub fn forward<B: Dim>(&self, x: &Tensor<shape![B, 2], f64>) -> Tensor<shape![B, 1], f64> {
        self.output.forward(&self.hidden.forward(x).tanh())
    }
}
