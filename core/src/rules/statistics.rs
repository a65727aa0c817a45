//! Reductions that are defined by simpler ones.

use super::{Over, compare, composed, extreme};
use crate::device::{Comparison, DType, Reduction};
use crate::graph::{AnyTensor, Call, Total};

/// Multiplies halves of each axis until one entry is left. With no division, zeros are right to every order.
#[track_caller]
pub(crate) fn prod(x: &AnyTensor, over: Over) -> Call {
    fn along(x: AnyTensor, axis: usize) -> AnyTensor {
        let len = x.dims()[axis];
        match len {
            0 => x.sum(Over::axis(axis).keeping()) + 1.0,
            1 => x,
            _ => {
                let half = len / 2;
                let pairs = along(x.narrow(axis, 0, half) * x.narrow(axis, half, half), axis);
                if len.is_multiple_of(2) { pairs } else { pairs * x.narrow(axis, len - 1, 1) }
            }
        }
    }
    composed("prod", [x], move |x| {
        over.axes.iter().copied().fold(x[0].clone(), along).reshape(over.result(x[0].dims()))
    })
    .described(|| over.form(Total::Product))
}

/// Squares the distances from the mean, so a large mean costs no digits.
fn variance(x: &AnyTensor, over: Over, correction: f64) -> AnyTensor {
    let degrees_of_freedom = (over.count(x.dims()) as f64 - correction).max(0.0);
    (x - x.mean(over.keeping())).square().sum(over) / degrees_of_freedom
}

#[track_caller]
pub(crate) fn var(x: &AnyTensor, over: Over, correction: f64) -> Call {
    composed("var", [x], move |x| variance(&x[0], over, correction))
}

#[track_caller]
pub(crate) fn standard_deviation(x: &AnyTensor, over: Over, correction: f64) -> Call {
    composed("std", [x], move |x| variance(&x[0], over, correction).sqrt())
}

/// The Euclidean norm.
#[track_caller]
pub(crate) fn norm(x: &AnyTensor, over: Over) -> Call {
    composed("norm", [x], move |x| x[0].square().sum(over).sqrt())
}

#[track_caller]
pub(crate) fn logsumexp(x: &AnyTensor, over: Over) -> Call {
    composed("logsumexp", [x], move |x| {
        let x = &x[0];
        if over.count(x.dims()) == 0 {
            return x.sum(over).log();
        }
        // An infinite maximum is no use as a shift: subtracting it from itself gives NaN.
        let top = extreme(&x.detach(), over.keeping(), Reduction::Max).run();
        let is_finite = top.abs().compare(Comparison::Less, &top.scalar_like(f64::INFINITY));
        let shift = top.choose(&is_finite, &top.scalar_like(0.0));
        let (total, zero) = ((x - &shift).exp().sum(over), x.scalar_like(0.0));
        // Choosing a constant 0 stops the logarithm's infinite slope there.
        total.choose(&total.compare(Comparison::Unequal, &zero), &zero).log() + shift.reshape(over.result(x.dims()))
    })
}

/// How many elements compare so with zero, as `i64`.
fn count(x: &AnyTensor, over: Over, comparison: Comparison) -> AnyTensor {
    compare("count", comparison, x, &x.scalar_like(0.0)).run().cast(DType::I64).sum(over)
}

#[track_caller]
pub(crate) fn count_nonzero(x: &AnyTensor, over: Over) -> Call {
    Call::composed("count_nonzero", [x], move |x| count(&x[0], over, Comparison::Unequal))
}

#[track_caller]
pub(crate) fn any(x: &AnyTensor, over: Over) -> Call {
    Call::composed("any", [x], move |x| count(&x[0], over, Comparison::Unequal).cast(DType::Bool))
}

#[track_caller]
pub(crate) fn all(x: &AnyTensor, over: Over) -> Call {
    Call::composed("all", [x], move |x| {
        super::logical_not(&count(&x[0], over, Comparison::Equal).cast(DType::Bool)).run()
    })
}
