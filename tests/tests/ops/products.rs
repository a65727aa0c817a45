//! Matrix products, the basic reductions and softmax.

check_op!(matmul, |a: [3, 5], b: [5, 7]| -> [3, 7] { a.matmul(b) });
check_op!(dot, |a: [5], b: [5]| -> [] { a.matmul(b) });
check_op!(matrix_by_vector, |a: [2, 3, 5], b: [5]| -> [2, 3] { a.matmul(b) });
check_op!(vector_by_matrix, |a: [3], b: [2, 3, 5]| -> [2, 5] { a.matmul(b) });
check_op!(matmul_broadcast, |a: [2, 1, 4, 5], b: [3, 5, 2]| -> [2, 3, 4, 2] { a.matmul(b) });
check_op!(linear, |x: [2, 3, 5], w: [4, 5], b: [4]| -> [2, 3, 4] { x.linear(w, Some(b)) });
check_op!(linear_without_bias, |x: [5], w: [4, 5]| -> [4] { x.linear(w, None) });

check_op!(sum, |x: [2, 3, 5]| -> [] { x.sum() });
check_op!(sum_axis, |x: [2, 3, 5]| -> [2, 5] { x.sum_axis::<1>() });
check_op!(sum_keepdim, |x: [2, 3, 5]| -> [2, 3, 1] { x.sum_keepdim::<-1>() });
check_op!(mean, |x: [2, 3, 5]| -> [] { x.mean() });
check_op!(mean_axis, |x: [2, 3, 5]| -> [3, 5] { x.mean_axis::<0>() });
check_op!(mean_keepdim, |x: [2, 3, 5]| -> [2, 1, 5] { x.mean_keepdim::<1>() });
check_op!(max, |x: [2, 3, 5]| -> [] { x.max() });
check_op!(max_axis, |x: [2, 3, 5]| -> [2, 5] { x.max_axis::<1>() });
check_op!(max_keepdim, |x: [2, 3, 5]| -> [1, 3, 5] { x.max_keepdim::<0>() });
check_op!(min, |x: [2, 3, 5]| -> [] { x.min() });
check_op!(min_axis, |x: [2, 3, 5]| -> [2, 3] { x.min_axis::<2>() });
check_op!(min_keepdim, |x: [2, 3, 5]| -> [2, 1, 5] { x.min_keepdim::<1>() });

check_op!(softmax, |x: [3, 5]| -> [3, 5] { x.softmax::<-1>() });
check_op!(softmax_first_axis, |x: [2, 3, 5]| -> [2, 3, 5] { x.softmax::<0>() });
check_op!(log_softmax, |x: [3, 5]| -> [3, 5] { x.log_softmax::<-1>() });
check_op!(log_softmax_middle_axis, |x: [2, 3, 5]| -> [2, 3, 5] { x.log_softmax::<1>() });
