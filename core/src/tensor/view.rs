//! The same elements under another shape. Each op shares its input's memory unless it says otherwise.

use super::Tensor;
use super::create::or_fail;
use crate::Result;
use crate::device::{Dims, Element};
use crate::graph::{AnyTensor, Call, Origin, trace};
use crate::rules;
use crate::shape::{
    At, Axis, Dim, Expand, Flatten, Insert, One, Permute, Shape, ShapeError, SizeList, Sizes, Squeeze, Transpose, check,
};
use shapegrad_macros::primitive;

impl<S: Shape, E: Element> Tensor<S, E> {
    /// Axis `A` as a value, such as `Batch(32)`, for the functions that take sizes.
    ///
    /// Shape: any that has axis `A`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Batch);
    /// let x = Tensor::<shape![Batch, 3]>::zeros_with(Batch(32))?;
    /// assert_eq!(x.dim::<0>(), Batch(32));
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    #[track_caller]
    pub fn dim<const A: isize>(&self) -> S::Size
    where
        S: Axis<A>,
    {
        trace::hand_out_sizes("dim", &self.raw.dims()[S::INDEX..][..1]);
        Dim::from_size(self.raw.dims()[S::INDEX])
    }

    /// The size of axis `A`.
    ///
    /// Shape: any that has axis `A`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::<shape![2, 3]>::zeros().size::<-1>(), 3);
    /// ```
    #[track_caller]
    pub fn size<const A: isize>(&self) -> usize
    where
        S: Axis<A>,
    {
        trace::hand_out_sizes("size", &self.raw.dims()[S::INDEX..][..1]);
        self.raw.dims()[S::INDEX]
    }

    /// The same elements in row-major order, under shape `T`.
    ///
    /// It copies if strides cannot express that.
    ///
    /// Shape: `T`. Run-time axes keep their sizes by name, and one new one is inferred. `cargo build` refuses another
    /// number of elements, and named axes that change places.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![3, 2], i32> = Tensor::new([[1, 2, 3], [4, 5, 6]]).reshape();
    /// assert_eq!(y.to_array(), [[1, 2], [3, 4], [5, 6]]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes give another number of elements.
    #[doc(alias("view", "unflatten"))]
    #[primitive]
    pub fn reshape<T: Shape>(&self) -> Tensor<T, E> {
        const { check::enforce(check::reshape(S::AXES, T::AXES)) };
        self.reshaped::<T>(SizeList::default())
    }

    /// [`reshape`](Self::reshape) for a shape with several new run-time axes.
    ///
    /// Shape: `T`, whose new run-time axes take their sizes from `sizes`. One that it leaves out is inferred.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Batch, Seq);
    /// let y: Tensor<shape![Batch, Seq], i32> = Tensor::new([1, 2, 3, 4, 5, 6]).reshape_with(Seq(2));
    /// assert_eq!((y.sizes(), y.at([2, 0])), ([3, 2], 5));
    /// ```
    ///
    /// # Panics
    /// If `sizes` leaves out more than one, or run-time sizes give another number of elements.
    #[primitive]
    pub fn reshape_with<T: Shape>(&self, sizes: impl Sizes) -> Tensor<T, E> {
        const { check::enforce(check::reshape_with(S::AXES, T::AXES)) };
        self.reshaped::<T>(sizes.list())
    }

    #[track_caller]
    fn reshaped<T: Shape>(&self, given: SizeList) -> Call {
        let attempt = |own| given.clone().or(own).dims_holding::<T>(self.raw.dims().count());
        // A `Dyn` keeps its size if it can, and is otherwise a new axis.
        match attempt(self.size_list()).or_else(|_| attempt(self.size_list().named_only())) {
            Ok(dims) => rules::reshape(&self.raw, dims.as_slice().into()),
            Err(cause) => Origin::here("reshape").fail(format_args!("from {:?}, {cause}", self.raw.dims())),
        }
    }

    /// Merges axis `A` and all after it, as [`reshape`](Self::reshape) would.
    ///
    /// Shape: from axis 1, `[B, C, H, W]` gives `[B, C * H * W]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![1, 4], i32> = Tensor::new([[[1, 2], [3, 4]]]).flatten::<1>();
    /// assert_eq!(y.to_array(), [[1, 2, 3, 4]]);
    /// ```
    #[primitive]
    pub fn flatten<const A: isize>(&self) -> Tensor<<S as Flatten<A, -1>>::Out, E>
    where
        S: Flatten<A, -1>,
    {
        flatten(&self.raw, S::INDICES)
    }

