//! Checks that run during `cargo build`.
