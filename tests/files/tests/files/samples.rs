//! The files that NumPy and safetensors wrote. Those of NumPy are read with the feature `all`.

use serde_json::{Value, json};
use shapegrad::io::TensorFile;
use shapegrad_files::bytes::read_all;
use shapegrad_files::{assert_refused, sample};

const CAUSES: [(&str, &str); 7] = [
    ("complex.npy", "complex numbers"),
    ("structured.npy", "array of records"),
    ("object.npy", "pickled Python objects"),
    ("truncated.npy", "cut short"),
    ("truncated.npz", "cut short"),
    ("truncated.safetensors", "cut short"),
    ("lfs_pointer.safetensors", "Git LFS pointer"),
];

/// A tensor as `expected.json` spells it.
fn described(file: &TensorFile<'_>, name: &str) -> Value {
    let (tensor, stored) = (file.get_any(name).unwrap(), file.stored_type(name).unwrap());
    let (letters, width) = stored.split_at(stored.find(char::is_numeric).unwrap_or(stored.len()));
    let floats = || tensor.to_vec::<f64>().into_iter();
    let spell = |value: f64| if value.is_finite() { json!(value) } else { json!(value.to_string().to_lowercase()) };
    let (family, values) = match letters {
        "bool" => ("bool", json!(tensor.to_vec::<bool>())),
        "i" => ("int", json!(tensor.to_vec::<i64>())),
        "u" => ("uint", json!(tensor.to_vec::<i64>())),
        "bf" => ("bfloat", floats().map(spell).collect()),
        _ => ("float", floats().map(spell).collect()),
    };
    json!({"dtype": format!("{family}{width}"), "shape": tensor.sizes(), "values": values})
}

#[test]
fn every_sample_gives_its_values_or_its_cause() {
    let expected: Value = serde_json::from_slice(&std::fs::read(sample("expected.json")).unwrap()).unwrap();
    let mut checked = 0;
    for (name, expected) in expected.as_object().unwrap() {
        if name.contains(".np") && !cfg!(feature = "all") {
            continue;
        }
        checked += 1;
        if let Some(short) = name.strip_prefix("unreadable/") {
            let (_, cause) = CAUSES.iter().find(|(own, _)| *own == short).unwrap();
            assert_refused(TensorFile::open(sample(name)), &[short, cause]);
            assert_refused(read_all(&std::fs::read(sample(name)).unwrap()), &[cause]);
            continue;
        }
        let file = TensorFile::open(sample(name)).unwrap();
        let found: Value = file.names().map(|name| (name, described(&file, name))).collect();
        // As text, the two zeros differ.
        assert_eq!(found.to_string(), expected["tensors"].to_string(), "{name}");
        for (key, value) in expected["metadata"].as_object().into_iter().flatten() {
            assert_eq!(file.metadata(key), value.as_str());
        }
    }
    assert_eq!(checked, if cfg!(feature = "all") { 40 } else { 13 });
}
