//! One part's share of a checkpoint: tensors, and notes in the metadata, whose names have a common prefix.

use crate::graph::AnyTensor;
use crate::io::TensorFile;
use crate::io::entry::Entry;
use crate::io::safetensors::Contents;
use crate::io::source::fault;
use crate::io::weights::RESUME_PREFIX;
use crate::{Error, Result};
use std::fmt::Display;
use std::str::FromStr;

/// A section that is being written.
pub struct Draft<'a> {
    prefix: String,
    contents: &'a mut Contents,
}

impl<'a> Draft<'a> {
    pub(super) fn root(contents: &'a mut Contents) -> Self {
        Draft { prefix: RESUME_PREFIX.to_owned(), contents }
    }

    pub(super) fn within(&mut self, name: &str) -> Draft<'_> {
        Draft { prefix: format!("{}{name}/", self.prefix), contents: self.contents }
    }

    /// A float's text gives back its exact value.
    pub(super) fn note(&mut self, key: &str, value: impl Display) {
        self.contents.metadata.insert(format!("{}{key}", self.prefix), value.to_string());
    }

    pub(super) fn tensor(&mut self, name: &str, tensor: AnyTensor) {
        self.contents.tensors.push((format!("{}{name}", self.prefix), tensor));
    }
}

/// A section that is being read.
pub struct Section<'a> {
    prefix: String,
    file: &'a TensorFile<'a>,
}

impl<'a> Section<'a> {
    pub(super) fn root(file: &'a TensorFile<'a>) -> Self {
        Section { prefix: RESUME_PREFIX.to_owned(), file }
    }

    pub(super) fn within(&self, name: &str) -> Self {
        Section { prefix: format!("{}{name}/", self.prefix), file: self.file }
    }

    pub(super) fn fault(&self, key: &str, cause: impl Display) -> Error {
        fault(&self.file.path, format!("`{}{key}`: {cause}", &self.prefix[RESUME_PREFIX.len()..]))
    }

    /// The key of each note, without the prefix.
    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.file.metadata.keys().filter_map(|key| key.strip_prefix(&self.prefix))
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.file.metadata(&format!("{}{key}", self.prefix)).is_some()
    }

    pub(super) fn note<T: FromStr>(&self, key: &str) -> Result<T> {
        let text = self.file.metadata(&format!("{}{key}", self.prefix));
        let text = text.ok_or_else(|| self.fault(key, "this run has it, but the checkpoint does not"))?;
        text.parse().map_err(|_| self.fault(key, format!("{text:?} is not a value that it can take")))
    }

    /// Checks a setting, which the program states again and a checkpoint cannot change.
    pub(super) fn expect(&self, key: &str, own: impl Display) -> Result<()> {
        let saved: String = self.note(key)?;
        let differs = || self.fault(key, format!("the checkpoint has {saved}, but this run has {own}"));
        if saved == own.to_string() { Ok(()) } else { Err(differs()) }
    }

    /// The section's tensors, without the prefix.
    pub(super) fn tensors(&self) -> TensorFile<'a> {
        let own = |entry: &&Entry<'_>| !entry.is_alias && entry.name.starts_with(&self.prefix);
        TensorFile::new(&self.file.path, self.file.entries.iter().filter(own).cloned().collect())
            .strip_prefix(&self.prefix)
    }
}
