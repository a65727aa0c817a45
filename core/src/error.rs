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
    /// A file cannot be read or written.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: std::path::PathBuf,
        /// The system's error.
        source: std::io::Error,
    },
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
