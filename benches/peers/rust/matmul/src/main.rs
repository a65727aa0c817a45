//! `matmul-peer matrixmultiply` or `matmul-peer gemm`: bare `f32` matrix products.

use peer_support::{Step, input, serve, summary, target, threads};
use std::hint::black_box;

/// Reads `matmul_MxKxN`, with an optional `_tn` or `_nt`.
fn parse(name: &str) -> Option<([usize; 3], &str)> {
    let rest = name.strip_prefix("matmul_")?;
    let (dims, layout) = rest.split_once('_').unwrap_or((rest, "nn"));
    let dims: Vec<usize> = dims.split('x').map(|d| d.parse().ok().filter(|&d| d > 0)).collect::<Option<_>>()?;
    ["nn", "tn", "nt"].contains(&layout).then_some((dims.try_into().ok()?, layout))
}

fn make(name: &str) -> Result<Step, String> {
    let ([m, k, n], layout) = parse(name).ok_or("not a matmul workload")?;
    let use_gemm = std::env::args().nth(1).as_deref() == Some("gemm");
    let parallelism = match threads() {
        1 => gemm::Parallelism::None,
        count => gemm::Parallelism::Rayon(count),
    };
    let (a, b, mut c) = (input(m * k), target(k * n), vec![0.0f32; m * n]);
    let (mi, ki, ni) = (m as isize, k as isize, n as isize);
    let (a_row, a_col) = if layout == "tn" { (1, mi) } else { (ki, 1) };
    let (b_row, b_col) = if layout == "nt" { (1, ki) } else { (ni, 1) };
    Ok(Box::new(move |probe| {
        let (a, b, out) = black_box((a.as_ptr(), b.as_ptr(), c.as_mut_ptr()));
        // SAFETY: the buffers hold m*k, k*n and m*n elements, and the strides stay inside them.
        unsafe {
            if use_gemm {
                gemm::gemm(
                    m,
                    n,
                    k,
                    out,
                    1,
                    ni,
                    false,
                    a,
                    a_col,
                    a_row,
                    b,
                    b_col,
                    b_row,
                    0.0,
                    1.0,
                    false,
                    false,
                    false,
                    parallelism,
                );
            } else {
                matrixmultiply::sgemm(m, k, n, 1.0, a, a_row, a_col, b, b_row, b_col, 0.0, out, ni, 1);
            }
        }
        if let Some(probe) = probe {
            *probe = summary(&c);
        }
        0.0
    }))
}

fn main() {
    serve(make);
}
