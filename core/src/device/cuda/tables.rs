//! Small constant tables that kernels read, kept on the device so that a repeated op uploads nothing.

use crate::Result;
use crate::device::{Array, Device};
use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

const MOST_TABLES: usize = 128;
const MOST_WORDS: usize = 1 << 15;

/// The latest first.
#[derive(Default)]
pub(super) struct Tables(Mutex<VecDeque<(Vec<u32>, Array)>>);

impl Tables {
    /// These words on this device.
    pub fn get(&self, device: Device, words: &[u32]) -> Result<Array> {
        let mut tables = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = tables.iter().position(|(own, _)| own == words).and_then(|place| tables.remove(place));
        let array = match &known {
            Some((_, array)) => array.clone(),
            None => {
                // With no room for it, the op that reads it is lost like any other.
                let array = Array::stale_on(device, crate::DType::U32, [words.len()].into())?;
                device.0.expect("the device is a GPU").upload(&array, bytemuck::cast_slice(words));
                array
            }
        };
        if words.len() <= MOST_WORDS && !array.is_lost() {
            tables.truncate(MOST_TABLES - 1);
            tables.push_front(known.unwrap_or_else(|| (words.to_vec(), array.clone())));
        }
        Ok(array)
    }
}
