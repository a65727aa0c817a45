//! What only the wgpu back end can get wrong. All but `shaders` need an adapter, which `SHAPEGRAD_DEVICE` names, and
//! must run one at a time.

mod limits;
mod numbers;
mod queue;
mod shaders;

use shapegrad::prelude::*;

type Flat<E> = Tensor<shape![Dyn], E>;

fn gpu() -> Device {
    let device = Device::default();
    assert!(device.to_string().starts_with("wgpu"), "these tests need SHAPEGRAD_DEVICE to name a wgpu device");
    device
}

/// What `body` gives on the GPU, and on the CPU.
fn on_both<R>(body: impl Fn() -> R) -> [R; 2] {
    [gpu(), Device::CPU].map(|device| {
        let _restore = shapegrad_tests::default_device(device);
        body()
    })
}

#[test]
fn the_adapter_is_described() {
    let description = format!("{:?}", gpu());
    assert!(description.contains(if gpu().has_f64() { "with f64" } else { "without f64" }), "{description}");
    // The report of the GPU bundle quotes this.
    println!("adapter: {description}");
}
