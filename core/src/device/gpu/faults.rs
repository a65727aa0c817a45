//! What has gone wrong since the last read. An operator cannot return an error, so the device keeps the first one.

use super::{Outcome, address_of};
use crate::device::{Array, Backend, Blame, Check, DType, Dims, Memory, RUNNING};
use crate::{Error, Result};
use smallvec::SmallVec;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// What a kernel leaves of the first bad value: the number of its check, the value and its position. It is zeros while
/// all is well.
pub(in crate::device) type Record = [u64; 3];

#[derive(Default)]
pub(in crate::device) struct Faults {
    /// The first fault that the host saw.
    pending: Option<Arc<str>>,
    /// The checks that kernels were given since the record was last read, with their numbers.
    checks: HashMap<(Blame, Check, Dims), u64>,
}

fn blamed(blame: Blame, cause: String) -> String {
    match blame {
        Some((name, location)) => format!("{name} at {location}: {cause}"),
        None => cause,
    }
}

impl Faults {
    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// Keeps a new fault of the op that is running, unless an earlier one waits.
    fn raise(&mut self, cause: String) -> Arc<str> {
        let cause = blamed(RUNNING.get(), cause).into();
        self.repeat(&cause);
        cause
    }

    /// Keeps the fault that cost an array its values, as something has used the array.
    fn repeat(&mut self, cause: &Arc<str>) {
        self.pending.get_or_insert_with(|| cause.clone());
    }

    pub fn note(&mut self, outcome: Outcome) {
        if let Err(cause) = outcome {
            self.raise(cause);
        }
    }

    /// Whether an array has values to download. If not, the reason is the fault.
    pub fn can_read(&mut self, array: &Array) -> bool {
        array.memory().and_then(|memory| memory.lost.get()).inspect(|cause| self.repeat(cause)).is_none()
    }

    /// The memory at the address that `take` finds for so many bytes. If it finds none, the memory is lost.
    pub fn allocated(
        &mut self,
        backend: &'static dyn Backend,
        dtype: DType,
        dims: Dims,
        take: impl FnOnce(usize) -> Outcome<u64>,
    ) -> Memory {
        let bytes = dims.count() * dtype.size();
        let (address, lost) = match if bytes == 0 { Ok(0) } else { take(bytes) } {
            Ok(address) => (address, OnceLock::new()),
            Err(cause) => (0, self.raise(format!("cannot allocate {dims:?} of {dtype}: {cause}")).into()),
        };
        Memory { backend, address, bytes, lost }
    }

    /// The number by which a kernel reports that a value of a tensor of these sizes fails the check.
    pub fn number(&mut self, check: Check, dims: Dims) -> u64 {
        let next = self.checks.len() as u64 + 1;
        *self.checks.entry((RUNNING.get(), check, dims)).or_insert(next)
    }

    /// Returns the fault, if there is one, and forgets it. The device is idle, and `take_record` reads and clears.
    pub fn report(&mut self, device: &str, take_record: impl FnOnce() -> Outcome<Record>) -> Result<()> {
        let record = if self.checks.is_empty() { Ok(Record::default()) } else { take_record() };
        let failed_check = record.map_or_else(Some, |[number, value, position]| {
            let ((blame, check, dims), _) = self.checks.drain().find(|&(_, own)| own == number)?;
            Some(blamed(blame, check.failure(value as i64, position as usize, dims)))
        });
        let cause = self.pending.take().map(|cause| cause.to_string()).or(failed_check);
        cause.map_or(Ok(()), |cause| Err(Error::Device { device: device.to_owned(), cause }))
    }
}

/// What a command reads and writes. If it cannot run, what it would have written is lost.
#[derive(Default)]
pub(in crate::device) struct Arrays<'a> {
    lost: Option<Arc<str>>,
    written: SmallVec<[&'a Memory; 2]>,
    /// Whether it changes a model in place, which must not happen after a fault.
    pub updates: bool,
}

impl<'a> Arrays<'a> {
    /// Returns the array's address.
    pub fn read(&mut self, array: &Array) -> u64 {
        self.lost = self.lost.take().or_else(|| array.memory()?.lost.get().cloned());
        address_of(array)
    }

    /// Returns the array's address.
    pub fn write(&mut self, array: &'a Array) -> u64 {
        self.written.extend(array.memory());
        self.read(array)
    }

    #[cfg(feature = "wgpu")]
    pub fn are_lost(&self) -> bool {
        self.lost.is_some()
    }

    /// Has `queue` give the command to a locked device, unless a fault forbids that.
    pub fn submit<State: AsMut<Faults>>(self, state: &mut State, queue: impl FnOnce(&mut State) -> Outcome) {
        let cause = match self.lost {
            Some(cause) => cause,
            None if self.updates && state.as_mut().is_pending() => return,
            None => match queue(state) {
                Ok(()) => return,
                Err(cause) => state.as_mut().raise(cause),
            },
        };
        state.as_mut().repeat(&cause);
        self.written.iter().for_each(|memory| drop(memory.lost.set(cause.clone())));
    }
}
