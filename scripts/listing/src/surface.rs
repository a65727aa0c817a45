//! What users can reach in a crate, and by which paths.

use crate::Result;
use rustdoc_types::{Attribute, Crate, FORMAT_VERSION, GenericBound, Id, Item, ItemEnum, ItemKind, Trait};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeSet, HashMap};

pub struct Surface {
    pub krate: Crate,
    /// Each item's paths, without the crate's name. The first is its home: the rest are renamed, or in the prelude.
    pub paths: HashMap<Id, Vec<String>>,
}

impl Surface {
    pub fn parse(text: &str) -> Result<Surface> {
        let krate = serde_json::from_str::<Crate>(text);
        let version = match &krate {
            Ok(krate) => Value::from(krate.format_version),
            Err(_) => serde_json::from_str::<Value>(text)?["format_version"].take(),
        };
        if version != FORMAT_VERSION {
            let rust = env!("CARGO_PKG_RUST_VERSION");
            return Err(format!(
                "rustdoc wrote version {version} of its JSON, and this check reads version {FORMAT_VERSION}. Use Rust \
                 {rust} (`rustup run {rust} scripts/api`), or update public-api and rustdoc-types in scripts/listing."
            )
            .into());
        }
        let mut surface = Surface { krate: krate?, paths: HashMap::new() };
        let mut found = Vec::new();
        surface.explore(surface.krate.root, "", &mut found)?;
        found.sort_by_key(|(id, path)| {
            let is_renamed = surface.summary(*id).last().map(String::as_str) != path.rsplit("::").next();
            (path.starts_with("prelude::"), is_renamed, path.matches("::").count(), path.clone())
        });
        // A module's second path stands for its whole contents.
        let mut second_paths: Vec<String> = Vec::new();
        for (id, path) in found {
            if !second_paths.iter().any(|module| path.starts_with(module)) {
                let is_module = surface.krate.paths.get(&id).is_some_and(|summary| summary.kind == ItemKind::Module);
                second_paths.extend((is_module && surface.paths.contains_key(&id)).then(|| format!("{path}::")));
                surface.paths.entry(id).or_default().push(path);
            }
        }
        Ok(surface)
    }

    fn explore(&self, module: Id, prefix: &str, found: &mut Vec<(Id, String)>) -> Result<()> {
        let Some(ItemEnum::Module(module)) = self.krate.index.get(&module).map(|item| &item.inner) else {
            return Ok(());
        };
        for item in self.shown(&module.items) {
            let (id, name) = match (&item.inner, &item.name) {
                (ItemEnum::Use(used), _) if used.is_glob => {
                    return Err(format!("`pub use {}::*` hides what it exports: name each item", used.source).into());
                }
                (ItemEnum::Use(used), _) => (used.id.unwrap_or(item.id), &used.name),
                (_, Some(name)) => (item.id, name),
                (_, None) => continue,
            };
            if self.krate.index.get(&id).is_some_and(is_hidden) {
                continue;
            }
            found.push((id, format!("{prefix}{name}")));
            self.explore(id, &format!("{prefix}{name}::"), found)?;
        }
        Ok(())
    }

    /// Those of these items that are neither private nor `#[doc(hidden)]`.
    pub fn shown<'a>(&'a self, ids: &'a [Id]) -> impl Iterator<Item = &'a Item> {
        ids.iter().filter_map(|id| self.krate.index.get(id)).filter(|item| !is_hidden(item))
    }

    /// The path at which an item is defined, from its crate's name on.
    pub fn summary(&self, id: Id) -> &[String] {
        self.krate.paths.get(&id).map_or(&[], |summary| &summary.path)
    }

    /// Whether an item is this crate's own, and users have no path to it.
    pub fn is_unnameable(&self, id: Id) -> bool {
        !self.paths.contains_key(&id) && self.krate.paths.get(&id).is_none_or(|summary| summary.crate_id == 0)
    }

    /// Whether an item comes from a crate other than this one and the standard library.
    pub fn is_foreign(&self, id: Id) -> bool {
        let Some(summary) = self.krate.paths.get(&id) else { return false };
        summary.crate_id != 0 && !["alloc", "core", "std"].contains(&&*summary.path[0])
    }

    /// What the listing calls an item. Private modules are left out, since items move between them freely.
    pub fn name(&self, id: Id) -> Option<String> {
        if let Some(paths) = self.paths.get(&id) {
            return Some(paths[0].clone());
        }
        let (krate, last) = (self.summary(id).first()?, self.summary(id).last()?);
        let owner = if self.is_foreign(id) {
            krate
        } else if self.is_unnameable(id) {
            "_"
        } else {
            "std"
        };
        Some(format!("{owner}::{last}"))
    }

    /// Whether users cannot implement a trait by hand, as it needs something hidden or has a sealed supertrait.
    pub fn is_sealed(&self, id: Id) -> bool {
        let Some(ItemEnum::Trait(own)) = self.krate.index.get(&id).map(|item| &item.inner) else {
            return self.is_unnameable(id);
        };
        let is_sealing = |bound: &GenericBound| matches!(bound, GenericBound::TraitBound { trait_, .. } if self.is_sealed(trait_.id));
        self.is_unnameable(id) || self.required(own).any(is_hidden) || own.bounds.iter().any(is_sealing)
    }

    /// The members that every impl of a trait must write.
    pub fn required<'a>(&'a self, own: &'a Trait) -> impl Iterator<Item = &'a Item> {
        own.items.iter().filter_map(|id| self.krate.index.get(id)).filter(|member| match &member.inner {
            ItemEnum::Function(function) => !function.has_body,
            ItemEnum::AssocConst { value, .. } => value.is_none(),
            _ => true,
        })
    }
}

pub fn is_hidden(item: &Item) -> bool {
    item.attrs.iter().any(|attribute| matches!(attribute, Attribute::Other(text) if text == "#[doc(hidden)]"))
}

/// The types and traits that a piece of a signature names.
pub fn mentioned(part: impl Serialize) -> BTreeSet<Id> {
    // As JSON, one walk serves every kind of piece.
    fn walk(part: &Value) -> BTreeSet<Id> {
        match part {
            Value::Array(parts) => parts.iter().flat_map(walk).collect(),
            Value::Object(fields) => {
                let own = fields.get("path").and_then(|_| Id::deserialize(fields.get("id")?).ok());
                fields.values().flat_map(walk).chain(own).collect()
            }
            _ => BTreeSet::new(),
        }
    }
    walk(&serde_json::json!(part))
}
