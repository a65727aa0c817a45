//! Writes each promise as one line, so that whatever breaks a user takes a line away.

use crate::Result;
use crate::promised::{Promised, members};
use crate::surface::{Surface, is_hidden};
use public_api::PublicItem;
use public_api::tokens::Token;
use rustdoc_types::{
    Attribute, Crate, GenericParamDefKind, Generics, Id, Item, ItemEnum, Module, Struct, StructKind, Term, Type,
    Variant, VariantKind, WherePredicate,
};
use serde_json::{Value, json};
use std::collections::HashMap;

/// Users implement these, though they look sealed: a macro writes their hidden members, and those of their supertraits.
const OPEN_THROUGH_MACROS: [&str; 2] = ["nn::Init", "nn::Layer"];

pub struct Line {
    pub text: String,
    /// The item that the line declares, and the one that it is a member of.
    pub item: Id,
    pub parent: Option<Id>,
}

/// The declarations, with each type's members and impls after it.
pub fn declarations(surface: &Surface, promised: &Promised) -> Result<Vec<Line>> {
    let file = tempfile::NamedTempFile::new()?;
    let mut krate = serde_json::to_value(flattened(surface, promised))?;
    show_projections(&mut krate);
    std::fs::write(&file, krate.to_string())?;
    let rendered = public_api::Builder::from_rustdoc_json(file.path()).build()?;
    let texts: HashMap<Id, String> = rendered.items().map(|item| (item.id(), spelled(item))).collect();

    let mut lines = Vec::new();
    for rendered in rendered.items().filter(|item| item.id() != surface.krate.root) {
        let (item, parent) = (rendered.id(), rendered.parent_id());
        let block = parent.and_then(|id| promised.items.get(&id)).filter(|it| matches!(it.inner, ItemEnum::Impl(_)));
        let text = match (&promised.items[&item].inner, block) {
            (ItemEnum::Impl(own), _) if own.trait_.is_none() => continue,
            (_, None) => spelled(rendered),
            (_, Some(block)) if members(block).contains(&item) => {
                format!("{}  in {}", spelled(rendered), texts[&block.id])
            }
            // A member that the impl takes from its trait.
            (_, Some(_)) => continue,
        };
        lines.push(Line { text, item, parent });
    }
    Ok(lines)
}

/// public-api's text, with the colon that it leaves out of `Trait<Member: Bound>`.
fn spelled(item: &PublicItem) -> String {
    let tokens: Vec<&Token> = item.tokens().collect();
    let mut text = String::new();
    for (at, token) in tokens.iter().enumerate() {
        let is_name = matches!(token, Token::Identifier(_) | Token::Type(_));
        if is_name && at > 0 && (matches!(tokens[at - 1], Token::Identifier(_)) || tokens[at - 1].text() == ">") {
            text += ": ";
        }
        text += token.text();
    }
    text
}

/// The crate's features, and which turns on which, from `cargo metadata`.
pub fn features(surface: &Surface, metadata: &Value) -> Result<Vec<String>> {
    let name = &surface.summary(surface.krate.root)[0];
    let package = metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == **name);
    let features =
        package.and_then(|package| package["features"].as_object()).ok_or(format!("no package is `{name}`"))?;
    let mut lines = Vec::new();
    for (feature, enabled) in features {
        lines.push(format!("feature {feature}"));
        let enabled = enabled.as_array().into_iter().flatten().filter_map(Value::as_str);
        lines.extend(
            enabled.filter(|&own| features.contains_key(own)).map(|own| format!("feature {feature} enables {own}")),
        );
    }
    Ok(lines)
}

/// The lines of every item, some of them more than once.
pub fn listing(surface: &Surface, promised: &Promised, declarations: &[Line]) -> Vec<String> {
    let mut lines = exports(surface);
    for line in declarations {
        lines.push(line.text.clone());
        lines.extend(guarantees(surface, &promised.items[&line.item], line));
    }
    lines
}

/// The modules, other crates' items, and each item's paths beside its home.
fn exports(surface: &Surface) -> Vec<String> {
    let mut lines = Vec::new();
    for (&id, paths) in &surface.paths {
        let home = &paths[0];
        lines.extend(paths[1..].iter().map(|path| format!("pub use {path} = {home}")));
        match (surface.krate.index.get(&id), surface.krate.paths.get(&id)) {
            (Some(Item { inner: ItemEnum::Module(_), .. }), _) => lines.push(format!("pub mod {home}")),
            (_, Some(source)) if source.crate_id != 0 => {
                lines.push(format!("pub use {home} = {:?} from {}", source.kind, source.path[0]));
            }
            _ => {}
        }
    }
    lines.sort();
    lines
}

