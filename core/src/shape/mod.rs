//! Axes, shapes and their rules.
