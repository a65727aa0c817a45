//! `matmul_MxKxN`: one product. With `_tn` the left operand is stored transposed, and with `_nt` the right.

use crate::data;
use crate::setup::Setup;
use crate::workload::{Loss, Workload};
use shapegrad::prelude::*;

dims!(M, K, N);

/// A stream has this many elements, and no matrix may have more.
const LIMIT: usize = 1 << 24;

pub fn named(setup: &Setup, name: &str) -> Option<Workload> {
    let name = name.strip_prefix("matmul_")?;
    let (sizes, layout) = name.split_once('_').unwrap_or((name, "nn"));
    let sizes: Vec<usize> = sizes.split('x').map(|size| size.parse().ok()).collect::<Option<_>>()?;
    let &[m, k, n] = sizes.as_slice() else { return None };
    if [(m, k), (k, n), (m, n)].iter().any(|&(rows, columns)| !(1..=LIMIT).contains(&rows.saturating_mul(columns))) {
        return None;
    }
    let (m, k, n) = (M(m), K(k), N(n));
    let (left, right) = match layout {
        "nn" => (matrix(setup, 1, m, k), matrix(setup, 2, k, n)),
        "tn" => (matrix(setup, 1, k, m).t(), matrix(setup, 2, k, n)),
        "nt" => (matrix(setup, 1, m, k), matrix(setup, 2, n, k).t()),
        _ => return None,
    };
    Some(Workload::stateless(move |probe| {
        let product = std::hint::black_box(left.matmul(&right));
        probe.into_iter().for_each(|probe| probe.extend(data::summary(&product)));
        Loss::Number(0.0)
    }))
}

fn matrix<R: Dim, C: Dim>(setup: &Setup, stream: u32, rows: R, columns: C) -> Tensor<shape![R, C]> {
    let values = data::values(stream, rows.size() * columns.size(), 1.0, 0.0);
    setup.place(Tensor::from_vec_with((rows, columns), values).expect("the values fill the shape"))
}
