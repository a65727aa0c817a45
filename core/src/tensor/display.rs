//! Printing.

use super::Tensor;
use crate::device::{cpu, with_element};
use crate::graph::AnyTensor;
use std::fmt;

impl fmt::Display for AnyTensor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_element!(self.dtype(), E => write!(formatter, "{:?}", cpu::to_vec::<E>(self.array())))
    }
}

impl fmt::Debug for AnyTensor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let op = self.top_level().and_then(|level| self.node(level)?.op_name());
        write!(formatter, "tensor({self}, shape={:?}, op={op:?})", self.dims())
    }
}

impl<S, E> fmt::Display for Tensor<S, E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.raw, formatter)
    }
}

impl<S, E> fmt::Debug for Tensor<S, E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.raw, formatter)
    }
}
