//! What export refuses, and what it does to files. `check.py` tests what the models compute.

mod files;
mod refusals;
mod sizes;

use shapegrad::onnx::{Export, Inputs, Outputs};
use shapegrad::prelude::*;
use std::path::{Path, PathBuf};

dims!(Batch, Seq);

fn example() -> Tensor<shape![Batch, 4]> {
    Tensor::zeros_with(Batch(2)).unwrap()
}

/// A path in an empty folder of this test's own.
fn fresh_path() -> PathBuf {
    let test = std::thread::current().name().unwrap().replace("::", "-");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("onnx").join(test);
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder.join("model.onnx")
}

/// Asserts that the export fails with each of these phrases, and writes nothing.
#[track_caller]
fn refused<I: Inputs, O: Outputs>(export: Export, example: I, function: impl Fn(I::Lent<'_>) -> O, phrases: &[&str]) {
    let path = fresh_path();
    let message = export.save(&path, example, function).unwrap_err().to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
    assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 0);
}

/// How a message names an op on the line that calls this.
#[track_caller]
fn here(op: &str) -> String {
    let caller = std::panic::Location::caller();
    format!("`{op}` at {}:{}:", caller.file(), caller.line())
}
