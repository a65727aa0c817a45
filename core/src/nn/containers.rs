//! Arrays, vectors, options, boxes and tuples of modules. Entries are named by their index, as in PyTorch.

use super::visit::{Path, Visit, VisitMut};
use super::{Convert, Converter, Init, Module, Setup};
use crate::Result;

#[diagnostic::do_not_recommend]
impl<T: Module> Module for [T] {
    fn visit<'a>(&'a self, path: &Path<'_>, visit: &mut Visit<'a, '_>) {
        self.iter().enumerate().for_each(|(index, item)| item.visit(&Path::Index(path, index), visit));
    }
    fn visit_mut<'a>(&'a mut self, visit: &mut VisitMut<'a, '_>) {
        self.iter_mut().for_each(|item| item.visit_mut(visit));
    }
}

/// A container that is the module inside it.
macro_rules! through {
    ($([$($generics:tt)*] $ty:ty => $inner:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Module for $ty {
            fn visit<'a>(&'a self, path: &Path<'_>, visit: &mut Visit<'a, '_>) { <$inner>::visit(self, path, visit) }
            fn visit_mut<'a>(&'a mut self, visit: &mut VisitMut<'a, '_>) { <$inner>::visit_mut(self, visit) }
        }
    )*};
}
through!([T: Module] Vec<T> => [T], [T: Module, const N: usize] [T; N] => [T], [T: Module + ?Sized] Box<T> => T);

#[diagnostic::do_not_recommend]
impl<T: Module> Module for Option<T> {
    fn visit<'a>(&'a self, path: &Path<'_>, visit: &mut Visit<'a, '_>) {
        self.iter().for_each(|item| item.visit(path, visit));
    }
    fn visit_mut<'a>(&'a mut self, visit: &mut VisitMut<'a, '_>) {
        self.iter_mut().for_each(|item| item.visit_mut(visit));
    }
}

#[diagnostic::do_not_recommend]
impl<T: Init, const N: usize> Init for [T; N] {
    fn build(setup: &mut Setup<'_>) -> Result<Self> {
        let items = (0..N).map(|_| T::build(setup)).collect::<Result<Vec<T>>>()?;
        Ok(items.try_into().unwrap_or_else(|_| unreachable!("there are N items")))
    }
}

/// An optional layer starts as `Some`.
#[diagnostic::do_not_recommend]
impl<T: Init> Init for Option<T> {
    fn build(setup: &mut Setup<'_>) -> Result<Self> {
        T::build(setup).map(Some)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Init> Init for Box<T> {
    fn build(setup: &mut Setup<'_>) -> Result<Self> {
        T::build(setup).map(Box::new)
    }
}

impl<T: Convert<To>, To, const N: usize> Convert<[To; N]> for [T; N] {
    fn convert_with(&self, converter: &mut Converter) -> [To; N] {
        self.each_ref().map(|item| item.convert_with(converter))
    }
}

impl<T: Convert<To>, To> Convert<Vec<To>> for Vec<T> {
    fn convert_with(&self, converter: &mut Converter) -> Vec<To> {
        self.iter().map(|item| item.convert_with(converter)).collect()
    }
}

impl<T: Convert<To>, To> Convert<Option<To>> for Option<T> {
    fn convert_with(&self, converter: &mut Converter) -> Option<To> {
        self.as_ref().map(|item| item.convert_with(converter))
    }
}

impl<T: Convert<To>, To> Convert<Box<To>> for Box<T> {
    fn convert_with(&self, converter: &mut Converter) -> Box<To> {
        Box::new(T::convert_with(self, converter))
    }
}

macro_rules! tuple {
    ($($T:ident $i:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($T: Module),*> Module for ($($T,)*) {
            fn visit<'a>(&'a self, path: &Path<'_>, visit: &mut Visit<'a, '_>) {
                $(self.$i.visit(&Path::Index(path, $i), visit);)*
            }
            fn visit_mut<'a>(&'a mut self, visit: &mut VisitMut<'a, '_>) { $(self.$i.visit_mut(visit);)* }
        }
        #[diagnostic::do_not_recommend]
        impl<$($T: Init),*> Init for ($($T,)*) {
            fn build(setup: &mut Setup<'_>) -> Result<Self> { Ok(($($T::build(setup)?,)*)) }
        }
    };
}
for_each_tuple!(tuple);

macro_rules! convert_tuples {
    ([$($T:ident $To:ident $i:tt)*] $($rest:tt)*) => {
        impl<$($T: Convert<$To>, $To),*> Convert<($($To,)*)> for ($($T,)*) {
            fn convert_with(&self, converter: &mut Converter) -> ($($To,)*) { ($(self.$i.convert_with(converter),)*) }
        }
        convert_tuples!(@next [$($T $To $i)*] $($rest)*);
    };
    (@next $done:tt) => {};
    (@next [$($done:tt)*] $T:ident $To:ident $i:tt $($rest:tt)*) => {
        convert_tuples!([$($done)* $T $To $i] $($rest)*);
    };
}
convert_tuples!([T0 U0 0] T1 U1 1 T2 U2 2 T3 U3 3 T4 U4 4 T5 U5 5 T6 U6 6 T7 U7 7 T8 U8 8 T9 U9 9 T10 U10 10 T11 U11 11);
