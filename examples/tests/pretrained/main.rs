//! The two pretrained models against PyTorch, and their programs. The weights are downloaded, so this needs the network
//! the first time, and `--release`.

mod gpt2;
mod pictures;
mod programs;
mod reference;
mod resnet;

use std::fs;
use std::path::{Path, PathBuf};

/// A new, empty folder for one test, which goes away with it.
struct Scratch(PathBuf);

impl Scratch {
    fn new(name: &str) -> Scratch {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pretrained").join(name);
        fs::remove_dir_all(&folder).ok();
        fs::create_dir_all(&folder).unwrap();
        Scratch(folder)
    }

    fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.join(name);
        fs::write(&path, contents).unwrap();
        path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
    }
}
