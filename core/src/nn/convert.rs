//! Copying a model into another element type.

use super::identity::Holder;
use super::{Mode, RandomStream};
use crate::device::{DType, Element};
use crate::graph::{AnyTensor, no_grad};
use crate::shape::Shape;
use crate::tensor::Tensor;
use std::collections::HashMap;
use std::marker::PhantomData;

/// `Target` is this model with another float type. `#[derive(Module)]` implements it; see [`convert`].
///
/// [`convert`]: super::Module::convert
#[diagnostic::on_unimplemented(
    message = "cannot convert `{Self}` to `{Target}`",
    note = "only a type parameter that is bounded by `Float` can change, as in `struct Mlp<E: Float = f32>`"
)]
pub trait Convert<Target> {
    #[doc(hidden)]
    fn convert_with(&self, converter: &mut Converter) -> Target;
}

/// Makes the parameters of a copy.
#[derive(Default)]
pub struct Converter {
    /// The copy of each parameter so far, by the original's id.
    copies: HashMap<u64, (AnyTensor, Holder)>,
    /// Whether this sees only one field of a model that is being cloned, whose ties may lead out of that field.
    is_cloning: bool,
}

impl Converter {
    pub(super) fn cloning() -> Converter {
        Converter { is_cloning: true, ..Converter::default() }
    }

    pub(super) fn parameter(&mut self, value: &AnyTensor, holder: &Holder, dtype: DType) -> (AnyTensor, Holder) {
        let held = |copy: Holder| (copy.adopt(&no_grad(|| value.cast(dtype))), copy);
        if self.is_cloning {
            return held(holder.copied());
        }
        let (value, holder) = self.copies.entry(holder.id()).or_insert_with(|| held(Holder::new(holder.is_frozen())));
        (value.clone(), holder.tied())
    }
}

impl<S: Shape, E: Element, To: Element> Convert<Tensor<S, To>> for Tensor<S, E> {
    fn convert_with(&self, _: &mut Converter) -> Tensor<S, To> {
        self.detach().cast()
    }
}

impl<T, To> Convert<PhantomData<To>> for PhantomData<T> {
    fn convert_with(&self, _: &mut Converter) -> PhantomData<To> {
        PhantomData
    }
}

impl Convert<Mode> for Mode {
    fn convert_with(&self, _: &mut Converter) -> Mode {
        *self
    }
}

impl Convert<RandomStream> for RandomStream {
    fn convert_with(&self, converter: &mut Converter) -> RandomStream {
        // Mixed precision converts the model for each step, and each step needs new masks.
        if converter.is_cloning { self.clone() } else { self.shared() }
    }
}
