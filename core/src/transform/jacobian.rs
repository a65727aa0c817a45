//! Jacobians, and the outer level of a second derivative.

use super::derived::fitted;
use crate::Tensor;
use crate::adjoint::{Adjoint, Gradient, Leaf, Rebuilder, Slot, gather, scatter};
use crate::device::{Dims, Float};
use crate::graph::{AnyTensor, Level, Recording, Wanted};
use crate::number::Real;
use crate::rules;
use crate::shape::{Append, Shape};

/// A result that has a Jacobian: the same structure, with a gradient `G` in place of each number.
#[diagnostic::on_unimplemented(
    message = "cannot lay out the Jacobian of `{Self}` with respect to `{G}`",
    note = "the result can be floats, tensors, or arrays, vectors and tuples of them; a tensor needs tensor arguments"
)]
pub trait Rows<G> {
    type Jacobian;
    /// Takes one row for each element, in order. `zero` is a row of zeros.
    fn arrange(&self, rows: &mut dyn Iterator<Item = G>, zero: &dyn Fn() -> G) -> Self::Jacobian;
}

#[diagnostic::do_not_recommend]
impl<R: Real, G> Rows<G> for R {
    type Jacobian = G;
    fn arrange(&self, rows: &mut dyn Iterator<Item = G>, zero: &dyn Fn() -> G) -> G {
        // A dual number has a row for each of its parts, and that of its value comes first.
        let (row, mut parts) = (rows.next(), 0);
        self.blank().leaves(&mut |_| parts += 1);
        rows.take(parts - 1).for_each(drop);
        row.unwrap_or_else(zero)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Rows<G>, G, const N: usize> Rows<G> for [T; N] {
    type Jacobian = [T::Jacobian; N];
    fn arrange(&self, rows: &mut dyn Iterator<Item = G>, zero: &dyn Fn() -> G) -> Self::Jacobian {
        self.each_ref().map(|item| item.arrange(rows, zero))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Rows<G>, G> Rows<G> for Vec<T> {
    type Jacobian = Vec<T::Jacobian>;
    fn arrange(&self, rows: &mut dyn Iterator<Item = G>, zero: &dyn Fn() -> G) -> Self::Jacobian {
        self.iter().map(|item| item.arrange(rows, zero)).collect()
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape, E: Float, G: Stack<S>> Rows<G> for Tensor<S, E> {
    type Jacobian = G::Stacked;
    fn arrange(&self, rows: &mut dyn Iterator<Item = G>, zero: &dyn Fn() -> G) -> G::Stacked {
        let mut own: Vec<G> = rows.take(self.numel()).collect();
        // An empty result has no row to take the argument's sizes from.
        own.extend(own.is_empty().then(zero));
        G::stack(&own.iter().collect::<Vec<_>>(), self.raw.dims())
    }
}

/// Gradients that can be stacked under the axes `S` of a result.
pub trait Stack<S> {
    type Stacked;
    fn stack(rows: &[&Self], leading: &Dims) -> Self::Stacked;
}

impl<S: Append<R>, R: Shape, E: Float> Stack<S> for Tensor<R, E> {
    type Stacked = Tensor<S::Out, E>;
    fn stack(rows: &[&Self], leading: &Dims) -> Self::Stacked {
        let stacked = rules::stack(&rows.iter().map(|row| &row.raw).collect::<Vec<_>>(), 0).run();
        let dims: Dims = leading.iter().chain(rows[0].raw.sizes()).copied().collect();
        Tensor::from_raw(stacked.narrow(0, 0, leading.count()).reshape(dims))
    }
}

macro_rules! tuple {
    ($($T:ident $i:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<G, $($T: Rows<G>),*> Rows<G> for ($($T,)*) {
            type Jacobian = ($($T::Jacobian,)*);
            fn arrange(&self, rows: &mut dyn Iterator<Item = G>, zero: &dyn Fn() -> G) -> Self::Jacobian {
                ($(self.$i.arrange(rows, zero),)*)
            }
        }
        impl<S, $($T: Stack<S>),*> Stack<S> for ($($T,)*) {
            type Stacked = ($($T::Stacked,)*);
            fn stack(rows: &[&Self], leading: &Dims) -> Self::Stacked {
                ($($T::stack(&rows.iter().map(|row| &row.$i).collect::<Vec<_>>(), leading),)*)
            }
        }
    };
}
for_each_tuple!(tuple);

/// `blank` with a 1 at one element, counted through its leaves, or `None` past the last.
pub(super) fn basis<A: Adjoint>(blank: &A, element: usize) -> Option<A> {
    let (mut unit, mut passed) = (blank.clone(), 0);
    unit.leaves(&mut |leaf| match leaf {
        Leaf::Number(number) => {
            *number = if passed == element { 1.0 } else { 0.0 };
            passed += 1;
        }
        Leaf::Tensor(slot) => {
            let Some(like) = slot.primal().cloned() else { return };
            if (passed..passed + like.numel()).contains(&element) {
                *slot = Some(like.table_beside("jacobian", *like.dims(), |i| passed + i == element).cast(like.dtype()))
                    .into();
            }
            passed += like.numel();
        }
    });
    (element < passed).then_some(unit)
}

/// The Jacobian of `value`, from one call of `row` for each of its elements.
pub fn rows_of<R: Rows<G>, G, A: Adjoint>(value: &R, blank: A, row: impl Fn(A) -> G) -> R::Jacobian {
    value.arrange(&mut (0..).map_while(|element| basis(&blank, element)).map(&row), &|| row(blank.clone()))
}

/// The Jacobian of a gradient. `gradient` copies the arguments, whose blank is `blank`, with the rebuilder.
pub fn reverse_over<G: Gradient + Rows<G>>(
    blank: G::Adjoint,
    gradient: impl FnOnce(&mut Rebuilder<'_>) -> G,
) -> G::Jacobian {
    let mut recording = Recording::new();
    let gradient = gradient(&mut Rebuilder::new(&mut |input| recording.track(input)));
    gradient.clone().into_adjoint().leaves(&mut |leaf| {
        if let Leaf::Tensor(slot) = leaf {
            recording.release(&slot.clone().into_gradient());
        }
    });
    rows_of(&gradient, blank.clone(), |mut cotangent| {
        let mut row = blank.clone();
        scatter(&mut row, recording.pull(gather(&mut cotangent), Wanted::ALL));
        G::from_adjoint(row)
    })
}

/// Runs `body` at a new forward level. It copies the arguments with the rebuilder, which gives them their tangents.
#[track_caller]
pub(super) fn forward_level<A: Adjoint, R>(
    blank: A,
    tangent: A,
    body: impl FnOnce(&mut Rebuilder<'_>) -> R,
) -> (R, Level) {
    let (level, mut tangents) = (Level::fresh(), gather(&mut fitted(&blank, tangent, "tangent")).into_iter());
    let mut lift = |input: &AnyTensor| match tangents.next().flatten().filter(|_| input.dtype().is_float()) {
        Some(tangent) => input.with_tangent(level, tangent),
        None => input.clone(),
    };
    (body(&mut Rebuilder::new(&mut lift)), level)
}

/// The rate of change of a gradient as the arguments move along `vector`.
#[track_caller]
pub fn forward_over<G: Gradient>(blank: G::Adjoint, vector: &G, gradient: impl FnOnce(&mut Rebuilder<'_>) -> G) -> G {
    let (gradient, level) = forward_level(blank, vector.clone().into_adjoint(), gradient);
    let mut product = gradient.into_adjoint();
    product.leaves(&mut |leaf| {
        if let Leaf::Tensor(slot) = leaf {
            let (value, tangent) = std::mem::take(slot).into_gradient().take_tangent(level);
            *slot = tangent.map_or_else(|| Slot::blank(&value), |tangent| Some(tangent).into());
        }
    });
    G::from_adjoint(product)
}
