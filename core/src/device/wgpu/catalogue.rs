//! Every kernel that is written by hand, and the files that make its shader.

use crate::device::DType;

macro_rules! library {
    ($($name:ident $file:literal)*) => {
        $(pub(super) const $name: &str = include_str!(concat!("library/", $file, ".wgsl"));)*
    };
}
library! {
    BASE "base" LONG "long" EACH "each" BY_TEAMS "by_teams" TEAM "team" F32 "f32" F64 "f64" I64 "i64" FLOAT "float"
    OPERANDS "operands" NUMBERS "numbers" ELEMENTS "elements" MOMENTS "moments"
    PRIMITIVES "primitives" EXPONENTIAL "exponential" CIRCULAR "circular"
}

/// The types that a kernel has a form for. One that takes the bits of any type has a single form.
pub(super) type Types = &'static [Option<DType>];
const ANY: Types = &[None];
pub(super) const FLOATS: Types = &[Some(DType::F32), Some(DType::F64)];
const NUMERIC: Types = &[Some(DType::F32), Some(DType::F64), Some(DType::I64)];

pub(super) struct Recipe {
    /// The function that each thread calls.
    pub function: &'static str,
    pub types: Types,
    pub files: &'static [&'static str],
}

macro_rules! kernels {
    ($($kernel:ident: $function:ident in $file:literal for $types:ident with $($part:ident)+;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub(super) enum Kernel { $($kernel),* }

        impl Kernel {
            pub const ALL: &[Kernel] = &[$(Kernel::$kernel),*];

            pub fn recipe(self) -> Recipe {
                match self {
                    $(Kernel::$kernel => Recipe {
                        function: stringify!($function),
                        types: $types,
                        files: &[$($part,)+ include_str!(concat!("shaders/", $file, ".wgsl"))],
                    }),*
                }
            }
        }
    };
}
kernels! {
    Copy: copy in "copy" for ANY with EACH OPERANDS ELEMENTS;
    Choose: choose in "copy" for ANY with EACH OPERANDS ELEMENTS;
    Convert: convert in "convert" for ANY with EACH OPERANDS ELEMENTS;
    Compare: compare in "discrete" for ANY with EACH OPERANDS ELEMENTS;
    Logic: logic in "discrete" for ANY with EACH OPERANDS ELEMENTS;
    Arithmetic: arithmetic in "discrete" for ANY with EACH OPERANDS ELEMENTS;
    Admit: admit in "admit" for ANY with EACH OPERANDS ELEMENTS;
    Gather: gather in "gather" for ANY with EACH OPERANDS ELEMENTS;
    Scatter: scatter in "scatter" for NUMERIC with EACH;
    Reduce: reduce in "reduce" for NUMERIC with BY_TEAMS TEAM;
    Position: find_position in "position" for NUMERIC with BY_TEAMS TEAM;
    Scan: scan in "scan" for NUMERIC with EACH;
    Merge: merge in "merge" for NUMERIC with EACH;
    Odds: find_odds in "odds" for FLOATS with BY_TEAMS TEAM EXPONENTIAL;
    Draw: draw in "draw" for FLOATS with EACH;
    Multiply: multiply in "matmul" for FLOATS with BY_TEAMS TEAM OPERANDS NUMBERS;
    Unfold: unfold in "unfold" for FLOATS with EACH;
    Fold: fold in "unfold" for FLOATS with EACH;
    Resample: resample in "pool" for FLOATS with BY_TEAMS TEAM;
    MaxPool: max_pool in "pool" for FLOATS with EACH TEAM;
    AddAtWinners: add_at_winners in "pool" for FLOATS with EACH TEAM;
    TakeWinners: take_winners in "pool" for FLOATS with EACH TEAM;
    Softmax: softmax in "softmax" for FLOATS with BY_TEAMS TEAM EXPONENTIAL;
    SoftmaxBackward: softmax_backward in "softmax" for FLOATS with BY_TEAMS TEAM EXPONENTIAL;
    MeanSurprise: mean_surprise in "surprise" for FLOATS with BY_TEAMS TEAM EXPONENTIAL;
    MeanSurpriseBackward: mean_surprise_backward in "surprise" for FLOATS with EACH TEAM EXPONENTIAL;
    RowNorm: row_norm in "row_norm" for FLOATS with BY_TEAMS TEAM MOMENTS;
    RowNormBackward: row_norm_backward in "row_norm" for FLOATS with BY_TEAMS TEAM MOMENTS;
    MeasureChannels: measure_channels in "measure_channels" for FLOATS with BY_TEAMS TEAM MOMENTS;
    PackChannels: pack_channels in "pack_channels" for FLOATS with EACH;
    BatchNorm: batch_norm in "batch_norm" for FLOATS with EACH TEAM;
    BatchNormBackward: batch_norm_backward in "batch_norm" for FLOATS with BY_TEAMS TEAM;
    Rotate: rotate in "rotary" for FLOATS with EACH CIRCULAR;
    Dropout: dropout in "random" for FLOATS with EACH EXPONENTIAL CIRCULAR;
    Noise: noise in "random" for FLOATS with EACH EXPONENTIAL CIRCULAR;
    Sgd: sgd in "step" for FLOATS with EACH;
    Adam: adam in "step" for FLOATS with EACH;
    RmsProp: rms_prop in "step" for FLOATS with EACH;
}
