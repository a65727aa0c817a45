//! The macros that declare axes and spell shapes.

/// Declares axes whose size is known only at run time.
///
/// Each name becomes a type for [`shape!`] and a value, such as `Batch(32)`, for the functions that need its size.
///
/// ```
/// use shapegrad::shape::{Dim, dims};
///
/// dims!(pub Batch, Seq);
/// assert_eq!(Batch(32).size(), 32);
/// ```
#[macro_export]
macro_rules! dims {
    ($($(#[$attribute:meta])* $visibility:vis $name:ident),+ $(,)?) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility struct $name(pub usize);

        impl $crate::shape::Named for $name {
            const NAME: &'static str = ::core::stringify!($name);
            const ORIGIN: &'static str = ::core::concat!(::core::module_path!(), ":", ::core::line!());

            fn wrap(size: usize) -> Self {
                Self(size)
            }

            fn unwrap(self) -> usize {
                self.0
            }
        }
    )+};
}
pub use dims;

/// The type of a shape, such as `shape![Batch, 784]`. `shape![]` is the shape of a scalar.
///
/// | Axis | Meaning |
/// |---|---|
/// | `784`, `28 * 28` | a fixed size |
/// | `{N}` | a fixed size given by a constant or a const parameter; the braces are required |
/// | `Batch`, `D` | a name from [`dims!`], or a parameter `D: Dim` |
/// | `3 * D`, `P + 1`, `{D} / {H}` | a formula of other axes |
#[macro_export]
macro_rules! shape {
    ($a:tt, $b:tt, $c:tt, $d:tt, $e:tt, $f:tt, $($more:tt)+) => { ::core::compile_error!("a shape has at most six axes") };
    ($($axis:tt),* $(,)?) => { ($($crate::axis![$axis],)*) };
    ($($tokens:tt)+) => { $crate::__split_axes![[] [] $($tokens)+] };
}
pub use shape;

/// The type of one axis, spelled as in [`shape!`]: `axis![3 * D]`.
#[macro_export]
macro_rules! axis {
    (($($inner:tt)+)) => { $crate::axis![$($inner)+] };
    ({ $($constant:tt)+ }) => { $crate::shape::Const<{ $($constant)+ }> };
    ($size:literal) => { $crate::shape::Const<$size> };
    ($first:literal $($operator:tt $rest:literal)+) => { $crate::shape::Const<{ $first $($operator $rest)+ }> };
    // A literal factor goes first, so that `D * 3` and `3 * D` are one type.
    ($a:tt * $b:literal) => { $crate::shape::Times<$crate::axis![$b], $crate::axis![$a]> };
    ($a:tt * $b:tt) => { $crate::shape::Times<$crate::axis![$a], $crate::axis![$b]> };
    ($a:tt / $b:tt) => { $crate::shape::Per<$crate::axis![$a], $crate::axis![$b]> };
    ($a:tt + $b:tt) => { $crate::shape::SumOf<$crate::axis![$a], $crate::axis![$b]> };
    // Longer formulas group as arithmetic does.
    ($a:tt * $b:tt $($rest:tt)+) => { $crate::axis![($a * $b) $($rest)+] };
    ($a:tt / $b:tt $($rest:tt)+) => { $crate::axis![($a / $b) $($rest)+] };
    ($a:tt + $b:tt * $c:tt $($rest:tt)*) => { $crate::axis![$a + ($b * $c) $($rest)*] };
    ($a:tt + $b:tt / $c:tt $($rest:tt)*) => { $crate::axis![$a + ($b / $c) $($rest)*] };
    ($a:tt + $b:tt $($rest:tt)+) => { $crate::axis![($a + $b) $($rest)+] };
    ($axis:ty) => { $axis };
    ($($other:tt)*) => {
        ::core::compile_error!("an axis is a number, a name, a `{CONSTANT}`, or those joined by `*`, `/` and `+`")
    };
}
pub use axis;

/// A list of axes to reduce, by position: `x.sum_axes::<axes![0, -1]>()`.
#[macro_export]
macro_rules! axes {
    ($($position:expr),* $(,)?) => { ($($crate::shape::At<{ $position }>,)*) };
}
pub use axes;

/// Splits tokens at the commas. The brackets hold the finished axes and the current one.
#[doc(hidden)]
#[macro_export]
macro_rules! __split_axes {
    ([$($done:tt)*] []) => { ($($crate::axis![$done],)*) };
    ([$($done:tt)*] [$($axis:tt)+] $(, $($rest:tt)*)?) => {
        $crate::__split_axes![[$($done)* ($($axis)+)] [] $($($rest)*)?]
    };
    ($done:tt [$($axis:tt)*] $next:tt $($rest:tt)*) => { $crate::__split_axes![$done [$($axis)* $next] $($rest)*] };
}
