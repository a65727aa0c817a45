//! Derivatives of closures over eager tensors. They nest to any depth, and with the tape and derived code.

use super::arguments::{Arguments, Output, map_tensors};
use super::derived::Linearization;
use super::jacobian::{Rows, forward_level, forward_over, reverse_over, rows_of};
use super::taped::{Taped, taped};
use crate::adjoint::{Differentiable, Gradient, Rebuild, Seed, Variable, scatter};

/// Records a function of arguments that have been copied already, perhaps by an outer level.
#[allow(clippy::type_complexity)]
pub(super) fn linearize<A: Arguments, R: Output>(
    function: impl FnOnce(A::Lent<'_>) -> R,
    arguments: &A::Owned,
) -> (R, Linearization<Taped<(A::Adjoint,), R::Adjoint>>) {
    let blanks = (arguments.blank(),);
    Linearization::beside_tape(blanks.clone(), || taped(blanks, |with| function(A::lend(&arguments.rebuild(with)))))
}

fn value_and_gradient<A: Arguments, R: Output + Seed>(
    function: impl FnOnce(A::Lent<'_>) -> R,
    arguments: &A::Owned,
) -> (R, A::Gradient) {
    let (value, linearization) = linearize::<A, R>(function, arguments);
    let gradient = Gradient::from_adjoint(linearization.pull_once(value.seed()).0);
    (value, gradient)
}

/// The gradient of a scalar function. `arguments` is `&x`, or a tuple of references such as `(&a, &b)`.
///
/// The result is an ordinary value: if the function uses tracked tensors, it can go into a loss.
///
/// ```
/// # use shapegrad::{grad, prelude::*};
/// let cube = |x: &Scalar<f64>| x.powi(3);
/// let second = grad(|x| grad(cube, x), &Tensor::new(2.0));
/// assert_eq!(second.item(), 12.0);
/// ```
pub fn grad<A: Arguments + Variable, R: Output + Seed>(
    function: impl FnOnce(A::Lent<'_>) -> R,
    arguments: A,
) -> A::Gradient {
    value_and_grad(function, arguments).1
}

/// A scalar function's value, and its [`grad`].
///
/// ```
/// # use shapegrad::{prelude::*, value_and_grad};
/// let (a, b) = (Tensor::new(2.0_f32), Tensor::new(5.0_f32));
/// let (product, (by_a, by_b)) = value_and_grad(|(a, b)| a * b, (&a, &b));
/// assert_eq!([product.item(), by_a.item(), by_b.item()], [10.0, 5.0, 2.0]);
/// ```
pub fn value_and_grad<A: Arguments + Variable, R: Output + Seed>(
    function: impl FnOnce(A::Lent<'_>) -> R,
    arguments: A,
) -> (R, A::Gradient) {
    value_and_gradient::<A, R>(function, &arguments.to_own())
}

/// A function's value, and its pullback, which maps a cotangent of the value to the arguments' gradient.
///
/// The pullback borrows nothing, and can be called any number of times.
///
/// ```
/// # use shapegrad::{prelude::*, vjp};
/// let (squares, pullback) = vjp(|x| x.square(), &Tensor::new([1.0_f32, 3.0]));
/// assert_eq!(squares.to_array(), [1.0, 9.0]);
/// assert_eq!(pullback(&Tensor::new([1.0, 10.0])).to_array(), [2.0, 60.0]);
/// ```
pub fn vjp<A: Arguments + Variable, R: Output, F: FnOnce(A::Lent<'_>) -> R>(
    function: F,
    arguments: A,
) -> (R, impl Fn(&R::Gradient) -> A::Gradient + 'static + use<A, R, F>) {
    let (value, linearization) = linearize::<A, R>(function, &arguments.to_own());
    (value, pullback::<R::Gradient, A::Gradient>(linearization))
}

/// Apart from `vjp`, so that the closure's type does not mention the arguments' borrow.
fn pullback<C: Gradient, G: Gradient>(map: Linearization<Taped<(G::Adjoint,), C::Adjoint>>) -> impl Fn(&C) -> G {
    move |cotangent| G::from_adjoint(map.pull(cotangent.clone().into_adjoint()).0)
}

/// A function's value, and its rate of change as the arguments move along `tangent`. It saves nothing on the way.
///
/// ```
/// # use shapegrad::{jvp, prelude::*};
/// let (x, tangent) = (Tensor::new([1.0_f32, 3.0]), Tensor::new([1.0, 10.0]));
/// let (value, change) = jvp(|x| x.square().sum(), &x, &tangent);
/// assert_eq!((value.item(), change.item()), (10.0, 62.0));
/// ```
///
/// # Panics
/// If the tangent has other lengths or run-time sizes than the arguments.
#[track_caller]
pub fn jvp<A: Arguments + Variable, R: Output>(
    function: impl FnOnce(A::Lent<'_>) -> R,
    arguments: A,
    tangent: &A::Gradient,
) -> (R, R::Gradient) {
    let (output, level) = forward_level(arguments.blank(), tangent.clone().into_adjoint(), |with| {
        function(A::lend(&arguments.own(with)))
    });
    let mut tangents = Vec::new();
    let value = map_tensors(&output, |tensor| {
        let (value, tangent) = tensor.take_tangent(level);
        tangents.push(tangent);
        value
    });
    let mut tangent = value.blank();
    scatter(&mut tangent, tangents);
    (value, Gradient::from_adjoint(tangent))
}

/// The gradient of each element of the result. For tensors, its shape is the result's followed by the argument's.
///
/// ```
/// # use shapegrad::{jacobian, prelude::*};
/// let slopes = jacobian(|x| x.square(), &Tensor::new([1.0_f32, 3.0]));
/// assert_eq!(slopes.to_array(), [[2.0, 0.0], [0.0, 6.0]]);
/// ```
pub fn jacobian<A: Arguments + Variable, R: Output + Rows<A::Gradient>>(
    function: impl FnOnce(A::Lent<'_>) -> R,
    arguments: A,
) -> R::Jacobian {
    let (value, linearization) = linearize::<A, R>(function, &arguments.to_own());
    rows_of(&value, value.blank(), |cotangent| Gradient::from_adjoint(linearization.pull(cotangent).0))
}

/// The second derivatives of a scalar function. For a tensor, its shape is the argument's, twice.
///
/// ```
/// # use shapegrad::{hessian, prelude::*};
/// let curvature = hessian(|x| x.powi(3).sum(), &Tensor::new([1.0_f32, 2.0]));
/// assert_eq!(curvature.to_array(), [[6.0, 0.0], [0.0, 12.0]]);
/// ```
pub fn hessian<A: Arguments + Variable, R: Output + Seed>(
    function: impl FnOnce(A::Lent<'_>) -> R,
    arguments: A,
) -> <A::Gradient as Rows<A::Gradient>>::Jacobian
where
    A::Gradient: Rows<A::Gradient>,
{
    reverse_over(arguments.blank(), |with| value_and_gradient::<A, R>(function, &arguments.own(with)).1)
}

/// The product of a scalar function's Hessian and `vector`, at about twice the cost of a gradient.
///
/// ```
/// # use shapegrad::{hvp, prelude::*};
/// let (x, vector) = (Tensor::new([1.0_f32, 2.0]), Tensor::new([1.0, 10.0]));
/// assert_eq!(hvp(|x| x.powi(3).sum(), &x, &vector).to_array(), [6.0, 120.0]);
/// ```
///
/// # Panics
/// If the vector has other lengths or run-time sizes than the arguments.
#[track_caller]
pub fn hvp<A: Arguments + Variable, R: Output + Seed>(
    function: impl FnOnce(A::Lent<'_>) -> R,
    arguments: A,
    vector: &A::Gradient,
) -> A::Gradient {
    forward_over(arguments.blank(), vector, |with| value_and_gradient::<A, R>(function, &arguments.own(with)).1)
}
