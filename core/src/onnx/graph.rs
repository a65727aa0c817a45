//! An ONNX graph as it is built. Equal nodes and equal numbers are made once, and what no output needs is dropped.

use super::proto::{self, Attribute, Node, ValueInfo};
use super::wire::Wire;
use crate::device::{DType, Element};
use crate::graph::AnyTensor;
use prost::Message;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

/// The first version of the operators with `Gelu`, and that of the file format which goes with it.
const VERSIONS: (i64, i64) = (20, 9);
/// Before this version, a pool in ceil mode could have a window that starts in the padding.
const CEIL_MODE_VERSIONS: (i64, i64) = (22, 10);

pub(super) struct Graph(RefCell<Parts>);

#[derive(Default)]
struct Parts {
    /// The name of each wire.
    names: Vec<String>,
    taken: HashSet<String>,
    nodes: Vec<Node>,
    tensors: Vec<(String, AnyTensor)>,
    /// The first wire of what each recipe made.
    made: HashMap<Vec<u8>, usize>,
}

/// A model with no initialisers yet, and the tensors that are to become them.
pub(super) struct Built {
    pub model: proto::Model,
    pub tensors: Vec<(String, AnyTensor)>,
}

impl Parts {
    fn fresh(&mut self, stem: &str) -> String {
        let mut names = (self.names.len()..).map(|number| format!("{stem}_{number}"));
        let name = names.find(|name| self.taken.insert(name.clone())).expect("few names are taken");
        self.names.push(name.clone());
        name
    }
}

impl Graph {
    pub fn new<'a>(reserved: impl Iterator<Item = &'a String>) -> Graph {
        Graph(RefCell::new(Parts { taken: reserved.cloned().collect(), ..Parts::default() }))
    }

    /// The wire of a reserved name. The empty name stands for an optional input that is left out.
    pub fn named(&self, name: &str, dtype: DType) -> Wire<'_> {
        let mut parts = self.0.borrow_mut();
        parts.names.push(name.to_owned());
        Wire { graph: self, number: parts.names.len() - 1, dtype }
    }

    pub fn tensor(&self, name: Option<&String>, tensor: AnyTensor) -> Wire<'_> {
        let mut parts = self.0.borrow_mut();
        let (number, dtype) = (parts.names.len(), tensor.dtype());
        let name =
            name.cloned().inspect(|name| parts.names.push(name.clone())).unwrap_or_else(|| parts.fresh("constant"));
        parts.tensors.push((name, tensor));
        Wire { graph: self, number, dtype }
    }

    /// A small constant.
    pub fn literal<E: Element + std::fmt::Debug>(&self, sizes: &[usize], values: &[E]) -> Wire<'_> {
        let recipe = format!("{} {sizes:?} {values:?}", E::DTYPE).into_bytes();
        let known = self.0.borrow().made.get(&recipe).copied();
        let tensor = || AnyTensor::from_slice(sizes, values).expect("a literal fills its sizes");
        let number = known.unwrap_or_else(|| self.tensor(None, tensor()).number);
        self.0.borrow_mut().made.insert(recipe, number);
        Wire { graph: self, number, dtype: E::DTYPE }
    }

    pub fn integers(&self, values: &[i64]) -> Wire<'_> {
        self.literal(&[values.len()], values)
    }

    pub fn integer(&self, value: i64) -> Wire<'_> {
        self.literal(&[], &[value])
    }

    /// Adds a node, and returns its outputs, which have the first input's element type.
    pub fn node<'g>(
        &'g self,
        op: &str,
        inputs: &[Wire<'g>],
        attributes: &[Attribute],
        outputs: usize,
    ) -> Vec<Wire<'g>> {
        let mut parts = self.0.borrow_mut();
        let input = inputs.iter().map(|input| parts.names[input.number].clone()).collect();
        let mut node = Node { input, op_type: op.to_owned(), attribute: attributes.to_vec(), ..Node::default() };
        let next = parts.names.len();
        let first = *parts.made.entry(node.encode_to_vec()).or_insert(next);
        if first == next {
            node.output = (0..outputs).map(|_| parts.fresh(op)).collect();
            node.name = node.output[0].clone();
            parts.nodes.push(node);
        }
        (first..first + outputs).map(|number| Wire { graph: self, number, dtype: inputs[0].dtype }).collect()
    }

    /// Renames the node that makes a wire. A runtime shows the name if the node fails.
    pub fn label(&self, wire: Wire<'_>, label: String) {
        let Parts { names, nodes, .. } = &mut *self.0.borrow_mut();
        if let Some(node) = nodes.iter_mut().rfind(|node| node.output[0] == names[wire.number]) {
            node.name = label;
        }
    }

    pub fn finish(&self, input: Vec<ValueInfo>, outputs: Vec<(Wire<'_>, ValueInfo)>) -> Built {
        let Parts { mut names, mut nodes, mut tensors, .. } = self.0.take();
        let mut is_made: HashSet<String> = nodes.iter().flat_map(|node| node.output.clone()).collect();
        for (wire, ValueInfo { name, .. }) in &outputs {
            let old = names[wire.number].clone();
            // An input, a weight or another output keeps its own name.
            if is_made.remove(&old) {
                let uses = nodes.iter_mut().flat_map(|node| node.input.iter_mut().chain(&mut node.output));
                uses.filter(|used| **used == old).for_each(|used| used.clone_from(name));
                names[wire.number].clone_from(name);
            } else {
                let (input, output) = (vec![old], vec![name.clone()]);
                nodes.push(Node { input, output, op_type: "Identity".to_owned(), ..Node::default() });
            }
        }
        let output: Vec<ValueInfo> = outputs.into_iter().map(|(_, info)| info).collect();
        let mut needed: HashSet<String> = output.iter().map(|info| info.name.clone()).collect();
        let mut node = Vec::new();
        for one in nodes.into_iter().rev() {
            if one.output.iter().any(|name| needed.contains(name)) {
                needed.extend(one.input.iter().cloned());
                node.push(one);
            }
        }
        node.reverse();
        tensors.retain(|(name, _)| needed.contains(name));
        let has_ceil_mode = node.iter().flat_map(|node| &node.attribute).any(|attribute| attribute.name == "ceil_mode");
        let (version, ir_version) = if has_ceil_mode { CEIL_MODE_VERSIONS } else { VERSIONS };
        let model = proto::Model {
            ir_version,
            producer_name: env!("CARGO_PKG_NAME").to_owned(),
            producer_version: env!("CARGO_PKG_VERSION").to_owned(),
            graph: proto::Graph { node, name: "main".to_owned(), initializer: Vec::new(), input, output },
            opset_import: vec![proto::OperatorSet { domain: String::new(), version }],
        };
        Built { model, tensors }
    }
}
