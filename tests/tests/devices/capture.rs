//! A captured step does what it would have done anyway.

use crate::gpu;
use crate::training::train;
use shapegrad::prelude::*;
use shapegrad_tests::panic_message;

/// Only CUDA has graphs. With its cache off, no step gets the addresses of an earlier one.
fn replays_expected() -> bool {
    gpu().to_string().starts_with("cuda") && std::env::var_os("SHAPEGRAD_CUDA_NO_CACHE").is_none()
}

#[test]
fn a_captured_run_has_the_bits_of_a_plain_one() {
    let before = gpu().usage().graph_replays;
    assert_eq!(train(15, |step| gpu().capture(step)), train(15, |step| step()));
    let replays = gpu().usage().graph_replays - before;
    assert!(replays >= 30 || !replays_expected(), "{replays} of 45 steps ran as graphs");
}

#[test]
fn numbers_uploads_and_branches_may_change_from_step_to_step() {
    let (x, before) = (Tensor::new([1.0_f32, 2.0]), gpu().usage().graph_replays);
    for step in 0..8_u32 {
        let y = gpu().capture(|| {
            let y = &x * step + Tensor::new([step as f32, 0.0]);
            if step % 2 == 0 { y } else { -y }
        });
        assert_eq!(y.to_vec(), [if step % 2 == 0 { 2.0 } else { -2.0 } * step as f32; 2]);
    }
    assert!(gpu().usage().graph_replays - before >= 6 || !replays_expected());
}

#[test]
fn a_step_may_read_nest_upload_much_and_panic() {
    for _ in 0..3 {
        let total = gpu().capture(|| {
            let first = gpu().capture(|| Tensor::<shape![4]>::arange().sum()).item();
            let parts = (0..12).map(|_| Tensor::<shape![50_000]>::from_vec(vec![1.0; 50_000]).unwrap().sum());
            parts.fold(Tensor::<shape![100_000]>::from_vec(vec![2.0; 100_000]).unwrap().sum() + first, |sum, part| {
                sum + part
            })
        });
        assert_eq!(total.item(), 800_006.0);
    }
    let mut x = Tensor::new([1.0_f32]);
    panic_message(|| {
        gpu().capture(|| {
            x += 1.0;
            panic!("the step fails")
        })
    });
    assert_eq!((x + 1.0).to_vec(), [3.0]);
}

#[test]
fn a_bad_index_in_a_replayed_step_is_reported() {
    let table = Tensor::<shape![3]>::arange();
    let pick = |index: u32| gpu().capture(|| table.index_select::<0>(&Tensor::new([index]))).to_device(&Device::CPU);
    for index in [0, 1, 2] {
        assert_eq!(pick(index).unwrap().to_vec(), [index as f32]);
    }
    assert!(pick(3).unwrap_err().to_string().contains("index 3 at position [0]"));
}
