//! An optimiser in a checkpoint. It keeps state by a parameter's identity, and the file does by its name.

use super::Resumable;
use super::parts::{Change, Part};
use super::section::{Draft, Section};
use crate::Result;
use crate::error::ensure;
use crate::io::host;
use crate::io::weights::{Target, targets};
use crate::nn::Module;
use crate::optim::{Optimizer, State, Update};
use std::collections::BTreeMap;

/// Each parameter with its identity.
fn parameters(model: &dyn Module) -> impl Iterator<Item = (u64, Target)> {
    targets(model).into_iter().filter_map(|target| Some((target.parameter?.id, target)))
}

/// The settings of each group, the base's first.
fn settings<R: Update>(optimizer: &Optimizer<R>) -> String {
    let describe = |rule: &R| {
        let settings: Vec<_> = rule.settings().iter().map(|(name, value)| format!("{name} {value:?}")).collect();
        format!("({}; state: {})", settings.join(", "), rule.state_names().join(", "))
    };
    optimizer.all_groups().map(|group| describe(&group.rule)).collect::<Vec<_>>().join(" and ")
}

impl<R: Update> Resumable for Optimizer<R> {}
impl<R: Update> Part for Optimizer<R> {
    fn kind(&self) -> &'static str {
        "optimizer"
    }

    fn save(&self, model: &dyn Module, draft: &mut Draft<'_>) -> Result<()> {
        let is_stranger = !self.states.is_empty() && parameters(model).all(|(id, _)| !self.states.contains_key(&id));
        ensure!(!is_stranger, "save_checkpoint: an optimiser has stepped other parameters than this model's");
        draft.note("settings", settings(self));
        draft.note("schedule", self.schedule.description());
        draft.note("steps", self.steps);
        self.all_groups().enumerate().for_each(|(i, group)| draft.note(&format!("rate.{i}"), group.learning_rate));
        for (id, Target { names, .. }) in parameters(model) {
            let Some(state) = self.states.get(&id).filter(|state| state.count > 0) else { continue };
            let name = &names[0];
            draft.note(&format!("{name}.step"), state.count);
            state.group.into_iter().for_each(|group| draft.note(&format!("{name}.group"), group));
            for (part, tensor) in self.rule_of(state.group).state_names().iter().zip(&state.tensors) {
                draft.tensor(&format!("{name}.{part}"), tensor.clone());
            }
        }
        Ok(())
    }

    fn prepare<'a>(&'a mut self, model: &dyn Module, section: &Section<'a>) -> Result<Change<'a>> {
        section.expect("settings", settings(self))?;
        section.expect("schedule", self.schedule.description())?;
        let (steps, groups) = (section.note("steps")?, self.all_groups().count());
        let rates = (0..groups).map(|i| section.note(&format!("rate.{i}"))).collect::<Result<Vec<f64>>>()?;
        let (tensors, mut states) = (section.tensors(), BTreeMap::new());
        for (id, Target { names, value, .. }) in parameters(model) {
            let key = |part: &str| format!("{}.{part}", names[0]);
            if !section.has(&key("step")) {
                continue;
            }
            let group = section.has(&key("group")).then(|| section.note(&key("group"))).transpose()?;
            if group.is_some_and(|group: usize| group >= groups - 1) {
                return Err(section.fault(&key("group"), "the optimiser has no such group"));
            }
            let read = |part: &&str| {
                let entry = tensors.entry(&key(part))?;
                if entry.dims() != value.dims() {
                    return Err(entry.fault(format!("it has shape {:?}, not {:?}", entry.dims(), value.dims())));
                }
                host::place(entry.read(value.dtype().computed_as())?, &value)
            };
            let tensors = self.rule_of(group).state_names().iter().map(read).collect::<Result<_>>()?;
            states.insert(id, State { group, count: section.note(&key("step"))?, tensors });
        }
        // State under a name that the model has lost would otherwise start again from zeros.
        let used: usize = states.values().map(|state| state.tensors.len()).sum();
        if used != tensors.names().count() {
            return Err(section.fault("steps", "the checkpoint has state for parameters that the model lacks"));
        }
        Ok(Box::new(move || {
            self.resume(steps, &rates, states);
            Ok(())
        }))
    }
}
