//! What can be wrong with sizes that are known only at run time.

/// Run-time sizes do not fit a shape. Shapes and axes are spelled as in [`shape!`](super::shape).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// Nothing says how long an axis is.
    #[error("the size of axis `{axis}` is not known; pass it among the sizes, as in `{axis}(8)`")]
    #[non_exhaustive]
    MissingSize {
        /// The axis without a size.
        axis: String,
    },
    /// One axis has two different sizes.
    #[error("axis `{axis}` has two sizes, {first} and {second}")]
    #[non_exhaustive]
    ConflictingSizes {
        /// The axis in question.
        axis: String,
        /// One of its sizes.
        first: usize,
        /// The other.
        second: usize,
    },
    /// A formula such as `D / H` leaves a remainder or overflows.
    #[error("axis `{axis}` has no exact size when its two sides are {left} and {right}")]
    #[non_exhaustive]
    Inexact {
        /// The formula.
        axis: String,
        /// The size to the left of its operator.
        left: usize,
        /// The size to the right.
        right: usize,
    },
    /// A number of elements does not fill a shape.
    #[error("{count} elements do not fill shape {shape}")]
    #[non_exhaustive]
    ElementCount {
        /// How many elements there are.
        count: usize,
        /// The shape, with the sizes of those axes that are known.
        shape: String,
    },
    /// A tensor's sizes are not those of a shape.
    #[error("sizes {found:?} do not fit shape {shape}")]
    #[non_exhaustive]
    Mismatch {
        /// The tensor's sizes.
        found: Vec<usize>,
        /// The shape that was asked for.
        shape: String,
    },
}
