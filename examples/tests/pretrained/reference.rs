//! Comparing with the files that `tests/reference/generate_models.py` writes.

use shapegrad::io::TensorFile;
use shapegrad::prelude::*;
use shapegrad::{AnyTensor, DType, Element};
use std::collections::BTreeSet;
use std::path::Path;

pub fn open(name: &str) -> TensorFile<'static> {
    TensorFile::open(
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../tests/reference/models/{name}.safetensors")),
    )
    .unwrap()
}

/// PyTorch's results for one model, each of which must be checked.
pub struct Reference {
    pub file: TensorFile<'static>,
    unchecked: BTreeSet<String>,
    is_double: bool,
}

impl Reference {
    pub fn new(name: &str, precision: DType) -> Reference {
        let file = open(name);
        Reference { unchecked: file.names().map(str::to_owned).collect(), file, is_double: precision == DType::F64 }
    }

    #[track_caller]
    pub fn check<S: Shape, E: Element>(&mut self, name: &str, found: &Tensor<S, E>) {
        assert_eq!(found.sizes().as_ref(), self.file.sizes(name).unwrap(), "the shape of {name}");
        let limit = if E::DTYPE.is_float() { self.limit(1e-4) } else { 0.0 };
        self.compare(name, &found.cast().to_vec(), limit);
    }

    /// The limit is wider in `f32`, where PyTorch's own error reaches 1.4e-4.
    #[track_caller]
    pub fn check_gradient_norms(&mut self, grads: Vec<(String, AnyTensor)>) {
        for (name, grad) in grads {
            let norm = grad.to_vec::<f64>().iter().map(|value| value * value).sum::<f64>().sqrt();
            self.compare(&format!("grad_norm.{name}"), &[norm], self.limit(1e-3));
        }
    }

    fn limit(&self, in_single: f64) -> f64 {
        if self.is_double { 1e-8 } else { in_single }
    }

    #[track_caller]
    fn compare(&mut self, name: &str, found: &[f64], limit: f64) {
        let expected = self.file.get_any(name).unwrap().to_vec::<f64>();
        let scale = expected.iter().fold(1.0, |scale, value| value.abs().max(scale));
        let errors = found.iter().zip(&expected).map(|(found, expected)| (found - expected).abs() / scale);
        // With its sign cleared, NaN is the largest in this order.
        let error = errors.map(f64::abs).max_by(f64::total_cmp).unwrap();
        println!("{name}: {error:.1e}");
        assert!(error <= limit, "{name} is off by {error:e}, past {limit:e}");
        self.unchecked.remove(name);
    }

    #[track_caller]
    pub fn finish(self) {
        assert!(self.unchecked.is_empty(), "nothing was compared with {:?}", self.unchecked);
    }
}
