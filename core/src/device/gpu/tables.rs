//! Small constant tables that kernels read, kept on the device so that a repeated op neither computes nor uploads them.

use crate::Result;
use crate::device::{Array, DType, Device, Resampling};
use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

const MOST_TABLES: usize = 128;
const MOST_WORDS: usize = 1 << 15;

/// What a table is made from.
#[derive(PartialEq)]
pub(in crate::device) enum Table {
    Terms {
        axis: Resampling,
        transposed: bool,
        weights: DType,
    },
    /// The code of the expression at this address.
    #[cfg(feature = "cuda")]
    Program(usize),
    /// The frequencies of a rotation.
    #[cfg(feature = "wgpu")]
    Turns {
        base: f64,
        pairs: usize,
    },
}

/// The latest first.
#[derive(Default)]
pub(in crate::device) struct Tables(Mutex<VecDeque<(Table, Array)>>);

impl Tables {
    /// The table on this device, as `u32`.
    pub fn get<T: bytemuck::Pod>(&self, device: Device, table: Table, make: impl FnOnce() -> Vec<T>) -> Result<Array> {
        let mut tables = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let array = match tables.iter().position(|(own, _)| *own == table).and_then(|place| tables.remove(place)) {
            Some((_, array)) => array,
            None => {
                // With no room for it, the op that reads it is lost like any other.
                let entries = make();
                let array = Array::stale_on(device, DType::U32, [size_of_val(&*entries) / size_of::<u32>()].into())?;
                device.0.expect("the device is a GPU").upload(&array, bytemuck::cast_slice(&entries));
                array
            }
        };
        if array.dims().count() <= MOST_WORDS && !array.is_lost() {
            tables.truncate(MOST_TABLES - 1);
            tables.push_front((table, array.clone()));
        }
        Ok(array)
    }
}
