//! Reading and writing at indices.

use shapegrad::prelude::*;
use shapegrad_tests::panic_message;

dims!(Batch, Classes);

check_op!(gather, |x: [2, 5]| -> [2, 3] { x.gather::<1>(&Tensor::new([[4_u32, 0, 4], [1, 2, 3]])).sin() });
check_op!(scatter_add, |x: [3, 2], source: [2, 2]| -> [3, 2] {
    x.scatter_add::<0>(&Tensor::new([[2_i64, 0], [2, 1]]), source).sin()
});
check_op!(index_select, |x: [2, 5, 3]| -> [2, 3, 3] { x.index_select::<1>(&Tensor::new([4_u8, 0, 4])).sin() });
check_op!(embedding, |table: [5, 3]| -> [2, 2, 3] { table.embedding(&Tensor::new([[4_i32, 0], [1, 4]])).sin() });
check_op!(embedding_padded, |table: [5, 3]| -> [2, 3] { table.embedding_padded(&Tensor::new([4_u32, 4]), 0) });
check_op!(slice_scatter, |x: [2, 5], part: [2, 2]| -> [2, 5] { x.slice_scatter::<1>(2, part).sin() });
check_op!(select_scatter, |x: [2, 5], entry: [5]| -> [2, 5] { x.select_scatter::<0>(1, entry).sin() });

#[test]
fn repeated_indices_add_their_gradients() {
    let x = Tensor::new([10.0_f32, 20.0, 30.0, 40.0]).requires_grad();
    let y = x.gather::<0>(&Tensor::new([2_u32, 0, 2, 2]));
    (&y * Tensor::new([1.0_f32, 2.0, 4.0, 8.0])).sum().backward();
    assert_eq!((y.to_vec(), x.grad().unwrap().to_vec()), (vec![30.0, 10.0, 30.0, 30.0], vec![2.0, 0.0, 13.0, 0.0]));
}

#[test]
fn an_index_out_of_range_is_an_error() {
    let x = Tensor::<shape![2, 3]>::zeros();
    for bad in [3_i64, -1, i64::MIN] {
        let (list, grid) = (Tensor::new([0, bad]), Tensor::new([[0], [bad]]));
        let cause = |position| format!("{bad} at position {position} is out of range for an axis of size 3");
        assert_eq!(panic_message(|| x.gather::<1>(&grid)), format!("gather: index {}", cause("[1, 0]")));
        assert_eq!(panic_message(|| x.index_select::<1>(&list)), format!("index_select: index {}", cause("[1]")));
        assert_eq!(panic_message(|| x.t().embedding(&list)), format!("embedding: index {}", cause("[1]")));
        assert_eq!(panic_message(|| list.one_hot::<3>()), format!("one_hot: class {}", cause("[1]")));
        let (scatter, line) = (|| x.scatter_add::<1>(&grid, &Tensor::zeros()), line!());
        let message = panic_message(scatter);
        if Device::default() == Device::CPU {
            // An op made of others names the caller's line in its message.
            assert!(message.starts_with(&format!("scatter_add at {}:{line}:", file!())), "{message}");
        } else {
            assert_eq!(shapegrad_tests::panic_line(scatter), (file!().to_owned(), line));
        }
        assert!(message.ends_with(&cause("[1, 0]")), "{message}");
    }
    let message = panic_message(|| x.embedding_padded(&Tensor::new([0_u8]), 2));
    assert_eq!(message, "embedding: the padding index 2 is out of range for a table of 2 rows");
}

#[test]
fn run_time_sizes_must_line_up() {
    let x = Tensor::<shape![Batch, 3]>::zeros_with(Batch(2)).unwrap();
    let other = Tensor::<shape![Batch, 1]>::zeros_with(Batch(4)).unwrap();
    let message = panic_message(|| x.gather::<1>(&other.cast::<u32>()));
    assert_eq!(message, "gather: shapes [2, 3] and [4, 1] differ on an axis other than 1");
    let message = panic_message(|| x.slice_scatter::<1>(0, &other));
    assert_eq!(message, "slice_scatter: a part of shape [4, 1] is no slice of axis 1 of [2, 3]");
    let message = panic_message(|| x.slice_scatter::<1>(1, &x));
    assert_eq!(message, "slice_scatter: 3 entries from 1 do not fit in axis 1 of shape [2, 3]");
}

#[test]
fn writing_makes_a_new_tensor() {
    let x = Tensor::new([[1_i32, 2, 3], [4, 5, 6]]);
    assert_eq!(x.slice_scatter::<1>(1, &Tensor::new([[7, 8], [9, 0]])).to_vec(), [1, 7, 8, 4, 9, 0]);
    assert_eq!(x.select_scatter::<1>(0, &Tensor::new([7, 8])).to_vec(), [7, 2, 3, 8, 5, 6]);
    assert_eq!(x.to_vec(), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn integers_and_masks_are_indexed_too() {
    let labels = Tensor::new([2_u8, 0, 2]);
    let counts = Tensor::<shape![3], i32>::zeros().scatter_add::<0>(&labels, &Tensor::ones());
    assert_eq!(counts.to_vec(), [1, 0, 2]);
    assert_eq!(labels.one_hot_with(Classes(3)).cast::<u8>().to_vec(), [0, 0, 1, 1, 0, 0, 0, 0, 1]);
    assert_eq!(counts.gt(1).gather::<0>(&labels).to_vec(), [true, false, true]);
}

#[test]
fn a_selection_large_enough_for_threads() {
    let x = Tensor::<shape![90_000], i64>::arange().reshape::<shape![9, 10_000]>();
    let expected: Vec<i64> = (0..90_000).map(|i| i / 10_000 * 10_000 + 9999 - i % 10_000).collect();
    assert_eq!(x.index_select::<1>(&(9999 - Tensor::<shape![10_000], i64>::arange())).to_vec(), expected);
}

#[test]
fn empty_axes() {
    let table = Tensor::<shape![4, 3]>::ones().requires_grad();
    let none = Tensor::<shape![Batch], u32>::zeros_with(Batch(0)).unwrap();
    let rows = table.embedding_padded(&none, 0) + table.index_select::<0>(&none);
    let grid = none.one_hot::<3>().cast::<u32>();
    let y = table.scatter_add::<0>(&grid, &(table.gather::<0>(&grid) + &rows)).slice_scatter::<0>(4, &rows);
    y.sum().backward();
    assert_eq!((rows.sizes(), y.to_vec(), table.grad().unwrap().to_vec()), ([0, 3], vec![1.0; 12], vec![1.0; 12]));
}
