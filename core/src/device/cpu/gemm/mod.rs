//! Matrix products.

mod general;
mod split;
mod view;

use super::math::Lane;
pub(crate) use view::{Mat, MatMut};

/// A number that matrices can be made of: `f32` or `f64`.
pub trait Gemm: Lane + general::General {}

impl Gemm for f32 {}
impl Gemm for f64 {}

/// What a product does with the values that its output already holds.
#[derive(Clone, Copy)]
pub(crate) enum Write<'a, T> {
    /// `c = a * b`. The old values are never read.
    Overwrite,
    /// `c += a * b`.
    Add,
    /// `c = a * b + bias`, with one entry per column. The old values are never read.
    Bias(&'a [T]),
}

/// Writes `a * b` to `c`, across the thread pool if it is large. Panics if the sizes disagree.
#[track_caller]
pub(crate) fn gemm<T: Gemm>(mut c: MatMut<T>, write: Write<T>, a: Mat<T>, b: Mat<T>) {
    assert!(
        (a.rows, a.cols, b.cols) == (c.rows, b.rows, c.cols),
        "cannot multiply {:?} by {:?} into {:?}",
        [a.rows, a.cols],
        [b.rows, b.cols],
        [c.rows, c.cols]
    );
    if let Write::Bias(bias) = write {
        assert!(bias.len() == c.cols, "a bias of {} values does not match {} columns", bias.len(), c.cols);
    }
    if c.rows == 0 || c.cols == 0 {
        return;
    }
    if a.cols == 0 {
        return write_zero_product(&mut c, write);
    }
    split::run(Product { c, write, a, b }, serial);
}

/// The operands of a product. Their sizes agree, and none is zero.
struct Product<'a, T> {
    c: MatMut<'a, T>,
    write: Write<'a, T>,
    a: Mat<'a, T>,
    b: Mat<'a, T>,
}

fn serial<T: Gemm>(product: Product<T>) {
    general::multiply(product);
}

fn write_zero_product<T: Lane>(c: &mut MatMut<T>, write: Write<T>) {
    for row in 0..c.rows {
        match write {
            Write::Overwrite => c.row(row).fill(T::ZERO),
            Write::Add => {}
            Write::Bias(bias) => c.row(row).copy_from_slice(bias),
        }
    }
}
