//! The command line: where the workloads run, and at what size.

use shapegrad::Element;
use shapegrad::prelude::*;
use std::error::Error;
use std::num::NonZeroU8;

const USAGE: &str = "usage: peer [--device cpu|cuda|wgpu] [--batch-scale N] [--batch-one] [--odd] [--tape] [--capture]";

dims!(pub Batch);

pub struct Setup {
    pub device: Device,
    batch_scale: NonZeroU8,
    is_batch_one: bool,
    /// Whether the widths and the batch are odd numbers near the usual ones.
    pub is_odd: bool,
    /// Whether a model's gradient comes from the tape, and not from derived code.
    pub uses_tape: bool,
    /// Whether a step is captured once and then replayed.
    pub captures: bool,
}

impl Setup {
    pub fn read() -> Result<Setup, Box<dyn Error>> {
        let mut arguments = pico_args::Arguments::from_env();
        let setup = Setup {
            device: arguments.opt_value_from_str("--device")?.unwrap_or(Device::CPU),
            batch_scale: arguments.opt_value_from_str("--batch-scale")?.unwrap_or(NonZeroU8::MIN),
            is_batch_one: arguments.contains("--batch-one"),
            is_odd: arguments.contains("--odd"),
            uses_tape: arguments.contains("--tape"),
            captures: arguments.contains("--capture"),
        };
        match arguments.finish().first() {
            Some(stray) => Err(format!("unknown option {stray:?}\n{USAGE}").into()),
            None => Ok(setup),
        }
    }

    pub fn batch(&self, usual: usize) -> Batch {
        let unscaled = if self.is_batch_one { 1 } else { usual - usize::from(self.is_odd) };
        Batch(unscaled * usize::from(self.batch_scale.get()))
    }

    pub fn place<S: Shape, E: Element>(&self, tensor: Tensor<S, E>) -> Tensor<S, E> {
        tensor.to_device(&self.device).expect("the device has room")
    }
}
