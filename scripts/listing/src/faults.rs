//! The rules that every public item keeps.

use crate::lines::Line;
use crate::promised::Promised;
use crate::surface::{Surface, mentioned};
use rustdoc_types::{Id, Item, ItemEnum, ItemKind};
use std::collections::BTreeSet;

/// The dependencies that are part of the API, as the starts of their items' paths.
const PUBLIC_DEPENDENCIES: [&str; 2] = ["ndarray::", "shapegrad_macros::"];

pub fn faults(surface: &Surface, promised: &Promised, declarations: &[Line]) -> BTreeSet<String> {
    let mut faults = BTreeSet::new();
    for (&id, paths) in &surface.paths {
        faults.extend(leak(surface, id).map(|path| format!("`{}` is {path}", paths[0])));
    }
    for item in promised.items.values() {
        for fault in mentioned(&item.inner).into_iter().filter_map(|id| leak(surface, id).or(unexported(surface, id))) {
            let line = declarations.iter().find(|line| line.item == item.id).map_or("", |line| &line.text);
            faults.insert(format!("{}: {fault} stands in a public signature: {line}", place(item)));
        }
    }

    let exported = surface.paths.keys().filter_map(|id| promised.items.get(id)).map(|item| (item, None));
    let members = declarations.iter().filter_map(|line| {
        let (item, parent) = (&promised.items[&line.item], promised.items.get(&line.parent?)?);
        let inherits_docs = matches!(&parent.inner, ItemEnum::Impl(block) if block.trait_.is_some());
        (!inherits_docs && item.name.is_some()).then_some((item, Some(parent)))
    });
    for (item, parent) in exported.chain(members) {
        let docs = item.docs.as_deref().unwrap_or_default();
        let is_op = parent.is_some_and(|parent| is_op(surface, item, parent));
        let lacks = [
            ("rustdoc", docs.trim().is_empty()),
            ("example", is_op && !has_example(docs)),
            ("line that starts `Shape: `", is_op && !docs.lines().any(|line| line.trim().starts_with("Shape: "))),
        ];
        for (what, _) in lacks.iter().filter(|(_, is_lacking)| *is_lacking) {
            faults.insert(format!("{}: `{}` has no {what}", place(item), item.name.as_deref().unwrap_or_default()));
        }
    }
    faults
}

fn place(item: &Item) -> String {
    item.span.as_ref().map_or("an auto trait".into(), |span| format!("{}:{}", span.filename.display(), span.begin.0))
}

fn leak(surface: &Surface, id: Id) -> Option<String> {
    let path = surface.summary(id).join("::");
    (surface.is_foreign(id) && !PUBLIC_DEPENDENCIES.iter().any(|start| path.starts_with(start)))
        .then(|| format!("a dependency's {path}"))
}

/// Users could call the methods of such a type, and rustdoc shows none of them, so they could not be listed.
fn unexported(surface: &Surface, id: Id) -> Option<String> {
    let summary = surface.krate.paths.get(&id)?;
    let is_type = [ItemKind::Struct, ItemKind::Enum].contains(&summary.kind);
    (is_type && surface.is_unnameable(id)).then(|| format!("the unexported {}", summary.path.join("::")))
}

/// An op is a method that gives a tensor, of `Tensor` itself or of a trait in the `tensor` module.
fn is_op(surface: &Surface, item: &Item, parent: &Item) -> bool {
    let ItemEnum::Function(function) = &item.inner else { return false };
    let is_tensor = |id: &Id| surface.name(*id).is_some_and(|name| name == "Tensor" || name == "Scalar");
    let is_on_tensors = match &parent.inner {
        ItemEnum::Impl(block) => mentioned(&block.for_).iter().any(is_tensor),
        _ => surface.summary(parent.id).get(1).is_some_and(|module| module == "tensor"),
    };
    let result = &function.sig.output;
    let names_self = serde_json::json!(result).to_string().contains(r#"{"generic":"Self"}"#);
    is_on_tensors && (names_self || mentioned(result).iter().any(is_tensor))
}

/// Whether some fenced block is compiled as a doctest.
fn has_example(docs: &str) -> bool {
    let mut openings = docs.lines().filter_map(|line| line.trim().strip_prefix("```")).step_by(2);
    openings.any(|kind| ["", "rust", "no_run"].contains(&kind))
}
