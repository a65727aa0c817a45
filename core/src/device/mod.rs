//! Storage and kernels.
#![allow(unsafe_code)]

pub(crate) mod cpu;
