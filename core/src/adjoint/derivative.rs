//! The linear map that a forward sweep leaves behind.

use super::{Adjoint, Flows, Leaf};
use crate::graph::Wanted;
use std::marker::PhantomData;

/// A tuple with the adjoint of each argument.
pub trait Inputs: Adjoint {
    /// The same tuple, of mutable references.
    type Places<'a>;
    fn places(&mut self) -> Self::Places<'_>;
    fn shortened<'short, 'long: 'short>(places: Self::Places<'long>) -> Self::Places<'short>;
    fn add_to(self, places: Self::Places<'_>);
    fn copied(places: Self::Places<'_>) -> Self;
    /// Visits the leaves of each place, with its number, after widening it to the same argument of `zeros`.
    fn each_leaf(places: &mut Self::Places<'_>, zeros: &Self, visit: &mut dyn FnMut(usize, Leaf<'_>));
}

/// The derivative of one call, at the values that it had. It can be applied any number of times.
pub trait Derivative {
    type In: Inputs;
    type Out: Adjoint;

    /// Reverse mode: adds each wanted input's gradient to its place.
    fn pull(&self, cotangent: Self::Out, inputs: <Self::In as Inputs>::Places<'_>, wanted: Wanted);

    /// Forward mode: the output's tangent. It leaves the inputs' tangents as they are.
    fn push(&self, inputs: <Self::In as Inputs>::Places<'_>) -> Self::Out;

    #[inline(always)]
    fn zero(&self) -> Self::Out {
        Adjoint::lazy_zero()
    }
}

/// A tuple of places that can stand in for the inputs `In`.
#[diagnostic::on_unimplemented(
    message = "this passes a value that has a gradient where a constant is expected",
    label = "its gradient would be lost",
    note = "write `constant!(..)` around it, or remove `#[constant]` from the parameter",
    note = "a `&mut` parameter is a constant too; take the value and return the new one"
)]
pub trait Lend<In: Inputs> {
    fn lend<R>(self, body: impl FnOnce(In::Places<'_>) -> R) -> R;
}

macro_rules! inputs {
    ($($T:ident $i:tt)*) => {
        impl<$($T: Adjoint),*> Inputs for ($($T,)*) {
            type Places<'a> = ($(&'a mut $T,)*);
            #[inline(always)]
            fn places(&mut self) -> Self::Places<'_> { ($(&mut self.$i,)*) }
            #[inline(always)]
            fn shortened<'short, 'long: 'short>(places: Self::Places<'long>) -> Self::Places<'short> { places }
            #[inline(always)]
            fn add_to(self, places: Self::Places<'_>) { $(places.$i.gain(self.$i);)* }
            fn copied(places: Self::Places<'_>) -> Self { ($(places.$i.clone(),)*) }
            fn each_leaf(places: &mut Self::Places<'_>, zeros: &Self, visit: &mut dyn FnMut(usize, Leaf<'_>)) {
                $(places.$i.widen_to(&zeros.$i);
                places.$i.leaves(&mut |leaf| visit($i, leaf));)*
            }
        }
    };
}
for_each_tuple!(inputs);

