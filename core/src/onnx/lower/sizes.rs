//! Numbers that may follow dynamic axes, as nodes that work them out from the shapes of tensors.

use super::Lowered;
use crate::device::DType;
use crate::onnx::graph::Graph;
use crate::onnx::program::Value;
use crate::onnx::series::{Polynomial, Series, monomials};
use crate::onnx::wire::Wire;
use std::collections::BTreeSet;

/// The search for a formula takes time as the sixth power of this.
const MOST_VARIABLES: usize = 10;

/// An axis of a tensor in the graph, and its size in each run.
pub(super) type Variable<'a, 'g> = (&'a Series, Wire<'g>, usize);

pub(super) struct Sizes<'a, 'g> {
    pub graph: &'g Graph,
    /// The dynamic axes of the model's inputs.
    axes: Vec<Variable<'a, 'g>>,
    /// Sizes that are no formula of those, such as what a strided convolution leaves. The nearest come last.
    others: Vec<Variable<'a, 'g>>,
}

fn columns<'a>(variables: &[Variable<'a, '_>]) -> Vec<&'a [i64]> {
    variables.iter().map(|(sizes, ..)| &sizes[..]).collect()
}

fn product<'g>(factors: &[usize], variables: &[Variable<'_, 'g>]) -> Wire<'g> {
    let sizes = factors.iter().map(|&factor| variables[factor].1.size(variables[factor].2));
    sizes.reduce(|a, b| a * b).expect("a term has a factor")
}

impl<'a, 'g> Sizes<'a, 'g> {
    pub fn new(graph: &'g Graph, axes: impl Iterator<Item = Variable<'a, 'g>>) -> Self {
        Sizes { graph, axes: axes.collect(), others: Vec::new() }
    }

    /// Lets later formulas use the sizes of this tensor.
    pub fn learn(&mut self, value: &'a Value, wire: Wire<'g>) {
        for (axis, sizes) in value.dims.iter().enumerate().filter(|(_, sizes)| sizes.varies()) {
            if !self.axes.iter().any(|(known, ..)| *known == sizes) {
                self.others.retain(|(known, ..)| *known != sizes);
                self.others.push((sizes, wire, axis));
            }
        }
    }

    /// The same, with a step's own inputs as the first choice.
    pub fn near(&self, inputs: &[&'a Value], wires: &[&Lowered<'g>]) -> Self {
        let mut near = Sizes { graph: self.graph, axes: self.axes.clone(), others: self.others.clone() };
        for (input, wire) in inputs.iter().zip(wires).rev() {
            wire.iter().for_each(|&wire| near.learn(input, wire));
        }
        near
    }

    fn variables(&self) -> Vec<Variable<'a, 'g>> {
        let others = self.others.iter().rev().take(MOST_VARIABLES.saturating_sub(self.axes.len()).max(2));
        self.axes.iter().chain(others).copied().collect()
    }

    /// An integer with no axes.
    pub fn scalar(&self, number: &Series) -> Lowered<'g> {
        if let Some(fixed) = number.fixed() {
            return Ok(self.graph.integer(fixed));
        }
        let formula = |variables: Vec<Variable<'a, 'g>>| {
            let Polynomial { constant, terms } = Polynomial::fit(number, &columns(&variables))?;
            // A size after a stride may have had so few values that any formula of it would fit.
            let unknowns = terms.len() + usize::from(constant != 0);
            let distinct = |variable: usize| variables[variable].0.iter().collect::<BTreeSet<_>>().len();
            if terms.iter().flat_map(|(_, of)| of).any(|&used| used >= self.axes.len() && distinct(used) <= unknowns) {
                return None;
            }
            let terms = terms.iter().map(|(factor, of)| (*factor, product(of, &variables)));
            let sum =
                terms.map(|(factor, term)| if factor == 1 { term } else { term * factor }).reduce(|a, b| a + b)?;
            Some(if constant == 0 { sum } else { sum + constant })
        };
        formula(self.axes.clone()).or_else(|| formula(self.variables())).ok_or_else(|| self.unexplained(&number[..]))
    }

    /// A vector of integers, such as a shape.
    pub fn vector(&self, numbers: &[Series]) -> Lowered<'g> {
        if let Some(fixed) = numbers.iter().map(Series::fixed).collect::<Option<Vec<_>>>() {
            return Ok(self.graph.integers(&fixed));
        }
        let entry = |number: &Series| match number.fixed() {
            Some(fixed) => Ok(self.graph.integers(&[fixed])),
            None => self.scalar(number).map(|scalar| scalar.unsqueeze(0)),
        };
        Ok(Wire::concat(&numbers.iter().map(entry).collect::<Result<Vec<_>, _>>()?, 0))
    }

    pub fn expand(&self, x: Wire<'g>, dims: &[Series]) -> Lowered<'g> {
        Ok(if dims.is_empty() { x } else { x.binary("Expand", self.vector(dims)?) })
    }

    /// A scalar of type `dtype`: a formula of sizes, or a constant times a product of sizes to the power ±1 or ±1/2.
    pub fn real(&self, numbers: &[f64], dtype: DType) -> Lowered<'g> {
        let tolerance = 4.0 * if dtype == DType::F64 { f64::EPSILON } else { f32::EPSILON.into() };
        let is_near = |a: f64, b: f64| b.is_finite() && (a - b).abs() <= tolerance * b.abs();
        let whole = |numbers: Vec<f64>| {
            let integers = numbers.iter().map(|&number| is_near(number.round(), number).then(|| number.round() as i64));
            Some(self.scalar(&integers.collect::<Option<_>>()?).ok()?.cast(dtype))
        };
        let inverse = || Some(whole(numbers.iter().map(|number| number.recip()).collect())?.unary("Reciprocal"));
        let variables = self.variables();
        let power = |(factors, sizes): &(Vec<usize>, Series), exponent: f64| {
            let constant = |run: usize| numbers[run] / (sizes[run] as f64).powf(exponent);
            let fits = (0..numbers.len()).all(|run| is_near(constant(run), constant(0)));
            fits.then(|| product(factors, &variables).cast(dtype).binary("Pow", exponent) * constant(0))
        };
        let powers = || {
            let mut monomials = monomials(&columns(&variables)).into_iter();
            monomials
                .find_map(|monomial| [1.0, -1.0, 0.5, -0.5].into_iter().find_map(|exponent| power(&monomial, exponent)))
        };
        let fraction = || dtype.is_float().then(|| inverse().or_else(powers))?;
        whole(numbers.to_vec()).or_else(fraction).ok_or_else(|| self.unexplained(numbers))
    }

    fn unexplained(&self, numbers: &[impl std::fmt::Debug]) -> String {
        let cure = match self.axes.is_empty() {
            true => "an exported function must do the same each time",
            false => {
                "it follows no simple formula of the dynamic axes, so compute it with tensor ops, `fix` the axis, or \
                 after a stride use a larger example"
            }
        };
        format!("uses a number that was {numbers:?} in the traced runs; {cure}")
    }
}
