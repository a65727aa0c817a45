//! Sending many tensors as a few long ones, since each message has a fixed cost.

use crate::Result;
use crate::device::{Array, kernels};

/// Large enough to hide a network's latency, and small beside a model. A larger tensor travels alone.
const BUCKET_BYTES: usize = 25 << 20;

/// The positions of the arrays in each bucket. One bucket has one device and one element type.
fn plan(arrays: &[Array]) -> Vec<Vec<usize>> {
    let mut buckets: Vec<(usize, Vec<usize>)> = Vec::new();
    let kind = |array: &Array| (array.device(), array.dtype());
    for (position, array) in arrays.iter().enumerate() {
        let bytes = array.dims().count() * array.dtype().size();
        match buckets.iter_mut().rfind(|(_, members)| kind(&arrays[members[0]]) == kind(array)) {
            Some((filled, members)) if *filled + bytes <= BUCKET_BYTES => {
                *filled += bytes;
                members.push(position);
            }
            _ => buckets.push((bytes, vec![position])),
        }
    }
    buckets.into_iter().map(|(_, members)| members).collect()
}

/// Replaces each array with its part of what `send` makes of its bucket, which is a new array with one axis.
pub(super) fn exchange(arrays: &mut [Array], send: impl Fn(Array) -> Result<Array>) -> Result<()> {
    for members in plan(arrays) {
        let flat = members.iter().map(|&member| arrays[member].reshaped([arrays[member].dims().count()].into()));
        let flat = flat.collect::<Result<Vec<_>>>()?;
        let len: usize = flat.iter().map(|array| array.dims()[0]).sum();
        if len == 0 {
            continue;
        }
        let (bucket, mut start) = (send(kernels::concat(&flat, 0, [len].into())?)?, 0);
        for member in members {
            let dims = *arrays[member].dims();
            arrays[member] = bucket.view(bucket.layout().sliced(0, start, dims.count(), 1)).into_reshaped(dims)?;
            start += dims.count();
        }
    }
    Ok(())
}
