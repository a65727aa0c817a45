//! What a data set can hold.

use crate::Tensor;
use crate::device::Element;
use crate::graph::AnyTensor;
use crate::shape::{Axis, Named};

/// A tensor whose first axis is a named one, or a tuple of such tensors.
#[diagnostic::on_unimplemented(
    message = "a data set cannot hold `{Self}`",
    label = "expected a tensor or a tuple of tensors, each with a named first axis, as in `shape![Batch, 64]`",
    note = "the size of a batch is known only at run time, so `fit` a fixed first axis to a name"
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
