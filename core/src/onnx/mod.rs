//! Export to ONNX. It needs the `onnx` feature.
//!
//! ```
//! use shapegrad::{onnx::Export, prelude::*};
//!
//! dims!(Batch);
//! # let path = std::env::temp_dir().join(format!("shapegrad-doc-{}.onnx", std::process::id()));
//! let model = Linear::<4, 3>::init(&mut Rng::new(0));
//! let example = Tensor::<shape![Batch, 4]>::zeros_with(Batch(1))?;
//! Export::of(&model).save(&path, &example, |x| model.forward(x).softmax::<-1>())?;
//! # std::fs::remove_file(path).unwrap();
//! # Ok::<(), shapegrad::Error>(())
//! ```

// Rules see only numbers for sizes. So a function is traced at several sizes of its dynamic axes (`axes`), the traces
// must agree (`program`), and each number that differs must follow exactly from the axes (`series`).
mod axes;
mod file;
mod graph;
mod lower;
mod program;
mod proto;
mod series;
mod signature;
mod wire;

pub use signature::{Inputs, Outputs};

use crate::graph::{AnyTensor, Origin, no_grad, trace};
use crate::nn::Module;
use crate::shape::Dim;
use crate::{Error, Result};
use axes::{Axes, Limit};
use program::{Program, Run};
use signature::{Example, Names};
use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

/// The settings of an export. Each run-time axis of the inputs is dynamic in the file, unless it is fixed here.
#[derive(Clone, Default)]
#[must_use]
pub struct Export<'m> {
    model: Option<&'m dyn Module>,
    input_names: Option<Vec<String>>,
    output_names: Option<Vec<String>>,
    limits: Vec<Limit>,
    fixes_all: bool,
    separates_weights: bool,
}

impl<'m> Export<'m> {
    /// For a function with no model. The tensors that it captures are saved under made-up names.
    pub fn new() -> Self {
        Export::default()
    }

    /// For a function of this model, whose parameters and buffers keep their names.
    pub fn of(model: &'m impl Module) -> Self {
        Export { model: Some(model), ..Export::default() }
    }

    /// Names each input. Otherwise one is `input`, and several are `input_0`, `input_1` and so on.
    pub fn input_names(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Export { input_names: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Names each output. Otherwise one is `output`, and several are `output_0`, `output_1` and so on.
    pub fn output_names(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Export { output_names: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Keeps axis `D` at the size that it has in the example.
    pub fn fix<D: Dim>(mut self) -> Self {
        self.limits.push(Limit { axis: D::FORMULA, range: None });
        self
    }

    /// Keeps every axis at the size that it has in the example, as Core ML and other accelerators prefer.
    pub fn fix_all(self) -> Self {
        Export { fixes_all: true, ..self }
    }

    /// Limits an axis, as in `range(Seq(1)..=Seq(1024))`. A function that reads the axis's size needs this.
    ///
    /// The function is traced at both ends too, and the exported model fails on an input outside them.
    pub fn range<D: Dim>(mut self, sizes: RangeInclusive<D>) -> Self {
        self.limits.push(Limit { axis: D::FORMULA, range: Some(sizes.start().size()..=sizes.end().size()) });
        self
    }

    /// Puts the weights in a second file, whose name is the model's with `.data` added.
    ///
    /// It happens anyway if one file would pass protobuf's limit of 2 GiB.
    pub fn separate_weights(self) -> Self {
        Export { separates_weights: true, ..self }
    }

    /// Writes `function` as an ONNX model. `example` is `&x`, or a tuple or an array of such references.
    ///
    /// The function runs several times, under [`no_grad`], on inputs that are made from the example.
    ///
    /// # Errors
    /// If the function uses an op with no ONNX form, reads a value out of a tensor, is in training mode, panics, or
    /// depends on a dynamic size in a way that the file cannot repeat. No file is touched then.
    pub fn save<I: Inputs, O: Outputs>(
        &self,
        path: impl AsRef<Path>,
        example: I,
        function: impl Fn(I::Lent<'_>) -> O,
    ) -> Result<()> {
        let mut examples = Vec::new();
        example.list(&mut examples);
        self.save_erased(path.as_ref(), &examples, &|inputs| {
            let mut outputs = Vec::new();
            function(I::lend(&I::typed(&mut inputs.iter().cloned()))).list(&mut outputs).map(|()| outputs)
        })
    }

    fn save_erased(&self, path: &Path, examples: &[Example], function: &Erased<'_>) -> Result<()> {
        if trace::is_on() {
            return Err(refused("another export is tracing this code"));
        }
        let axes = Axes::new(examples, &self.limits, self.fixes_all)?;
        let traced = |number| {
            let inputs = attempt(|| axes.inputs(number, examples));
            inputs.and_then(|inputs| run(&inputs, examples, function)).map_err(|failure| axes.blame(number, failure))
        };
        let mut runs = (0..axes.ordinary_runs()).map(traced).collect::<Result<Vec<_>>>()?;
        axes.ensure_reads_have_ranges(&runs)?;
        for number in runs.len()..axes.runs() {
            runs.push(traced(number)?);
        }
        let program = Program::merged(runs, &axes)?;
        let counts = [examples.len(), program.outputs.len()];
        let names = Names::new([&self.input_names, &self.output_names], counts, self.model)?;
        file::write(path, lower::lower(&program, &axes, &names)?, self.separates_weights)
    }
}

impl fmt::Debug for Export<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Export").field("limits", &self.limits).finish_non_exhaustive()
    }
}

type Erased<'a> = dyn Fn(&[AnyTensor]) -> Result<Vec<AnyTensor>> + 'a;

/// Why one run is of no use.
enum Failure {
    /// The function did not get to its end, perhaps because of the sizes that it was given.
    Stopped(String),
    Refused(Error),
}

fn run(inputs: &[AnyTensor], examples: &[Example], function: &Erased<'_>) -> Result<Run, Failure> {
    let (outputs, trace) = trace::record(|| attempt(|| no_grad(|| function(inputs))));
    if let Some((origin, deed)) = trace.refusal {
        return Err(Failure::Refused(refused_at(origin, deed)));
    }
    Run::new(trace, inputs, examples, &outputs?).map_err(Failure::Refused)
}

/// Ops panic at sizes that do not suit them, and export chose these sizes.
fn attempt<T>(body: impl FnOnce() -> Result<T>) -> Result<T, Failure> {
    let outcome = catch_unwind(AssertUnwindSafe(body)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Failure::Stopped(message.unwrap_or("it panicked").to_owned())
    });
    outcome?.map_err(|error| Failure::Stopped(error.to_string()))
}

fn refused(cause: impl Display) -> Error {
    Error::Invalid(format!("cannot export to ONNX: {cause}"))
}

/// `deed` completes a sentence about the op.
fn refused_at(origin: Origin, deed: impl Display) -> Error {
    refused(format_args!("`{}` at {} {deed}", origin.name, origin.location))
}
