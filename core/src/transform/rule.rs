//! A user's gradient rule, as a node of the tape and as a step of derived code.

use super::arguments::{map_tensors, own, tensors_of};
use super::derived::fitted;
use super::jacobian::basis;
use crate::Result;
use crate::adjoint::{Adjoint, Derivative, Gradient, Inputs, Leaf, Rebuild, Rebuilder, gather, scatter};
use crate::device::Array;
use crate::graph::{AnyTensor, Foreign, Op, Origin, Parts, Recording, Saved, Wanted, attach, no_grad};
use std::sync::Arc;

/// A call, with the rule that maps its arguments, its output and a cotangent to the arguments' gradient.
pub struct ByRule<A, R, F> {
    arguments: A,
    output: R,
    rule: F,
}

/// The derivative of a call. `arguments` is a tuple with a copy of each.
#[inline]
pub fn by_rule<A, R, F>(arguments: A, output: &R, rule: F) -> ByRule<A, R, F>
where
    A: Rebuild<Owned = A>,
    R: Rebuild<Owned = R>,
    F: Fn(&A, &R, R::Gradient) -> A::Gradient,
{
    ByRule { arguments, output: own(output), rule }
}

/// Runs a rule on a cotangent that may be lazy, and checks the shapes of what it returns.
#[inline]
fn apply<A: Rebuild, R: Rebuild>(
    rule: impl Fn(&A, &R, R::Gradient) -> A::Gradient,
    (arguments, output): (&A, &R),
    mut cotangent: R::Adjoint,
) -> A::Adjoint {
    let mut whole = output.blank();
    cotangent.widen_to(&whole);
    whole.gain(cotangent);
    let gradient = rule(arguments, output, Gradient::from_adjoint(whole));
    fitted(&arguments.blank(), gradient.into_adjoint(), "gradient from a rule")
}

impl<A, R, F> Derivative for ByRule<A, R, F>
where
    A: Rebuild<Adjoint: Inputs>,
    R: Rebuild,
    F: Fn(&A, &R, R::Gradient) -> A::Gradient,
{
    type In = A::Adjoint;
    type Out = R::Adjoint;

    #[inline]
    fn pull(&self, mut cotangent: R::Adjoint, inputs: <A::Adjoint as Inputs>::Places<'_>, wanted: Wanted) {
        // A result that nothing uses must not meet an infinite slope.
        if wanted != Wanted::NONE && !cotangent.is_zero() {
            apply(&self.rule, (&self.arguments, &self.output), cotangent).add_to(inputs);
        }
    }

    /// Transposes the rule: by the tape for tensors, and one element at a time for floats.
    fn push(&self, inputs: <A::Adjoint as Inputs>::Places<'_>) -> R::Adjoint {
        let mut tangents = self.arguments.blank();
        tangents.gain(Inputs::copied(inputs));
        let (tensors, numbers) = (gather(&mut tangents), numbers_of(&mut tangents));
        let mut plain = 0;
        let mut count = |number| (number, plain += 1).0;
        self.arguments.rebuild(&mut Rebuilder { tensor: &mut AnyTensor::clone, number: Some(&mut count) });
        assert!(
            plain == numbers.len(),
            "jvp: a rule cannot be transposed on dual numbers; use reverse mode, or nest `Dual`"
        );
        let pull = |cotangent| apply(&self.rule, (&self.arguments, &self.output), cotangent);
        let along = |mut gradient: A::Adjoint| -> f64 {
            let products = gather(&mut gradient).into_iter().zip(&tensors).filter_map(|(a, b)| Some(a? * b.as_ref()?));
            let products = products.map(|product| crate::tensor::as_number(&product.sum_to(&[].into())));
            products.chain(numbers_of(&mut gradient).iter().zip(&numbers).map(|(a, b)| a * b)).sum()
        };
        let blank = self.output.blank();
        let (mut result, mut element) = (blank.clone(), 0);
        let by_element = |element: usize| basis(&blank, element).map_or(0.0, |unit| along(pull(unit)));
        let mut by_tape = numbers.iter().all(|&tangent| tangent == 0.0).then(|| self.transposed(&tensors).into_iter());
        result.leaves(&mut |leaf| match leaf {
            Leaf::Number(number) => (*number, element) = (by_element(element), element + 1),
            Leaf::Tensor(slot) => {
                let Some(like) = slot.primal().cloned() else { return };
                let tangent = by_tape.as_mut().map_or_else(
                    || Some(like.table_beside("jvp", *like.dims(), |i| by_element(element + i))),
                    |tangents| tangents.next().flatten(),
                );
                slot.gain(tangent.map(|tangent| tangent.cast(like.dtype())).into());
                element += like.numel();
            }
        });
        result
    }
}

fn numbers_of(adjoint: &mut impl Adjoint) -> Vec<f64> {
    let mut numbers = Vec::new();
    adjoint.leaves(&mut |leaf| {
        if let Leaf::Number(number) = leaf {
            numbers.push(*number);
        }
    });
    numbers
}

