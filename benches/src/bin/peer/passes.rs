//! `pass_OP_ROWS`: one op on rows of 4,096 floats, which shows how much of the memory's bandwidth it uses.

use crate::data;
use crate::setup::{Batch, Setup};
use crate::workload::{Loss, Workload};
use shapegrad::prelude::*;

type Rows = Tensor<shape![Batch, 4096]>;

/// An input of this many rows has 1 GiB.
const LIMIT: usize = 1 << 16;

pub fn named(setup: &Setup, name: &str) -> Option<Workload> {
    let (op, rows) = name.strip_prefix("pass_")?.split_once('_')?;
    let rows = Batch(rows.parse().ok().filter(|rows| (1..=LIMIT).contains(rows))?);
    match op {
        "relu" => Some(workload(setup, rows, |x, _| x.relu())),
        "add" => Some(workload(setup, rows, |x, y| x + y)),
        "sum" => Some(workload(setup, rows, |x, _| x.sum())),
        "rowsum" => Some(workload(setup, rows, |x, _| x.sum_axis::<1>())),
        "columnsum" => Some(workload(setup, rows, |x, _| x.sum_axis::<0>())),
        _ => None,
    }
}

fn workload<S: Shape>(setup: &Setup, rows: Batch, op: fn(&Rows, &Rows) -> Tensor<S>) -> Workload {
    let x: Rows = data::fill(setup, rows, 1, 1.0, 0.5);
    let y = &x * -0.5;
    Workload::stateless(move |probe| {
        let result = std::hint::black_box(op(&x, &y));
        probe.into_iter().for_each(|probe| probe.extend(data::summary(&result)));
        Loss::Number(0.0)
    })
}
