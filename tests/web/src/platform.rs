//! Life with no files, one thread and addresses of 32 bits. Each error is thrown with its own message.

use shapegrad::data::Loader;
use shapegrad::io::{self, TensorFile};
use shapegrad::nn::{BatchNorm, Conv2dOf, Flatten, Relu};
use shapegrad::prelude::*;
use shapegrad::shape::Window;
use wasm_bindgen::prelude::*;

/// The network of `tests/files/samples`.
#[derive(Module)]
struct Net {
    features: (Conv2dOf<Const<2>, Const<3>, (Window<3, 1>, Window<2, 1>)>, BatchNorm<3>, Relu),
    head: Linear<12, 5>,
}

/// How far the network with these weights is from the output `y` that PyTorch gave for `x`.
#[wasm_bindgen]
pub fn distance_from_pytorch(weights: &[u8], reference: &[u8]) -> Result<f32, JsError> {
    let mut net = Net::init(&mut Rng::new(0));
    net.eval();
    TensorFile::from_bytes(weights)?.load_into(&mut net)?;
    let reference = TensorFile::from_bytes(reference)?;
    let x: Tensor<shape![Dyn, 2, 4, 3]> = reference.get("x")?;
    let y: Tensor<shape![Dyn, 5]> = reference.get("y")?;
    Ok((net.head.forward(&Flatten.forward(&net.features.forward(&x))) - y).abs().max().item())
}

#[wasm_bindgen]
pub fn open_file(path: &str) -> Result<(), JsError> {
    Ok(TensorFile::open(path).map(drop)?)
}

#[wasm_bindgen]
pub fn save_file(path: &str) -> Result<(), JsError> {
    Ok(io::save_weights(path, &Linear::<3, 2>::init(&mut Rng::new(0)))?)
}

#[wasm_bindgen]
pub fn set_threads(count: usize) -> Result<(), JsError> {
    Ok(shapegrad::set_threads(count)?)
}

/// Makes a matrix of `f32`, and returns how many values it holds.
#[wasm_bindgen]
pub fn allocate(rows: usize, columns: usize) -> Result<usize, JsError> {
    dims!(Rows, Columns);
    Ok(Tensor::<shape![Rows, Columns]>::zeros_with((Rows(rows), Columns(columns)))?.numel())
}

/// Returns the size of each batch of one shuffled epoch.
#[wasm_bindgen]
pub fn load_batches(rows: usize, size: usize) -> Result<Vec<usize>, JsError> {
    let examples = Dataset::new(Tensor::<shape![Dyn]>::from_vec(vec![0.0; rows])?)?;
    let mut loader = Loader::new(examples, size).shuffled(&mut Rng::new(0));
    Ok(loader.by_ref().map(|batch| batch.numel()).collect())
}
