//! The one error type.

use crate::shape::ShapeError;

/// A result whose error is shapegrad's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can go wrong with data, files and sizes that are known only at run time.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Run-time sizes do not fit a shape.
    #[error(transparent)]
    Shape(#[from] ShapeError),
    /// Values do not fit the tensor or the operation that they were given to.
    #[error("{0}")]
    Invalid(String),
    /// A tensor needs more memory than can be addressed or allocated.
    #[error("cannot allocate a tensor of shape {sizes:?}: {cause}")]
    #[non_exhaustive]
    Allocation {
        /// The sizes that were asked for.
        sizes: Vec<usize>,
        /// Why they cannot be had.
        cause: &'static str,
    },
    /// A device cannot be opened, or work that it was given has failed.
    #[error("{device}: {cause}")]
    #[non_exhaustive]
    Device {
        /// Its name, such as `cuda:0`.
        device: String,
        /// What went wrong.
        cause: String,
    },
    /// The ranks of a data-parallel job disagree, or one of them has failed.
    #[cfg(feature = "mpi")]
    #[error("{0}")]
    Cluster(String),
    /// A file cannot be read or written.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: std::path::PathBuf,
        /// The system's error.
        source: std::io::Error,
    },
    /// A file is damaged, or does not hold what was asked of it.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file, or `<bytes>` for one in memory.
        path: std::path::PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file's tensors are not those of a model.
    #[error("{}: the weights do not fit the model{}", path.display(), list_faults(missing, unexpected, misfits))]
    #[non_exhaustive]
    Weights {
        /// The file, or `<bytes>` for one in memory.
        path: std::path::PathBuf,
        /// The names that only the model has.
        missing: Vec<String>,
        /// The names that only the file has.
        unexpected: Vec<String>,
        /// For each tensor of the wrong shape, type or values, its name and what is wrong.
        misfits: Vec<String>,
    },
}

fn list_faults(missing: &[String], unexpected: &[String], misfits: &[String]) -> String {
    let mut text = String::new();
    for (label, names) in [("missing from the file", missing), ("not in the model", unexpected)] {
        text.extend(names.iter().map(|name| format!("\n  `{}`: {label}", name.escape_debug())));
    }
    text.extend(misfits.iter().map(|misfit| format!("\n  {misfit}")));
    let prefix_of = |own: &String| {
        let prefixes = unexpected.iter().filter_map(|name| name.strip_suffix(own.as_str()));
        prefixes.filter(|prefix| prefix.ends_with('.')).min_by_key(|prefix| prefix.len())
    };
    text.extend(missing.first().and_then(prefix_of).map(|prefix| format!("\n  try `strip_prefix({prefix:?})`")));
    text
}

/// The same as `Display`, since this is what `unwrap` and a `main` that returns `Result` print.
impl std::fmt::Debug for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, formatter)
    }
}

/// Returns early with an [`Error::Invalid`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
