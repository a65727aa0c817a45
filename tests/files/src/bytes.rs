//! Files spelled out by hand, so that a test can make them say anything.

use flate2::{Compression, read::GzEncoder};
use std::io::Read;

pub fn safetensors(header: &str, data: &[u8]) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

/// A safetensors file of one tensor, `x`.
pub fn one_tensor(dtype: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    safetensors(&format!(r#"{{"x":{{"dtype":"{dtype}","shape":{shape},"data_offsets":[0,{}]}}}}"#, data.len()), data)
}

pub fn npy(dtype: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

pub fn idx(code: u8, sizes: &[u32], data: &[u8]) -> Vec<u8> {
    let sizes: Vec<_> = sizes.iter().flat_map(|size| size.to_be_bytes()).collect();
    [&[0, 0, code, (sizes.len() / 4) as u8], &sizes[..], data].concat()
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    GzEncoder::new(bytes, Compression::best()).read_to_end(&mut packed).unwrap();
    packed
}

/// Reads every tensor of a file.
pub fn read_all(bytes: &[u8]) -> shapegrad::Result<Vec<shapegrad::AnyTensor>> {
    let file = shapegrad::io::TensorFile::from_bytes(bytes)?;
    file.names().map(|name| file.get_any(name)).collect()
}
