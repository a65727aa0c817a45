//! What comes before an optimiser's update.

use crate::Result;
use crate::device::Array;

/// Whether a parameter and its state can now be written in place. With no room for a copy to write to, all stays as it
/// was, and the next read says so.
pub(in crate::device) fn make_writable(param: &mut Array, state: &mut [&mut Array]) -> Result<bool> {
    param.make_writable()?;
    state.iter_mut().try_for_each(|array| array.make_writable())?;
    Ok(param.is_writable() && state.iter().all(|array| array.is_writable()))
}
