//! The switch between training and evaluation.

use super::visit::{PartMut, Path, Visit, VisitMut};
use super::{Init, Module, Setup};
use crate::Result;
use crate::adjoint::{Differentiable, Inert, Rebuild, Rebuilder, TensorsOnly, inert};

/// Whether a layer is training or being evaluated. [`Module::train`] and [`Module::eval`] set each field of this type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Dropout drops, and batch norm learns its statistics. Layers start this way.
    #[default]
    Train,
    /// The layer is a fixed function of its input.
    Eval,
}

impl Mode {
    /// Whether this is [`Mode::Train`].
    pub fn is_training(self) -> bool {
        self == Mode::Train
    }
}

#[diagnostic::do_not_recommend]
impl Module for Mode {
    fn visit<'a>(&'a self, _: &Path<'_>, _: &mut Visit<'a, '_>) {}
    fn visit_mut<'a>(&'a mut self, visit: &mut VisitMut<'a, '_>) {
        visit(PartMut::Mode(self));
    }
}

#[diagnostic::do_not_recommend]
impl Init for Mode {
    fn build(_: &mut Setup<'_>) -> Result<Mode> {
        Ok(Mode::Train)
    }
}

inert!(Mode);
