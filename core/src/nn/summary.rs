//! The table that describes a model.

use super::visit::ParamRef;
use std::collections::HashMap;

pub(super) fn table(places: &[(String, ParamRef<'_>)]) -> String {
    let mut rows = vec![["parameter", "shape", "size", ""].map(String::from)];
    let (mut first_names, mut total, mut frozen) = (HashMap::new(), 0, 0);
    for (name, param) in places {
        let (shape, size) = (format!("{:?}", param.value.dims()), param.value.numel());
        if let Some(first) = first_names.get(&param.holder.id()) {
            rows.push([name.clone(), shape, String::new(), format!("tied to {first}")]);
            continue;
        }
        first_names.insert(param.holder.id(), name);
        total += size;
        frozen += if param.holder.is_frozen() { size } else { 0 };
        let note = if param.holder.is_frozen() { "frozen" } else { "" };
        rows.push([name.clone(), shape, size.to_string(), note.to_owned()]);
    }
    let note = if frozen > 0 { format!("{} trainable", total - frozen) } else { String::new() };
    rows.push(["total".to_owned(), String::new(), total.to_string(), note]);
    let [names, shapes, sizes] = [0, 1, 2].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let line = |[name, shape, size, note]: &[String; 4]| {
        format!("{name:names$}  {shape:shapes$}  {size:>sizes$}  {note}").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
