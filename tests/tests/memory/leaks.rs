//! Memory that is never given back.

use crate::{ALLOCATOR, alone};
use shapegrad::prelude::*;

fn assert_no_growth<const ROWS: usize, const WIDTH: usize>(early_passes: usize, all_passes: usize) {
    let weight = Tensor::<shape![{ WIDTH }, { WIDTH }]>::ones().requires_grad();
    let x = Tensor::<shape![{ ROWS }, { WIDTH }]>::ones();
    let live_after = |passes: usize| {
        for _ in 0..passes {
            assert_eq!(x.matmul(&weight).relu().sum().item(), (ROWS * WIDTH * WIDTH) as f32);
        }
        ALLOCATOR.allocated()
    };
    let (early, late) = (live_after(early_passes), live_after(all_passes - early_passes));
    assert!(late <= early, "{early} bytes were live after {early_passes} passes, and {late} after {all_passes}");
}

#[test]
fn forward_passes_with_no_backward_leak_nothing() {
    alone(|| {
        // Unoptimised, 10,000 large products take minutes. The count is exact to the byte, so the small ones catch a
        // rare leak, and a few large ones catch a leak that needs the threads or a large buffer.
        assert_no_growth::<4, 8>(100, 10_000);
        let (early_passes, all_passes) = if cfg!(debug_assertions) { (20, 60) } else { (100, 10_000) };
        assert_no_growth::<64, 256>(early_passes, all_passes);
    });
}
