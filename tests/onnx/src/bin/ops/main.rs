//! Exports every op that has an ONNX form: `onnx-ops FOLDER`.

/// Writes one function as two cases: with dynamic axes, at each of [`SIZES`], and with fixed ones.
/// Each expression is an output, named by its own text.
macro_rules! case {
    ($folder:ident / $name:ident $(($export:expr))?, |$($x:ident: $kind:ident[$($axis:tt)*]),*| $($output:expr),* $(,)?) => {{
        let rng = &mut Rng::new(0);
        let samples = SIZES.map(|sizes| ($($kind::<shape![$($axis)*]>(sizes, rng),)*));
        let ($($x,)*) = &samples[0];
        let function = taking(($($x,)*), |($($x,)*)| vec![$(AnyTensor::from($output)),*]);
        let export = [Export::new() $(, $export)?].into_iter().last().unwrap();
        let export = export.input_names([$(stringify!($x)),*]).output_names([$(stringify!($output)),*]);
        for (suffix, export, count) in [("", export.clone(), SIZES.len()), ("_fixed", export.fix_all(), 2)] {
            let folder = $folder.join(format!("{}{suffix}", stringify!($name)));
            let mut case = Case::new(folder, &export, ($($x,)*), &function)?;
            for ($($x,)*) in &samples[..count] {
                case.expect(vec![$($x.clone().into()),*], function(($($x,)*)))?;
            }
        }
    }};
}

mod layers;
mod pointwise;
mod shapes;
mod totals;

use shapegrad::onnx::Export;
use shapegrad::prelude::*;
use shapegrad::{AnyTensor, Result};
use shapegrad_onnx::{Case, taking};
use std::path::{Path, PathBuf};

dims!(Batch, Seq, Side);
type Sizes = (Batch, Seq, Side);

const EXAMPLE: Sizes = (Batch(2), Seq(6), Side(9));
/// The example, other values at its sizes, and then sizes below and above all that are traced from it.
const SIZES: [Sizes; 4] = [EXAMPLE, EXAMPLE, (Batch(1), Seq(5), Side(7)), (Batch(15), Seq(23), Side(30))];

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).expect("usage: onnx-ops FOLDER"));
    [pointwise::write, shapes::write, totals::write, layers::write].iter().try_for_each(|write| write(&folder))
}

fn normal<S: Shape>(sizes: Sizes, rng: &mut Rng) -> Tensor<S> {
    Tensor::randn_with(sizes, rng).unwrap()
}

/// From 0.05 to 0.95.
fn share<S: Shape>(sizes: Sizes, rng: &mut Rng) -> Tensor<S> {
    Tensor::<S>::rand_with(sizes, rng).unwrap() * 0.9 + 0.05
}

/// From 0 to 3.
fn label<S: Shape>(sizes: Sizes, rng: &mut Rng) -> Tensor<S, u32> {
    (Tensor::<S>::rand_with(sizes, rng).unwrap() * 4.0).cast()
}

fn flag<S: Shape>(sizes: Sizes, rng: &mut Rng) -> Tensor<S, bool> {
    normal::<S>(sizes, rng).gt(0.0)
}

/// Zeros of both signs, ties, extremes and NaN.
fn awkward<S: Shape>(sizes: Sizes, rng: &mut Rng) -> Tensor<S> {
    let values =
        [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.5, -1.5, 1e-9, 300.0, 1e30, -1e30, f32::INFINITY, -f32::INFINITY, f32::NAN];
    let count = normal::<S>(sizes, rng).numel();
    Tensor::from_vec_with(sizes, (0..count).map(|_| values[rng.below(values.len())]).collect()).unwrap()
}
