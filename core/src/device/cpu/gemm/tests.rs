use super::super::simd;
use super::vector::Portable;
use super::*;

#[derive(Clone, Copy, Debug)]
enum Layout {
    RowMajor,
    ColumnMajor,
    /// Rows far enough apart that even a small matrix is not compact.
    WideRows,
    WideColumns,
    Scattered,
    RepeatedRow,
    RepeatedColumn,
}

use Layout::*;

const LAYOUTS: [Layout; 7] = [RowMajor, ColumnMajor, WideRows, WideColumns, Scattered, RepeatedRow, RepeatedColumn];
const DENSE: [Layout; 2] = [RowMajor, ColumnMajor];

/// Small integers, whose sums are exact in any order.
fn integer<T: Lane>(index: usize, seed: u64) -> T {
    let scattered = (index as u64 + seed).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    T::from_f64((scattered >> 60) as f64 - 8.0)
}

struct Operand<T> {
    data: Vec<T>,
    shape: [usize; 2],
    strides: [usize; 2],
}

impl<T: Lane> Operand<T> {
    fn new(rows: usize, cols: usize, layout: Layout, seed: u64) -> Self {
        let strides = match layout {
            RowMajor => [cols, 1],
            ColumnMajor => [1, rows],
            WideRows => [cols + 701, 1],
            WideColumns => [1, rows + 701],
            Scattered => [2 * cols + 1, 2],
            RepeatedRow => [0, 1],
            RepeatedColumn => [1, 0],
        };
        let len = if rows * cols == 0 { 0 } else { (rows - 1) * strides[0] + (cols - 1) * strides[1] + 1 };
        // NaN in the gaps exposes a kernel that uses what lies between the cells.
        let mut data = vec![T::from_f64(f64::NAN); len];
        for cell in 0..rows * cols {
            data[cell / cols * strides[0] + cell % cols * strides[1]] = integer(cell, seed);
        }
        Self { data, shape: [rows, cols], strides }
    }

    fn get(&self, row: usize, col: usize) -> T {
        self.data[row * self.strides[0] + col * self.strides[1]]
    }

    fn view(&self) -> Mat<'_, T> {
        Mat::new(&self.data, self.shape[0], self.shape[1], self.strides[0], self.strides[1])
    }
}

type Multiply<T> = fn(MatMut<T>, Write<T>, Mat<T>, Mat<T>);

/// Compares `multiply` with the triple loop, and checks that it leaves what follows the output alone.
fn check<T: Lane>(multiply: Multiply<T>, [m, k, n]: [usize; 3], layouts: [Layout; 2], mode: usize) {
    let (a, b) = (Operand::<T>::new(m, k, layouts[0], 1), Operand::<T>::new(k, n, layouts[1], 1000));
    let bias: Vec<T> = (0..n).map(|col| integer(col, 77)).collect();
    let write = [Write::Overwrite, Write::Add, Write::Bias(&bias)][mode % 3];
    let mut c: Vec<T> = (0..m * n + 16).map(|cell| integer(cell, 5)).collect();
    let mut expected = c.clone();
    for cell in 0..m * n {
        let start = [T::ZERO, c[cell], bias[cell % n]][mode % 3];
        expected[cell] = (0..k).fold(start, |sum, inner| sum + a.get(cell / n, inner) * b.get(inner, cell % n));
    }
    if !matches!(write, Write::Add) {
        c[..m * n].fill(T::from_f64(f64::NAN));
    }
    multiply(MatMut::new(&mut c, m, n), write, a.view(), b.view());
    assert!(c == expected, "{m}x{k}x{n}, {layouts:?}, mode {}, {:?}", mode % 3, simd::path());
}

/// Every remainder of rows and columns, every pair of layouts, and sizes that cross each block's edge.
fn check_kernels<T: Lane>(multiply: Multiply<T>) {
    for m in 1..=14 {
        for n in (1..=35).filter(|n| (m + n) % 2 == 0 || *n == 1) {
            check(multiply, [m, 1 + (m + n) % 4, n], [DENSE[m / 2 % 2], DENSE[n / 2 % 2]], m + n / 2);
        }
    }
    for (index, k) in (32..=48).enumerate() {
        check(multiply, [1 + index % 7, k, 1 + index % 3], DENSE, index / 3);
        check(multiply, [1 + index % 2, k, 3 + index % 7], DENSE, index);
    }
    for (i, a) in LAYOUTS.into_iter().enumerate() {
        for (j, b) in LAYOUTS.into_iter().enumerate() {
            for size in [[13, 9, 17], [1, 19, 33], [19, 21, 1], [1, 9, 1]] {
                check(multiply, size, [a, b], i + j);
            }
        }
    }
    for mode in 0..3 {
        check(multiply, [21, 17, 67], [WideColumns, WideRows], mode);
        check(multiply, [1, 37, 279], [RowMajor, WideRows], mode);
        check(multiply, [7, 150, 35], [ColumnMajor, WideRows], mode);
        check(multiply, [3, 530, 5], [RowMajor, Scattered], mode);
    }
    // Several blocks of rows, then a packed copy of contiguous rows.
    check(multiply, [270, 260, 1], [Scattered, RowMajor], 2);
    check(multiply, [19, 520, 260], [RowMajor, ColumnMajor], 2);
}

