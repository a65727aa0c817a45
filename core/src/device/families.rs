//! The kernel families that every device has.

/// Hands the list to a macro. Each family runs on the device of the array after `on`, as the function of its name there.
macro_rules! each_family {
    ($consumer:ident) => {
        $consumer! {
            on a => fn compare(comparison: Comparison, dims: Dims, a: &Array, b: &Array) -> Array;
            on a => fn logic(op: Logic, dims: Dims, a: &Array, b: &Array) -> Array;
            /// `then` where the mask is set, and `otherwise` elsewhere.
            on then => fn choose(dims: Dims, then: &Array, mask: &Array, otherwise: &Array) -> Array;
            /// On `i64`, wrapping on overflow. An op of one operand ignores `b`. Divisors have been checked.
            on a => fn integer_arithmetic(op: Arithmetic, dims: Dims, a: &Array, b: &Array) -> Array;
            /// Integers as contiguous `i64`, each of which passes the check.
            on integers => fn checked(integers: &Array, check: Check) -> Array;

            /// The entries of an axis at checked indices, in their order, along one axis.
            on array => fn index_select(array: &Array, axis: usize, indices: &Array) -> Array;
            /// The transpose of [`index_select`]: zeros of sizes `dims`, with each entry of `parts` added at its index.
            on parts => fn index_add(parts: &Array, axis: usize, indices: &Array, dims: Dims) -> Array;
            /// One element for each checked index, which replaces its own position along `axis`.
            on array => fn gather(array: &Array, axis: usize, indices: &Array) -> Array;
            /// The transpose of [`gather`]: zeros whose axis has `size` entries, with each element added at its index.
            on parts => fn scatter_add(parts: &Array, axis: usize, indices: &Array, size: usize) -> Array;

            /// Reduces the middle axis of a contiguous array, seen as `[outer, len, inner]`.
            on array => fn reduce_middle(array: Array, extent: [usize; 3], reduction: Reduction) -> Array;
            /// The position of the first largest or smallest element along a non-empty axis, as `u32`. A NaN wins.
            on array => fn position_of(array: &Array, axis: usize, largest: bool) -> Array;
            /// The running sums along an axis. Floats add up in `f64`, so long sums do not stall.
            on array => fn cumsum(array: &Array, axis: usize, order: Order) -> Array;
            /// The positions of the first `count` elements of each row in sorted order, as `u32`. Equal elements keep their
            /// order, and NaN is the largest.
            on rows => fn ranking(rows: &Array, count: usize, order: Order) -> Array;
            /// A position in each non-empty row of `f64` weights, from one uniform number for each. A weight of 0 is never drawn.
            on weights => fn sample(weights: &Array, scale: Scale, uniform: &Array) -> Array;

            /// The product of two matrices, either of which may be read transposed, plus a bias on each row.
            on operands[0] => fn matrix_product(operands: [&Array; 2], transposed: [bool; 2], bias: Option<&Array>) -> Array;
            /// `left @ right`, plus a bias on each row. Both have rank 2 or more, and their leading axes broadcast to `batch`.
            on left => fn matmul(left: &Array, right: &Array, bias: Option<&Array>, batch: Dims) -> Array;
            /// The tensor of `role`, from the two others in the order of [`Role`]. Nothing is empty. A bias is added to each
            /// channel of an image.
            on operands[0] => fn convolve(sizes: &Convolution, role: Role, operands: [&Array; 2], bias: Option<&Array>) -> Array;

            /// Maps each plane along both axes, or through the transpose of that map. The result has sizes `dims`.
            on array => fn resample(array: &Array, axes: [Resampling; 2], transposed: bool, dims: Dims) -> Array;
            /// The largest value in each window, and its place in its plane as `u32`. As in PyTorch, the first of equals wins,
            /// and the last NaN beats them all.
            on array => fn max_pool(array: &Array, windows: [Windows; 2], dims: Dims) -> (Array, Array);
            /// Each plane's values at its winners.
            on array => fn take_winners(array: &Array, winners: &Array) -> Array;
            /// The transpose of [`take_winners`]: zeros of sizes `dims`, with each value added at its winner.
            on array => fn add_at_winners(array: &Array, winners: &Array, windows: [Windows; 2], dims: Dims) -> Array;

            /// Along the last axis.
            on logits => fn softmax(logits: &Array, scale: Scale) -> Array;
            /// The gradient of the logits, from the result of [`softmax`] and its cotangent.
            on output => fn softmax_backward(output: &Array, cotangent: &Array, scale: Scale) -> Array;
            /// The mean over rows of minus the log-probability of each row's checked label.
            on labels => fn mean_surprise(log_probabilities: &Array, labels: &Array) -> Array;
            /// The gradient of [`mean_surprise`] with respect to the logits, times a scalar cotangent.
            on labels => fn mean_surprise_backward(log_probabilities: &Array, labels: &Array, cotangent: &Array) -> Array;

            /// Normalises each row of a matrix, then scales and shifts its columns. Those two are contiguous.
            on x => fn row_norm(norm: RowNorm, x: &Array, weight: &Array, bias: &Array) -> Array;
            /// The gradients of `x`, of the weight and of the bias.
            on x => fn row_norm_backward(norm: RowNorm, x: &Array, weight: &Array, cotangent: &Array) -> [Array; 3];
            /// The statistics of each channel of `[batch, channels, ..]`, and the running ones moved towards them.
            on x => fn measure_channels(x: &Array, running: [&Array; 2], momentum: f64) -> (Statistics, [Array; 2]);
            on norm.x => fn batch_norm(norm: ChannelNorm<'_>, bias: Option<&Array>) -> Array;
            /// The gradient of `x` if it is wanted, and those of the mean, the variance, the weight and the bias.
            on norm.x => fn batch_norm_backward(norm: ChannelNorm<'_>, cotangent: &Array, of_x: bool) -> (Option<Array>, [Array; 4]);

            /// The number of features is even.
            on x => fn rotate(x: &Array, rotation: Rotation) -> Array;
            /// Zeroes each element with the given probability, and scales the rest so that the mean stays.
            on x => fn dropout(x: &Array, probability: f64, key: u64) -> Array;
            /// Random numbers of this array's sizes, in the type that it is computed in.
            on like => fn noise(like: &Array, kind: Noise, key: u64) -> Array;

            /// `state` is empty, or the momentum buffer. Each step writes in place unless another tensor shares the storage.
            on param => fn sgd(param: &mut Array, gradient: &Array, state: &mut [&mut Array], step: &SgdStep) -> ();
            /// `state` is the two moments.
            on param => fn adam(param: &mut Array, gradient: &Array, state: &mut [&mut Array], step: &AdamStep) -> ();
            /// `state` is the mean square, then the mean if centred, then the momentum buffer if there is momentum.
            on param => fn rms_prop(param: &mut Array, gradient: &Array, state: &mut [&mut Array], step: &RmsPropStep) -> ();
        }
    };
}
pub(super) use each_family;
