//! Counts live bytes, so it has a process to itself and holds one test.

use shapegrad::prelude::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use std::alloc::System;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn live_bytes() -> usize {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

#[test]
fn forward_passes_with_no_backward_leak_nothing() {
    let (weight, x) = (Tensor::<shape![256, 256]>::ones().requires_grad(), Tensor::<shape![64, 256]>::ones());
    let live_after = |passes: usize| {
        for _ in 0..passes {
            assert_eq!(x.matmul(&weight).relu().sum().item(), 4_194_304.0);
        }
        live_bytes()
    };
    let (early, late) = (live_after(100), live_after(9_900));
    assert!(late <= early, "{early} bytes were live after 100 passes, and {late} after 10,000");
}
