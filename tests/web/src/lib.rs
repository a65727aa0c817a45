//! What `test_library.py` and `benchmark.py` call in a browser. A check that fails throws its panic's message.

#![cfg(target_arch = "wasm32")]

#[allow(dead_code)]
#[path = "../../../examples/fashion_mnist/classifiers.rs"]
mod classifiers;
mod kernels;
mod mlp;
mod platform;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
