//! Tensors from nested arrays, and back.

use super::Tensor;
use super::create::or_fail;
use crate::device::Element;
use crate::shape::{Const, Shape};

/// An element, or arrays of elements nested up to six deep.
#[diagnostic::on_unimplemented(
    message = "cannot make a tensor from `{Self}`",
    label = "expected a number, or arrays of numbers nested up to six deep",
    note = "for a slice or a `Vec`, use `from_slice` or `from_vec`"
)]
pub trait NestedArray: Sized {
    type Shape: Shape;
    type Element: Element;
    fn elements(&self) -> &[Self::Element];
}

/// A shape whose sizes are all numbers.
#[diagnostic::on_unimplemented(
    message = "a tensor of shape `{Self}` is not an array",
    label = "an array's sizes must be plain numbers",
    note = "use `to_vec`, or first `fit` the tensor to fixed sizes"
)]
pub trait ArrayShape<E, A> {
    fn nest(next: &mut impl FnMut() -> E) -> A;
}

macro_rules! array {
    ($element:ty) => { $element };
    ($element:ty, $size:ident $(, $inner:ident)*) => { [array!($element $(, $inner)*); $size] };
}

macro_rules! flattened {
    ($slice:expr) => { $slice };
    ($slice:expr, $size:ident $(, $inner:ident)*) => { flattened!($slice.as_flattened() $(, $inner)*) };
}

macro_rules! nested {
    () => {};
    ($size:ident $($inner:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<E: Element, const $size: usize $(, const $inner: usize)*> NestedArray for array!(E, $size $(, $inner)*) {
            type Shape = (Const<$size>, $(Const<$inner>,)*);
            type Element = E;
            fn elements(&self) -> &[E] {
                flattened!(self $(, $inner)*)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<E, const $size: usize $(, const $inner: usize)*> ArrayShape<E, array!(E, $size $(, $inner)*)>
            for (Const<$size>, $(Const<$inner>,)*)
        {
            fn nest(next: &mut impl FnMut() -> E) -> array!(E, $size $(, $inner)*) {
                std::array::from_fn(|_| <($(Const<$inner>,)*)>::nest(next))
            }
        }
        nested!($($inner)*);
    };
}
nested!(N0 N1 N2 N3 N4 N5);

#[diagnostic::do_not_recommend]
impl<E: Element> NestedArray for E {
    type Shape = ();
    type Element = E;
    fn elements(&self) -> &[E] {
        std::slice::from_ref(self)
    }
}

#[diagnostic::do_not_recommend]
impl<E> ArrayShape<E, E> for () {
    fn nest(next: &mut impl FnMut() -> E) -> E {
        next()
    }
}

impl<S: Shape, E: Element> Tensor<S, E> {
    /// A tensor from a number or from nested arrays, which give it its shape.
    ///
    /// As everywhere in Rust, float literals are `f64` unless something says otherwise.
    ///
    /// Shape: that of the arrays: `[[E; N]; M]` gives `[M, N]`, and a number gives `[]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x: Tensor<shape![2, 3]> = Tensor::new([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    /// assert_eq!(x.at([1, 0]), 4.0);
    /// ```
    ///
    /// # Panics
    /// If the tensor is too large to allocate.
    #[doc(alias = "tensor")]
    #[track_caller]
    pub fn new(values: impl NestedArray<Shape = S, Element = E>) -> Self {
        or_fail("new", Self::from_slice_with((), values.elements()))
    }

    /// The elements as nested arrays.
    ///
    /// Every axis must be a plain number.
    ///
    /// Shape: `[M, N]` gives `[[E; N]; M]`, and so on at every rank.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let rows: [[i32; 3]; 2] = Tensor::<shape![2, 3], i32>::arange().to_array();
    /// assert_eq!(rows, [[0, 1, 2], [3, 4, 5]]);
    /// ```
    ///
    /// # Panics
    /// If the tensor's GPU has had a fault since it was last read.
    #[doc(alias = "tolist")]
    #[track_caller]
    pub fn to_array<A>(&self) -> A
    where
        S: ArrayShape<E, A>,
    {
        let values = self.values();
        let mut values = values.iter();
        S::nest(&mut || *values.next().expect("the shape says how many elements there are"))
    }
}
