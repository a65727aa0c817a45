//! Folders of weights, and the index that says which shard holds each tensor.

use super::safetensors::HEADER_LIMIT;
use super::source::{Source, at, fault};
use super::{TensorFile, format};
use crate::Result;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

pub(super) fn open_folder(folder: &Path) -> Result<TensorFile<'static>> {
    let mut names = BTreeSet::new();
    for item in folder.read_dir().map_err(at(folder))? {
        names.extend(item.map_err(at(folder))?.file_name().into_string().ok().filter(|name| !name.starts_with('.')));
    }
    let ending = |end: &str| names.iter().map(String::as_str).filter(|name| name.ends_with(end)).collect::<Vec<_>>();
    let usual = ["model.safetensors", "model.safetensors.index.json"].into_iter().find(|name| names.contains(*name));
    let choices = [Vec::from_iter(usual), ending(".safetensors.index.json"), ending(".safetensors")];
    match choices.iter().find(|choice| !choice.is_empty()).map(Vec::as_slice) {
        Some([name]) => format::open_path(&folder.join(name)),
        Some(several) => Err(fault(folder, format!("the folder holds {several:?}; give the path of one"))),
        None if names.contains("pytorch_model.bin") => Err(fault(&folder.join("pytorch_model.bin"), format::PICKLE)),
        None => Err(fault(folder, "the folder holds no `.safetensors` file, and no index of shards")),
    }
}

pub(super) fn open_index(path: &Path) -> Result<TensorFile<'static>> {
    let mut whole = TensorFile::new(path, Vec::new());
    for (shard, listed) in read_index(&Source::open(path)?)? {
        if !Path::new(&shard).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(fault(path, format!("the shard {shard:?} lies outside the index's folder")));
        }
        let file = format::open(Source::open(&path.with_file_name(&shard))?)?;
        let held: BTreeSet<_> = file.names().map(str::to_owned).collect();
        if let Some(name) = listed.symmetric_difference(&held).next() {
            let (has, lacks) = if held.contains(name) { ("shard", "index") } else { ("index", "shard") };
            return Err(fault(path, format!("the {has} puts {name:?} in {shard:?}, but the {lacks} does not")));
        }
        whole = whole.merge(file);
    }
    Ok(whole)
}

/// The names of the tensors in each shard.
fn read_index(source: &Source<'_>) -> Result<BTreeMap<String, BTreeSet<String>>> {
    if source.len() > HEADER_LIMIT {
        return Err(source.fault(format!("an index of shards has at most {HEADER_LIMIT} bytes")));
    }
    let text = std::io::read_to_string(source.clone()).map_err(|error| source.read_fault(error))?;
    let index: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| source.fault(format!("the index is not valid JSON: {error}")))?;
    let map = index["weight_map"].as_object();
    let mut shards: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (name, shard) in map.ok_or_else(|| source.fault("this is not an index of shards: it has no `weight_map`"))? {
        let shard = shard.as_str().filter(|shard| !shard.is_empty());
        let shard = shard.ok_or_else(|| source.fault(format!("the index gives no file name for {name:?}")))?;
        shards.entry(shard.to_owned()).or_default().insert(name.clone());
    }
    Ok(shards)
}
