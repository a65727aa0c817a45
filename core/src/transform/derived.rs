//! The driver behind an annotated function's `vjp`, `grad`, `jvp` and `jacobian`.

use crate::adjoint::{Adjoint, Derivative, Differentiable, Inputs, Leaf};
use crate::graph::{Level, Wanted, without_tape};

/// A derivative, with the blanks that turn its lazy results into whole gradients.
pub struct Linearization<D: Derivative> {
    derivative: D,
    inputs: D::In,
    output: D::Out,
    wanted: Wanted,
    /// A gradient with respect to parameters is a training step, for which a tape would only be a cost.
    is_off_tape: bool,
}

#[inline(always)]
fn maybe_without_tape<R>(is_off_tape: bool, body: impl FnOnce() -> R) -> R {
    if is_off_tape { without_tape(body) } else { body() }
}

impl<D: Derivative> Linearization<D> {
    /// Runs the forward sweep. `inputs` holds the blank of each wanted argument, and a zero for the others.
    #[inline(always)]
    pub fn new<R>(mut inputs: D::In, wanted: Wanted, forward: impl FnOnce() -> (R, D)) -> (R, Self)
    where
        R: Differentiable<Adjoint = D::Out>,
    {
        let mut is_off_tape = false;
        inputs.leaves(&mut |leaf| {
            if let Leaf::Tensor(slot) = leaf {
                is_off_tape |=
                    slot.primal().and_then(|primal| primal.node(Level::TAPE)).is_some_and(|node| node.is_parameter());
            }
        });
        let (value, derivative) = maybe_without_tape(is_off_tape, forward);
        let linearization = Linearization { derivative, inputs, output: value.blank(), wanted, is_off_tape };
        (value, linearization)
    }

    /// The same for every argument, with the eager tape left on, so that the gradient can stand inside a loss.
    pub(super) fn beside_tape<R>(inputs: D::In, forward: impl FnOnce() -> (R, D)) -> (R, Self)
    where
        R: Differentiable<Adjoint = D::Out>,
    {
        let (value, derivative) = forward();
        let output = value.blank();
        (value, Linearization { derivative, inputs, output, wanted: Wanted::ALL, is_off_tape: false })
    }

    /// The adjoint of each argument.
    #[inline(always)]
    #[track_caller]
    pub fn pull(&self, cotangent: D::Out) -> D::In {
        self.pull_into(self.inputs.clone(), cotangent)
    }

    /// As [`pull`](Self::pull), for the last time.
    #[inline(always)]
    #[track_caller]
    pub fn pull_once(mut self, cotangent: D::Out) -> D::In {
        let inputs = std::mem::replace(&mut self.inputs, Adjoint::lazy_zero());
        self.pull_into(inputs, cotangent)
    }

    #[inline(always)]
    #[track_caller]
    fn pull_into(&self, mut inputs: D::In, cotangent: D::Out) -> D::In {
        let cotangent = fitted(&self.output, cotangent, "cotangent");
        maybe_without_tape(self.is_off_tape, || self.derivative.pull(cotangent, inputs.places(), self.wanted));
        if self.is_off_tape && Level::TAPE.is_live() {
            inputs.leaves(&mut |leaf| {
                if let Leaf::Tensor(slot) = leaf {
                    slot.sum_mut().into_iter().for_each(|gradient| gradient.mark_off_tape());
                }
            });
        }
        inputs
    }

    /// The output's tangent, from the tangent of each argument.
    #[inline(always)]
    #[track_caller]
    pub fn push(&self, tangents: D::In) -> D::Out {
        let (mut tangents, mut tangent) = (fitted(&self.inputs, tangents, "tangent"), self.output.clone());
        tangent.gain(maybe_without_tape(self.is_off_tape, || self.derivative.push(tangents.places())));
        tangent
    }
}

/// Checks that what a user gave has the lengths and shapes of the value that it belongs to.
#[inline(always)]
#[track_caller]
pub(super) fn fitted<A: Adjoint>(blank: &A, mut given: A, what: &str) -> A {
    fn count(adjoint: &mut impl Adjoint) -> usize {
        let mut count = 0;
        adjoint.leaves(&mut |_| count += 1);
        count
    }
    let mut fitted = blank.clone();
    let (expected, found) = (count(&mut fitted), count(&mut given));
    fitted.gain(given);
    assert!(
        found == expected && count(&mut fitted) == expected,
        "the {what} holds {found} tensors and numbers, and its value {expected}; their lengths must be the same"
    );
    fitted
}
