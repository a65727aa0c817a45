//! The one error type.

/// A result whose error is shapegrad's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can go wrong with files, devices, and data or sizes that are known only at run time.
///
/// Its text names the cause, and is the same for `{}` and `{:?}`. The wording may change; match on the variant.
///
/// ```
/// use shapegrad::{Error, prelude::*};
///
/// let error = Tensor::<shape![2, 2]>::from_vec(vec![1.0, 2.0, 3.0]).unwrap_err();
/// assert!(matches!(error, Error::Shape { .. }));
/// assert_eq!(error.to_string(), "3 elements do not fill shape [2, 2]");
/// ```
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Run-time sizes do not fit a shape, or each other.
    #[error("{cause}")]
    #[non_exhaustive]
    Shape {
        /// Which axis or sizes are wrong.
        cause: String,
    },
    /// Values do not fit the tensor or the operation that they were given to. Your own code can return this one.
    #[error("{0}")]
    Invalid(String),
    /// A tensor needs more memory than can be addressed or allocated.
    #[error("cannot allocate a tensor of shape {sizes:?}: {cause}")]
    #[non_exhaustive]
    Allocation {
        /// The sizes that were asked for.
        sizes: Vec<usize>,
        /// Why they cannot be had.
        cause: String,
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
    #[error("{cause}")]
    #[non_exhaustive]
    Cluster {
        /// What went wrong, and on which rank.
        cause: String,
    },
    /// A file cannot be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: std::path::PathBuf,
        /// The system's error.
        cause: std::io::Error,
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

/// Returns early with an [`Error::Invalid`] unless the condition holds. After `sizes:`, it is an [`Error::Shape`].
macro_rules! ensure {
    (sizes: $condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Shape { cause: format!($($message)+) });
        }
    };
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
