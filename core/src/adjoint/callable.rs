//! Annotated functions as arguments of other annotated functions.

use std::marker::PhantomData;

/// A function's companion, as a value. `D` is the derivative that it returns.
pub struct Annotated<F, D>(F, PhantomData<fn() -> D>);

impl<F, D> Annotated<F, D> {
    #[inline(always)]
    pub fn new(companion: F) -> Self {
        Annotated(companion, PhantomData)
    }
}

impl<F: Clone, D> Clone for Annotated<F, D> {
    fn clone(&self) -> Self {
        Annotated::new(self.0.clone())
    }
}

impl<F: Copy, D> Copy for Annotated<F, D> {}

/// Apart from [`Callable`], so that the derivative's type cannot depend on what the arguments borrow.
#[diagnostic::on_unimplemented(
    message = "this function brings no derivative",
    label = "expected a `#[differentiable]` function",
    note = "in an annotated body, pass such a function by name; elsewhere, pass `annotated!(name)`",
    note = "if no gradient should pass through it, mark the parameter `#[constant]`"
)]
pub trait HasDerivative {
    type Derivative: 'static;
}

#[diagnostic::do_not_recommend]
impl<F, D: 'static> HasDerivative for Annotated<F, D> {
    type Derivative = D;
}

#[diagnostic::do_not_recommend]
impl<F: HasDerivative> HasDerivative for &F {
    type Derivative = F::Derivative;
}

/// What takes the place of `Fn` in a companion's bounds.
#[diagnostic::on_unimplemented(
    message = "this function brings no derivative",
    label = "expected a `#[differentiable]` function that takes `{Arguments}` and returns `{R}`",
    note = "in an annotated body, pass such a function by name; elsewhere, pass `annotated!(name)`",
    note = "if no gradient should pass through it, mark the parameter `#[constant]`"
)]
pub trait Callable<Arguments, R>: HasDerivative {
    fn call(&self, arguments: Arguments) -> (R, Self::Derivative);
}

#[diagnostic::do_not_recommend]
impl<Arguments, R, F: Callable<Arguments, R>> Callable<Arguments, R> for &F {
    #[inline(always)]
    fn call(&self, arguments: Arguments) -> (R, F::Derivative) {
        F::call(self, arguments)
    }
}

macro_rules! callable {
    ($($T:ident $i:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($T,)* R, D: 'static, F: Fn($($T),*) -> (R, D)> Callable<($($T,)*), R> for Annotated<F, D> {
            #[inline(always)]
            fn call(&self, arguments: ($($T,)*)) -> (R, D) {
                (self.0)($(arguments.$i),*)
            }
        }
    };
}
for_each_tuple!(callable);
