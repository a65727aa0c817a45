//! The CPU back end.
pub(crate) mod gemm;
pub(crate) mod math;
pub(crate) mod simd;
pub(crate) mod threads;
