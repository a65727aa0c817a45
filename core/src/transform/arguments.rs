//! What transforms take, and how they make the copy that the function then sees.

use crate::adjoint::{Differentiable, Rebuild, Rebuilder, TensorsOnly};
use crate::graph::AnyTensor;
use std::borrow::Borrow;

/// The arguments of a closure that is differentiated: `&x`, or a tuple such as `(&model, &x)`.
#[diagnostic::on_unimplemented(
    message = "expected `&x` or a tuple of references such as `(&a, &b)`, found `{Self}`",
    note = "the closure then takes the same: `|x|` or `|(a, b)|`",
    note = "each is made of tensors; a model needs `#[derive(Module)]`, and another struct `#[derive(Differentiable)]`"
)]
pub trait Arguments: Differentiable + Copy {
    type Owned: Rebuild<Owned = Self::Owned, Adjoint = Self::Adjoint, Gradient = Self::Gradient> + 'static;
    type Lent<'a>;
    fn own(self, with: &mut Rebuilder<'_>) -> Self::Owned;
    fn lend(owned: &Self::Owned) -> Self::Lent<'_>;
    fn to_own(self) -> Self::Owned {
        self.own(&mut Rebuilder::new(&mut AnyTensor::clone))
    }
}

impl<T: Rebuild + TensorsOnly + ?Sized + 'static> Arguments for &T {
    type Owned = T::Owned;
    type Lent<'a> = &'a T;
    fn own(self, with: &mut Rebuilder<'_>) -> T::Owned {
        self.rebuild(with)
    }
    fn lend(owned: &T::Owned) -> &T {
        owned.borrow()
    }
}

macro_rules! tuple {
    ($($T:ident $i:tt)*) => {
        impl<$($T: Arguments),*> Arguments for ($($T,)*) {
            type Owned = ($($T::Owned,)*);
            type Lent<'a> = ($($T::Lent<'a>,)*);
            fn own(self, with: &mut Rebuilder<'_>) -> Self::Owned { ($(self.$i.own(with),)*) }
            fn lend(owned: &Self::Owned) -> Self::Lent<'_> { ($($T::lend(&owned.$i),)*) }
        }
    };
}
for_each_tuple!(tuple);

/// What a closure that is differentiated can return: a tensor, or tuples, arrays and structs of them.
pub trait Output: Rebuild<Owned = Self> + TensorsOnly + Sized {}

impl<T: Rebuild<Owned = T> + TensorsOnly> Output for T {}

pub(super) fn map_tensors<T: Rebuild + ?Sized>(value: &T, mut map: impl FnMut(&AnyTensor) -> AnyTensor) -> T::Owned {
    value.rebuild(&mut Rebuilder::new(&mut map))
}

pub(super) fn tensors_of<T: Rebuild + ?Sized>(value: &T) -> Vec<AnyTensor> {
    let mut tensors = Vec::new();
    map_tensors(value, |tensor| {
        tensors.push(tensor.clone());
        tensor.clone()
    });
    tensors
}

/// A copy that stands for the original.
#[inline]
pub fn own<T: Rebuild + ?Sized>(value: &T) -> T::Owned {
    map_tensors(value, AnyTensor::clone)
}

/// [`Rebuild`] with no supertrait. As a bound in generated code, it hides nothing else that is known of the type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied to other values",
    note = "derive `Differentiable` or `Module` for it; its skipped fields must be `Clone`, and it may hold no reference"
)]
pub trait Copied {
    type Owned: Borrow<Self>;
    fn copied(&self, with: &mut Rebuilder<'_>) -> Self::Owned;
}

#[diagnostic::do_not_recommend]
impl<T: Rebuild + ?Sized> Copied for T {
    type Owned = T::Owned;
    fn copied(&self, with: &mut Rebuilder<'_>) -> T::Owned {
        self.rebuild(with)
    }
}

pub fn copy<T: Copied + ?Sized>(value: &T, with: &mut Rebuilder<'_>) -> T::Owned {
    value.copied(with)
}

/// The copy of an argument that eager code sees.
pub fn for_tape<T: Rebuild + TensorsOnly + ?Sized>(value: &T, with: &mut Rebuilder<'_>) -> T::Owned {
    value.rebuild(with)
}

/// A value that a second derivative can be taken with respect to, through its tensors.
#[diagnostic::on_unimplemented(
    message = "cannot take a second derivative with respect to `{Self}`",
    label = "plain floats have a first derivative only",
    note = "make the function generic over its number type, as in `fn f<R: Real>(x: [R; 2]) -> R`"
)]
pub trait Traced {}

#[diagnostic::do_not_recommend]
impl<T: TensorsOnly + ?Sized> Traced for T {}
