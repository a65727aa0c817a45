//! A value in an ONNX graph, with methods that add nodes to it.

use super::graph::Graph;
use super::proto::{Attribute, data_type, int, ints};
use crate::device::DType;
use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy)]
pub(super) struct Wire<'g> {
    pub graph: &'g Graph,
    pub number: usize,
    pub dtype: DType,
}

/// A wire, or a number that takes the element type of the wire beside it.
pub(super) trait Operand<'g> {
    fn beside(self, other: Wire<'g>) -> Wire<'g>;
}

impl<'g> Operand<'g> for Wire<'g> {
    fn beside(self, _: Wire<'g>) -> Wire<'g> {
        self
    }
}

impl<'g> Operand<'g> for f64 {
    fn beside(self, other: Wire<'g>) -> Wire<'g> {
        match other.dtype {
            DType::F32 => other.graph.literal(&[], &[self as f32]),
            DType::I64 => other.graph.integer(self as i64),
            dtype => other.graph.literal(&[], &[self]).cast(dtype),
        }
    }
}

impl<'g> Operand<'g> for i64 {
    fn beside(self, other: Wire<'g>) -> Wire<'g> {
        other.graph.integer(self).cast(other.dtype)
    }
}

impl<'g> Wire<'g> {
    /// An op on this wire and then the others, whose result has this one's element type.
    pub fn with(self, op: &str, others: &[Wire<'g>], attributes: &[Attribute]) -> Wire<'g> {
        self.graph.node(op, &[&[self], others].concat(), attributes, 1)[0]
    }

    pub fn unary(self, op: &str) -> Wire<'g> {
        self.with(op, &[], &[])
    }

    pub fn binary(self, op: &str, other: impl Operand<'g>) -> Wire<'g> {
        self.with(op, &[other.beside(self)], &[])
    }

    /// Corrects the element type, after an op whose result has another than its first input.
    pub fn typed(self, dtype: DType) -> Wire<'g> {
        Wire { dtype, ..self }
    }

    pub fn like(self, number: f64) -> Wire<'g> {
        number.beside(self)
    }

    pub fn cast(self, dtype: DType) -> Wire<'g> {
        if dtype == self.dtype {
            return self;
        }
        self.with("Cast", &[], &[int("to", data_type(dtype).into())]).typed(dtype)
    }

    /// Bools as integers, for the ops that take only numbers.
    pub fn numeric(self) -> Wire<'g> {
        self.cast(self.dtype.computed_as())
    }

    pub fn is(self, comparison: &str, other: impl Operand<'g>) -> Wire<'g> {
        self.binary(comparison, other).typed(DType::Bool)
    }

    pub fn is_nan(self) -> Wire<'g> {
        self.unary("IsNaN").typed(DType::Bool)
    }

    /// This where the condition holds, and `other` elsewhere.
    pub fn when(self, condition: Wire<'g>, other: impl Operand<'g>) -> Wire<'g> {
        let chosen = [self.numeric(), other.beside(self).numeric()];
        condition.with("Where", &chosen, &[]).typed(chosen[0].dtype).cast(self.dtype)
    }

    /// `other` where the condition holds, and this elsewhere.
    pub fn unless(self, condition: Wire<'g>, other: impl Operand<'g>) -> Wire<'g> {
        other.beside(self).when(condition, self)
    }

    pub fn unsqueeze(self, axis: i64) -> Wire<'g> {
        self.binary("Unsqueeze", self.graph.integers(&[axis]))
    }

    pub fn squeeze(self, axis: i64) -> Wire<'g> {
        self.binary("Squeeze", self.graph.integers(&[axis]))
    }

    pub fn permute(self, axes: impl IntoIterator<Item = usize>) -> Wire<'g> {
        self.with("Transpose", &[], &[ints("perm", axes)])
    }

    /// Swaps the last two of `rank` axes.
    pub fn transposed(self, rank: usize) -> Wire<'g> {
        self.permute((0..rank - 2).chain([rank - 1, rank - 2]))
    }

    pub fn take(self, axis: i64, indices: Wire<'g>) -> Wire<'g> {
        self.with("Gather", &[indices], &[int("axis", axis)])
    }

    pub fn reduce(self, op: &str, axes: &[i64], keepdim: bool) -> Wire<'g> {
        self.with(op, &[self.graph.integers(axes)], &[int("keepdims", keepdim.into())])
    }

    pub fn concat(parts: &[Wire<'g>], axis: i64) -> Wire<'g> {
        if let [only] = parts { *only } else { parts[0].with("Concat", &parts[1..], &[int("axis", axis)]) }
    }

    /// The size of an axis, as a scalar.
    pub fn size(self, axis: usize) -> Wire<'g> {
        self.unary("Shape").typed(DType::I64).take(0, self.graph.integer(axis as i64))
    }

    /// The numbers from 0 up to this scalar.
    pub fn positions(self) -> Wire<'g> {
        self.like(0.0).with("Range", &[self, self.like(1.0)], &[])
    }
}

macro_rules! operators {
    ($($op:ident $method:ident)*) => {$(
        impl<'g, T: Operand<'g>> $op<T> for Wire<'g> {
            type Output = Wire<'g>;
            fn $method(self, other: T) -> Wire<'g> {
                self.binary(stringify!($op), other)
            }
        }
    )*};
}
operators!(Add add Sub sub Mul mul Div div);

impl<'g> Neg for Wire<'g> {
    type Output = Wire<'g>;
    fn neg(self) -> Wire<'g> {
        self.unary("Neg")
    }
}
