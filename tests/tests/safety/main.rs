//! Attempts to break safe code through the public API. `tests/valgrind` runs them again under valgrind.

mod aliasing;
mod empty;
mod families;
mod overflow;
mod panics;
mod threads;
