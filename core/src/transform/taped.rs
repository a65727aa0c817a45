//! Eager code as one step of derived code.

use super::arguments::{Arguments, Output, map_tensors};
use crate::adjoint::{Adjoint, Derivative, Inert, Inputs, Leaf, Rebuilder, gather, scatter};
use crate::graph::{Parts, Recording, Wanted};

/// Calls unannotated tensor code from a `#[differentiable]` body, by recording it on a tape of its own.
///
/// That serves recursion, `dyn` layers and a nested `f::grad`. Every value that has a gradient must be among the
/// arguments, which are `&x` or a tuple of references. Anywhere else, this just calls the function.
///
/// ```
/// # use shapegrad::{on_tape, prelude::*};
/// fn halve(x: &Scalar, times: u32) -> Scalar {
///     if times == 0 { x.clone() } else { halve(x, times - 1) / 2.0 }
/// }
///
/// #[differentiable]
/// fn f(x: &Scalar) -> Scalar {
///     on_tape(|x| halve(x, 3), x).square()
/// }
///
/// assert_eq!(f::grad(&Tensor::new(32.0)).item(), 1.0);
/// ```
pub fn on_tape<A: Arguments, R: Output>(function: impl FnOnce(A::Lent<'_>) -> R, arguments: A) -> R {
    function(A::lend(&arguments.to_own()))
}

#[doc(hidden)]
#[allow(non_camel_case_types)]
pub enum on_tape {}

impl on_tape {
    pub const WEIGHT: usize = 1;

    #[allow(missing_docs, clippy::type_complexity)]
    pub fn derivative<A: Arguments, R: Output>(
        function: impl FnOnce(A::Lent<'_>) -> R,
        arguments: A,
    ) -> (R, Taped<(Inert, A::Adjoint), R::Adjoint>) {
        taped((Inert, arguments.blank()), |with| function(A::lend(&arguments.own(with))))
    }
}

/// The derivative of eager code.
pub struct Taped<In, Out>(Box<(Recording, In, Out)>);

/// Records `run`, which copies each argument with the rebuilder, in order. `blanks` are those of the arguments.
pub fn taped<In: Inputs, R: Output>(
    blanks: In,
    run: impl FnOnce(&mut Rebuilder<'_>) -> R,
) -> (R, Taped<In, R::Adjoint>) {
    let mut recording = Recording::new();
    let output = run(&mut Rebuilder::new(&mut |input| recording.track(input)));
    let output = map_tensors(&output, |tensor| recording.release(tensor));
    let derivative = Taped(Box::new((recording, blanks, output.blank())));
    (output, derivative)
}

impl<In: Inputs, Out: Adjoint> Derivative for Taped<In, Out> {
    type In = In;
    type Out = Out;

    fn pull(&self, mut cotangent: Out, mut inputs: In::Places<'_>, wanted: Wanted) {
        let (recording, blanks, output) = &*self.0;
        let mut flags = Vec::new();
        In::each_leaf(&mut inputs, blanks, &mut |argument, leaf| {
            flags.push(wanted.has(argument) && matches!(leaf, Leaf::Tensor(slot) if !slot.is_frozen()));
        });
        cotangent.widen_to(output);
        let mut gradients = recording.pull(gather(&mut cotangent), Wanted::from_flags(flags)).into_iter();
        In::each_leaf(&mut inputs, blanks, &mut |_, leaf| {
            if let Leaf::Tensor(slot) = leaf {
                slot.gain(gradients.next().flatten().into());
            }
        });
    }

    fn push(&self, mut inputs: In::Places<'_>) -> Out {
        let (recording, blanks, output) = &*self.0;
        let mut tangents = Parts::new();
        In::each_leaf(&mut inputs, blanks, &mut |_, leaf| {
            if let Leaf::Tensor(slot) = leaf {
                tangents.push(slot.sum().cloned());
            }
        });
        let mut tangent = output.clone();
        scatter(&mut tangent, recording.push(&tangents));
        tangent
    }
}
