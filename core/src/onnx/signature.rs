//! What an exported function takes and returns, and what the file calls each tensor.

use super::program::address;
use super::refused;
use crate::graph::AnyTensor;
use crate::nn::Module;
use crate::shape::{Formula, Shape};
use crate::{Element, Result, Tensor};
use std::collections::{HashMap, HashSet};

/// One input, with what its type says about its axes.
pub struct Example {
    pub(super) tensor: AnyTensor,
    pub(super) axes: &'static [Formula],
}

/// The inputs of an exported function: `&x`, or a tuple or an array of inputs.
#[diagnostic::on_unimplemented(
    message = "expected `&x` or a tuple of references to tensors such as `(&a, &b)`, found `{Self}`",
    note = "the closure then takes the same: `|x|` or `|(a, b)|`"
)]
pub trait Inputs: Sealed {
    /// The same references, to the tensors that the function is traced with.
    type Lent<'a>;
    #[doc(hidden)]
    type Owned: 'static;
    #[doc(hidden)]
    fn list(self, examples: &mut Vec<Example>);
    #[doc(hidden)]
    fn typed(tensors: &mut dyn Iterator<Item = AnyTensor>) -> Self::Owned;
    #[doc(hidden)]
    fn lend(owned: &Self::Owned) -> Self::Lent<'_>;
}

/// What an exported function returns: a tensor, or a tuple, an array, a `Vec` or a `Result` of outputs.
#[diagnostic::on_unimplemented(
    message = "expected a tensor, or a tuple, an array or a `Vec` of tensors, found `{Self}`"
)]
pub trait Outputs: Sealed {
    #[doc(hidden)]
    fn list(self, tensors: &mut Vec<AnyTensor>) -> Result<()>;
}

pub trait Sealed {}

impl<S, E> Sealed for &Tensor<S, E> {}

impl<S: Shape, E: Element> Inputs for &Tensor<S, E> {
    type Lent<'a> = &'a Tensor<S, E>;
    type Owned = Tensor<S, E>;
    fn list(self, examples: &mut Vec<Example>) {
        examples.push(Example { tensor: self.raw.detach(), axes: S::AXES });
    }
    fn typed(tensors: &mut dyn Iterator<Item = AnyTensor>) -> Self::Owned {
        Tensor::from_raw(tensors.next().expect("there is a tensor for each example"))
    }
    fn lend(owned: &Self::Owned) -> Self::Lent<'_> {
        owned
    }
}

impl<T: Inputs, const N: usize> Inputs for [T; N] {
    type Lent<'a> = [T::Lent<'a>; N];
    type Owned = [T::Owned; N];
    fn list(self, examples: &mut Vec<Example>) {
        self.into_iter().for_each(|input| input.list(examples));
    }
    fn typed(tensors: &mut dyn Iterator<Item = AnyTensor>) -> Self::Owned {
        std::array::from_fn(|_| T::typed(tensors))
    }
    fn lend(owned: &Self::Owned) -> Self::Lent<'_> {
        owned.each_ref().map(T::lend)
    }
}

impl<S, E> Sealed for Tensor<S, E> {}

impl<S, E> Outputs for Tensor<S, E> {
    fn list(self, tensors: &mut Vec<AnyTensor>) -> Result<()> {
        self.raw.list(tensors)
    }
}

impl Sealed for AnyTensor {}

impl Outputs for AnyTensor {
    fn list(self, tensors: &mut Vec<AnyTensor>) -> Result<()> {
        tensors.push(self);
        Ok(())
    }
}

macro_rules! collections {
    ($([$($generics:tt)*] $collection:ty, |$all:ident| $items:expr;)*) => {$(
        impl<T, $($generics)*> Sealed for $collection {}

        impl<T: Outputs, $($generics)*> Outputs for $collection {
            fn list(self, tensors: &mut Vec<AnyTensor>) -> Result<()> {
                let $all = self;
                $items.into_iter().try_for_each(|output| output.list(tensors))
            }
        }
    )*};
}
collections! {
    [const N: usize] [T; N], |all| all;
    [] Vec<T>, |all| all;
    [] Result<T>, |all| [all?];
}

macro_rules! tuple {
    ($($T:ident $i:tt)*) => {
        impl<$($T: Inputs),*> Inputs for ($($T,)*) {
            type Lent<'a> = ($($T::Lent<'a>,)*);
            type Owned = ($($T::Owned,)*);
            fn list(self, examples: &mut Vec<Example>) { $(self.$i.list(examples);)* }
            fn typed(tensors: &mut dyn Iterator<Item = AnyTensor>) -> Self::Owned { ($($T::typed(tensors),)*) }
            fn lend(owned: &Self::Owned) -> Self::Lent<'_> { ($($T::lend(&owned.$i),)*) }
        }

        impl<$($T),*> Sealed for ($($T,)*) {}

        impl<$($T: Outputs),*> Outputs for ($($T,)*) {
            fn list(self, tensors: &mut Vec<AnyTensor>) -> Result<()> {
                $(self.$i.list(tensors)?;)*
                Ok(())
            }
        }
    };
}
for_each_tuple!(tuple);

/// The names that the user chose, which are all different.
pub(super) struct Names {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// By the address of each weight's array.
    pub weights: HashMap<usize, String>,
}

impl Names {
    /// `given` and `counts` are those of the inputs and of the outputs.
    pub fn new(given: [&Option<Vec<String>>; 2], counts: [usize; 2], model: Option<&dyn Module>) -> Result<Names> {
        let (inputs, outputs) = (listed("input", given[0], counts[0])?, listed("output", given[1], counts[1])?);
        let weights = model.map(|model| [model.named_parameters(), model.named_buffers()].concat()).unwrap_or_default();
        // A model that is one bare parameter has no name for it.
        let weights = weights.iter().filter(|(name, _)| !name.is_empty());
        let weights = weights.rev().map(|(name, tensor)| (address(tensor.array()), name.clone())).collect();
        let (names, mut seen) = (Names { inputs, outputs, weights }, HashSet::new());
        if let Some(name) = names.all().find(|&name| !seen.insert(name)) {
            return Err(refused(format_args!(
                "two tensors are named `{name}`; choose other `input_names` or `output_names`"
            )));
        }
        Ok(names)
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.inputs.iter().chain(&self.outputs).chain(self.weights.values())
    }
}

fn listed(role: &str, given: &Option<Vec<String>>, count: usize) -> Result<Vec<String>> {
    match given {
        Some(names) if names.len() != count => {
            Err(refused(format_args!("the function has {count} {role}(s), but `{role}_names` lists {}", names.len())))
        }
        Some(names) if names.iter().any(String::is_empty) => Err(refused(format_args!("an {role}'s name is empty"))),
        Some(names) => Ok(names.clone()),
        None if count == 1 => Ok(vec![role.to_owned()]),
        None => Ok((0..count).map(|number| format!("{role}_{number}")).collect()),
    }
}
