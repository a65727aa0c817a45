//! Matching a file's tensors to a model's. Every check comes before any change.

use super::encoding::Kind;
use super::entry::Entry;
use super::{TensorFile, host};
use crate::graph::AnyTensor;
use crate::nn::Module;
use crate::nn::visit::{Places, each_buffer, each_place};
use crate::{Error, Result};
use std::collections::HashMap;

/// In a checkpoint, the start of each name that is not the model's.
pub(super) const RESUME_PREFIX: &str = "resume/";

/// Loads a file or a folder of weights whose names are the model's.
///
/// # Errors
/// As [`TensorFile::open`] and [`TensorFile::load_into`], which has the details.
pub fn load_weights(path: impl AsRef<std::path::Path>, model: &mut impl Module) -> Result<()> {
    TensorFile::open(path)?.load_into(model)
}

/// A parameter or a buffer.
pub(super) struct Target {
    /// More than one if it is tied.
    pub names: Vec<String>,
    pub value: AnyTensor,
    pub parameter: Option<Parameter>,
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub id: u64,
    first_place: usize,
    /// How many hold it, in this model or elsewhere.
    holders: usize,
}

/// The parameters, then the buffers.
pub(super) fn targets(model: &dyn Module) -> Vec<Target> {
    let (mut targets, mut by_id, mut place) = (Vec::new(), HashMap::new(), 0);
    each_place(model, |path, param| {
        let index = *by_id.entry(param.holder.id()).or_insert_with(|| {
            let parameter =
                Some(Parameter { id: param.holder.id(), first_place: place, holders: param.holder.count() });
            targets.push(Target { names: Vec::new(), value: param.value.clone(), parameter });
            targets.len() - 1
        });
        targets[index].names.push(path.to_string());
        place += 1;
    });
    let buffers = model.named_buffers().into_iter();
    targets.extend(buffers.map(|(name, value)| Target { names: vec![name], value, parameter: None }));
    targets
}

/// How like the model's a file's tensors must be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    Converted,
    /// Of the same types and with the same ties, as a run needs to go on unchanged.
    Exact,
}

/// Where each new value comes from.
pub(super) struct Plan<'a> {
    by_place: HashMap<usize, Entry<'a>>,
    /// In the order of the buffers.
    buffers: Vec<Option<Entry<'a>>>,
}

impl<'a> Plan<'a> {
    pub fn new(file: &TensorFile<'a>, model: &dyn Module, fit: Fit) -> Result<Self> {
        let mut offered: HashMap<&str, Vec<&Entry<'a>>> = HashMap::new();
        file.entries.iter().for_each(|entry| offered.entry(&entry.name).or_default().push(entry));
        let mut plan = Plan { by_place: HashMap::new(), buffers: Vec::new() };
        let (mut missing, mut misfits) = (Vec::new(), Vec::new());
        for target in targets(model) {
            let mut found: Vec<_> = target.names.iter().filter_map(|name| offered.remove(&**name)).flatten().collect();
            if found.iter().any(|entry| !entry.is_alias) {
                found.retain(|entry| !entry.is_alias);
            }
            let is_excused = |name: &String| file.may_be_missing.iter().any(|chosen| chosen(name));
            if found.is_empty() && !target.names.iter().any(is_excused) {
                missing.push(target.names[0].clone());
            }
            misfits.extend(misfit(&target, &found, fit)?);
            let entry = found.first().map(|&entry| entry.clone());
            match target.parameter {
                Some(parameter) => plan.by_place.extend(entry.map(|entry| (parameter.first_place, entry))),
                None => plan.buffers.push(entry),
            }
        }
        offered.retain(|name, _| !(file.is_checkpoint && name.starts_with(RESUME_PREFIX)));
        let unexpected: Vec<_> = file.names().filter(|name| offered.contains_key(name)).map(str::to_owned).collect();
        if missing.is_empty() && unexpected.is_empty() && misfits.is_empty() {
            return Ok(plan);
        }
        Err(Error::Weights { path: file.path.clone(), missing, unexpected, misfits })
    }

    /// Each old value is let go before its successor is read, which thus gets its memory.
    pub fn apply(self, model: &mut dyn Module) -> Result<()> {
        self.by_place.values().chain(self.buffers.iter().flatten()).try_for_each(Entry::ensure_unchanged)?;
        let successor = |entry: &Entry<'_>, blank: &AnyTensor| host::place(entry.read(blank.dtype())?, blank);
        let mut outcome = Ok(());
        let is_chosen = |place| self.by_place.contains_key(&place);
        Places::of(model).change("load_into", is_chosen, |sharing, param| {
            if outcome.is_ok() {
                param.set(&param.value.zeros_like());
                outcome = successor(&self.by_place[&sharing[0]], param.value).map(|value| param.set(&value));
            }
        });
        let mut entries = self.buffers.iter();
        each_buffer(model, |_, cell| {
            if outcome.is_ok()
                && let Some(Some(entry)) = entries.next()
            {
                cell.set(&cell.get().zeros_like());
                outcome = successor(entry, &cell.get()).map(|value| cell.set(&value));
            }
        });
        outcome
    }
}

/// Why the tensors that have a target's names cannot be loaded into it.
fn misfit(target: &Target, found: &[&Entry<'_>], fit: Fit) -> Result<Option<String>> {
    let (dims, dtype) = (target.value.dims(), target.value.dtype());
    let check = |position: usize, entry: &Entry<'_>| {
        let refuse = |cause: String| Err(entry.fault(cause));
        let (encoding, given) = (entry.readable()?, entry.dims());
        if given != dims {
            let is_transposed = dims.len() == 2 && given.iter().rev().eq(dims.iter());
            let hint = if is_transposed { "; see `transpose`" } else { "" };
            return refuse(format!("the file has shape {given:?}, but the model has {dims:?}{hint}"));
        }
        if fit == Fit::Exact && encoding.kind != Kind::Own(dtype) {
            return refuse(format!("the checkpoint has {}, but the model has {dtype}", encoding.name()));
        }
        if let Some(Parameter { holders, .. }) = target.parameter {
            // Integers in place of a parameter are quantised weights, which mean nothing without their scales.
            if !encoding.dtype().is_float() {
                return refuse(format!("the file has {}, but a parameter needs floats", encoding.name()));
            } else if holders > target.names.len() {
                return refuse("it is tied to a parameter outside this module; load a model that holds both".into());
            }
        }
        if found[..position].iter().any(|earlier| earlier.name == entry.name) {
            return refuse("two tensors have this name".into());
        }
        if fit == Fit::Exact && (entry.is_alias || position > 0) {
            return refuse("the checkpoint and the model do not tie it alike".into());
        }
        entry.rehearse(dtype)?;
        if position > 0 && !entry.equals(found[0], dtype)? {
            return refuse(format!("the model ties it to `{}`, but the two differ in the file", found[0].name));
        }
        Ok(())
    };
    match found.iter().enumerate().try_for_each(|(position, entry)| check(position, entry)) {
        Err(Error::File { cause, .. }) => Ok(Some(cause)),
        other => other.map(|()| None),
    }
}
