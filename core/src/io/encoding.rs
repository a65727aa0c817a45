//! How files spell elements, and the conversions between element types that lose nothing but rounding.

use crate::device::{Array, DType, Element, Stored, cpu, with_element, with_width};
use crate::error::ensure;
use crate::{Error, Result};
use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};
use std::io::{self, Write};

/// An element type of a file. Those that tensors lack are read as a wider one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Own(DType),
    I8,
    I16,
    U16,
    U64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Encoding {
    pub kind: Kind,
    pub is_big_endian: bool,
}

impl Encoding {
    pub fn little(kind: Kind) -> Encoding {
        Encoding { kind, is_big_endian: false }
    }

    /// The name, the bytes of one element, and the type that it is read as.
    fn facts(self) -> (&'static str, usize, DType) {
        match self.kind {
            Kind::Own(dtype) => (with_element!(dtype, E => E::NAME), dtype.size(), dtype),
            Kind::I8 => ("i8", 1, DType::I32),
            Kind::I16 => ("i16", 2, DType::I32),
            Kind::U16 => ("u16", 2, DType::I32),
            Kind::U64 => ("u64", 8, DType::I64),
        }
    }

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    pub fn width(self) -> usize {
        self.facts().1
    }

    pub fn dtype(self) -> DType {
        self.facts().2
    }

    /// The elements that these bytes spell, along one axis. The bytes are scratch space.
    pub fn decode(self, bytes: &mut [u8]) -> Result<Array> {
        if self.is_big_endian != cfg!(target_endian = "big") {
            bytes.chunks_exact_mut(self.width()).for_each(<[u8]>::reverse);
        }
        let dims = [bytes.len() / self.width()].into();
        let element = |i: usize| &bytes[i * self.width()..][..self.width()];
        match self.kind {
            Kind::Own(DType::Bool) => Array::from_fn(dims, |i| bytes[i] != 0),
            Kind::I8 => Array::from_fn(dims, |i| i32::from(bytes[i] as i8)),
            Kind::I16 => Array::from_fn(dims, |i| i32::from(pod_read_unaligned::<i16>(element(i)))),
            Kind::U16 => Array::from_fn(dims, |i| i32::from(pod_read_unaligned::<u16>(element(i)))),
            Kind::U64 | Kind::Own(_) => {
                let mut array = Array::stale(self.dtype(), dims)?;
                with_width!(self.dtype(), T => cast_slice_mut::<T, u8>(array.values_mut())).copy_from_slice(bytes);
                if self.kind == Kind::U64 {
                    let largest = array.values::<u64>().iter().copied().max().unwrap_or(0);
                    ensure!(i64::try_from(largest).is_ok(), "the value {largest} does not fit in i64");
                }
                Ok(array)
            }
        }
    }
}

/// Writes the elements of a contiguous array, little-endian.
pub(crate) fn encode(array: &Array, out: &mut dyn Write) -> io::Result<()> {
    let bytes: &[u8] = with_width!(array.dtype(), T => cast_slice::<T, _>(array.values()));
    if cfg!(target_endian = "little") {
        return out.write_all(bytes);
    }
    out.write_all(&bytes.chunks(array.dtype().size()).flat_map(|one| one.iter().rev()).copied().collect::<Vec<_>>())
}

/// Whether [`convert`] takes every value of one type to the other.
pub(super) fn always_fits(from: DType, to: DType) -> bool {
    use DType::*;
    from == to
        || matches!(
            (from, to),
            (Bool, _) | (F16, BF16) | (F16 | BF16, F32) | (F16 | BF16 | F32 | I32 | U32, F64) | (I32 | U32, I64)
        )
        || (from == U8 && to != Bool)
}

/// Between floats it rounds, and a finite value must stay finite. Any other conversion must be exact.
pub(super) fn convert(from: &Array, dtype: DType) -> Result<Array> {
    fn all<E: Element>(array: &Array) -> Result<Array> {
        cpu::cast(array, E::DTYPE)?.contiguous()
    }
    let to = cpu::cast(from, dtype)?;
    if always_fits(from.dtype(), dtype) {
        return Ok(to);
    }
    let (old, new) = (all::<f64>(from)?, all::<f64>(&to)?);
    let mut floats = old.values::<f64>().iter().zip(new.values::<f64>());
    let misfit = if from.dtype().is_float() && dtype.is_float() {
        floats.find(|(old, new)| old.is_finite() && !new.is_finite()).map(|(old, _)| format!("{old:e}"))
    } else {
        // An f64 misses the last digits of a large integer, and an i64 misses fractions, so both must agree. A cast
        // saturates, which makes them agree wrongly at 2^63.
        let has_float = from.dtype().is_float() || dtype.is_float();
        let (old, new) = (all::<i64>(from)?, all::<i64>(&to)?);
        let mut both = floats.zip(old.values::<i64>().iter().zip(new.values::<i64>()));
        both.find(|((a, b), (i, j))| a != b || i != j || (has_float && **i == i64::MAX)).map(
            |((float, _), (integer, _))| if from.dtype().is_float() { float.to_string() } else { integer.to_string() },
        )
    };
    misfit.map_or(Ok(to), |value| Err(Error::Invalid(format!("the value {value} does not fit in {dtype}"))))
}