/// What a declaration allows that an addition could take away.
fn guarantees(surface: &Surface, item: &Item, line: &Line) -> Vec<String> {
    let of_parent = || Some(format!("{}::{}", surface.name(line.parent?)?, item.name.as_ref()?));
    let is_variant = matches!(item.inner, ItemEnum::Variant(_));
    let Some(name) = (if is_variant { of_parent() } else { surface.paths.get(&item.id).map(|paths| paths[0].clone()) })
    else {
        return Vec::new();
    };
    let is_complete = match &item.inner {
        ItemEnum::Trait(own) => {
            let required = names(surface.required(own).filter(|member| !is_hidden(member)));
            let by_hand = (!surface.is_sealed(item.id) || OPEN_THROUGH_MACROS.contains(&&*name))
                .then(|| format!("users implement {name} with {required}"));
            return by_hand.into_iter().chain(own.is_dyn_compatible.then(|| format!("dyn {name}"))).collect();
        }
        ItemEnum::Enum(own) => !own.has_stripped_variants,
        ItemEnum::Struct(Struct { kind: StructKind::Plain { has_stripped_fields, .. }, .. })
        | ItemEnum::Variant(Variant { kind: VariantKind::Struct { has_stripped_fields, .. }, .. }) => {
            !has_stripped_fields
        }
        ItemEnum::Struct(Struct { kind: StructKind::Unit, .. }) => return vec![format!("unit struct {name}")],
        // A tuple's fields are in its declaration.
        _ => false,
    };
    if !is_complete || item.attrs.contains(&Attribute::NonExhaustive) {
        return Vec::new();
    }
    let members = members(item);
    vec![format!("exhaustive {name} {}", names(members.iter().filter_map(|id| surface.krate.index.get(id))))]
}

fn names<'a>(items: impl Iterator<Item = &'a Item>) -> String {
    let mut names: Vec<&str> = items.filter_map(|item| item.name.as_deref()).collect();
    names.sort_unstable();
    format!("{{{}}}", names.join(", "))
}

/// A crate of one module, which holds each promised item once, under the name that the listing gives it.
fn flattened(surface: &Surface, promised: &Promised) -> Crate {
    let Crate { root, format_version, .. } = surface.krate;
    let mut index: HashMap<Id, Item> = promised.items.clone().into_iter().collect();
    index.retain(|_, item| !matches!(item.inner, ItemEnum::Module(_)));
    let items: Vec<Id> = surface.paths.keys().copied().filter(|id| index.contains_key(id)).collect();
    for item in index.values_mut() {
        show_defaults(item);
        if surface.paths.contains_key(&item.id) {
            item.name = surface.name(item.id);
        }
    }
    let inner = ItemEnum::Module(Module { is_crate: true, items, is_stripped: false });
    index.insert(root, Item { name: None, inner, ..surface.krate.index[&root].clone() });

    let mut paths = surface.krate.paths.clone();
    paths.iter_mut().for_each(|(&id, summary)| summary.path = surface.name(id).into_iter().collect());
    let (target, external_crates) = (surface.krate.target.clone(), HashMap::new());
    Crate { root, crate_version: None, includes_private: false, index, paths, external_crates, target, format_version }
}

/// public-api does not print the arguments of an associated type, so `S::With<D>` becomes `<S as Axis<D>>::With`.
fn show_projections(part: &mut Value) {
    if let Some(projection) = part.get_mut("qualified_path")
        && let Some(Value::Array(mut own)) = projection.pointer_mut("/args/angle_bracketed/args").map(std::mem::take)
    {
        let earlier = projection.pointer("/trait/args/angle_bracketed/args").and_then(Value::as_array);
        own.splice(..0, earlier.cloned().unwrap_or_default());
        projection["trait"]["args"] = json!({"angle_bracketed": {"args": own, "constraints": []}});
        projection["args"] = Value::Null;
    }
    match part {
        Value::Array(parts) => parts.iter_mut().for_each(show_projections),
        Value::Object(fields) => fields.values_mut().for_each(show_projections),
        _ => {}
    }
}

/// public-api does not print the defaults of generic parameters, so they become `where E = f32`.
fn show_defaults(item: &mut Item) {
    let Generics { params, where_predicates } = match &mut item.inner {
        ItemEnum::Struct(own) => &mut own.generics,
        ItemEnum::Enum(own) => &mut own.generics,
        ItemEnum::Trait(own) => &mut own.generics,
        ItemEnum::TypeAlias(own) => &mut own.generics,
        _ => return,
    };
    for parameter in params {
        let default = match &parameter.kind {
            GenericParamDefKind::Type { default: Some(default), .. } => default.clone(),
            GenericParamDefKind::Const { default: Some(default), .. } => Type::Generic(default.clone()),
            _ => continue,
        };
        let lhs = Type::Generic(parameter.name.clone());
        where_predicates.push(WherePredicate::EqPredicate { lhs, rhs: Term::Type(default) });
    }
}
