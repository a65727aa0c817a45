//! A layer whose type is chosen at run time.

use super::visit::{Path, Visit, VisitMut, each_place};
use super::{Convert, Converter, Layer, Module};
use crate::adjoint::{Differentiable, Gradient, Rebuild, Rebuilder, Slot, TensorsOnly, Variable};
use crate::device::Element;
use crate::graph::AnyTensor;
use crate::shape::Shape;
use crate::tensor::Tensor;
use shapegrad_macros::differentiable;
use std::fmt;

/// Any [`Layer`] from `Input` to `Output`, in a box. It can be a field of a derived model, alone or in a `Vec`.
///
/// Derived code differentiates it on a tape of its own, as `on_tape` does.
///
/// ```
/// use shapegrad::nn::{DynLayer, Tanh};
/// use shapegrad::prelude::*;
///
/// type Features = Tensor<shape![Dyn, 8]>;
/// let layers: Vec<DynLayer<Features>> = vec![DynLayer::new(Linear::<8, 8>::init(&mut Rng::new(0))), DynLayer::new(Tanh)];
/// assert_eq!(layers.parameter_count(), 72);
/// ```
pub struct DynLayer<Input, Output = Input>(Box<dyn Boxed<Input, Output>>);

/// What a layer can still do once its type is gone.
trait Boxed<Input, Output>: Module + Send + Sync {
    fn apply(&self, x: &Input) -> Output;
    fn rebuilt(&self, with: &mut Rebuilder<'_>) -> DynLayer<Input, Output>;
    fn copied(&self, converter: &mut Converter) -> DynLayer<Input, Output>;
    fn name(&self) -> &'static str;
}

impl<Input: Differentiable, L> Boxed<Input, L::Output> for L
where
    L: Layer<Input> + Rebuild<Owned = L> + Convert<L> + Send + Sync,
{
    fn apply(&self, x: &Input) -> L::Output {
        self.forward(x)
    }

    fn rebuilt(&self, with: &mut Rebuilder<'_>) -> DynLayer<Input, L::Output> {
        DynLayer::new(self.rebuild(with))
    }

    fn copied(&self, converter: &mut Converter) -> DynLayer<Input, L::Output> {
        DynLayer::new::<L>(self.convert_with(converter))
    }

    fn name(&self) -> &'static str {
        std::any::type_name::<L>()
    }
}

impl<Input: Differentiable, Output> DynLayer<Input, Output> {
    /// Boxes a layer. Any that derives `Module` will do, if its skipped fields are `Clone`, `Send` and `Sync`.
    pub fn new<L>(layer: L) -> Self
    where
        L: Layer<Input, Output = Output> + Rebuild<Owned = L> + Convert<L> + Send + Sync,
    {
        DynLayer(Box::new(layer))
    }
}

#[differentiable]
impl<S: Shape, E: Element, T: Shape, F: Element> Layer<Tensor<S, E>> for DynLayer<Tensor<S, E>, Tensor<T, F>> {
    type Output = Tensor<T, F>;

    #[differentiable(tape)]
    fn forward(&self, x: &Tensor<S, E>) -> Tensor<T, F> {
        self.0.apply(x)
    }
}

#[diagnostic::do_not_recommend]
impl<Input: 'static, Output: 'static> Module for DynLayer<Input, Output> {
    fn visit<'a>(&'a self, path: &Path<'_>, visit: &mut Visit<'a, '_>) {
        self.0.visit(path, visit);
    }

    fn visit_mut<'a>(&'a mut self, visit: &mut VisitMut<'a, '_>) {
        self.0.visit_mut(visit);
    }
}

impl<Input: 'static, Output: 'static> Convert<Self> for DynLayer<Input, Output> {
    fn convert_with(&self, converter: &mut Converter) -> Self {
        self.0.copied(converter)
    }
}

impl<Input: 'static, Output: 'static> Clone for DynLayer<Input, Output> {
    fn clone(&self) -> Self {
        self.0.copied(&mut Converter::cloning())
    }
}

impl<Input: 'static, Output: 'static> fmt::Debug for DynLayer<Input, Output> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "DynLayer({})", self.0.name())
    }
}

/// The gradient of a [`DynLayer`].
#[derive(Clone, Debug)]
pub struct DynLayerGradient(Vec<AnyTensor>);

impl DynLayerGradient {
    /// The gradient of each parameter, in the order of the layer's fields.
    pub fn tensors(&self) -> &[AnyTensor] {
        &self.0
    }
}

impl Gradient for DynLayerGradient {
    type Adjoint = Vec<Slot>;

    fn from_adjoint(slots: Vec<Slot>) -> Self {
        DynLayerGradient(slots.into_iter().map(Slot::into_gradient).collect())
    }

    fn into_adjoint(self) -> Vec<Slot> {
        self.0.into_iter().map(Slot::from_gradient).collect()
    }
}

#[diagnostic::do_not_recommend]
impl<Input: 'static, Output: 'static> Differentiable for DynLayer<Input, Output> {
    type Gradient = DynLayerGradient;
    type Adjoint = Vec<Slot>;

    fn blank(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        each_place(self, |_, param| slots.push(param.holder.blank(param.value)));
        slots
    }
}

#[diagnostic::do_not_recommend]
impl<Input: 'static, Output: 'static> Rebuild for DynLayer<Input, Output> {
    type Owned = Self;

    fn rebuild(&self, with: &mut Rebuilder<'_>) -> Self {
        self.0.rebuilt(with)
    }
}

#[diagnostic::do_not_recommend]
impl<Input, Output> Variable for DynLayer<Input, Output> {}

#[diagnostic::do_not_recommend]
impl<Input, Output> TensorsOnly for DynLayer<Input, Output> {}
