//! Splitting a tensor into a list of run-time length, and joining such a list.

use super::Tensor;
use super::create::or_fail;
use super::join::Part;
use super::view::ensure_fits;
use crate::adjoint::Differentiable;
use crate::device::Element;
use crate::graph::{AnyTensor, Call, Origin, trace};
use crate::rules::{self, Span};
use crate::shape::{Axis, Const, Dim, Dyn, Insert, Shape, check};
use shapegrad_macros::primitive;

impl<S: Shape, E: Element> Tensor<S, E> {
    /// Every entry of axis `A`, which they lack: `unbind::<1>()` takes `[B, Seq, 8]` to one `[B, 8]` for each step.
    #[primitive]
    pub fn unbind<const A: isize>(&self) -> Vec<Tensor<S::Rest, E>>
    where
        S: Axis<A>,
    {
        let (axis, dims) = (S::INDEX, *self.raw.dims());
        trace::hand_out_sizes("unbind", &[dims[axis]]);
        let entry =
            |i| Call::composed("unbind", [&self.raw], move |x| x[0].narrow(axis, i, 1).reshape(dims.removed(axis)));
        Origin::here("unbind").enclose(|| (0..dims[axis]).map(entry).collect::<Vec<_>>())
    }

    /// Cuts axis `A` in two: `split::<1, 2, 3>()` takes `[B, 5]` to `[B, 2]` and `[B, 3]`.
    ///
    /// # Panics
    /// If the two sizes do not add up to a run-time axis. `cargo build` checks a fixed one.
    #[primitive]
    #[allow(clippy::type_complexity)]
    pub fn split<const A: isize, const FIRST: usize, const SECOND: usize>(
        &self,
    ) -> (Tensor<S::With<Const<FIRST>>, E>, Tensor<S::With<Const<SECOND>>, E>)
    where
        S: Axis<A>,
    {
        const { check::enforce(check::split(S::AXES, S::INDEX, FIRST, SECOND)) };
        let [first, second] = parts(&self.raw, S::INDEX, &[FIRST, SECOND]).try_into().ok().expect("one for each size");
        (first, second)
    }

    /// Cuts axis `A` into parts of run-time sizes. It becomes [`Dyn`] in each.
    ///
    /// # Panics
    /// If the sizes do not add up to the axis.
    #[primitive]
    pub fn split_with<const A: isize>(&self, sizes: &[usize]) -> Vec<Tensor<S::With<Dyn>, E>>
    where
        S: Axis<A>,
    {
        parts(&self.raw, S::INDEX, sizes)
    }
}

#[track_caller]
fn parts(x: &AnyTensor, axis: usize, sizes: &[usize]) -> Vec<Call> {
    let (dims, total) = (x.dims(), sizes.iter().try_fold(0, |total: usize, &size| total.checked_add(size)));
    assert!(total == Some(dims[axis]), "split: sizes {sizes:?} do not add up to axis {axis} of shape {dims:?}");
    let mut end = 0;
    let part = |&len: &usize| {
        end += len;
        rules::slice(x, Span::new(axis, end - len, len))
    };
    Origin::here("split").enclose(|| sizes.iter().map(part).collect())
}

/// Hands over the tensors to join, and seals [`TensorList`].
pub trait List: Differentiable {
    fn list(&self) -> Vec<&AnyTensor>;
}

impl<T: Part> List for [T] {
    fn list(&self) -> Vec<&AnyTensor> {
        self.iter().map(T::raw).collect()
    }
}

/// A `Vec` or a slice of tensors of shape `S`, or of references to them: `steps.stack_as::<1, Seq>()`.
///
/// Each method panics if the list is empty, or if run-time sizes differ on an axis that is not joined.
pub trait TensorList<S: Shape, E: Element>: List {
    /// Joins them along a new [`Dyn`] axis, which becomes axis `A`.
    #[primitive]
    fn stack<const A: isize>(&self) -> Tensor<<S as Insert<A>>::Out<Dyn>, E>
    where
        S: Insert<A>,
    {
        rules::stack(&self.list(), S::INDEX)
    }

    /// [`stack`](Self::stack) with the new axis named as `D`. It panics if their number does not fit `D`.
    #[primitive]
    fn stack_as<const A: isize, D: Dim>(&self) -> Tensor<<S as Insert<A>>::Out<D>, E>
    where
        S: Insert<A>,
    {
        let parts = self.list();
        let call = rules::stack(&parts, S::INDEX);
        or_fail("stack", ensure_fits::<<S as Insert<A>>::Out<D>>(&parts[0].dims().inserted(S::INDEX, parts.len())));
        call
    }

    /// Joins them along axis `A`, which becomes [`Dyn`].
    #[primitive]
    fn concat<const A: isize>(&self) -> Tensor<S::With<Dyn>, E>
    where
        S: Axis<A>,
    {
        rules::concat(&self.list(), S::INDEX)
    }

    /// [`concat`](Self::concat) with the joined axis named as `D`. It panics if the joined size does not fit `D`.
    #[primitive]
    fn concat_as<const A: isize, D: Dim>(&self) -> Tensor<S::With<D>, E>
    where
        S: Axis<A>,
    {
        let parts = self.list();
        let call = rules::concat(&parts, S::INDEX);
        let size = parts.iter().fold(0, |size: usize, part| size.saturating_add(part.dims()[S::INDEX]));
        or_fail("concat", ensure_fits::<S::With<D>>(&parts[0].dims().with(S::INDEX, size)));
        call
    }
}

impl<T: Part> TensorList<T::Shape, T::Element> for [T] {}
