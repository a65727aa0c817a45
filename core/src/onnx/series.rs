//! A number as each traced run saw it, and the formula of other such numbers that gives it in every run.

use std::ops::{Deref, DerefMut};

/// One number for each run.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Series(Vec<i64>);

impl Series {
    /// The number, if it is the same in every run.
    pub fn fixed(&self) -> Option<i64> {
        self.first().copied().filter(|first| self.iter().all(|number| number == first))
    }

    pub fn varies(&self) -> bool {
        self.fixed().is_none()
    }

    pub fn map(&self, function: impl Fn(i64) -> i64) -> Series {
        self.iter().copied().map(function).collect()
    }

    pub fn zip(&self, other: &Series, function: impl Fn(i64, i64) -> i64) -> Series {
        self.iter().zip(other.iter()).map(|(&a, &b)| function(a, b)).collect()
    }
}

impl Deref for Series {
    type Target = Vec<i64>;
    fn deref(&self) -> &Vec<i64> {
        &self.0
    }
}

impl DerefMut for Series {
    fn deref_mut(&mut self) -> &mut Vec<i64> {
        &mut self.0
    }
}

impl FromIterator<i64> for Series {
    fn from_iter<I: IntoIterator<Item = i64>>(numbers: I) -> Series {
        Series(numbers.into_iter().collect())
    }
}

/// A constant and up to two terms. A term is an integer times some of the variables, which go by their numbers.
#[derive(Debug, PartialEq)]
pub(super) struct Polynomial {
    pub constant: i64,
    pub terms: Vec<(i64, Vec<usize>)>,
}

/// Every product of one, two or three variables, lowest degree first, with its value in each run.
pub(super) fn monomials(variables: &[&[i64]]) -> Vec<(Vec<usize>, Series)> {
    let mut all: Vec<(Vec<usize>, Series)> =
        variables.iter().enumerate().map(|(number, values)| (vec![number], Series(values.to_vec()))).collect();
    let mut next = 0;
    while let Some((factors, values)) = all.get(next).filter(|(factors, _)| factors.len() < 3).cloned() {
        for (number, &variable) in variables.iter().enumerate().skip(factors[factors.len() - 1]) {
            let product = values.iter().zip(variable).map(|(a, &b)| a.checked_mul(b)).collect::<Option<_>>();
            all.extend(product.map(|product| ([&factors[..], &[number]].concat(), product)));
        }
        next += 1;
    }
    all
}

impl Polynomial {
    /// The simplest one that gives `target` exactly in every run.
    pub fn fit(target: &[i64], variables: &[&[i64]]) -> Option<Polynomial> {
        // Taking away the first run takes away the constant.
        let change = |values: &[i64]| -> Vec<i128> {
            values.iter().map(|&value| i128::from(value) - i128::from(values[0])).collect()
        };
        let (monomials, wanted) = (monomials(variables), change(target));
        let changes: Vec<_> = monomials.iter().map(|(_, values)| change(values)).collect();
        let checked = |terms: &[(i128, usize)]| {
            let rest = |run: usize| {
                terms.iter().try_fold(target[run], |rest, &(factor, term)| {
                    rest.checked_sub(i64::try_from(factor).ok()?.checked_mul(monomials[term].1[run])?)
                })
            };
            let constant = rest(0).filter(|&constant| (1..target.len()).all(|run| rest(run) == Some(constant)))?;
            let terms = terms.iter().map(|&(factor, term)| (factor as i64, monomials[term].0.clone())).collect();
            Some(Polynomial { constant, terms })
        };
        let moving = |term: usize| changes[term].iter().position(|&change| change != 0);
        let single = |term: usize| checked(&[(moving(term).map(|run| wanted[run] / changes[term][run])?, term)]);
        let pair = |(first, second): (usize, usize)| {
            let (a, b, run) = (&changes[first], &changes[second], moving(first)?);
            let cross = |x: &[i128], y: &[i128], other: usize| x[run] * y[other] - x[other] * y[run];
            let other = (0..target.len()).find(|&other| cross(a, b, other) != 0)?;
            let factors = [cross(&wanted, b, other), cross(a, &wanted, other)].map(|part| part / cross(a, b, other));
            checked(&[(factors[0], first), (factors[1], second)])
        };
        let mut pairs = (0..changes.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        checked(&[]).or_else(|| (0..changes.len()).find_map(single)).or_else(|| pairs.find_map(pair))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: [i64; 8] = [5, 2, 12, 3, 9, 7, 4, 10];
    const B: [i64; 8] = [8, 16, 4, 11, 5, 13, 6, 9];

    fn fit(formula: fn(i64, i64) -> i64) -> Option<Polynomial> {
        Polynomial::fit(&std::array::from_fn::<_, 8, _>(|run| formula(A[run], B[run])), &[&A, &B])
    }

    #[test]
    fn sums_and_products_are_found() {
        let expected = |constant, terms: &[(i64, &[usize])]| {
            Some(Polynomial { constant, terms: terms.iter().map(|&(factor, of)| (factor, of.to_vec())).collect() })
        };
        assert_eq!(fit(|_, _| 7), expected(7, &[]));
        assert_eq!(fit(|_, b| b - 1), expected(-1, &[(1, &[1])]));
        assert_eq!(fit(|a, b| 12 * a * b * b), expected(0, &[(12, &[0, 1, 1])]));
        assert_eq!(fit(|a, b| a * (b - 1) + 3), expected(3, &[(-1, &[0]), (1, &[0, 1])]));
    }

    #[test]
    fn what_rounds_or_bends_is_not() {
        assert_eq!(fit(|a, _| a / 2), None);
        assert_eq!(fit(|a, _| a % 2), None);
        assert_eq!(fit(|a, _| a.min(10)), None);
        assert_eq!(fit(|a, b| a.max(b)), None);
    }
}
