//! What a checkpoint reads of an optimiser, and sets.
#![cfg_attr(not(feature = "safetensors"), allow(dead_code))]

use super::optimizer::{Group, Optimizer, State};
use std::collections::BTreeMap;
use std::iter::once;

impl<R> Optimizer<R> {
    /// The base, and then the others.
    pub(crate) fn all_groups(&self) -> impl Iterator<Item = &Group<R>> {
        once(&self.base).chain(self.groups.iter().map(|(_, group)| group))
    }

    pub(crate) fn rule_of(&self, group: Option<usize>) -> &R {
        &group.map_or(&self.base, |group| &self.groups[group].1).rule
    }

    /// The rates are in the order of [`all_groups`](Self::all_groups).
    pub(crate) fn resume(&mut self, steps: u64, rates: &[f64], states: BTreeMap<u64, State>) {
        let groups = once(&mut self.base).chain(self.groups.iter_mut().map(|(_, group)| group));
        groups.zip(rates).for_each(|(group, &rate)| group.learning_rate = rate);
        (self.steps, self.states) = (steps, states);
    }
}
