//! The backward walk, and the sums that it makes where paths meet.

use super::node::{Kind, lock};
use super::{AnyTensor, Call, Form, Keeps, Level, Node, Op, Parts, Rule, Saved, Wanted, nan};
use crate::Result;
use crate::device::{Array, kernels};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What becomes of saved values in a backward pass.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Graph {
    Free,
    Keep,
}

impl Node {
    #[track_caller]
    pub(super) fn rule(&self, graph: Graph) -> Option<Rule> {
        let Kind::Op { origin, rule } = &self.kind else { return None };
        let rule = if graph == Graph::Free { lock(rule).take() } else { lock(rule).clone() };
        assert!(
            rule.is_some(),
            "backward: an earlier backward pass freed what `{}` at {} saved; use `backward_retained` for all but \
             the last pass over a graph, or `detach` a value that is carried from one step to the next",
            origin.name,
            origin.location
        );
        rule
    }
}

/// Carries cotangents from the roots to the leaves, through the nodes that `leads_on` accepts.
#[track_caller]
pub(super) fn pull_to_leaves(
    roots: impl IntoIterator<Item = (Arc<Node>, AnyTensor)>,
    graph: Graph,
    leads_on: impl Fn(&Node) -> bool,
) -> Vec<(Arc<Node>, AnyTensor)> {
    type Pending = BTreeMap<u64, (Arc<Node>, Option<AnyTensor>)>;
    fn send(pending: &mut Pending, node: &Arc<Node>, part: AnyTensor) {
        accumulate(&mut pending.entry(node.order).or_insert_with(|| (node.clone(), None)).1, part);
    }
    let (mut pending, mut leaves) = (Pending::new(), Vec::new());
    roots.into_iter().for_each(|(root, cotangent)| send(&mut pending, &root, cotangent));
    while let Some((_, (node, Some(cotangent)))) = pending.pop_last() {
        let Some(rule) = node.rule(graph) else {
            leaves.push((node, cotangent));
            continue;
        };
        let parents = || node.parents.iter().map(|parent| parent.as_ref().filter(|parent| leads_on(parent)));
        let parts = rule.pull(cotangent, Wanted::from_flags(parents().map(|parent| parent.is_some())));
        for (parent, part) in parents().zip(parts) {
            if let (Some(parent), Some(part)) = (parent, part) {
                send(&mut pending, parent, part);
            }
        }
    }
    leaves
}

impl AnyTensor {
    /// Adds to the gradient of each leaf of the eager tape. If the walk panics, no gradient has changed.
    #[track_caller]
    pub(crate) fn backward(&self, cotangent: &AnyTensor, graph: Graph) {
        assert!(
            self.top_level() <= Some(Level::TAPE),
            "backward: called inside a transform such as `grad`; call `grad` there to take an inner gradient"
        );
        assert!(
            !self.is_off_tape(),
            "backward: this tensor depends on a result of a derived `grad` or `vjp` with respect to parameters, which \
             the tape does not record; `detach` that result, or take the inner gradient with `grad(closure, ..)`"
        );
        let Some(root) = self.node(Level::TAPE) else {
            panic!(
                "backward: this tensor depends on no parameter and on nothing that `requires_grad`, \
                 or it was computed under `no_grad`"
            )
        };
        let parts = pull_to_leaves([(root.clone(), cotangent.detach())], graph, |_| true);
        // A panic now would leave some leaves changed, and one with no gradient at all.
        nan::unwatched(|| {
            for (leaf, part) in parts {
                if let Some(mut gradient) = leaf.gradient() {
                    accumulate(&mut gradient, part.detach());
                }
            }
        });
    }
}

/// `sum += part`, in place when one of the two is a constant that nothing else can see.
pub(crate) fn accumulate(sum: &mut Option<AnyTensor>, part: AnyTensor) {
    let Some(old) = sum.take() else { return *sum = Some(part) };
    *sum = Some(if nan::is_watching() { nan::watch_sum(old, part, added) } else { added(old, part) });
}

#[inline]
fn added(old: AnyTensor, part: AnyTensor) -> AnyTensor {
    debug_assert_eq!(old.dims(), part.dims());
    let (mut target, other) = if old.is_writable() { (old, part) } else { (part, old) };
    let has_kernel = target.dtype() == target.dtype().computed_as() || other.array().patch().is_some();
    let in_place = target.is_writable() && !other.is_live() && has_kernel && target.device() == other.device();
    if !(in_place && kernels::add_assign(target.array_mut(), other.array()).is_ok()) {
        target = Call::new("add", Accumulate, [&target, &other]).run();
    }
    target
}

/// The sum of two tensors of equal sizes: the one op that the walk itself needs.
struct Accumulate;

impl Op for Accumulate {
    fn form(&self) -> Form {
        Form::Accumulate
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let mut sum = inputs[0].clone();
        kernels::add_assign(&mut sum, inputs[1])?;
        Ok(sum)
    }

    fn takes_halves_on_gpu(&self) -> bool {
        true
    }

    fn keeps(&self, _: Wanted) -> Keeps {
        Keeps::NOTHING
    }

    fn pull(&self, _: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        wanted.each(2, |_| cotangent.clone())
    }

    fn push(&self, _: &Saved, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        let mut sum = None;
        tangents.iter().flatten().for_each(|tangent| accumulate(&mut sum, tangent.clone()));
        sum
    }
}
