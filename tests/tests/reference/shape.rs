//! Ops that move elements.

use shapegrad::prelude::*;

cases! {
    in every_float;
    reshape: |x: [2, 3, 5]| x.reshape::<shape![6, 5]>();
    transpose: |x: [2, 3, 5]| x.transpose::<1, 2>();
    permute: |x: [2, 3, 5]| x.permute::<2, 0, 1>();
    permute_reshape: |x: [2, 3, 5]| x.permute::<2, 0, 1>().reshape::<shape![5, 6]>();
    slice: |x: [2, 3, 5]| x.narrow::<1, 1, 2>().narrow::<2, 1, 3>();
    slice_step: |x: [2, 3, 5]| x.slice::<2, 0, 5, 2>();
    select: |x: [2, 3, 5]| x.select::<1>(2);
    split: |x: [2, 3, 5]| { let (left, right) = x.split::<2, 2, 3>(); outputs![left, right] };
    pad_zero: |x: [2, 3, 5]| x.pad::<2, 1, 2>(0.0).pad::<1, 0, 1>(0.0);
    pad_value: |x: [2, 3, 5]| x.pad::<2, 1, 2>(1.5);
    pad_reflect: |x: [2, 3, 5]| x.pad_reflect::<2, 1, 2>();
    pad_replicate: |x: [2, 3, 5]| x.pad_replicate::<2, 1, 2>();
    flip: |x: [2, 3, 5]| x.flip::<1>();
    flip_two: |x: [2, 3, 5]| x.flip::<0>().flip::<2>();
    tril: |x: [2, 3, 5]| x.tril(0);
    tril_offset: |x: [2, 3, 5]| x.tril(-1);
    triu_offset: |x: [2, 3, 5]| x.triu(1);
    broadcast: |x: [3, 1]| x.expand::<shape![2, 3, 5]>();
    concat_axis0: |a: [3, 5], b: [2, 5]| (a, b).concat::<0>();
    concat_axis1: |a: [3, 5], b: [3, 4]| (a, b).concat::<1>();
    stack_axis0: |a: [3, 5], b: [3, 5]| [a, b].stack::<0>();
    stack_axis1: |a: [3, 5], b: [3, 5]| [a, b].stack::<1>();
    stack_axis2: |a: [3, 5], b: [3, 5]| [a, b].stack::<2>();
    gather_axis0: |x: [3, 5], i: [4, 5] i64| x.gather::<0>(i);
    scatter_add_axis0: |x: [3, 5], i: [4, 5] i64, src: [4, 5]| x.scatter_add::<0>(i, src);
    index_select_axis0: |x: [3, 5], i: [4] i64| x.index_select::<0>(i);
    gather_axis1: |x: [3, 5], i: [3, 7] i64| x.gather::<1>(i);
    scatter_add_axis1: |x: [3, 5], i: [3, 7] i64, src: [3, 7]| x.scatter_add::<1>(i, src);
    index_select_axis1: |x: [3, 5], i: [4] i64| x.index_select::<1>(i);
    embedding: |i: [2, 3] i64, w: [7, 5]| w.embedding(i);
    embedding_padding: |i: [2, 3] i64, w: [7, 5]| w.embedding_padded(i, 0);
}
