//! The trait of everything that holds parameters.

use super::visit::{Path, Places, Visit, VisitMut, each_buffer, each_place, place_names};
use super::{Convert, Converter, Init, Mode, Setup, gradients, replace, summary};
use crate::adjoint::{Differentiable, Gradient, gather, scatter};
use crate::graph::AnyTensor;
use crate::shape::Sizes;
use crate::{Device, Error, Result, Rng};
use std::collections::HashSet;

/// A layer or a model: something that holds [`Param`](super::Param)s and [`Buffer`](super::Buffer)s.
///
/// Derive it. Arrays, `Vec`, `Option`, `Box` and tuples of modules are modules too. Parts go by PyTorch's dotted
/// names, such as `blocks.0.weight`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a module",
    label = "expected a layer, a `Param`, a `Buffer`, or a struct that derives `Module`",
    note = "hold a tensor in a `Param` to train it, or in a `Buffer` to keep it as it is",
    note = "mark any other field `#[module(skip)]`"
)]
pub trait Module: 'static {
    #[doc(hidden)]
    fn visit<'a>(&'a self, path: &Path<'_>, visit: &mut Visit<'a, '_>);
    #[doc(hidden)]
    fn visit_mut<'a>(&'a mut self, visit: &mut VisitMut<'a, '_>);

    /// A new model, with PyTorch's default starting values.
    ///
    /// # Panics
    /// If it has a named axis, whose size only [`init_with`](Self::init_with) can give, or does not fit in memory.
    #[doc(alias = "new")]
    #[track_caller]
    fn init(rng: &mut Rng) -> Self
    where
        Self: Init,
    {
        built("init", Self::init_with((), rng))
    }

    /// A new model whose named axes have these sizes, such as `(Width(64), Heads(4))`.
    ///
    /// # Errors
    /// If a size is missing or does not suit a layer, or the model does not fit in memory.
    fn init_with(sizes: impl Sizes, rng: &mut Rng) -> Result<Self>
    where
        Self: Init,
    {
        Self::build(&mut Setup::new(sizes, rng))
    }

    /// A model to load weights into. What [`init`](Self::init) would draw at random is 0, and takes no time or memory.
    ///
    /// Its layers' random streams, such as dropout's, are the same in every run.
    ///
    /// # Panics
    /// If it has a named axis, whose size only [`init_empty_with`](Self::init_empty_with) can give.
    #[track_caller]
    fn init_empty() -> Self
    where
        Self: Init,
    {
        built("init_empty", Self::init_empty_with(()))
    }

    /// [`init_empty`](Self::init_empty) for a model whose named axes have these sizes.
    ///
    /// # Errors
    /// If a size is missing or does not suit a layer.
    fn init_empty_with(sizes: impl Sizes) -> Result<Self>
    where
        Self: Init,
    {
        Self::build(&mut Setup::empty(sizes, &mut Rng::new(0)))
    }

    /// Each parameter with its name. A tied one is listed once, under its first name.
    fn named_parameters(&self) -> Vec<(String, AnyTensor)> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        each_place(self, |path, param| {
            if seen.insert(param.holder.id()) {
                found.push((path.to_string(), param.value.clone()));
            }
        });
        found
    }

    /// Each buffer's present value with its name.
    fn named_buffers(&self) -> Vec<(String, AnyTensor)> {
        let mut found = Vec::new();
        each_buffer(self, |path, cell| found.push((path.to_string(), cell.get())));
        found
    }

    /// Replaces the values of the parameter or buffer of this name, and of those tied to it. They stay on their device.
    ///
    /// # Errors
    /// If there is none, or if the sizes or the element type differ.
    #[track_caller]
    fn set_named(&mut self, name: &str, value: impl Into<AnyTensor>) -> Result<()>
    where
        Self: Sized,
    {
        replace::set_named(self, name, &value.into())
    }

    /// Replaces each parameter, frozen or not, with `change(name, value)`. A tied one is changed once.
    ///
    /// # Panics
    /// If a new value has other sizes or another element type.
    #[track_caller]
    fn update(&mut self, mut change: impl FnMut(&str, &AnyTensor) -> AnyTensor)
    where
        Self: Sized,
    {
        replace::update(self, &mut change);
    }

    /// Moves every parameter and buffer to a device. Identities and ties stay, and an optimiser's state follows at its
    /// next step.
    ///
    /// # Errors
    /// If there is no room there, or a GPU that they leave has had a fault. Nothing has moved then.
    ///
    /// # Panics
    /// If a parameter is tied to one outside this module.
    #[track_caller]
    fn to_device(&mut self, device: &Device) -> Result<()> {
        replace::move_to(self, *device)
    }

    /// The number of elements in all parameters. Tied ones count once.
    fn parameter_count(&self) -> usize {
        self.named_parameters().iter().map(|(_, value)| value.numel()).sum()
    }

    /// A table of each parameter's name, shape and size, with the total.
    fn summary(&self) -> String {
        let mut places = Vec::new();
        each_place(self, |path, param| places.push((path.to_string(), param)));
        summary::table(&places)
    }

    /// Puts every layer in [`Mode::Train`].
    fn train(&mut self) {
        replace::set_mode(self, Mode::Train);
    }

    /// Puts every layer in [`Mode::Eval`]. To record no tape as well, use [`no_grad`](crate::no_grad).
    fn eval(&mut self) {
        replace::set_mode(self, Mode::Eval);
    }

    /// Takes every parameter out of training: no gradient is computed for it, and optimisers skip it.
    ///
    /// # Panics
    /// If one is tied to a parameter outside this module. Use [`freeze_where`](Self::freeze_where) on the whole model.
    #[track_caller]
    fn freeze(&mut self) {
        Places::of(self).change("freeze", |_| true, |_, param| param.set_frozen(true));
    }

    /// Undoes [`freeze`](Self::freeze).
    #[track_caller]
    fn unfreeze(&mut self) {
        Places::of(self).change("unfreeze", |_| true, |_, param| param.set_frozen(false));
    }

    /// Freezes each parameter that has a name which `chosen` accepts.
    #[track_caller]
    fn freeze_where(&mut self, chosen: impl Fn(&str) -> bool)
    where
        Self: Sized,
    {
        let names = place_names(self);
        Places::of(self).change("freeze_where", |place| chosen(&names[place]), |_, param| param.set_frozen(true));
    }

    /// Forgets the gradients that `backward` has left in the parameters.
    fn zero_grad(&self) {
        each_place(self, |_, param| drop(param.holder.take_gradient()));
    }

    /// Takes the gradients that `backward` has left in the parameters, as the struct that a derived `grad` returns.
    ///
    /// The next `backward` starts from zero. A tied parameter's gradient is all in its first place.
    fn take_grads(&self) -> <Self as Differentiable>::Gradient
    where
        Self: Differentiable + Sized,
    {
        let (mut adjoint, mut parts) = (self.blank(), crate::graph::Parts::new());
        each_place(self, |_, param| parts.push(param.holder.take_gradient()));
        scatter(&mut adjoint, parts);
        Gradient::from_adjoint(adjoint)
    }

    /// The gradient of each of the [`named_parameters`](Self::named_parameters). A tied one has the sum of its places'.
    fn named_grads(&self, grads: &<Self as Differentiable>::Gradient) -> Vec<(String, AnyTensor)>
    where
        Self: Differentiable + Sized,
    {
        gradients::named(self, gather(&mut grads.clone().into_adjoint()))
    }

    /// A copy in another float type, as in `model.convert::<Mlp<f64>>()`. It has new parameters, with the same ties.
    /// It shares this model's random streams, so its draws advance them, and the next copy has other dropout masks.
    fn convert<Target>(&self) -> Target
    where
        Self: Convert<Target> + Sized,
    {
        self.convert_with(&mut Converter::default())
    }

    /// The gradient of a [converted](Self::convert) copy, as this model's own: the way back in mixed precision.
    ///
    /// # Panics
    /// If the gradient is that of a model with other parameters.
    #[track_caller]
    fn convert_grads(&self, grads: &impl Gradient) -> <Self as Differentiable>::Gradient
    where
        Self: Differentiable + Sized,
    {
        let mut adjoint = self.blank();
        scatter(&mut adjoint, gradients::converted(self, gather(&mut grads.clone().into_adjoint())));
        Gradient::from_adjoint(adjoint)
    }
}

/// For the constructors that take no sizes, and panic.
#[track_caller]
fn built<M>(constructor: &str, model: Result<M>) -> M {
    match model {
        Ok(model) => model,
        Err(error @ Error::Shape { .. }) => panic!("{constructor}: {error}, to `{constructor}_with`"),
        Err(error) => panic!("{constructor}: {error}"),
    }
}
