//! What only a GPU can get wrong. `SHAPEGRAD_DEVICE` names it, and the tests must run one at a time, as they share
//! its faults and its counters.

#[macro_use]
mod against_cpu;

mod capture;
mod faults;
mod files;
mod kernels;
mod layers;
mod moving;
mod training;

use shapegrad::Device;

fn gpu() -> Device {
    let device = Device::default();
    assert!(device != Device::CPU, "these tests need SHAPEGRAD_DEVICE to name a GPU");
    device
}

/// Runs `body` with another default device.
fn on<R>(device: Device, body: impl FnOnce() -> R) -> R {
    let _restore = shapegrad_tests::default_device(device);
    body()
}
