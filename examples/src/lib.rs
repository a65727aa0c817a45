//! What the examples share: the digits model, downloads, options, a progress bar and plots.

pub mod digits;
#[cfg(feature = "pretrained")]
pub mod hub;
mod options;
#[cfg(feature = "pretrained")]
pub mod picture;
pub mod plot;
mod progress;
#[cfg(feature = "pretrained")]
pub mod tokenizer;

pub use options::Options;
pub use progress::Progress;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// A result whose error is a message for the user.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Runs an example, and prints its error as a sentence.
pub fn run(example: impl FnOnce() -> Result<()>) -> ExitCode {
    example().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Writes a file in the workspace's `target/`, and returns its path.
pub fn save(name: &str, contents: &str) -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("target");
    let path = folder.join(name);
    let written = std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&path, contents));
    written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    let shorter = std::env::current_dir().ok().and_then(|here| Some(path.strip_prefix(here).ok()?.to_owned()));
    Ok(shorter.unwrap_or(path))
}
