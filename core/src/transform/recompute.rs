//! Trading time for memory.

use super::arguments::{Arguments, Output, map_tensors};
use super::closures::linearize;
use super::rule::{is_followed, with_rule};
use super::taped::{Taped, taped};
use crate::adjoint::{Gradient, Inert, Rebuild};
use crate::graph::{AnyTensor, replay};

/// Calls a function without saving anything that it computes, and calls it again during the backward pass.
///
/// It works on the tape and in a `#[differentiable]` body. Every value that has a gradient must be among the
/// arguments, which are `&x` or a tuple of references: `checkpoint(|(block, x)| block.forward(x), (block, &x))`.
/// Dropout layers draw the same masks both times, and running statistics are updated once. That holds for layers
/// that run on the calling thread, and not for those in threads that the function starts.
///
/// ```
/// # use shapegrad::{checkpoint, prelude::*};
/// let (layer, x) = (Linear::<3, 3>::init(&mut Rng::new(0)), Tensor::<shape![8, 3]>::ones());
/// checkpoint(|(layer, x)| layer.forward(x).tanh(), (&layer, &x)).sum().backward();
/// assert!(layer.weight.grad().is_some());
/// ```
///
/// # Panics
/// If the function uses a tracked tensor that is not among its arguments.
#[track_caller]
pub fn checkpoint<A, R>(function: impl Fn(A::Lent<'_>) -> R + Send + Sync + 'static, arguments: A) -> R
where
    A: Arguments<Owned: Send + Sync>,
    R: Output + Send + Sync + 'static,
{
    recomputed::<A, R>(function, arguments.to_own())
}

#[track_caller]
fn recomputed<A, R>(function: impl Fn(A::Lent<'_>) -> R + Send + Sync + 'static, arguments: A::Owned) -> R
where
    A: Arguments<Owned: Send + Sync>,
    R: Output + Send + Sync + 'static,
{
    let constants = map_tensors(&arguments, AnyTensor::detach);
    let (output, draws) = replay::note(|| function(A::lend(&constants)));
    assert!(
        !is_followed(output.blank()),
        "checkpoint: the function uses a tracked tensor that is not among its arguments, and its gradient would be lost"
    );
    let rule = Box::new(move |arguments: &A::Owned, cotangent: R::Gradient| {
        let (_, linearization) = replay::replay(&draws, || linearize::<A, R>(&function, arguments));
        Gradient::from_adjoint(linearization.pull_once(cotangent.into_adjoint()).0)
    });
    attach_boxed(arguments, output, rule)
}

type Recompute<A, R> =
    Box<dyn Fn(&A, <R as crate::Differentiable>::Gradient) -> <A as crate::Differentiable>::Gradient + Send + Sync>;

/// Apart from `recomputed`, so that the rule's type does not mention the arguments' borrow.
#[track_caller]
fn attach_boxed<A, R>(arguments: A, output: R, rule: Recompute<A, R>) -> R
where
    A: Rebuild<Owned = A> + Send + Sync + 'static,
    R: Rebuild<Owned = R> + Send + Sync + 'static,
{
    with_rule("checkpoint", arguments, output, move |arguments, _, cotangent| rule(arguments, cotangent))
}

#[doc(hidden)]
#[allow(non_camel_case_types)]
pub enum checkpoint {}

impl checkpoint {
    pub const WEIGHT: usize = 1;

    #[allow(missing_docs, clippy::type_complexity)]
    pub fn derivative<A, R>(
        function: impl Fn(A::Lent<'_>) -> R + Send + Sync + 'static,
        arguments: A,
    ) -> (R, Taped<(Inert, A::Adjoint), R::Adjoint>)
    where
        A: Arguments<Owned: Send + Sync>,
        R: Output + Send + Sync + 'static,
    {
        taped((Inert, arguments.blank()), |with| recomputed::<A, R>(function, arguments.own(with)))
    }
}
