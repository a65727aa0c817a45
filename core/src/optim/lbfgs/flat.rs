//! Any differentiable value as one vector of `f64`.

use crate::adjoint::{Adjoint, Gradient, Leaf, Rebuild, Rebuilder};
use crate::error::ensure;
use crate::graph::{AnyTensor, Level};
use crate::{Result, no_grad};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

/// Where each leaf of a value lies in the vector. Tied parameters share a span; frozen ones and integers have none.
pub(super) struct Spans {
    spans: Vec<Option<Range<usize>>>,
    len: usize,
}

impl Spans {
    /// The layout of a value, and the value as a vector.
    pub fn of<T: Rebuild>(value: &T) -> (Spans, Vec<f64>) {
        let mut frozen = Vec::new();
        value.blank().leaves(&mut |leaf| frozen.push(matches!(leaf, Leaf::Tensor(slot) if slot.is_frozen())));
        let (found, mut parameters) = (RefCell::new((Vec::new(), Vec::new())), HashMap::new());
        let mut tensor = |tensor: &AnyTensor| {
            let (spans, point) = &mut *found.borrow_mut();
            let mut append = || {
                point.extend(tensor.to_vec::<f64>());
                point.len() - tensor.numel()..point.len()
            };
            spans.push(match tensor.node(Level::TAPE).filter(|node| node.is_parameter()) {
                _ if frozen[spans.len()] || !tensor.dtype().is_float() => None,
                Some(node) => Some(Range::clone(parameters.entry(node.id()).or_insert_with(append))),
                None => Some(append()),
            });
            tensor.clone()
        };
        let mut number = |number: f64| {
            let (spans, point) = &mut *found.borrow_mut();
            spans.push(Some(point.len()..point.len() + 1));
            point.push(number);
            number
        };
        value.rebuild(&mut Rebuilder { tensor: &mut tensor, number: Some(&mut number) });
        let (spans, point) = found.into_inner();
        (Spans { spans, len: point.len() }, point)
    }

    /// A copy of `like` that holds this point. Its parameters keep their identities.
    pub fn value<T: Rebuild>(&self, like: &T, point: &[f64]) -> T::Owned {
        let spans = RefCell::new(self.spans.iter());
        let next = || spans.borrow_mut().next().cloned().flatten().map(|span| &point[span]);
        let mut tensor = |old: &AnyTensor| {
            let Some(values) = next() else { return old.clone() };
            let new = no_grad(|| old.table_beside("minimize", *old.dims(), |i| values[i]).cast(old.dtype()));
            match old.node(Level::TAPE).filter(|node| node.op_name().is_none()) {
                Some(leaf) => new.on_leaf(leaf.clone()),
                None => new,
            }
        };
        let mut number = |old| next().map_or(old, |values| values[0]);
        like.rebuild(&mut Rebuilder { tensor: &mut tensor, number: Some(&mut number) })
    }

    /// A gradient as a vector.
    pub fn gradient(&self, gradient: impl Gradient) -> Result<Vec<f64>> {
        let mut parts = Vec::new();
        gradient.into_adjoint().leaves(&mut |leaf| {
            parts.push(match leaf {
                Leaf::Tensor(slot) => slot.sum().map(AnyTensor::to_vec),
                Leaf::Number(number) => Some(vec![*number]),
            })
        });
        let (own, given) = (self.spans.len(), parts.len());
        ensure!(own == given, "minimize: the value has {own} tensors and floats, but its gradient has {given}");
        let mut vector = vec![0.0; self.len];
        for (span, part) in self.spans.iter().zip(parts).filter_map(|(span, part)| span.clone().zip(part)) {
            let (own, given) = (span.len(), part.len());
            ensure!(own == given, "minimize: a tensor of {own} elements has a gradient of {given}");
            vector[span].iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
        }
        Ok(vector)
    }
}
