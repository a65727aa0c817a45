//! The procedural macros of shapegrad.