    /// Merges axes `FIRST` to `LAST`, both included.
    ///
    /// Shape: from axis 0 to axis 1, `[M, N, F]` gives `[M * N, F]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![4, 1], i32> = Tensor::new([[[1], [2]], [[3], [4]]]).flatten_axes::<0, 1>();
    /// assert_eq!(y.to_array(), [[1], [2], [3], [4]]);
    /// ```
    #[primitive]
    pub fn flatten_axes<const FIRST: isize, const LAST: isize>(&self) -> Tensor<<S as Flatten<FIRST, LAST>>::Out, E>
    where
        S: Flatten<FIRST, LAST>,
    {
        flatten(&self.raw, S::INDICES)
    }

    /// Swaps axes `I` and `J`.
    ///
    /// Shape: for axes 0 and 2, `[A, B, C]` gives `[C, B, A]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![3, 2, 1], i32> = Tensor::new([[[1, 2, 3], [4, 5, 6]]]).transpose::<0, 2>();
    /// assert_eq!(y.to_array(), [[[1], [4]], [[2], [5]], [[3], [6]]]);
    /// ```
    #[doc(alias("swapaxes", "swap_dims"))]
    #[primitive]
    pub fn transpose<const I: isize, const J: isize>(&self) -> Tensor<<S as Transpose<I, J>>::Out, E>
    where
        S: Transpose<I, J>,
    {
        rules::transpose(&self.raw, S::INDICES.0, S::INDICES.1)
    }

    /// Swaps the last two axes.
    ///
    /// Shape: `[.., M, N]` gives `[.., N, M]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![3, 2], i32> = Tensor::new([[1, 2, 3], [4, 5, 6]]).t();
    /// assert_eq!(y.to_array(), [[1, 4], [2, 5], [3, 6]]);
    /// ```
    #[doc(alias = "mT")]
    // Naming the result as `T` keeps a mistake from being reported as a missing method.
    #[primitive]
    pub fn t<T: Shape>(&self) -> Tensor<T, E>
    where
        S: Transpose<-2, -1, Out = T>,
    {
        rules::transpose(&self.raw, S::INDICES.0, S::INDICES.1)
    }

    /// Removes axis `A`, which has size 1.
    ///
    /// Shape: along axis 1, `[M, 1, N]` gives `[M, N]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2], i32> = Tensor::new([[1], [2]]).squeeze::<1>();
    /// assert_eq!(y.to_array(), [1, 2]);
    /// ```
    #[primitive]
    pub fn squeeze<const A: isize>(&self) -> Tensor<<S as Squeeze<A>>::Out, E>
    where
        S: Squeeze<A>,
    {
        rules::reshape(&self.raw, self.raw.dims().removed(S::INDEX)).named("squeeze")
    }

    /// Inserts an axis of size 1, which becomes axis `A`.
    ///
    /// Shape: along axis 1, `[M, N]` gives `[M, 1, N]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2, 1], i32> = Tensor::new([1, 2]).unsqueeze::<1>();
    /// assert_eq!(y.to_array(), [[1], [2]]);
    /// ```
    #[doc(alias = "expand_dims")]
    #[primitive]
    pub fn unsqueeze<const A: isize>(&self) -> Tensor<<S as Insert<A>>::Out<One>, E>
    where
        S: Insert<A>,
    {
        rules::reshape(&self.raw, self.raw.dims().inserted(S::INDEX, 1)).named("unsqueeze")
    }

    /// Broadcasts to shape `T`.
    ///
    /// Shape: `T`. Axes of size 1 repeat, and new axes go in front.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2, 3], i32> = Tensor::new([[1], [2]]).expand();
    /// assert_eq!(y.to_array(), [[1, 1, 1], [2, 2, 2]]);
    /// ```
    #[doc(alias("broadcast_to", "broadcast"))]
    #[primitive]
    pub fn expand<T: Shape>(&self) -> Tensor<T, E>
    where
        S: Expand<T>,
    {
        const { check::enforce(check::sized("expand", T::AXES, S::AXES, 0)) };
        rules::expand(&self.raw, or_fail("expand", Tensor::<T, E>::dims_from(&self.size_list())))
    }

    /// [`expand`](Self::expand) for a shape with run-time axes that this tensor lacks.
    ///
    /// Shape: `T`, whose run-time axes take their sizes from `sizes`, or else from this tensor.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Batch);
    /// let y: Tensor<shape![Batch, 2], i32> = Tensor::new([1, 2]).expand_with(Batch(3));
    /// assert_eq!(y.to_vec(), [1, 2, 1, 2, 1, 2]);
    /// ```
    ///
    /// # Panics
    /// If neither `sizes` nor this tensor has an axis, or they disagree on one that is longer than 1.
    #[primitive]
    pub fn expand_with<T: Shape>(&self, sizes: impl Sizes) -> Tensor<T, E>
    where
        S: Expand<T>,
    {
        rules::expand(&self.raw, or_fail("expand", Tensor::<T, E>::dims_from(&sizes.list().or(self.size_list()))))
    }

