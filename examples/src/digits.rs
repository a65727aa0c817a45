//! The model that reads handwritten digits, and its data. `digits.rs` trains it in a terminal, and `web/` in a browser.
//!
//! The data is E. Alpaydin and C. Kaynak's *Optical Recognition of Handwritten Digits* (1998), under CC BY 4.0; see
//! `data/README.md`.

use crate::Result;
use shapegrad::io::Csv;
use shapegrad::prelude::*;

pub const EPOCHS: usize = 60;
pub const BATCH: usize = 32;
/// The first rate of a cosine schedule.
pub const LEARNING_RATE: f64 = 1e-2;
/// Noise on the training pixels keeps the model from learning so few images by heart.
pub const NOISE: f32 = 0.2;

dims!(pub Batch);
/// Rows of 8 by 8 pixels, from 0 to 1.
pub type Images = Tensor<shape![Batch, 64]>;
pub type Labels = Tensor<shape![Batch], u32>;
pub type Digits = Dataset<(Images, Labels)>;

#[derive(Module)]
pub struct Mlp {
    hidden: Linear<64, 128>,
    output: Linear<128, 10>,
}

#[differentiable]
pub fn logits(model: &Mlp, x: &Images) -> Tensor<shape![Batch, 10]> {
    model.output.forward(&model.hidden.forward(x).relu())
}

#[differentiable]
pub fn loss(model: &Mlp, x: &Images, y: &Labels) -> Scalar {
    logits(model, x).cross_entropy(y)
}

/// The training set, and every fifth digit as the test set.
pub fn load() -> Result<(Digits, Digits)> {
    // Each row of the file is 64 pixels from 0 to 16, and then the label.
    let text = std::io::read_to_string(flate2::read::GzDecoder::new(&include_bytes!("../data/digits.csv.gz")[..]))?;
    let table = Csv::from_bytes(text.as_bytes())?;
    let pixels: Images = table.columns_except(["label"])?;
    let digits = Dataset::new((pixels / 16.0, table.column("label")?))?;
    let train = digits.subset((0..digits.len()).filter(|row| row % 5 != 4))?;
    let test = digits.subset((0..digits.len()).filter(|row| row % 5 == 4))?;
    Ok((train, test))
}
