//! The windows of convolution and pooling. Each is a type, and also a value that holds nothing.

use std::fmt::Debug;

use super::diagnostic::{Decoy, Same};
use super::{Const, Dim};

/// `K` taps that lie `D` apart, and move `S` at a time over an axis that has `P` of padding at each end.
///
/// The order is PyTorch's: kernel size, stride, padding, dilation. Write the value as `Window::<3, 2, 1>`. On an
/// image it serves both axes; a pair, such as `(Window::<7, 1, 3>, Window::<1, 1>)`, gives rows and columns their own.
#[derive(Clone, Copy, Debug, Default)]
pub struct Window<const K: usize, const S: usize, const P: usize = 0, const D: usize = 1>;

/// A window that also takes a last step past the end of the padding. [`Window::ceil_mode`] makes one.
#[derive(Clone, Copy, Debug, Default)]
pub struct CeilMode<W>(W);

/// A window of transposed convolution whose output is `N` longer. [`Window::output_padding`] makes one.
#[derive(Clone, Copy, Debug, Default)]
pub struct OutputPadding<W, const N: usize>(W);

impl<const K: usize, const S: usize, const P: usize, const D: usize> Window<K, S, P, D> {
    /// Rounds the output's size up, so that no input is left over.
    pub const fn ceil_mode(self) -> CeilMode<Self> {
        CeilMode(self)
    }

    /// Lengthens a transposed convolution's output by `N`, which must be less than the stride or the dilation.
    pub const fn output_padding<const N: usize>(self) -> OutputPadding<Self, N> {
        OutputPadding(self)
    }
}

/// A window type as data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WindowSpec {
    pub(crate) kernel: usize,
    pub(crate) stride: usize,
    pub(crate) padding: usize,
    pub(crate) dilation: usize,
    pub(crate) ceil_mode: bool,
    pub(crate) output_padding: usize,
}

pub trait Sealed: Copy + Debug + Default + Send + Sync + 'static {}

/// A window along one axis.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a window along one axis",
    label = "expected `Window::<KERNEL, STRIDE, PADDING, DILATION>`, of which the last two are optional"
)]
pub trait Window1d: Sealed {
    /// The number of taps, as an axis.
    type Kernel: Dim + KernelOf<Self>;
    #[doc(hidden)]
    const SPEC: WindowSpec;
}

/// A window over an image: one for both axes, or a pair.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a window over an image",
    label = "expected `Window::<KERNEL, STRIDE, PADDING, DILATION>`, or a pair of them for rows and columns"
)]
pub trait Window2d: Sealed {
    /// The window along the height.
    type Rows: Window1d;
    /// The window along the width.
    type Columns: Window1d;
}

impl<const K: usize, const S: usize, const P: usize, const D: usize> Sealed for Window<K, S, P, D> {}
impl<W: Window1d> Sealed for CeilMode<W> {}
impl<W: Window1d, const N: usize> Sealed for OutputPadding<W, N> {}
impl<Rows: Window1d, Columns: Window1d> Sealed for (Rows, Columns) {}

#[diagnostic::do_not_recommend]
impl<const K: usize, const S: usize, const P: usize, const D: usize> Window1d for Window<K, S, P, D> {
    type Kernel = Const<K>;
    const SPEC: WindowSpec =
        WindowSpec { kernel: K, stride: S, padding: P, dilation: D, ceil_mode: false, output_padding: 0 };
}

#[diagnostic::do_not_recommend]
impl<W: Window1d> Window1d for CeilMode<W> {
    type Kernel = W::Kernel;
    const SPEC: WindowSpec = WindowSpec { ceil_mode: true, ..W::SPEC };
}

#[diagnostic::do_not_recommend]
impl<W: Window1d, const N: usize> Window1d for OutputPadding<W, N> {
    type Kernel = W::Kernel;
    const SPEC: WindowSpec = WindowSpec { output_padding: N, ..W::SPEC };
}

#[diagnostic::do_not_recommend]
impl<W: Window1d> Window2d for W {
    type Rows = W;
    type Columns = W;
}

#[diagnostic::do_not_recommend]
impl<Rows: Window1d, Columns: Window1d> Window2d for (Rows, Columns) {
    type Rows = Rows;
    type Columns = Columns;
}

/// The axis of a weight that has as many entries as window `W` has taps.
#[diagnostic::on_unimplemented(
    message = "a weight with a kernel of `{Self}` does not fit `{W}`",
    label = "the window's first number must be the weight's size along that axis"
)]
pub trait KernelOf<W>: Dim {}

#[diagnostic::do_not_recommend]
impl<K: Dim + Same<W::Kernel>, W: Window1d> KernelOf<W> for K {}

#[diagnostic::do_not_recommend]
impl<K: Dim> KernelOf<Decoy> for K {}
