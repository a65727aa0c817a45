//! A training loop soon has all the memory that it needs.

use crate::{ALLOCATOR, alone};
use shapegrad::prelude::*;

dims!(Batch);
type Net = (Linear<8, 64>, Linear<64, 8>);
type Rows = Tensor<shape![Batch, 8]>;

#[differentiable]
fn loss(net: &Net, x: &Rows) -> Scalar {
    net.1.forward(&net.0.forward(x).relu()).mse(x)
}

fn trainer() -> impl FnMut(&Rows) {
    let (mut net, mut adam) = (Net::init(&mut Rng::new(0)), Adam::new(1e-3));
    move |x| {
        let gradient = loss::grad(&net, x);
        adam.step(&mut net, &gradient);
    }
}

#[test]
fn a_steady_step_allocates_no_tensor() {
    alone(|| {
        shapegrad::set_threads(1).unwrap();
        let (mut step, x) = (trainer(), Rows::ones_with(Batch(1024)).unwrap());
        (0..3).for_each(|_| step(&x));
        let (live, total) = (ALLOCATOR.allocated(), ALLOCATOR.total_allocated());
        step(&x);
        assert_eq!(ALLOCATOR.allocated(), live);
        // The step's records take a little. Its smallest activation would take 32 KiB.
        assert!(ALLOCATOR.total_allocated() - total < 8 << 10);
    });
}

#[test]
fn what_is_kept_stays_bounded_when_the_batch_varies() {
    alone(|| {
        let (mut step, start) = (trainer(), ALLOCATOR.allocated());
        step(&Rows::ones_with(Batch(2000)).unwrap());
        let for_the_largest = ALLOCATOR.allocated() - start;
        (300..2000).step_by(97).for_each(|rows| step(&Rows::ones_with(Batch(rows)).unwrap()));
        assert!(ALLOCATOR.allocated() - start < 5 * for_the_largest / 2);
    });
}
