//! Second derivatives of scalar code, by running its gradient on dual numbers.

use crate::number::{Dual, Real};

/// A value made of the number `R`, which can be made of `Dual<R>` instead.
#[diagnostic::on_unimplemented(
    message = "cannot take a second derivative through `{Self}`",
    note = "`hessian` and `hvp` take numbers, and arrays, slices, vectors and tuples of them",
    note = "for another type, build it from `Dual` numbers and call `grad`"
)]
pub trait Lift<R> {
    /// The same value in owned form, which is also the type of its tangent.
    type Plain;
    type Lifted;
    fn lift(&self, tangent: Option<&Self::Plain>) -> Self::Lifted;
    fn tangent(lifted: Self::Lifted) -> Self::Plain;
}

#[diagnostic::do_not_recommend]
impl<R: Real> Lift<R> for R {
    type Plain = R;
    type Lifted = Dual<R>;
    fn lift(&self, tangent: Option<&R>) -> Dual<R> {
        Dual::new(*self, tangent.copied().unwrap_or_default())
    }
    fn tangent(lifted: Dual<R>) -> R {
        lifted.tangent
    }
}

#[diagnostic::do_not_recommend]
impl<R: Real, T: Lift<R>, const N: usize> Lift<R> for [T; N] {
    type Plain = [T::Plain; N];
    type Lifted = [T::Lifted; N];
    fn lift(&self, tangent: Option<&Self::Plain>) -> Self::Lifted {
        std::array::from_fn(|i| self[i].lift(tangent.map(|tangent| &tangent[i])))
    }
    fn tangent(lifted: Self::Lifted) -> Self::Plain {
        lifted.map(T::tangent)
    }
}

macro_rules! sequence {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<R: Real, T: Lift<R>> Lift<R> for $ty {
            type Plain = Vec<T::Plain>;
            type Lifted = Vec<T::Lifted>;
            #[track_caller]
            fn lift(&self, tangent: Option<&Self::Plain>) -> Self::Lifted {
                let (own, given) = (self.len(), tangent.map_or(self.len(), Vec::len));
                assert!(own == given, "the argument has {own} entries, but its tangent has {given}");
                self.iter().enumerate().map(|(i, item)| item.lift(tangent.map(|tangent| &tangent[i]))).collect()
            }
            fn tangent(lifted: Self::Lifted) -> Self::Plain {
                lifted.into_iter().map(T::tangent).collect()
            }
        }
    )*};
}
sequence!([T], Vec<T>);

macro_rules! tuple {
    ($($T:ident $i:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<R: Real, $($T: Lift<R>),*> Lift<R> for ($($T,)*) {
            type Plain = ($($T::Plain,)*);
            type Lifted = ($($T::Lifted,)*);
            fn lift(&self, tangent: Option<&Self::Plain>) -> Self::Lifted {
                ($(self.$i.lift(tangent.map(|tangent| &tangent.$i)),)*)
            }
            fn tangent(lifted: Self::Lifted) -> Self::Plain { ($($T::tangent(lifted.$i),)*) }
        }
    };
}
for_each_tuple!(tuple);
