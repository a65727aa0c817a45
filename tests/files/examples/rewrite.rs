//! Reads each sample and writes it again into the given folder, in every format, for `check_rewritten.py`.

use shapegrad::io::{self, TensorFile};
use shapegrad::prelude::*;
use shapegrad::{DType, Result};
use shapegrad_files::{Net, sample};
use std::path::{Path, PathBuf};

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).expect("usage: rewrite FOLDER"));
    std::fs::create_dir_all(&folder).unwrap();
    for item in sample("").read_dir().unwrap() {
        let name = item.unwrap().file_name().into_string().unwrap();
        if [".npy", ".npz", ".safetensors"].iter().any(|end| name.ends_with(end)) {
            rewrite(&name, &folder)?;
        }
    }
    let mut net = Net::init(&mut Rng::new(0));
    io::load_weights(sample("sharded"), &mut net)?;
    io::save_weights(folder.join("weights"), &net)?;
    io::save_checkpoint(folder.join("checkpoint"), &net, &[&Adam::new(0.1), &Rng::new(0)])
}

fn rewrite(name: &str, folder: &Path) -> Result<()> {
    let (file, path) = (TensorFile::open(sample(name))?, |end| folder.join(format!("{name}.{end}")));
    let mut tensors = file.names().map(|name| Ok((name, file.get_any(name)?))).collect::<Result<Vec<_>>>()?;
    io::write_safetensors(path("safetensors"), tensors.clone())?;
    tensors.retain(|(_, tensor)| tensor.dtype() != DType::BF16);
    match &tensors[..] {
        [("", only)] => io::write_npy(path("npy"), only.clone()),
        _ => io::write_npz(path("npz"), tensors),
    }
}
