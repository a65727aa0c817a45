//! What a primitive states, and what is kept of one call to differentiate it later.

use super::{AnyTensor, Form, Origin, Recording, nan};
use crate::Result;
use crate::device::{Array, Device};
use crate::few::CollectFew;
use smallvec::SmallVec;
use std::borrow::Borrow;
use std::sync::Arc;

/// The inputs of one call.
pub(crate) type Inputs = SmallVec<[AnyTensor; 3]>;
/// A gradient or a tangent for each input. `None` is a zero that was never made.
pub(crate) type Parts = SmallVec<[Option<AnyTensor>; 3]>;

/// `part` of each input. A few are written straight to their place, as moving a list that was just filled stalls a CPU.
#[inline(always)]
pub(crate) fn parts(count: usize, mut part: impl FnMut(usize) -> Option<AnyTensor>) -> Parts {
    match count {
        1 => Parts::from_buf_and_len([part(0), None, None], 1),
        2 | 3 => Parts::from_buf_and_len([part(0), part(1), if count == 3 { part(2) } else { None }], count),
        _ => (0..count).map(part).collect_few(),
    }
}

/// The set of inputs whose gradients someone asked for. Inputs past the 63rd share the last bit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wanted(pub u64);

impl Wanted {
    /// Every input.
    pub const ALL: Wanted = Wanted(u64::MAX);
    /// No input.
    pub const NONE: Wanted = Wanted(0);

    #[inline(always)]
    pub(crate) fn has(self, input: usize) -> bool {
        self.0 >> input.min(63) & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn from_flags(flags: impl IntoIterator<Item = bool>) -> Wanted {
        flags.into_iter().enumerate().fold(Wanted::NONE, |wanted, (input, flag)| wanted.with(input, flag))
    }

    /// These inputs, and one more if `flag` is set.
    #[inline(always)]
    pub(crate) fn with(self, input: usize, flag: bool) -> Wanted {
        Wanted(self.0 | u64::from(flag) << input.min(63))
    }

    /// Which inputs of a step are wanted, given the arguments of the function that each depends on.
    #[inline(always)]
    pub fn through<const N: usize>(self, sources: [u64; N]) -> Wanted {
        Wanted::from_flags(sources.map(|arguments| self.0 & arguments != 0))
    }

    /// The gradient of each of `count` inputs, made only if it is wanted.
    #[inline]
    pub(crate) fn each(self, count: usize, mut gradient: impl FnMut(usize) -> AnyTensor) -> Parts {
        self.each_erased(count, &mut gradient)
    }

    fn each_erased(self, count: usize, gradient: &mut dyn FnMut(usize) -> AnyTensor) -> Parts {
        parts(count, |input| self.has(input).then(|| gradient(input)))
    }
}

/// The values that a derivative reads. The rest are freed as soon as their owners drop them.
#[derive(Clone, Copy)]
pub(crate) struct Keeps {
    pub inputs: Wanted,
    pub output: bool,
}

impl Keeps {
    pub const NOTHING: Keeps = Keeps { inputs: Wanted::NONE, output: false };
    pub const EVERYTHING: Keeps = Keeps { inputs: Wanted::ALL, output: true };
}

/// The values that [`Keeps`] named.
#[derive(Clone)]
pub(crate) struct Saved {
    pub inputs: Parts,
    pub output: Option<AnyTensor>,
}

impl Saved {
    pub fn input(&self, index: usize) -> &AnyTensor {
        self.inputs[index].as_ref().expect("the op keeps the inputs that its derivative reads")
    }

    pub fn output(&self) -> &AnyTensor {
        self.output.as_ref().expect("the op keeps the output that its derivative reads")
    }

    pub fn all_inputs(&self) -> Inputs {
        (0..self.inputs.len()).map(|index| self.input(index).clone()).collect()
    }
}

/// A kernel with its derivative. One value of it describes one call.
///
/// `pull` and `push` are written in tensor ops, so outer levels can differentiate them again.
pub(crate) trait Op: Send + Sync + 'static {
    /// Computes the value. Unless the op only moves elements, half floats arrive as `f32` and integers as `i64`,
    /// and a result of the first input's wide type is narrowed again.
    fn run(&self, inputs: &[&Array]) -> Result<Array>;

    /// What the op computes, for a trace.
    fn form(&self) -> Form {
        Form::Opaque
    }

    /// Tells the op, before it runs, that its derivative will be kept.
    fn expect_derivative(&self) {}

    fn only_moves(&self) -> bool {
        false
    }

    /// Whether a GPU's kernel takes half floats as they are, and returns them.
    fn takes_halves_on_gpu(&self) -> bool {
        false
    }

    fn keeps(&self, _wanted: Wanted) -> Keeps {
        Keeps::EVERYTHING
    }

    /// Reverse mode: the gradient of each wanted input.
    fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts;

    /// Forward mode: the output's tangent. At least one input has a tangent.
    ///
    /// The default transposes `pull`, which is linear in its cotangent. It needs the output kept.
    fn push(&self, saved: &Saved, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        let wanted = Wanted::from_flags(tangents.iter().map(Option::is_some));
        let (recording, probe) = Recording::start([&saved.output().zeros_like()]);
        let gradients = self.pull(saved, probe[0].clone(), wanted);
        let (mut gradients, tangents): (Inputs, Parts) =
            gradients.into_iter().zip(tangents).filter_map(|(part, tangent)| Some((part?, tangent.clone()))).unzip();
        recording.finish(&mut gradients).pull(tangents, Wanted::ALL).swap_remove(0)
    }
}

/// One call of an op, with what its derivative reads.
#[derive(Clone)]
pub(crate) struct Rule {
    pub op: Arc<dyn Op>,
    pub saved: Saved,
    pub origin: Origin,
    /// That of the result, and so of its cotangent.
    pub device: Device,
}

impl Rule {
    #[inline(always)]
    pub fn new(
        op: Arc<dyn Op>,
        origin: Origin,
        inputs: &[impl Borrow<AnyTensor>],
        output: &AnyTensor,
        wanted: Wanted,
    ) -> Rule {
        let keeps = op.keeps(wanted);
        let inputs = parts(inputs.len(), |i| keeps.inputs.has(i).then(|| inputs[i].borrow().clone()));
        Rule {
            op,
            origin,
            device: output.device(),
            saved: Saved { inputs, output: keeps.output.then(|| output.clone()) },
        }
    }

    pub fn pull(&self, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        if cotangent.device() != self.device {
            self.origin.fail(format_args!(
                "the result is on {}, but its cotangent is on {}",
                self.device,
                cotangent.device()
            ));
        }
        let pull = |cotangent: AnyTensor| match self.device.is_cpu() {
            true => self.op.pull(&self.saved, cotangent, wanted),
            false => self.origin.blamed(|| self.op.pull(&self.saved, cotangent, wanted)),
        };
        nan::watch_backward(self.origin, cotangent, pull)
    }

    pub fn push(&self, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        tangents.iter().any(Option::is_some).then(|| self.op.push(&self.saved, tangents))?
    }
}
