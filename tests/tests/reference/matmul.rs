//! Matrix products.

cases! {
    in every_float;
    dot: |a: [5], b: [5]| a.matmul(b);
    outer: |a: [3], b: [5]| a.outer(b);
    mat_vec: |a: [3, 5], b: [5]| a.matmul(b);
    vec_mat: |a: [3], b: [3, 5]| a.matmul(b);
    mat_mat: |a: [3, 5], b: [5, 4]| a.matmul(b);
    left_transposed: |a: [3, 5], b: [3, 4]| a.t().matmul(b);
    right_transposed: |a: [3, 5], b: [4, 5]| a.matmul(&b.t());
    batched: |a: [2, 3, 5], b: [2, 5, 4]| a.matmul(b);
    batched_shared_right: |a: [2, 3, 5], b: [5, 4]| a.matmul(b);
    batched_shared_left: |a: [3, 5], b: [2, 5, 4]| a.matmul(b);
    batched_rank4: |a: [2, 3, 4, 5], b: [2, 3, 5, 6]| a.matmul(b);
    batched_broadcast: |a: [2, 1, 4, 5], b: [3, 5, 6]| a.matmul(b);
    past_one_tile: |a: [37, 67], b: [67, 19]| a.matmul(b);
    linear: |x: [3, 5], w: [4, 5], b: [4]| x.linear(w, Some(b));
    linear_rank3: |x: [2, 3, 5], w: [4, 5], b: [4]| x.linear(w, Some(b));
}
