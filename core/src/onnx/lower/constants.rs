//! Tensors that no op made. One that differs between runs must be a fill, a count or an identity matrix.

use super::sizes::Sizes;
use super::{Lowered, carried_as};
use crate::device::{Array, DType};
use crate::graph::AnyTensor;
use crate::io::{encode, fetch};
use crate::onnx::program::{Value, address};
use crate::onnx::proto::int;
use crate::onnx::series::Series;
use crate::onnx::signature::Names;

pub(super) fn lower<'g>(arrays: &[Array], value: &Value, sizes: &Sizes<'_, 'g>, names: &Names) -> Lowered<'g> {
    let (graph, dtype) = (sizes.graph, carried_as(value.dtype));
    let tensors: Vec<AnyTensor> = arrays.iter().cloned().map(AnyTensor::from).collect();
    let is_shared = arrays.iter().all(|array| address(array) == address(&arrays[0]));
    if is_shared || are_equal(&tensors).map_err(|error| format!("uses a tensor that cannot be read: {error}"))? {
        return Ok(graph.tensor(names.weights.get(&address(&arrays[0])), tensors[0].clone()).cast(dtype));
    }
    let runs: Vec<Vec<f64>> = tensors.iter().map(AnyTensor::to_vec).collect();
    let holds = |rule: &dyn Fn(usize, usize) -> f64| {
        let is_same = |a: f64, b: f64| a == b || (a.is_nan() && b.is_nan());
        let run_holds = |run: usize| runs[run].iter().enumerate().all(|(at, &number)| is_same(number, rule(run, at)));
        (0..runs.len()).all(run_holds)
    };
    // An empty tensor has no first element, and is taken to agree with one that has.
    let filled = runs.iter().position(|run| !run.is_empty());
    let firsts: Vec<f64> =
        runs.iter().map(|run| *run.first().or(filled.map(|run| &runs[run][0])).unwrap_or(&0.0)).collect();
    let first = || match filled {
        None => Ok(graph.integer(0).cast(dtype)),
        Some(run) if firsts.iter().all(|first| first.to_bits() == firsts[0].to_bits()) => {
            let element = tensors[run].reshape([runs[run].len()]).narrow(0, 0, 1).reshape([]);
            Ok(graph.tensor(None, element).cast(dtype))
        }
        _ => sizes.real(&firsts, dtype.computed_as()).map(|number| number.cast(dtype)),
    };
    if holds(&|run, _| firsts[run]) {
        return sizes.expand(first()?, &value.dims);
    }
    if dtype != DType::Bool && holds(&|run, at| firsts[run] + at as f64) {
        let count: Series = runs.iter().map(|run| run.len() as i64).collect();
        let numbers = sizes.scalar(&count)?.positions().cast(dtype) + first()?;
        return Ok(numbers.with("Reshape", &[sizes.vector(&value.dims)?], &[int("allowzero", 1)]));
    }
    if let [rows, columns] = &value.dims[..]
        && holds(&|run, at| f64::from(at as i64 / columns[run] == at as i64 % columns[run]))
    {
        return Ok(sizes
            .scalar(rows)?
            .positions()
            .unsqueeze(1)
            .is("Equal", sizes.scalar(columns)?.positions())
            .cast(dtype));
    }
    Err("uses a tensor that no op made, and that differs between the traced runs; build it with tensor ops from \
         `arange_with` or `full_with`, on this thread, or pass it as an input"
        .to_owned())
}

fn are_equal(tensors: &[AnyTensor]) -> Result<bool, Box<dyn std::error::Error>> {
    let bytes = |tensor: &AnyTensor| -> Result<_, Box<dyn std::error::Error>> {
        let mut bytes = Vec::new();
        encode(&fetch(tensor)?, &mut bytes)?;
        Ok(bytes)
    };
    let first = bytes(&tensors[0])?;
    for tensor in &tensors[1..] {
        if tensor.dims() != tensors[0].dims() || bytes(tensor)? != first {
            return Ok(false);
        }
    }
    Ok(true)
}
