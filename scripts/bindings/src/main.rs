//! Does what `wasm-bindgen --target web` does, with nothing to install and no version to keep in step.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { return Err("usage: bindings MODULE FOLDER".into()) };
    let mut generator = wasm_bindgen_cli_support::Bindgen::new();
    generator.input_path(module).web(true)?.omit_default_module_path(false).remove_name_section(true);
    Ok(generator.generate(folder)?)
}
