//! Every shader, as the platforms that these tests cannot run on would be given it.

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use shapegrad::__private::wgpu_shaders;

fn validated(text: &str, capabilities: Capabilities) -> Result<(naga::Module, ModuleInfo), String> {
    let mut module = naga::front::wgsl::parse_str(text).map_err(|error| error.emit_to_string(text))?;
    let mut validator = Validator::new(ValidationFlags::all(), capabilities);
    validator.validate(&module).map_err(|error| error.emit_to_string(text))?;
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    let info = validator.validate(&module).map_err(|error| error.emit_to_string(text))?;
    Ok((module, info))
}

/// Translates a shader that needs no optional feature.
fn translate(text: &str) -> Result<(), String> {
    let (module, info) = validated(text, Capabilities::empty())?;
    let options = msl::Options { lang_version: (2, 0), ..Default::default() };
    let (metal, found) =
        msl::write_string(&module, &info, &options, &Default::default()).map_err(|error| error.to_string())?;
    let entry = found.entry_point_names[0].as_ref().map_err(|error| error.to_string())?;
    assert!(metal.contains(&format!("void {entry}(")) && !metal.contains("double"), "{metal}");

    let (mut directx, options, pipeline) = (String::new(), hlsl::Options::default(), hlsl::PipelineOptions::default());
    let found = hlsl::Writer::new(&mut directx, &options, &pipeline)
        .write(&module, &info, None)
        .map_err(|error| error.to_string())?;
    found.entry_point_names[0].as_ref().map(drop).map_err(|error| error.to_string())
}

fn assert_each(shaders: Vec<(String, String)>, check: impl Fn(&str) -> Result<(), String>) {
    for expected in ["multiply", "adam", "unfold", "gelu_value", "gelu_gradients"] {
        assert!(shaders.iter().any(|(name, _)| name.starts_with(expected)), "{expected} is not listed");
    }
    let faults: Vec<_> =
        shaders.iter().filter_map(|(name, text)| Some(format!("{name}: {}", check(text).err()?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    println!("{} shaders", shaders.len());
}

fn of_f64() -> Vec<(String, String)> {
    wgpu_shaders(true).into_iter().filter(|(name, _)| name.ends_with("_f64")).collect()
}

#[test]
fn each_translates_for_metal_and_directx() {
    assert_each(wgpu_shaders(false), translate);
}

#[test]
fn each_in_f64_is_valid() {
    assert_each(of_f64(), |text| validated(text, Capabilities::FLOAT64 | Capabilities::SHADER_INT64).map(drop));
}

#[test]
fn one_that_metal_cannot_take_is_refused() {
    assert!(translate(&of_f64()[0].1).is_err());
}
