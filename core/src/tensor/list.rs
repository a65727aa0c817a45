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
    /// Every entry of axis `A`, as a list.
    ///
    /// Shape: axis `A` is removed: along axis 1, `[B, Seq, 8]` gives one `[B, 8]` for each step.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let columns: Vec<Tensor<shape![2], i32>> = Tensor::new([[1, 2, 3], [4, 5, 6]]).unbind::<1>();
    /// assert_eq!((columns.len(), columns[2].to_array()), (3, [3, 6]));
    /// ```
    #[primitive]
    pub fn unbind<const A: isize>(&self) -> Vec<Tensor<S::Rest, E>>
    where
        S: Axis<A>,
    {
        let (axis, dims) = (S::INDEX, *self.raw.dims());
        trace::hand_out_sizes("unbind", &[dims[axis]]);
        let entry =
            |i| Call::composed("unbind", [&self.raw], move |x| x[0].narrow(axis, i, 1).reshape(dims.removed(axis)));
        let (origin, mut entries) = (Origin::here("unbind"), Vec::new());
        if entries.try_reserve_exact(dims[axis]).is_err() {
            origin.fail(format_args!("cannot list the entries of axis {axis} of shape {dims:?}: out of memory"));
        }
        origin.enclose(|| entries.extend((0..dims[axis]).map(entry)));
        entries
    }

    /// Cuts axis `A` in two.
    ///
    /// Shape: axis `A` becomes `FIRST` in one part and `SECOND` in the other.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (a, b): (Tensor<shape![2], i32>, Tensor<shape![3], i32>) = Tensor::new([1, 2, 3, 4, 5]).split::<0, 2, 3>();
    /// assert_eq!((a.to_array(), b.to_array()), ([1, 2], [3, 4, 5]));
    /// ```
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

    /// Cuts axis `A` into parts of run-time sizes.
    ///
    /// Shape: axis `A` becomes [`Dyn`] in each part.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let parts: Vec<Tensor<shape![Dyn], i32>> = Tensor::new([1, 2, 3, 4, 5]).split_with::<0>(&[1, 2, 2]);
    /// assert_eq!(parts[1].to_vec(), [2, 3]);
    /// ```
    ///
    /// # Panics
    /// If the sizes do not add up to the axis.
    #[doc(alias = "split_with_sizes")]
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
pub trait TensorList<S: Shape, E: Element>: List {
    /// Joins them along a new [`Dyn`] axis, which becomes axis `A`.
    ///
    /// Shape: along axis 0, tensors of `[..]` give `[Dyn, ..]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let rows = vec![Tensor::new([1, 2]), Tensor::new([3, 4])];
    /// let y: Tensor<shape![2, Dyn], i32> = rows.stack::<1>();
    /// assert_eq!(y.to_vec(), [1, 3, 2, 4]);
    /// ```
    ///
    /// # Panics
    /// If the list is empty, or run-time sizes differ.
    #[primitive]
    fn stack<const A: isize>(&self) -> Tensor<<S as Insert<A>>::Out<Dyn>, E>
    where
        S: Insert<A>,
    {
        rules::stack(&self.list(), S::INDEX)
    }

    /// [`stack`](Self::stack) with the new axis named as `D`.
    ///
    /// Shape: along axis 0, tensors of `[..]` give `[D, ..]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Seq);
    /// let steps = vec![Tensor::new([1, 2]), Tensor::new([3, 4])];
    /// let y: Tensor<shape![Seq, 2], i32> = steps.stack_as::<0, Seq>();
    /// assert_eq!(y.to_vec(), [1, 2, 3, 4]);
    /// ```
    ///
    /// # Panics
    /// If the list is empty, run-time sizes differ, or the number of tensors does not fit `D`.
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

    /// Joins them along axis `A`.
    ///
    /// Shape: axis `A` becomes [`Dyn`].
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let parts = vec![Tensor::new([1, 2]), Tensor::new([3, 4])];
    /// let y: Tensor<shape![Dyn], i32> = parts.concat::<0>();
    /// assert_eq!(y.to_vec(), [1, 2, 3, 4]);
    /// ```
    ///
    /// # Panics
    /// If the list is empty, or the run-time sizes of another axis differ.
    #[doc(alias("cat", "concatenate"))]
    #[primitive]
    fn concat<const A: isize>(&self) -> Tensor<S::With<Dyn>, E>
    where
        S: Axis<A>,
    {
        rules::concat(&self.list(), S::INDEX)
    }

    /// [`concat`](Self::concat) with the joined axis named as `D`.
    ///
    /// Shape: axis `A` becomes `D`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let parts = vec![Tensor::new([1, 2]), Tensor::new([3, 4])];
    /// let y: Tensor<shape![4], i32> = parts.concat_as::<0, Const<4>>();
    /// assert_eq!(y.to_array(), [1, 2, 3, 4]);
    /// ```
    ///
    /// # Panics
    /// If the list is empty, the run-time sizes of another axis differ, or the joined size does not fit `D`.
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
