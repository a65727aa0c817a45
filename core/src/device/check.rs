//! What the values in a tensor must be, and the error for one that is not. A GPU finds out after the op has returned.

use super::{DType, Dims, Layout, Scale};
use std::cell::Cell;
use std::panic::Location;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Check {
    /// An index, a label or a class, for an axis of this size.
    Below(usize, &'static str),
    Divisor,
    /// A total that was computed as `i64`, for this narrower type.
    Fits(DType),
    /// A row to draw from.
    Odds(Scale),
}

impl Check {
    /// The first integer that passes, and how many do, counting on from it and wrapping.
    pub fn span(self) -> (i64, u64) {
        match self {
            Check::Below(size, _) => (0, size as u64),
            Check::Fits(DType::I32) => (i32::MIN.into(), 1 << 32),
            Check::Fits(DType::Bool) => (0, 2),
            Check::Fits(unsigned) => (0, 1 << (8 * unsigned.size())),
            Check::Divisor | Check::Odds(_) => (1, u64::MAX),
        }
    }

    /// Why a value fails, which comes `flat`-th in a tensor of sizes `dims`.
    #[cold]
    pub fn failure(self, value: i64, flat: usize, dims: Dims) -> String {
        let position = Layout::row_major(dims).unravel(flat);
        match self {
            Check::Below(size, what) => {
                format!("{what} {value} at position {position:?} is out of range for an axis of size {size}")
            }
            Check::Divisor if dims.is_empty() => "integer division by zero".to_owned(),
            Check::Divisor => format!("integer division by zero at position {position:?}"),
            Check::Fits(dtype) => format!("the total {value} does not fit in {dtype}; `cast` the tensor to i64 first"),
            Check::Odds(scale) => {
                let rule = match scale {
                    Scale::Probability => "weights must be finite and not negative, and one must be above 0",
                    Scale::Logarithm => "logits must not be NaN or inf, and one must be above -inf",
                };
                format!("cannot draw from the row at {position:?}: {rule}")
            }
        }
    }
}

/// The op that the user called, and where, to be named when a fault of its kernels comes to light.
pub(crate) type Blame = Option<(&'static str, &'static Location<'static>)>;

thread_local! {
    /// The op that this thread is running on a GPU.
    pub(crate) static RUNNING: Cell<Blame> = const { Cell::new(None) };
}
