//! A reverse level of its own around a piece of code.

use super::tensor::Link;
use super::walk::pull_to_leaves;
use super::{AnyTensor, Graph, Inputs, Level, Node, Parts, Wanted};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The graph from some inputs to some outputs. It can be walked in either direction, any number of times.
pub(crate) struct Recording {
    level: Level,
    /// In ascending order of id.
    leaves: Vec<Arc<Node>>,
    roots: Vec<Option<Arc<Node>>>,
}

impl Recording {
    pub fn new() -> Recording {
        Recording { level: Level::fresh(), leaves: Vec::new(), roots: Vec::new() }
    }

    /// Opens a level, and returns the inputs as tracked by it.
    pub fn start<'a>(inputs: impl IntoIterator<Item = &'a AnyTensor>) -> (Recording, Inputs) {
        let mut recording = Recording::new();
        let tracked = inputs.into_iter().map(|input| recording.track(input)).collect();
        (recording, tracked)
    }

    /// Adds an input. One that is not a float has its place among the inputs, but never a gradient.
    pub fn track(&mut self, input: &AnyTensor) -> AnyTensor {
        let leaf = Node::leaf();
        self.leaves.push(leaf.clone());
        if input.dtype().is_float() { input.clone().linked(self.level, Link::Reverse(leaf)) } else { input.clone() }
    }

    /// Adds an output, and returns it as the outer levels see it.
    pub fn release(&mut self, output: &AnyTensor) -> AnyTensor {
        self.roots.push(output.node(self.level).cloned());
        output.split(self.level).0.clone()
    }

    /// Releases each output in place.
    pub fn finish(mut self, outputs: &mut [AnyTensor]) -> Recording {
        outputs.iter_mut().for_each(|output| *output = self.release(output));
        self
    }

    /// The gradient of each wanted input, from a cotangent for each output.
    pub fn pull(&self, cotangents: impl IntoIterator<Item = Option<AnyTensor>>, wanted: Wanted) -> Parts {
        let roots = self.roots.iter().zip(cotangents).filter_map(|(root, cotangent)| root.clone().zip(cotangent));
        let useful = (0..self.leaves.len()).any(|input| !wanted.has(input)).then(|| self.descendants(wanted));
        let leads_on = |node: &Node| useful.as_ref().is_none_or(|useful| useful.contains(&node.order));
        let mut gradients: Parts = self.leaves.iter().map(|_| None).collect();
        for (leaf, gradient) in pull_to_leaves(roots.filter(|(root, _)| leads_on(root)), Graph::Keep, leads_on) {
            let input = self.leaves.binary_search_by_key(&leaf.order, |leaf| leaf.order);
            gradients[input.expect("every leaf of the level is an input")] = Some(gradient);
        }
        gradients
    }

    /// The tangent of each output, from a tangent for each input.
    pub fn push(&self, tangents: &[Option<AnyTensor>]) -> Parts {
        let given = self.leaves.iter().zip(tangents).filter_map(|(leaf, tangent)| Some((leaf.order, tangent.clone()?)));
        let mut known: BTreeMap<u64, AnyTensor> = given.collect();
        let look_up = |known: &BTreeMap<u64, AnyTensor>, nodes: &[Option<Arc<Node>>]| -> Parts {
            nodes.iter().map(|node| known.get(&node.as_ref()?.order).cloned()).collect()
        };
        for node in self.nodes() {
            if let Some(tangent) = node.rule(Graph::Keep).and_then(|rule| rule.push(&look_up(&known, &node.parents))) {
                known.insert(node.order, tangent);
            }
        }
        look_up(&known, &self.roots)
    }

    /// Every node that an output depends on, parents first.
    fn nodes(&self) -> impl Iterator<Item = &Node> {
        let mut found = BTreeMap::new();
        let mut unvisited: Vec<&Node> = self.roots.iter().flatten().map(|root| &**root).collect();
        while let Some(node) = unvisited.pop() {
            if found.insert(node.order, node).is_none() {
                unvisited.extend(node.parents.iter().flatten().map(|parent| &**parent));
            }
        }
        found.into_values()
    }

    /// The wanted inputs and the nodes that depend on them.
    fn descendants(&self, wanted: Wanted) -> BTreeSet<u64> {
        let inputs = self.leaves.iter().enumerate().filter(|(input, _)| wanted.has(*input));
        let mut found: BTreeSet<u64> = inputs.map(|(_, leaf)| leaf.order).collect();
        for node in self.nodes() {
            if node.parents.iter().flatten().any(|parent| found.contains(&parent.order)) {
                found.insert(node.order);
            }
        }
        found
    }
}