impl<A: Rebuild, R: Rebuild, F: Fn(&A, &R, R::Gradient) -> A::Gradient> ByRule<A, R, F> {
    /// The tangent of each tensor of the output, from those of the arguments' tensors.
    fn transposed(&self, tangents: &[Option<AnyTensor>]) -> Parts {
        let zeros: Vec<_> = tensors_of(&self.output).iter().map(AnyTensor::zeros_like).collect();
        if zeros.is_empty() {
            return Parts::new();
        }
        let ((mut recording, probes), mut cotangent) = (Recording::start(&zeros), self.output.blank());
        scatter(&mut cotangent, probes.into_iter().map(Some));
        let gradients = gather(&mut apply(&self.rule, (&self.arguments, &self.output), cotangent));
        let used = gradients.iter().zip(tangents).filter_map(|(gradient, tangent)| Some((gradient.as_ref()?, tangent)));
        let cotangents: Parts =
            used.map(|(gradient, tangent)| (recording.release(gradient), tangent.clone()).1).collect();
        recording.pull(cotangents, Wanted::ALL)
    }
}

/// Whether any level follows a tensor of this value.
#[inline]
pub fn is_followed<A: Adjoint>(mut blank: A) -> bool {
    let mut is_live = false;
    blank.leaves(&mut |leaf| {
        is_live |= matches!(leaf, Leaf::Tensor(slot) if slot.primal().is_some_and(AnyTensor::is_live))
    });
    is_live
}

/// Runs a function that has a rule. `arguments` holds copies of them if any level follows one.
#[inline]
#[track_caller]
pub fn with_rule_if<A, R, F>(name: &'static str, arguments: Option<A>, body: impl FnOnce() -> R, rule: F) -> R
where
    A: Rebuild<Owned = A> + Send + Sync + 'static,
    R: Rebuild<Owned = R> + Send + Sync + 'static,
    F: Fn(&A, &R, R::Gradient) -> A::Gradient + Send + Sync + 'static,
{
    match arguments {
        Some(arguments) => with_rule(name, arguments, no_grad(body), rule),
        None => body(),
    }
}

/// Links an untracked output to the arguments' tensors, so that the tape and every transform use the rule.
#[track_caller]
pub(super) fn with_rule<A, R, F>(name: &'static str, arguments: A, output: R, rule: F) -> R
where
    A: Rebuild<Owned = A> + Send + Sync + 'static,
    R: Rebuild<Owned = R> + Send + Sync + 'static,
    F: Fn(&A, &R, R::Gradient) -> A::Gradient + Send + Sync + 'static,
{
    // The graph gets the tracked tensors from its nodes, so that dropping it never recurses through this.
    let detached = ByRule {
        arguments: map_tensors(&arguments, AnyTensor::detach),
        output: map_tensors(&output, AnyTensor::detach),
        rule,
    };
    linked(&Arc::new(Foreign::new(detached)), Origin::here(name), &tensors_of(&arguments))
}

/// The op behind one tensor of a rule's output.
struct OneOutput<A, R, F>
where
    ByRule<A, R, F>: Send + 'static,
{
    call: Arc<Foreign<ByRule<A, R, F>>>,
    origin: Origin,
    index: usize,
}

fn linked<A, R: Rebuild<Owned = R>, F>(call: &Arc<Foreign<ByRule<A, R, F>>>, origin: Origin, inputs: &[AnyTensor]) -> R
where
    ByRule<A, R, F>: Send + 'static,
    OneOutput<A, R, F>: Op,
{
    let (inputs, mut count): (Vec<_>, _) = (inputs.iter().collect(), 0);
    map_tensors(&call.output, |output| {
        let op: Arc<dyn Op> = Arc::new(OneOutput { call: call.clone(), origin, index: count });
        count += 1;
        attach(&op, origin, &inputs, output.clone())
    })
}

impl<A, R, F> Op for OneOutput<A, R, F>
where
    A: Rebuild<Owned = A> + Send + Sync + 'static,
    R: Rebuild<Owned = R> + Send + Sync + 'static,
    F: Fn(&A, &R, R::Gradient) -> A::Gradient + Send + Sync + 'static,
{
    fn run(&self, _: &[&Array]) -> Result<Array> {
        Ok(tensors_of(&self.call.output)[self.index].array().clone())
    }

    fn pull(&self, saved: &Saved, cotangent: AnyTensor, _: Wanted) -> Parts {
        let inputs = saved.all_inputs();
        let mut next = inputs.iter();
        let arguments = map_tensors(&self.call.arguments, |own| next.next().unwrap_or(own).clone());
        let output = linked(&self.call, self.origin, &inputs);
        let mut seed = output.blank();
        scatter(&mut seed, std::iter::repeat_n(None, self.index).chain([Some(cotangent)]));
        gather(&mut apply(&self.call.rule, (&arguments, &output), seed))
    }
}
