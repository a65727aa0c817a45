//! What has gone wrong since the last read. An operator cannot return an error, so the device keeps the first one.

use super::driver::{self, Explain};
use super::{Outcome, Queue};
use crate::device::{Blame, Check, Dims, RUNNING};
use std::collections::HashMap;
use std::sync::Arc;

/// What a kernel leaves of the first bad value: the number of its check, the value and its position.
type Record = [u64; 3];

pub(super) struct Faults {
    /// The first fault that the host saw.
    pending: Option<Arc<str>>,
    /// The address of a [`Record`], which is zeros while all is well.
    pub record: u64,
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
    pub fn new(queue: &Queue) -> Outcome<Faults> {
        let record = driver::allocate(size_of::<Record>()).during("to allocate")?;
        queue.zero(record, size_of::<Record>())?;
        Ok(Faults { pending: None, record, checks: HashMap::new() })
    }

    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// Keeps a new fault of the op that is running, unless an earlier one waits.
    pub fn raise(&mut self, cause: String) -> Arc<str> {
        let cause = blamed(RUNNING.get(), cause).into();
        self.repeat(&cause);
        cause
    }

    /// Keeps the fault that cost an array its values, as something has used the array.
    pub fn repeat(&mut self, cause: &Arc<str>) {
        self.pending.get_or_insert_with(|| cause.clone());
    }

    pub fn note(&mut self, outcome: Outcome) {
        if let Err(cause) = outcome {
            self.raise(cause);
        }
    }

    /// The number by which a kernel reports that a value of a tensor of these sizes fails the check.
    pub fn number(&mut self, check: Check, dims: Dims) -> u64 {
        let next = self.checks.len() as u64 + 1;
        *self.checks.entry((RUNNING.get(), check, dims)).or_insert(next)
    }

    /// Takes the fault, if there is one. The stream is idle.
    pub fn take(&mut self, queue: &Queue) -> Option<String> {
        let failed_check = self.failed_check(queue).unwrap_or_else(Some);
        self.pending.take().map(|cause| cause.to_string()).or(failed_check)
    }

    fn failed_check(&mut self, queue: &Queue) -> Outcome<Option<String>> {
        if self.checks.is_empty() {
            return Ok(None);
        }
        let mut record = Record::default();
        queue.download(self.record, bytemuck::bytes_of_mut(&mut record))?;
        let [number, value, position] = record;
        let Some(((blame, check, dims), _)) = self.checks.drain().find(|&(_, own)| own == number) else {
            return Ok(None);
        };
        queue.zero(self.record, size_of::<Record>())?;
        Ok(Some(blamed(blame, check.failure(value as i64, position as usize, dims))))
    }
}