macro_rules! lend {
    ([$($T:ident $P:ident $i:tt)*] $($next:ident $next_place:ident $next_index:tt $($rest:tt)*)?) => {
        #[diagnostic::do_not_recommend]
        impl<$($T: Adjoint, $P: Flows<$T>),*> Lend<($($T,)*)> for ($(&mut $P,)*) {
            #[inline(always)]
            fn lend<R>(self, body: impl FnOnce(<($($T,)*) as Inputs>::Places<'_>) -> R) -> R {
                let mut stand_ins = ($(None::<$T>,)*);
                let result = body(($(self.$i.lend(&mut stand_ins.$i),)*));
                $(self.$i.settle(stand_ins.$i);)*
                result
            }
        }
        lend!(@next [$($T $P $i)*] $($next $next_place $next_index $($rest)*)?);
    };
    (@next $done:tt) => {};
    (@next [$($done:tt)*] $T:ident $P:ident $i:tt $($rest:tt)*) => { lend!([$($done)* $T $P $i] $($rest)*); };
}
lend!([T0 P0 0] T1 P1 1 T2 P2 2 T3 P3 3 T4 P4 4 T5 P5 5 T6 P6 6 T7 P7 7 T8 P8 8 T9 P9 9 T10 P10 10 T11 P11 11);

/// Runs a step. One on numbers is inlined, and one on tensors is not: it would gain nothing, and a long function would
/// take minutes to optimise.
#[inline(always)]
fn step<Out>(body: impl FnOnce()) {
    #[inline(never)]
    fn out_of_line(body: impl FnOnce()) {
        body()
    }
    if const { std::mem::needs_drop::<Out>() } { out_of_line(body) } else { body() }
}

/// One step of a backward sweep. It empties `output`. `sources` are the arguments that each input depends on.
#[inline(always)]
pub fn pull<D: Derivative, const N: usize>(
    derivative: &D,
    output: &mut D::Out,
    inputs: impl Lend<D::In>,
    wanted: Wanted,
    sources: [u64; N],
) {
    let wanted = wanted.through(sources);
    step::<D::Out>(
        #[inline(always)]
        move || {
            inputs.lend(
                #[inline(always)]
                |inputs| derivative.pull(super::take(output), inputs, wanted),
            )
        },
    )
}

/// One step of a tangent sweep.
#[inline(always)]
pub fn push<D: Derivative>(derivative: &D, output: &mut D::Out, inputs: impl Lend<D::In>) {
    step::<D::Out>(
        #[inline(always)]
        move || {
            *output = inputs.lend(
                #[inline(always)]
                |inputs| derivative.push(inputs),
            )
        },
    )
}

/// The derivative of a function that returns its argument, perhaps as another type.
pub struct Same<A>(PhantomData<fn() -> A>);

impl<A> Default for Same<A> {
    fn default() -> Self {
        Same(PhantomData)
    }
}

impl<A: Adjoint> Derivative for Same<A> {
    type In = (A,);
    type Out = A;
    #[inline(always)]
    fn pull(&self, cotangent: A, (input,): (&mut A,), _: Wanted) {
        input.gain(cotangent);
    }
    #[inline(always)]
    fn push(&self, (input,): (&mut A,)) -> A {
        input.clone()
    }
}

/// Which way a derivative is to be applied.
pub enum Sweep<'a, In: Inputs, Out> {
    Backward(Out, In::Places<'a>, Wanted),
    /// The tangent goes to the second field.
    Tangent(In::Places<'a>, &'a mut Out),
}

/// The derivative of an annotated function: a closure that holds what the forward sweep saved, and runs either of the
/// others. With one closure for each, the record would stand in the type three times, and thrice that in a caller's.
#[inline(always)]
pub fn derived<In: Inputs, Out: Adjoint, F: Fn(Sweep<'_, In, Out>)>(sweeps: F) -> Derived<In, Out, F> {
    Derived(sweeps, PhantomData)
}

pub struct Derived<In, Out, F>(F, PhantomData<fn(Out) -> In>);

impl<In: Inputs, Out: Adjoint, F: Fn(Sweep<'_, In, Out>)> Derivative for Derived<In, Out, F> {
    type In = In;
    type Out = Out;
    #[inline(always)]
    fn pull(&self, cotangent: Out, inputs: In::Places<'_>, wanted: Wanted) {
        if wanted != Wanted::NONE {
            (self.0)(Sweep::Backward(cotangent, inputs, wanted))
        }
    }
    #[inline(always)]
    fn push(&self, inputs: In::Places<'_>) -> Out {
        let mut tangent = Out::lazy_zero();
        (self.0)(Sweep::Tangent(In::shortened(inputs), &mut tangent));
        tangent
    }
}

/// Calls a sweep as a function of its own, which the optimiser may leave out of line.
#[inline(always)]
pub fn run_sweep(sweep: impl FnOnce()) {
    sweep()
}
