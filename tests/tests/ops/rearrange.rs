//! Padding, repeating, lists of tensors, and copies of views.

use shapegrad::prelude::*;
use shapegrad::shape::axis;
use shapegrad_tests::panic_message;

dims!(Seq);

check_op!(pad, |x: [2, 3]| -> [2, 6] { x.pad::<1, 1, 2>(1.5).sin() });
check_op!(pad_with, |x: [2, 3]| -> [3, 3] { x.pad_with::<0>(1, 0, 1.5).fit::<shape![3, 3]>() });
check_op!(pad_reflect, |x: [3, 2]| -> [6, 2] { x.pad_reflect::<0, 2, 1>().sin() });
check_op!(pad_replicate, |x: [2, 3]| -> [2, 8] { x.pad_replicate::<-1, 4, 1>() });
check_op!(pad_circular, |x: [2, 3]| -> [2, 7] { x.pad_circular::<1, 3, 1>() });
check_op!(flip, |x: [2, 3, 5]| -> [2, 3, 5] { x.flip::<1>() });
check_op!(roll, |x: [3, 5]| -> [3, 5] { x.roll::<1>(-2) });
check_op!(repeat, |x: [2, 3]| -> [2, 6] { x.repeat::<1, 2>() });
check_op!(repeat_interleave, |x: [2, 3]| -> [6, 3] { x.repeat_interleave::<0, 3>() });
check_op!(split, |x: [2, 5]| -> [2, 2] { let (left, right) = x.split::<1, 2, 3>(); left * right.sum_keepdim::<1>() });
check_op!(unbind_and_stack, |x: [2, 3, 5]| -> [3, 2, 5] { x.unbind::<1>().stack_as::<0, Const<3>>().sin() });
check_op!(unbind_in_part, |x: [4, 3]| -> [3] { let rows = x.unbind::<0>(); &rows[0] * &rows[2] });
check_op!(split_and_concat, |x: [2, 6]| -> [4, 3] { x.split_with::<1>(&[3, 3]).concat::<0>().fit::<shape![4, 3]>() });
check_op!(overlapping_slices, |x: [3, 7]| -> [3, 3] {
    x.slice::<1, 0, 6, 2>() * x.narrow::<1, 1, 3>() * x.slice::<1, 0, 7, 3>() + x.sum_keepdim::<1>()
});

#[test]
fn each_rearrangement_of_abc() {
    let x = Tensor::new(*b"abc");
    assert_eq!(x.pad::<0, 2, 1>(b'-').to_vec(), b"--abc-");
    assert_eq!(x.pad_reflect::<0, 2, 2>().to_vec(), b"cbabcba");
    assert_eq!(x.pad_replicate::<0, 2, 1>().to_vec(), b"aaabcc");
    assert_eq!(x.pad_circular::<0, 2, 3>().to_vec(), b"bcabcabc");
    assert_eq!(x.flip::<0>().to_vec(), b"cba");
    assert_eq!((x.roll::<0>(1).to_vec(), x.roll::<0>(-4).to_vec()), (b"cab".into(), b"bca".into()));
    assert_eq!(x.repeat::<0, 2>().to_vec(), b"abcabc");
    assert_eq!(x.repeat_interleave::<0, 2>().to_vec(), b"aabbcc");
}

#[test]
fn named_axes_keep_their_names() {
    let x = Tensor::<shape![Seq, 2]>::ones_with(Seq(3)).unwrap();
    let padded: Tensor<shape![Seq, 2]> = x.pad::<0, 1, 0>(0);
    let twice: Tensor<shape![2 * Seq, 2]> = x.repeat::<0, 2>();
    let again: Tensor<shape![2, Seq]> = x.unbind::<0>().stack_as::<1, Seq>();
    assert_eq!((padded.sizes(), twice.sizes(), again), ([4, 2], [6, 2], x.t()));
    assert_eq!([&x, &x][..].concat_as::<0, axis![2 * Seq]>(), twice);
    assert_eq!(vec![x; 4].stack::<-1>().sizes(), [3, 2, 4]);
}

#[test]
fn sizes_that_do_not_fit_are_errors() {
    let x = Tensor::<shape![Seq]>::ones_with(Seq(3)).unwrap();
    let message = panic_message(|| x.pad_reflect::<0, 0, 3>());
    assert_eq!(message, "pad_reflect: a margin of 3 needs 4 or more entries along axis 0, but the shape is [3]");
    assert!(panic_message(|| x.pad_circular::<0, 4, 0>()).starts_with("pad_circular: a margin of 4 needs 4"));
    assert!(panic_message(|| x.pad_with::<0>(usize::MAX, 1, 0.0)).contains("overflows"));
    assert_eq!(panic_message(|| x.split::<0, 1, 1>()), "split: sizes [1, 1] do not add up to axis 0 of shape [3]");
    assert!(panic_message(|| x.unbind::<0>().stack_as::<0, Const<2>>()).starts_with("stack: "));
    assert!(panic_message(|| x.split_with::<0>(&[1, 2]).concat_as::<0, Const<2>>()).starts_with("concat: "));
    assert_eq!(panic_message(|| x.split_with::<0>(&[1, 2]).stack::<0>()), "stack: shapes [1] and [2] differ");
    assert_eq!(panic_message(|| Vec::<Scalar>::new().stack::<0>()), "stack: there are no tensors to join");
}

#[test]
fn empty_axes() {
    let x = Tensor::<shape![Seq, 2]>::ones_with(Seq(0)).unwrap().requires_grad();
    let y = x.flip::<0>().roll::<0>(1).pad_reflect::<1, 1, 0>().repeat::<1, 2>().pad::<0, 1, 0>(7.0);
    y.sum().backward();
    assert_eq!((y.to_vec(), x.grad().unwrap().sizes()), (vec![7.0; 6], [0, 2]));
    assert!(x.unbind::<0>().is_empty());
    assert!(panic_message(|| x.pad_replicate::<0, 1, 0>()).starts_with("pad_replicate: a margin of 1 needs 1"));
}

#[test]
fn the_gradient_of_one_slice_reads_as_zeros_around_it() {
    let x = Tensor::<shape![2, 3]>::ones().requires_grad();
    x.select::<1>(1).sum().backward();
    let first = x.grad().unwrap();
    x.t().select::<0>(2).sum().backward();
    x.reshape::<shape![6]>().select::<0>(0).backward();
    assert_eq!(x.grad().unwrap().to_vec(), [1.0, 1.0, 1.0, 0.0, 1.0, 1.0]);
    assert_eq!(first.to_vec(), [0.0, 1.0, 0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn transposed_views_of_every_size_copy_exactly() {
    for (rows, columns) in [(15, 16), (16, 16), (17, 33), (48, 19), (131, 257)] {
        let sizes = (Dyn(2), Dyn(rows), Dyn(columns + 1));
        let values = (0..2 * rows * (columns + 1)).map(|i| i as u32).collect();
        let x = Tensor::<shape![Dyn, Dyn, Dyn], u32>::from_vec_with(sizes, values).unwrap();
        let view = x.narrow_with::<2, Dyn>(1, Dyn(columns)).t();
        let at = |i: usize| ((i / (rows * columns) * rows + i % rows) * (columns + 1) + i / rows % columns + 1) as u32;
        let expected: Vec<u32> = (0..view.numel()).map(at).collect();
        assert_eq!(view.contiguous().to_vec(), expected);
        assert_eq!((&view + 0).to_vec(), expected);
        assert_eq!((view.cast::<f32>().t().contiguous().t() + 0).cast::<u32>().to_vec(), expected);
    }
}
