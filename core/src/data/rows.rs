//! What a data set can hold.

use crate::device::{Array, Element};
use crate::graph::AnyTensor;
use crate::shape::{Axis, Named};
use crate::{Result, Tensor, rules};

/// A tensor whose first axis is a named one, or a tuple of such tensors.
#[diagnostic::on_unimplemented(
    message = "a data set cannot hold `{Self}`",
    label = "expected a tensor or a tuple of tensors, each with a named first axis, as in `shape![Batch, 64]`",
    note = "the size of a batch is known only at run time, so a fixed first axis cannot be split"
)]
pub trait Rows: Sealed + Clone {
    #[doc(hidden)]
    fn lens(&self) -> Vec<usize>;
    /// `take` may change the size of the first axis alone.
    #[doc(hidden)]
    fn map_rows(&self, take: &dyn Fn(&AnyTensor) -> AnyTensor) -> Self;
}

pub trait Sealed {}

impl<S, E> Sealed for Tensor<S, E> {}

#[diagnostic::do_not_recommend]
impl<S: Axis<0, Size: Named>, E: Element> Rows for Tensor<S, E> {
    fn lens(&self) -> Vec<usize> {
        vec![self.raw.dims()[0]]
    }

    fn map_rows(&self, take: &dyn Fn(&AnyTensor) -> AnyTensor) -> Self {
        Tensor::from_raw(take(&self.raw))
    }
}

macro_rules! tuple {
    ($($T:ident $i:tt)*) => {
        impl<$($T),*> Sealed for ($($T,)*) {}
        #[diagnostic::do_not_recommend]
        impl<$($T: Rows),*> Rows for ($($T,)*) {
            fn lens(&self) -> Vec<usize> { [$(self.$i.lens()),*].concat() }
            fn map_rows(&self, take: &dyn Fn(&AnyTensor) -> AnyTensor) -> Self { ($(self.$i.map_rows(take),)*) }
        }
    };
}
for_each_tuple!(tuple);

/// A copy of the examples at these positions, which are in range.
pub(super) fn pick<T: Rows>(rows: &T, positions: &[usize]) -> Result<T> {
    let indices = AnyTensor::from(Array::from_fn([positions.len()].into(), |i| positions[i] as i64)?);
    Ok(rows.map_rows(&|tensor| rules::index_select(tensor, 0, &indices.on(tensor.device())).run()))
}
