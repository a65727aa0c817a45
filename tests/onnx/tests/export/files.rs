//! The files that an export writes.

use super::*;
use std::fs;

fn holds(file: &[u8], part: &[u8]) -> bool {
    file.windows(part.len()).any(|window| window == part)
}

fn little_endian(values: Vec<f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

#[test]
fn the_file_holds_the_weights_and_the_names_and_is_the_same_each_time() {
    let (model, path) = (Linear::<4, 300>::init(&mut Rng::new(0)), fresh_path());
    let export = |export: Export| {
        export.save(&path, &example(), |x| model.forward(x)).unwrap();
        fs::read(&path).unwrap()
    };
    let file = export(Export::of(&model));
    assert!(
        [&b"weight"[..], b"bias", b"Batch", &little_endian(model.weight.to_vec())]
            .iter()
            .all(|part| holds(&file, part))
    );
    assert_eq!(file, export(Export::of(&model)));
    assert!(!holds(&export(Export::of(&model).fix_all()), b"Batch"));
    assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 1);
}

#[test]
fn separate_weights_go_beside_the_model() {
    let (model, path) = (Linear::<4, 300>::init(&mut Rng::new(0)), fresh_path());
    Export::of(&model).separate_weights().save(&path, &example(), |x| model.forward(x)).unwrap();
    let (file, data) = (fs::read(&path).unwrap(), fs::read(path.with_extension("onnx.data")).unwrap());
    assert!(file.len() < 1000 && holds(&file, b"model.onnx.data"));
    assert!(data.starts_with(&little_endian(model.weight.to_vec())));
}

#[test]
fn a_failure_leaves_the_old_file() {
    let (model, path) = (Linear::<4, 300>::init(&mut Rng::new(0)), fresh_path());
    fs::write(&path, "old").unwrap();
    fs::create_dir(path.with_extension("onnx.data")).unwrap();
    let error = Export::of(&model).separate_weights().save(&path, &example(), |x| model.forward(x)).unwrap_err();
    assert!(error.to_string().contains("model.onnx.data"), "{error}");
    assert_eq!(fs::read(&path).unwrap(), b"old");
}
