//! Run-time sizes: how a caller hands them over, and how an axis or a shape is worked out from them.

use generic_array::GenericArray;
use smallvec::SmallVec;

use super::formula::Formula;
use super::tuple::{Dims, MAX_RANK};
use super::{Dim, Shape, ShapeError};

/// The sizes of run-time axes: `()`, one axis such as `Batch(32)`, or a tuple such as `(Batch(32), Seq(128))`.
///
/// Axes are matched by name, so their order is free and unused ones are ignored. An axis that a shape repeats, as in
/// `shape![Dyn, Dyn]`, takes either one size for all its uses or one for each, in order.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say which axis has which size",
    label = "expected named sizes, such as `Batch(32)` or `(Batch(32), Seq(128))`"
)]
pub trait Sizes: Sealed + Copy {
    #[doc(hidden)]
    fn list(self) -> SizeList;
}

pub trait Sealed {}

impl<D: Dim> Sealed for D {}

#[diagnostic::do_not_recommend]
impl<D: Dim> Sizes for D {
    fn list(self) -> SizeList {
        (self,).list()
    }
}

macro_rules! tuples {
    ($([$($axis:ident $index:tt)*])*) => {$(
        impl<$($axis: Dim),*> Sealed for ($($axis,)*) {}

        #[diagnostic::do_not_recommend]
        impl<$($axis: Dim),*> Sizes for ($($axis,)*) {
            fn list(self) -> SizeList {
                SizeList::new(const { &[$($axis::FORMULA),*] }, &[$(self.$index.size()),*])
            }
        }
    )*};
}
tuples! {
    [] [A 0] [A 0 B 1] [A 0 B 1 C 2] [A 0 B 1 C 2 D 3] [A 0 B 1 C 2 D 3 E 4] [A 0 B 1 C 2 D 3 E 4 F 5]
    [A 0 B 1 C 2 D 3 E 4 F 5 G 6] [A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7]
}

/// [`Sizes`] with the types erased.
#[derive(Clone, Debug, Default)]
pub struct SizeList(SmallVec<[(&'static Formula, usize); MAX_RANK]>);

impl SizeList {
    /// What a tensor of shape `S` and sizes `dims` says about its axes.
    pub(crate) fn of<S: Shape>(dims: &[usize]) -> Self {
        Self::new(S::AXES, dims)
    }

    fn new(axes: &'static [Formula], dims: &[usize]) -> Self {
        Self(axes.iter().zip(dims.iter().copied()).filter(|(axis, _)| axis.fixed().is_none()).collect())
    }

    /// Adds those axes of `fallback` that this list lacks.
    pub(crate) fn or(mut self, mut fallback: Self) -> Self {
        fallback.0.retain(|(axis, _)| !self.0.iter().any(|(known, _)| known.is(axis)));
        self.0.extend(fallback.0);
        self
    }

    /// The list without the axes that involve `Dyn`.
    pub(crate) fn named_only(mut self) -> Self {
        self.0.retain(|(axis, _)| !axis.is_anonymous());
        self
    }

    /// The sizes of shape `S`.
    pub(crate) fn dims<S: Shape>(&self) -> Result<Dims<S>, ShapeError> {
        let mut dims = GenericArray::default();
        self.fill(S::AXES, &mut dims).map(|()| dims)
    }

    /// The sizes of shape `S` when it holds `count` elements, which settles one axis that the list does not.
    pub(crate) fn dims_holding<S: Shape>(&self, count: usize) -> Result<Dims<S>, ShapeError> {
        let mut dims = GenericArray::default();
        self.fill_holding(S::AXES, count, &mut dims).map(|()| dims)
    }

    fn fill(&self, axes: &[Formula], dims: &mut [usize]) -> Result<(), ShapeError> {
        for (position, size) in dims.iter_mut().enumerate() {
            *size = self.size_at(axes, position)?;
        }
        Ok(())
    }

    fn fill_holding(&self, axes: &[Formula], count: usize, dims: &mut [usize]) -> Result<(), ShapeError> {
        let mut open = None;
        for (position, size) in dims.iter_mut().enumerate() {
            *size = match self.size_at(axes, position) {
                Ok(size) => size,
                Err(ShapeError::MissingSize { .. } | ShapeError::ConflictingSizes { .. }) if open.is_none() => {
                    open = Some(position);
                    1
                }
                Err(error) => return Err(error),
            };
        }
        match (open, element_count(dims)) {
            (None, Some(held)) if held == count => return Ok(()),
            // Beside an empty axis, any size would do.
            (Some(position), Some(0)) if count == 0 => return self.size_at(axes, position).map(drop),
            (Some(position), Some(held)) if count.is_multiple_of(held) && axes[position].admits(count / held) => {
                dims[position] = count / held;
                return Ok(());
            }
            _ => {}
        }
        let axes = axes.iter().zip(&*dims).enumerate().map(|(position, (axis, size))| match axis {
            Formula::Fixed(_) => axis.to_string(),
            _ if open == Some(position) => axis.to_string(),
            _ => format!("{axis} = {size}"),
        });
        Err(ShapeError::ElementCount { count, shape: format!("[{}]", axes.collect::<Vec<_>>().join(", ")) })
    }

    /// The sizes listed for exactly this axis, in order.
    fn listed<'a>(&'a self, axis: &'a Formula) -> impl Iterator<Item = usize> + 'a {
        self.0.iter().filter(|(known, _)| known.is(axis)).map(|&(_, size)| size)
    }

    fn size_at(&self, axes: &[Formula], position: usize) -> Result<usize, ShapeError> {
        let axis = &axes[position];
        let uses = |axes: &[Formula]| axes.iter().filter(|other| other.is(axis)).count();
        match self.listed(axis).nth(uses(&axes[..position])) {
            Some(size) if self.listed(axis).count() == uses(axes) => Ok(size),
            _ => self.size_of(axis),
        }
    }

    pub(super) fn size_of(&self, axis: &Formula) -> Result<usize, ShapeError> {
        if let Some(size) = axis.fixed() {
            return Ok(size);
        }
        let mut listed = self.listed(axis);
        if let Some(first) = listed.next() {
            return match listed.find(|&size| size != first) {
                Some(second) => Err(ShapeError::ConflictingSizes { axis: axis.to_string(), first, second }),
                None => Ok(first),
            };
        }
        if let Some(size) = self.0.iter().find_map(|(known, size)| known.solve(*size, axis)) {
            return Ok(size);
        }
        let (a, b) = axis.operands().ok_or_else(|| ShapeError::MissingSize { axis: axis.to_string() })?;
        let (left, right) = (self.size_of(a)?, self.size_of(b)?);
        axis.combine(left, right).ok_or_else(|| ShapeError::Inexact { axis: axis.to_string(), left, right })
    }
}

/// The product of `dims`, unless it overflows.
fn element_count(dims: &[usize]) -> Option<usize> {
    if dims.contains(&0) { Some(0) } else { dims.iter().try_fold(1usize, |count, &size| count.checked_mul(size)) }
}
