//! The keys and values that attention keeps while it generates.

use crate::device::{Array, Float, kernels};
use crate::graph::{AnyTensor, Origin, same_device, trace};
use crate::shape::check::enforce;
use crate::shape::{ConcatAs, Shape, grows};
use crate::{Result, Tensor, rules};
use std::fmt;
use std::marker::PhantomData;

/// The keys and the values of the positions so far. Each has shape `S`, whose last axis but one is a run-time axis
/// that grows, as in `shape![Batch, 12, Past, 64]`.
///
/// It keeps spare room, which doubles when it runs out, so `append` copies only the new positions. Two cases copy
/// everything instead: tensors that track gradients, so generate under [`no_grad`](crate::no_grad); and a result of an
/// earlier `append` that is still held, which thus never changes.
///
/// On the tape and in transforms, gradients flow through the cache to every position. A `#[differentiable]` body
/// cannot call `append`, as it takes a `&mut` to be constant.
///
/// ```
/// use shapegrad::prelude::*;
///
/// let mut cache = nn::KvCache::<shape![4, Dyn, 16]>::new();
/// for _ in 0..3 {
///     let x = Tensor::<shape![4, 1, 16]>::ones();
///     let (keys, values) = cache.append(&x, &x);
///     let mixed: Tensor<shape![4, 1, 16]> = x.attention(&keys, &values, shapegrad::Attend::CAUSAL_LOWER_RIGHT);
/// }
/// assert_eq!(cache.len(), 3);
/// ```
pub struct KvCache<S, E = f32> {
    /// The keys and the values, with room to spare past `len`.
    stores: Option<[AnyTensor; 2]>,
    len: usize,
    types: PhantomData<fn() -> (S, E)>,
}

impl<S: Shape, E: Float> KvCache<S, E> {
    /// An empty cache.
    pub fn new() -> Self {
        const { enforce(grows(S::AXES)) };
        KvCache { stores: None, len: 0, types: PhantomData }
    }

    /// The number of positions held, which is the position of the next one.
    #[track_caller]
    pub fn len(&self) -> usize {
        trace::hand_out_sizes("len", &[self.len]);
        self.len
    }

    /// Whether it holds no position.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Forgets every position from `len` on. An empty cache can take other sizes.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        self.stores.take_if(|_| len == 0);
    }

    /// Adds new positions, and returns the keys and the values of all so far.
    ///
    /// # Panics
    /// If the keys and values differ in a run-time size, or from those held on another axis than the growing one.
    #[track_caller]
    pub fn append<T: Shape>(&mut self, keys: &Tensor<T, E>, values: &Tensor<T, E>) -> (Tensor<S, E>, Tensor<S, E>)
    where
        S: ConcatAs<T, -2>,
    {
        let [keys, values] = extend(&mut self.stores, &mut self.len, [&keys.raw, &values.raw]);
        (Tensor::from_raw(keys), Tensor::from_raw(values))
    }
}

#[track_caller]
fn extend(stores: &mut Option<[AnyTensor; 2]>, len: &mut usize, new: [&AnyTensor; 2]) -> [AnyTensor; 2] {
    let (origin, dims, time) = (Origin::here("append"), new[0].dims(), new[0].rank() - 2);
    if dims != new[1].dims() {
        origin.fail(format_args!("the keys have shape {dims:?}, but the values have shape {:?}", new[1].dims()));
    }
    let stores = stores.get_or_insert_with(|| new.map(|new| new.constant_like(dims.with(time, 0), 0.0)));
    let held = stores[0].dims().with(time, *len);
    if held != dims.with(time, *len) {
        origin.fail(format_args!("the cache holds shape {held:?}, which shape {dims:?} does not continue"));
    }
    origin.enclose(|| {
        for (store, new) in stores.iter_mut().zip(new) {
            if trace::is_on() || [&*store, new].into_iter().any(|tensor| tensor.is_live() || tensor.is_off_tape()) {
                *store = rules::concat(&[&store.narrow(time, 0, *len), new], time).run();
            } else if let Err(error) = write(store, time, *len, new.array()) {
                origin.fail(error);
            }
        }
        *len += dims[time];
        stores.each_ref().map(|store| store.narrow(time, 0, *len))
    })
}

/// Writes `new` after the first `len` entries of an axis, having moved to new storage if it must.
fn write(store: &mut AnyTensor, axis: usize, len: usize, new: &Array) -> Result<()> {
    same_device([store.array(), new])?;
    let needed = len.saturating_add(new.dims()[axis]);
    if needed > store.dims()[axis] || !store.is_writable() {
        let mut roomy = new.fresh(store.dtype(), store.dims().with(axis, needed.max(len.saturating_mul(2))))?;
        kernels::write_slice(&mut roomy, store.detach().narrow(axis, 0, len).array(), axis, 0, 1);
        *store = roomy.into();
    }
    kernels::write_slice(store.array_mut(), new, axis, len, 1);
    Ok(())
}

impl<S: Shape, E: Float> Default for KvCache<S, E> {
    fn default() -> Self {
        KvCache::new()
    }
}

/// The two share their memory until either appends.
impl<S, E> Clone for KvCache<S, E> {
    fn clone(&self) -> Self {
        KvCache { stores: self.stores.clone(), ..*self }
    }
}

impl<S, E> fmt::Debug for KvCache<S, E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("KvCache").field("len", &self.len).finish_non_exhaustive()
    }
}