#[test]
fn every_path_matches_the_triple_loop() {
    simd::for_each_path(|| {
        check_kernels::<f32>(gemm);
        check_kernels::<f64>(gemm);
    });
}

#[test]
fn the_widths_of_avx512_match_the_triple_loop_on_any_cpu() {
    fn emulated<T: Gemm, const LANES: usize>(c: MatMut<T>, write: Write<T>, a: Mat<T>, b: Mat<T>) {
        // SAFETY: portable vectors need no particular instructions.
        unsafe { choose_kernel::<Portable<T, LANES>>(&mut Product { c, write, a, b }) }
    }
    check_kernels(emulated::<f32, 16>);
    check_kernels(emulated::<f64, 8>);
}

#[test]
fn the_general_routine_matches_the_triple_loop() {
    for (index, a) in LAYOUTS.into_iter().enumerate() {
        let layouts = [a, LAYOUTS[(index + 3) % 7]];
        check::<f32>(|c, write, a, b| general::multiply(&mut Product { c, write, a, b }), [13, 9, 17], layouts, index);
        check::<f64>(|c, write, a, b| general::multiply(&mut Product { c, write, a, b }), [13, 9, 17], layouts, index);
    }
}

#[test]
fn split_products_match_the_triple_loop() {
    let in_six: Multiply<f32> = |c, write, a, b| split::run_grid(&mut Product { c, write, a, b }, (2, 3), serial);
    for mode in 0..3 {
        for size in [[21, 5, 70], [1, 40, 33], [9, 40, 17], [30, 7, 1]] {
            check(in_six, size, DENSE, mode);
            check(in_six, size, [ColumnMajor, RowMajor], mode);
        }
        check::<f32>(gemm, [67, 69, 71], DENSE, mode);
    }
}

#[test]
fn an_output_that_outgrows_the_caches_matches_the_triple_loop() {
    check::<f64>(|c, write, a, b| serial(&mut Product { c, write, a, b }), [1031, 1, 1033], DENSE, 2);
}

#[test]
fn rounding_is_the_same_on_the_pool_and_inside_a_task() {
    let [m, k, n] = [70, 300, 50];
    let values: Vec<f32> = (0..m * k).map(|index| (index as f32).sin()).collect();
    let product = || {
        let mut c = vec![0.0; m * n];
        gemm(MatMut::new(&mut c, m, n), Write::Overwrite, Mat::new(&values, m, k, k, 1), Mat::new(&values, k, n, 1, k));
        c
    };
    let outside = product();
    super::super::threads::for_each(2, &|_| assert!(product() == outside));
}

#[test]
fn any_size_may_be_zero() {
    for mode in 0..3 {
        for size in [[0, 3, 4], [2, 0, 4], [2, 3, 0], [0, 0, 0]] {
            check::<f32>(gemm, size, DENSE, mode);
        }
    }
}

#[test]
fn a_stride_that_is_never_taken_may_be_anything() {
    let mut c = [0.0];
    let row = Mat::new(&[2.0f32, 3.0], 1, 2, usize::MAX, 1);
    gemm(MatMut::new(&mut c, 1, 1), Write::Overwrite, row, row.transposed());
    assert_eq!(c, [13.0]);
}

#[test]
fn views_and_sizes_are_checked() {
    fn refuses(message: &str, call: fn()) {
        let payload = std::panic::catch_unwind(call).unwrap_err();
        let text =
            payload.downcast_ref::<String>().map_or_else(|| *payload.downcast_ref::<&str>().unwrap(), String::as_str);
        assert!(text.contains(message), "{text}");
    }
    fn ones(rows: usize, cols: usize) -> Mat<'static, f32> {
        Mat::new(&[1.0], rows, cols, 0, 0)
    }
    refuses("does not fit in 5", || _ = Mat::new(&[0f32; 5], 2, 3, 3, 1));
    refuses("does not fit in 5", || _ = Mat::new(&[0f32; 5], 3, 1, usize::MAX / 2 + 1, 1));
    refuses("does not fit in 5", || _ = MatMut::new(&mut [0f32; 5], 2, 3));
    refuses("does not fit in 5", || _ = MatMut::new(&mut [0f32; 5], 2, usize::MAX / 2 + 1));
    refuses("[1, 2] by [3, 1]", || gemm(MatMut::new(&mut [0.0], 1, 1), Write::Add, ones(1, 2), ones(3, 1)));
    refuses("bias of 0", || gemm(MatMut::new(&mut [0.0], 1, 1), Write::Bias(&[]), ones(1, 2), ones(2, 1)));
    refuses("rows do not fit", || indirect::pack_rows(ones(usize::MAX / 16 + 1, 16), &mut [0.0; 16], 16));
    refuses("rows do not fit", || indirect::pack_rows(ones(1, usize::MAX), &mut [0.0; 16], 16));
    refuses("rows do not fit", || _ = gathered(ones(usize::MAX / 16 + 1, 16), &mut [0.0; 16]));
}
