//! A model's gradient, as one tensor for each place of a parameter.

use super::Module;
use super::visit::{ParamRef, each_place};
use crate::graph::{AnyTensor, Parts, accumulate};
use std::collections::HashMap;

/// Each parameter's name, with the sum over its places.
pub(super) fn named(model: &dyn Module, parts: Parts) -> Vec<(String, AnyTensor)> {
    let (mut parts, mut sums) = (parts.into_iter(), HashMap::new());
    let mut order = Vec::new();
    each_place(model, |path, param| {
        let sum = sums.entry(param.holder.id()).or_insert_with(|| {
            order.push((path.to_string(), param));
            None
        });
        parts.next().flatten().into_iter().for_each(|part| accumulate(sum, part));
    });
    let mut sum_of = |param: ParamRef<'_>| sums.remove(&param.holder.id())?;
    order.into_iter().map(|(name, param)| (name, sum_of(param).unwrap_or_else(|| param.value.zeros_like()))).collect()
}

/// The gradient of a converted copy, in this model's element types.
#[track_caller]
pub(super) fn converted(model: &dyn Module, parts: Parts) -> Parts {
    let mut dtypes = Vec::new();
    each_place(model, |_, param| dtypes.push(param.value.dtype()));
    let (own, given) = (dtypes.len(), parts.len());
    assert!(own == given, "convert_grads: the model has {own} parameters, but there are {given} gradients");
    parts.into_iter().zip(dtypes).map(|(part, dtype)| Some(part?.detach().cast(dtype))).collect()
}
