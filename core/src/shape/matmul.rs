//! The shape of a matrix product.

use super::axes::Leading;
use super::diagnostic::{Same, report_whole};
use super::tuple::Sealed;
use super::{Axis, Broadcast, Dim, Ends, Shape, WithLast};

/// Shapes that `matmul` can multiply: `(.., M, K)` by `(.., K, N)`, with leading axes that broadcast.
///
/// As in NumPy, a vector on either side loses its axis.
#[diagnostic::on_unimplemented(
    message = "cannot matmul `{Self}` by `{R}`",
    label = "expected `(.., M, K)` by `(.., K, N)`, with leading axes that broadcast"
)]
pub trait MatMul<R>: Sealed {
    /// The shape of the product.
    type Out: Shape;
}

report_whole!([R] MatMul<R> {});

// A vector or matrix on the right takes any rank on the left, so `S: Ends<K>` is proof enough in generic code.
#[diagnostic::do_not_recommend]
impl<S: Axis<-1, Size: Same<K>>, K> MatMul<(K,)> for S {
    type Out = S::Rest;
}

#[diagnostic::do_not_recommend]
impl<S: Axis<-1, Size = J> + Ends<J>, J: Dim + Same<K>, K, N: Dim> MatMul<(K, N)> for S {
    type Out = WithLast<S, N>;
}

/// A shape of rank 2 or more.
pub trait Matrices: Sealed {
    type Batch;
    type Rows: Dim;
    type Columns;
}

impl<M: Dim, N> Matrices for (M, N) {
    type Batch = ();
    type Rows = M;
    type Columns = N;
}

macro_rules! batched {
    ($([$($batch:ident)*])*) => {$(
        impl<$($batch,)* M: Dim, N> Matrices for ($($batch,)* M, N) {
            type Batch = ($($batch,)*);
            type Rows = M;
            type Columns = N;
        }

        #[diagnostic::do_not_recommend]
        impl<$($batch: Dim,)* J: Same<K>, K, N: Dim> MatMul<($($batch,)* K, N)> for (J,) {
            type Out = ($($batch,)* N);
        }

        #[diagnostic::do_not_recommend]
        impl<$($batch,)* S, K, N: Dim, Batch> MatMul<($($batch,)* K, N)> for S
        where
            S: Matrices<Columns: Same<K>, Batch: Broadcast<($($batch,)*), Out = Batch>>,
            Batch: Leading<Push<S::Rows>: Leading>,
        {
            type Out = <Batch::Push<S::Rows> as Leading>::Push<N>;
        }
    )*};
}
batched!([A] [A B] [A B C] [A B C D]);
