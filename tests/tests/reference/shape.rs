//! Ops that move elements.

cases! {
    in every_float;
    // reshape: |x: [2, 3, 5]| x.reshape(6, 5);
    // transpose: |x: [2, 3, 5]| x.transpose(1, 2);
    // permute: |x: [2, 3, 5]| x.permute(2, 0, 1);
    // permute_reshape: |x: [2, 3, 5]| x.permute(2, 0, 1).reshape(5, 6);
    // slice: |x: [2, 3, 5]| x[:, 1:3, 1:4];
    // slice_step: |x: [2, 3, 5]| x[:, :, ::2];
    // select: |x: [2, 3, 5]| x[:, 2];
    // split: |x: [2, 3, 5]| dict(zip(['left', 'right'], x.split([2, 3], 2)));
    // pad_zero: |x: [2, 3, 5]| F.pad(x, (1, 2, 0, 1));
    // pad_value: |x: [2, 3, 5]| F.pad(x, (1, 2), value=1.5);
    // pad_reflect: |x: [2, 3, 5]| F.pad(x, (1, 2), mode='reflect');
    // pad_replicate: |x: [2, 3, 5]| F.pad(x, (1, 2), mode='replicate');
    // flip: |x: [2, 3, 5]| x.flip(1);
    // flip_two: |x: [2, 3, 5]| x.flip(0, 2);
    // tril: |x: [2, 3, 5]| x.tril();
    // tril_offset: |x: [2, 3, 5]| x.tril(-1);
    // triu_offset: |x: [2, 3, 5]| x.triu(1);
    // broadcast: |x: [3, 1]| x.expand(2, 3, 5);
    // concat_axis0: |a: [3, 5], b: [2, 5]| torch.cat([a, b], 0);
    // concat_axis1: |a: [3, 5], b: [3, 4]| torch.cat([a, b], 1);
    // stack_axis0: |a: [3, 5], b: [3, 5]| torch.stack([a, b], 0);
    // stack_axis1: |a: [3, 5], b: [3, 5]| torch.stack([a, b], 1);
    // stack_axis2: |a: [3, 5], b: [3, 5]| torch.stack([a, b], 2);
    // gather_axis0: |x: [3, 5], i: [4, 5] i64| x.gather(0, i);
    // scatter_add_axis0: |x: [3, 5], i: [4, 5] i64, src: [4, 5]| x.scatter_add(0, i, src);
    // index_select_axis0: |x: [3, 5], i: [4] i64| x.index_select(0, i);
    // gather_axis1: |x: [3, 5], i: [3, 7] i64| x.gather(1, i);
    // scatter_add_axis1: |x: [3, 5], i: [3, 7] i64, src: [3, 7]| x.scatter_add(1, i, src);
    // index_select_axis1: |x: [3, 5], i: [4] i64| x.index_select(1, i);
    // embedding: |i: [2, 3] i64, w: [7, 5]| F.embedding(i, w);
    // embedding_padding: |i: [2, 3] i64, w: [7, 5]| F.embedding(i, w, padding_idx=0);
}
