//! What can be wrong with sizes that are known only at run time.

use crate::Error;

/// Users see it as [`Error::Shape`]. Shapes and axes are spelled as in [`shape!`](super::shape).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShapeError {
    #[error("the size of axis `{axis}` is not known; pass it among the sizes, as in `{axis}(8)`")]
    MissingSize { axis: String },
    #[error("axis `{axis}` has two sizes, {first} and {second}")]
    ConflictingSizes { axis: String, first: usize, second: usize },
    /// A formula such as `D / H` leaves a remainder or overflows.
    #[error("axis `{axis}` has no exact size when its two sides are {left} and {right}")]
    Inexact { axis: String, left: usize, right: usize },
    #[error("{count} elements do not fill shape {shape}")]
    ElementCount { count: usize, shape: String },
    #[error("sizes {found:?} do not fit shape {shape}")]
    Mismatch { found: Vec<usize>, shape: String },
}

#[doc(hidden)]
impl From<ShapeError> for Error {
    fn from(error: ShapeError) -> Error {
        Error::Shape { cause: error.to_string() }
    }
}
