//! The value and gradient of a chain of pointwise ops.

use crate::data::{fill, summary};
use crate::setup::{Batch, Setup};
use crate::workload::{Loss, Workload};
use shapegrad::prelude::*;

type Values = Tensor<shape![Batch]>;

#[differentiable(pointwise)]
fn chain(x: f32) -> f32 {
    ((x * x * -0.5).exp() * x.tanh() + x).sigmoid() * x
}

#[differentiable]
fn mapped(x: &Values) -> Scalar {
    x.map::<chain>().sum()
}

#[differentiable]
fn op_by_op(x: &Values) -> Scalar {
    (((x * x * -0.5).exp() * x.tanh() + x).sigmoid() * x).sum()
}

fn workload(setup: &Setup, value_and_grad: fn(&Values) -> (Scalar, Values)) -> Workload {
    let x = fill(setup, setup.batch(1 << 20), 1, 2.0, 0.0);
    Workload::stateless(move |probe| {
        let (loss, gradient) = value_and_grad(&x);
        if let Some(probe) = probe {
            probe.extend(summary(&gradient));
        }
        Loss::Tensor(loss)
    })
}

/// As one scalar function, mapped over the tensor.
pub fn fused(setup: &Setup) -> Workload {
    workload(setup, mapped::value_and_grad)
}

/// As eight tensor ops.
pub fn unfused(setup: &Setup) -> Workload {
    workload(setup, op_by_op::value_and_grad)
}
