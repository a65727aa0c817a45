//! The CUDA kernels of shapegrad. This is no API: it changes with each release of that crate.
//!
//! `kernels/` holds the source. `scripts/ptx` compiles it into `ptx/`, so building needs no CUDA toolkit.

macro_rules! modules {
    ($($name:literal)*) => {
        /// The PTX of each module, by its name.
        pub const MODULES: &[(&str, &str)] = &[$(($name, include_str!(concat!("../ptx/", $name, ".ptx")))),*];
    };
}
modules!("copy" "discrete" "index" "interpret" "map_f32" "map_f64" "matmul" "norm" "order" "random" "reduce" "rotary" "softmax" "step" "window");

/// What a pointwise kernel that is compiled at run time starts with.
pub const MAP_PRELUDE: &str = concat!(
    include_str!("../kernels/common.cuh"),
    include_str!("../kernels/element.cuh"),
    include_str!("../kernels/primitives.cuh"),
    include_str!("../kernels/map.cuh"),
);
