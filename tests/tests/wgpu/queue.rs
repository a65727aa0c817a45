//! Batches of work, and the buffers that they use again.

use crate::{Flat, gpu};
use shapegrad::prelude::*;

#[test]
fn a_steady_step_is_one_submission_and_takes_no_new_buffer() {
    let rng = &mut Rng::new(0);
    let (mut model, mut adam, x) = (Linear::<8, 3>::init(rng), Adam::new(0.1), Tensor::<shape![4, 8]>::randn(rng));
    let labels = Tensor::new([0_u32, 1, 2, 1]);
    let mut step = || {
        gpu().capture(|| {
            model.forward(&x).tanh().cross_entropy(&labels).backward();
            let grads = model.take_grads();
            adam.step(&mut model, &grads);
        });
        gpu().usage()
    };
    let [_, before, after] = [(); 3].map(|()| step());
    assert!(after.launches - before.launches >= 10);
    assert_eq!(after.submissions - before.submissions, 1);
    assert_eq!((after.bytes_in_use, after.bytes_cached), (before.bytes_in_use, before.bytes_cached));
}

#[test]
fn a_long_run_goes_in_batches_with_no_read() {
    let x = Tensor::new([0.0_f32, 1.0]);
    gpu().synchronize().unwrap();
    let before = gpu().usage().submissions;
    let y = (0..3_000).fold(x, |x, _| x + 1.0);
    assert_eq!(gpu().usage().submissions - before, 3_000 / 256);
    assert_eq!(y.to_vec(), [3_000.0, 3_001.0]);
}

#[test]
fn an_upload_waits_for_the_work_that_still_reads_its_buffer() {
    let doubled: Vec<_> = (0..5_u8).map(|number| Tensor::new([f32::from(number)]) * 2.0).collect();
    assert_eq!(doubled.iter().map(|y| y.at([0])).collect::<Vec<_>>(), [0.0, 2.0, 4.0, 6.0, 8.0]);
}

#[test]
fn bytes_cross_and_are_written_at_any_offset() {
    for len in [1, 2, 3, 4, 5, 7, (1 << 20) + 3] {
        let values: Vec<u8> = (0..len).map(|i| (i % 251) as u8 + 1).collect();
        let x = Flat::from_slice(&values).unwrap();
        for start in 0..len.min(4) {
            let part = x.narrow_with::<0, Dyn>(start, Dyn(len - start));
            assert!(part.to_vec() == values[start..]);
            assert!(part.pad_with::<0>(start, 1, 0).to_vec() == [&[0; 3][..start], &values[start..], &[0]].concat());
        }
    }
}

#[test]
fn the_cache_does_not_keep_every_size() {
    let before = gpu().usage().bytes_cached;
    // These add up to 2 GiB.
    for mebibytes in (32..=128).step_by(4) {
        drop(Flat::<u8>::from_vec(vec![0; mebibytes << 20]).unwrap());
    }
    assert!(gpu().usage().bytes_cached < before.max(1 << 30), "{:?}", gpu().usage());
}
