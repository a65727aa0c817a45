//! Writes cases for `check.py`. A case is a folder with `model.onnx`, and a safetensors file of inputs and of our own
//! outputs for each set of sizes.

use shapegrad::onnx::{Export, Inputs};
use shapegrad::{AnyTensor, Result, io};
use std::path::PathBuf;

pub struct Case {
    folder: PathBuf,
    samples: usize,
}

impl Case {
    /// Exports a function into a new folder.
    pub fn new<I: Inputs>(
        folder: PathBuf,
        export: &Export,
        example: I,
        function: impl Fn(I::Lent<'_>) -> Vec<AnyTensor>,
    ) -> Result<Case> {
        std::fs::create_dir_all(&folder).expect("the folder can be made");
        export.save(folder.join("model.onnx"), example, function)?;
        Ok(Case { folder, samples: 0 })
    }

    /// Saves what the model must give for these inputs.
    pub fn expect(&mut self, inputs: Vec<AnyTensor>, outputs: Vec<AnyTensor>) -> Result<()> {
        let numbered =
            |role: &'static str, tensors: Vec<AnyTensor>| (0..).map(move |n| format!("{role} {n}")).zip(tensors);
        self.samples += 1;
        let path = self.folder.join(format!("{}.safetensors", self.samples));
        io::write_safetensors(path, numbered("input", inputs).chain(numbered("output", outputs)))
    }

    /// Lists the names that the model's initialisers must include.
    pub fn expect_weights(&self, names: impl Iterator<Item = String>) {
        self.note("weights.txt", &names.collect::<Vec<_>>().join("\n"));
    }

    /// Leaves a file that asks `check.py` for a further check.
    pub fn note(&self, file: &str, contents: &str) {
        std::fs::write(self.folder.join(file), contents).expect("the folder can be written");
    }
}

/// Gives a closure the argument types that it has in an export of this example.
pub fn taking<I: Inputs, F: Fn(I::Lent<'_>) -> Vec<AnyTensor>>(_example: I, function: F) -> F {
    function
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/onnx.md")]
struct Manual;
