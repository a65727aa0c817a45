//! The general product, by matrixmultiply.

use super::{Gemm, Product, Write, write_zero_product};

type Routine<T> =
    unsafe fn(usize, usize, usize, T, *const T, isize, isize, *const T, isize, isize, T, *mut T, isize, isize);

pub trait General: Sized {
    const ROUTINE: Routine<Self>;
}

impl General for f32 {
    const ROUTINE: Routine<Self> = matrixmultiply::sgemm;
}

impl General for f64 {
    const ROUTINE: Routine<Self> = matrixmultiply::dgemm;
}

pub(super) fn multiply<T: Gemm>(product: &mut Product<T>) {
    let Product { ref mut c, write, a, b } = *product;
    let kept = match write {
        Write::Overwrite => T::ZERO,
        Write::Add => T::ONE,
        Write::Bias(_) => {
            write_zero_product(c, write);
            T::ONE
        }
    };
    // SAFETY: the sizes agree, and a view's constructor proves that its strides stay inside its slice, so they fit an
    // `isize`. No two cells of `c` overlap, and its exclusive borrow keeps it apart from `a` and `b`.
    #[rustfmt::skip]
    unsafe {
        T::ROUTINE(
            a.rows, a.cols, b.cols,
            T::ONE, a.ptr, a.row_stride as isize, a.col_stride as isize,
            b.ptr, b.row_stride as isize, b.col_stride as isize,
            kept, c.ptr, c.row_stride as isize, 1,
        );
    };
}