    /// The same tensor with its elements in row-major order in memory.
    ///
    /// It copies unless they already are.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y = Tensor::new([[1, 2], [3, 4]]).t().contiguous();
    /// assert!(matches!(y.values(), std::borrow::Cow::Borrowed([1, 3, 2, 4])));
    /// ```
    #[primitive]
    pub fn contiguous(&self) -> Self {
        rules::contiguous(&self.raw)
    }

    /// The same tensor under another spelling of its shape, such as `[Batch, 3 * D]` for `[32, 192]`.
    ///
    /// Shape: `T`, which has the same sizes. `cargo build` compares those that are fixed on both sides.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Batch);
    /// let y: Tensor<shape![Batch, 2], i32> = Tensor::new([[1, 2], [3, 4], [5, 6]]).fit();
    /// assert_eq!(y.dim::<0>(), Batch(3));
    /// ```
    ///
    /// # Panics
    /// If a run-time size does not fit.
    #[doc(alias = "realize")]
    #[primitive]
    pub fn fit<T: Shape>(&self) -> Tensor<T, E> {
        const { check::enforce(check::fit(S::AXES, T::AXES)) };
        or_fail("fit", ensure_fits::<T>(self.raw.dims()));
        rules::reshape(&self.raw, *self.raw.dims()).named("fit")
    }

    /// [`fit`](Self::fit), checked at run time alone, so that it can stand in a branch that is not taken.
    ///
    /// Shape: `T`, which has the same sizes.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::<shape![Dyn], i32>::from_slice(&[1, 2, 3])?;
    /// assert_eq!(x.try_fit::<shape![3]>()?.to_array(), [1, 2, 3]);
    /// assert!(x.try_fit::<shape![4]>().is_err());
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the sizes do not fit `T`.
    #[primitive]
    pub fn try_fit<T: Shape>(&self) -> Result<Tensor<T, E>> {
        trace::hand_out_sizes("try_fit", self.raw.dims());
        ensure_fits::<T>(self.raw.dims())?;
        Ok(rules::reshape(&self.raw, *self.raw.dims()).named("fit"))
    }
}

pub(super) fn ensure_fits<T: Shape>(dims: &[usize]) -> Result<()> {
    if T::admits(dims) {
        Ok(())
    } else {
        Err(ShapeError::Mismatch { found: dims.to_vec(), shape: T::describe() }.into())
    }
}

#[track_caller]
fn flatten(x: &AnyTensor, (first, last): (usize, usize)) -> Call {
    let dims = x.dims();
    let merged = [dims[first..=last].iter().product()];
    let dims: Dims = dims[..first].iter().chain(&merged).chain(&dims[last + 1..]).copied().collect();
    rules::reshape(x, dims).named("flatten")
}

macro_rules! permute {
    ($($axis:ident $index:ident)*) => {
        impl<$($axis: Dim,)* E: Element> Tensor<($($axis,)*), E> {
            /// Reorders the axes.
            ///
            /// It takes one position for each, at every rank from 2 to 6.
            ///
            /// Shape: in the order 2, 0, 1, `[A, B, C]` gives `[C, A, B]`.
            ///
            /// ```
            /// # use shapegrad::prelude::*;
            /// let y: Tensor<shape![3, 1, 2], i32> = Tensor::new([[[1, 2, 3], [4, 5, 6]]]).permute::<2, 0, 1>();
            /// assert_eq!(y.to_array(), [[[1, 4]], [[2, 5]], [[3, 6]]]);
            /// ```
            #[doc(alias = "movedim")]
            #[primitive]
            pub fn permute<$(const $index: isize),*>(&self) -> Tensor<<($($axis,)*) as Permute<($(At<$index>,)*)>>::Out, E>
            where
                ($($axis,)*): Permute<($(At<$index>,)*)>,
            {
                rules::permute(&self.raw, <($($axis,)*) as Permute<($(At<$index>,)*)>>::INDICES.into())
            }
        }
    };
}
permute!(D0 I D1 J);
permute!(D0 I D1 J D2 K);
permute!(D0 I D1 J D2 K D3 L);
permute!(D0 I D1 J D2 K D3 L D4 M);
permute!(D0 I D1 J D2 K D3 L D4 M D5 N);
