//! Chooses the items that users can come to depend on.

use crate::surface::{Surface, is_hidden, mentioned};
use rustdoc_types::{GenericParamDefKind, Id, Impl, Item, ItemEnum, StructKind, Type, VariantKind, WherePredicate};
use serde::Serialize;
use std::collections::BTreeMap;

/// The compiler's own markers, which stable code cannot name.
const UNSTABLE_TRAITS: [&str; 3] = ["std::Freeze", "std::StructuralPartialEq", "std::UnsafeUnpin"];

/// The items with a path, their impls and the members of both, without what is the library's own business.
pub struct Promised {
    pub items: BTreeMap<Id, Item>,
}

impl Promised {
    pub fn of(surface: &Surface) -> Promised {
        let mut promised = Promised { items: BTreeMap::new() };
        for item in surface.paths.keys().filter_map(|id| surface.krate.index.get(id)) {
            promised.add(surface, item.clone());
        }
        promised
    }

    fn add(&mut self, surface: &Surface, item: Item) {
        let impls = match &item.inner {
            ItemEnum::Struct(own) => &own.impls[..],
            ItemEnum::Enum(own) => &own.impls,
            ItemEnum::Trait(own) => &own.implementations,
            _ => &[],
        };
        for block in surface.shown(impls) {
            if !self.items.contains_key(&block.id) {
                self.add_impl(surface, block.clone());
            }
        }
        for member in surface.shown(&members(&item)) {
            self.add(surface, member.clone());
        }
        self.items.insert(item.id, item);
    }

    fn add_impl(&mut self, surface: &Surface, mut item: Item) {
        let ItemEnum::Impl(block) = &mut item.inner else { return };
        let Some(trait_id) = block.trait_.as_ref().map(|path| path.id) else { return self.add(surface, item) };
        if block.blanket_impl.is_some()
            || block.is_negative
            || surface.name(trait_id).is_some_and(|name| UNSTABLE_TRAITS.contains(&&*name))
            || mentioned((&block.trait_, &block.for_)).into_iter().any(|id| surface.is_unnameable(id))
        {
            return;
        }

        // The trait fixes the methods, so only the types are the impl's own.
        let is_sealed = surface.is_sealed(trait_id);
        let mut types = Vec::new();
        for mut member in surface.shown(&block.items).filter(|member| is_declared(surface, trait_id, member)).cloned() {
            let ItemEnum::AssocType { type_, .. } = &mut member.inner else { continue };
            if is_sealed && is_internal(surface, &*type_) {
                *type_ = Some(Type::Infer);
            }
            types.push(member.id);
            self.items.insert(member.id, member);
        }
        block.items = types;
        if is_sealed {
            drop_internal_bounds(surface, block);
        }
        self.items.insert(item.id, item);
    }
}

/// An item's fields, variants or methods. A private field of a tuple has no place here.
pub fn members(item: &Item) -> Vec<Id> {
    match &item.inner {
        ItemEnum::Struct(own) => match &own.kind {
            StructKind::Plain { fields, .. } => fields.clone(),
            StructKind::Tuple(fields) => fields.iter().flatten().copied().collect(),
            StructKind::Unit => Vec::new(),
        },
        ItemEnum::Variant(own) => match &own.kind {
            VariantKind::Struct { fields, .. } => fields.clone(),
            VariantKind::Tuple(fields) => fields.iter().flatten().copied().collect(),
            VariantKind::Plain => Vec::new(),
        },
        ItemEnum::Enum(own) => own.variants.clone(),
        ItemEnum::Trait(own) => own.items.clone(),
        ItemEnum::Impl(own) => own.items.clone(),
        _ => Vec::new(),
    }
}

/// Whether the trait shows the member that an impl defines.
fn is_declared(surface: &Surface, trait_id: Id, member: &Item) -> bool {
    let declared = surface.krate.index.get(&trait_id).map(members).unwrap_or_default();
    let mut declared = declared.iter().filter_map(|id| surface.krate.index.get(id));
    !declared.any(|own| own.name == member.name && is_hidden(own))
}

fn is_internal(surface: &Surface, part: impl Serialize) -> bool {
    mentioned(part).into_iter().any(|id| surface.is_unnameable(id) || surface.is_foreign(id))
}

/// How a sealed trait works out its answer may change, as long as the answer stays.
fn drop_internal_bounds(surface: &Surface, block: &mut Impl) {
    // A derived impl has a bound on the type of each field, private ones too.
    block.generics.where_predicates.retain(|predicate| {
        matches!(predicate, WherePredicate::BoundPredicate { type_: Type::Generic(_), .. })
            && !is_internal(surface, predicate)
    });
    for parameter in &mut block.generics.params {
        if let GenericParamDefKind::Type { bounds, .. } = &mut parameter.kind {
            bounds.retain(|bound| !is_internal(surface, bound));
        }
    }
}
