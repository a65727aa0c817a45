//! What the tests of files share.

pub mod bytes;
pub mod run;

use shapegrad::nn::{BatchNorm, Conv2dOf, Embedding, Flatten, Relu};
use shapegrad::prelude::*;
use shapegrad::shape::Window;
use std::path::{Path, PathBuf};

/// The network of `samples/`.
#[derive(Clone, Module)]
pub struct Net {
    pub features: (Conv2dOf<Const<2>, Const<3>, (Window<3, 1>, Window<2, 1>)>, BatchNorm<3>, Relu),
    pub flatten: Flatten,
    pub head: Linear<12, 5>,
}

/// An output layer that shares the embedding's table.
#[derive(Clone, Module)]
pub struct Tied {
    pub embed: Embedding<7, 5>,
    pub head: Linear<5, 7>,
}

impl Tied {
    pub fn new(seed: u64) -> Tied {
        let Tied { embed, mut head } = Tied::init(&mut Rng::new(seed));
        head.weight = embed.weight.tied();
        Tied { embed, head: head.without_bias() }
    }
}

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("samples").join(name)
}

/// The name and the bits of each parameter and buffer.
pub fn bits(model: &impl Module) -> Vec<(String, Vec<u64>)> {
    let tensors = model.named_parameters().into_iter().chain(model.named_buffers());
    tensors.map(|(name, tensor)| (name, tensor.to_vec().into_iter().map(f64::to_bits).collect())).collect()
}

/// Asserts that there is an error, and that its message has each of these parts.
#[track_caller]
pub fn assert_refused<T>(result: shapegrad::Result<T>, parts: &[&str]) {
    let Err(error) = result else { panic!("expected an error with {parts:?}") };
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "expected {parts:?} in: {message}");
}

/// An empty folder, which is removed when this is dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new(name: &str) -> Scratch {
        let folder = std::env::temp_dir().join(format!("shapegrad-{name}-{}", std::process::id()));
        std::fs::create_dir_all(&folder).unwrap();
        Scratch(folder)
    }

    pub fn file_names(&self) -> Vec<String> {
        self.read_dir().unwrap().map(|item| item.unwrap().file_name().into_string().unwrap()).collect()
    }
}

impl std::ops::Deref for Scratch {
    type Target = Path;
    fn deref(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

/// The manual's code, as doctests.
#[cfg(all(doctest, feature = "all"))]
#[doc = include_str!("../../../docs/files.md")]
struct Manual;
