#![doc = include_str!("overview.md")]
#![warn(missing_docs)]

// Generated code names this crate as its users do.
extern crate self as shapegrad;

#[macro_use]
mod indirect;
#[macro_use]
mod tuples;
mod error;
mod few;

// Each module uses only those before it.
pub mod shape;

mod device;

mod graph;

mod random;

#[allow(missing_docs)] // Most of it is public only to generated code.
mod adjoint;

#[macro_use]
#[allow(missing_docs)]
mod number;

mod rules;

mod tensor;

#[allow(missing_docs)]
mod transform;

pub mod nn;

pub mod optim;

pub mod data;

pub mod io;

#[cfg(feature = "onnx")]
pub mod onnx;

#[cfg(feature = "mpi")]
pub mod distributed;

pub use adjoint::{Differentiable, Gradient, Inert};
#[cfg(feature = "linalg")]
pub use device::cpu::linalg::Triangle;
pub use device::cpu::threads::set_threads;
pub use device::{DType, Device, DeviceUsage, Element, Float, Integer, Numeric, bf16, f16};
pub use error::{Error, Result};
pub use graph::{AnyTensor, detect_nan, no_grad};
pub use number::{Dual, Real};
pub use random::Rng;
pub use rules::Interpolation;
pub use shapegrad_macros::{Differentiable, annotated, differentiable};
pub use tensor::{Attend, MaskElement, Rotary};
pub use tensor::{Indexing, Map, Scalar, Tensor, TensorArray, TensorList, TensorOrNumber, TensorPair};
pub use transform::{checkpoint, grad, gradcheck, hessian, hvp, jacobian, jvp, on_tape, value_and_grad, vjp};

/// The options of losses, which are methods of [`Tensor`]: `x.mse_with(&target, Sum)`.
pub mod losses {
    pub use crate::tensor::{LabelOptions, Mean, Reduction, Sum, Unreduced};
}

/// What most programs need: `use shapegrad::prelude::*;`.
///
/// The rest is a short path away, as in `nn::Conv2d`, `optim::Sgd` and `shape::Window`.
pub mod prelude {
    pub use crate::data::Dataset;
    pub use crate::nn::{Layer, Linear, Module, Param};
    pub use crate::optim::Adam;
    pub use crate::shape::{Const, Dim, Dyn, Shape};
    pub use crate::{Device, Differentiable, Float, Real, Rng, Scalar, Tensor};
    pub use crate::{Gradient as _, Indexing as _, Map as _, TensorArray as _, TensorList as _, TensorPair as _};
    pub use crate::{axes, constant, differentiable, dims, nn, no_grad, optim, shape};
}

/// What generated code calls. It changes with the macros, and is no part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::Result;
    pub use crate::adjoint::*;
    pub use crate::graph::Wanted;
    pub use crate::nn::derived::*;
    pub use crate::number::*;
    pub use crate::tensor::constant::{HoldAnything, HoldDifferentiable, HoldTensor};
    pub use crate::tensor::operand::{again, converted, operator, settle, type_of};
    pub use shapegrad_macros::mark_the_function_differentiable_or_give_it_a_rule_or_make_the_call_constant;

    /// The traits whose methods generated code calls, without their names.
    pub mod methods {
        pub use super::gate::{IfBroken as _, IfSound as _};
        pub use super::{CloneCompanions as _, IntegerCompanions as _, OptionCompanions as _, RealCompanions as _};
        pub use super::{Entries as _, Real as _, SliceCompanions as _, UnwrapCompanions as _};
        pub use crate::tensor::operand::FromCompanion as _;
    }

    pub use crate::tensor::{Calls, Primitive, linearize};
    pub use crate::transform::generated::*;
}
