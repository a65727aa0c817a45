//! Dual numbers.

use super::real::{Evaluate, evaluated_operators, operators, real};
use super::{Formula, Real};
use std::cmp::Ordering;
use std::ops::{Add, Mul};

/// A number with a tangent. Code that is generic over [`Real`] runs in forward mode on these, in constant memory,
/// and its `grad` gives second derivatives. They nest: `Dual<Dual<f64>>` carries two independent tangents.
///
/// Comparisons look at the value alone.
///
/// ```
/// # use shapegrad::{Dual, prelude::*};
/// fn cube<R: Real>(x: R) -> R {
///     x * x * x
/// }
///
/// let y = cube(Dual::new(2.0, 1.0));
/// assert_eq!((y.value, y.tangent), (8.0, 12.0));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Dual<R> {
    /// The number.
    pub value: R,
    /// Its rate of change.
    pub tangent: R,
}

impl<R: Real> Dual<R> {
    /// A number that changes at the rate `tangent`.
    pub fn new(value: R, tangent: R) -> Self {
        Dual { value, tangent }
    }
}

impl<R: Real> Evaluate for Dual<R> {
    #[inline(always)]
    fn constant(value: f64) -> Self {
        Dual::new(R::of(value), R::of(-0.0))
    }

    #[inline(always)]
    fn evaluate<F: Formula<N>, const N: usize>(inputs: [Self; N]) -> Self {
        let values = inputs.map(|input| input.value);
        let value = R::evaluate::<F, N>(values);
        let terms = inputs.iter().zip(F::slopes(values, value)).map(|(input, slope)| input.tangent.chain(slope));
        Dual::new(value, terms.sum())
    }

    fn plain(self) -> f64 {
        self.value.plain()
    }

    fn parts(&mut self, visit: &mut impl FnMut(&mut f64)) {
        self.value.parts(visit);
        self.tangent.parts(visit);
    }

    #[inline(always)]
    fn held(self) -> Self {
        Dual::new(self.value.held(), R::of(0.0))
    }
}

impl<R: Real> PartialEq for Dual<R> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<R: Real> PartialOrd for Dual<R> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.value.partial_cmp(&other.value)
    }
}

evaluated_operators!([R: Real] Dual<R>);
operators!([R: Real] Dual<R>);
real!([R: Real] Dual<R>);
