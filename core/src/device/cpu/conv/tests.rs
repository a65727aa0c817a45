//! Convolution and pooling against their definitions as plain loops, over odd geometries.

use super::super::simd::for_each_path;
use super::super::{add_at_winners, cast, max_pool, resample, take_winners};
use crate::device::kernels::convolve;
use crate::device::{Array, Convolution, DType, Dims, Resampling, Role, Sweep, Windows};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn sweep(input: usize, kernel: usize, stride: usize, padding: usize, dilation: usize) -> Sweep {
    let output = (input + 2 * padding - dilation * (kernel - 1) - 1) / stride + 1;
    Sweep { input, output, kernel, stride, padding, dilation }
}

fn random_sweep(rng: &mut ChaCha8Rng, longest: usize) -> Sweep {
    let [kernel, stride, dilation] = [4, 3, 3].map(|most| rng.random_range(1..=most));
    let padding = rng.random_range(0..=4);
    let shortest = usize::saturating_sub(dilation * (kernel - 1) + 1, 2 * padding).max(1);
    sweep(shortest + rng.random_range(0..longest), kernel, stride, padding, dilation)
}

/// Small whole numbers, whose sums are exact in any order.
fn whole_numbers(rng: &mut ChaCha8Rng, dims: impl Into<Dims>) -> Array {
    Array::from_fn(dims.into(), |_| f64::from(rng.random_range(-3..=3))).unwrap()
}

/// Calls `visit` with each output, tap and input that meet inside one plane.
fn for_each_tap(axes: [Sweep; 2], mut visit: impl FnMut(usize, usize, usize)) {
    let meetings = |axis: Sweep| {
        let all = (0..axis.output).flat_map(|output| (0..axis.kernel).map(move |tap| (output, tap)));
        let input = |output, tap| usize::checked_sub(output * axis.stride + tap * axis.dilation, axis.padding);
        all.filter_map(|(output, tap)| Some((output, tap, input(output, tap).filter(|&at| at < axis.input)?))).collect()
    };
    let [rows, columns]: [Vec<_>; 2] = axes.map(meetings);
    for row in &rows {
        for column in &columns {
            visit(
                row.0 * axes[1].output + column.0,
                row.1 * axes[1].kernel + column.1,
                row.2 * axes[1].input + column.2,
            );
        }
    }
}

fn check_convolution(sizes: Convolution, rng: &mut ChaCha8Rng) {
    let roles = [Role::Input, Role::Weight, Role::Output];
    let arrays = roles.map(|role| whole_numbers(rng, sizes.sizes(role)));
    let biases = roles.map(|role| (role != Role::Weight).then(|| whole_numbers(rng, [sizes.sizes(role)[1]])));
    let planes = roles.map(|role| sizes.sizes(role)[2] * sizes.sizes(role)[3]);
    let mut expected = [0, 1, 2].map(|role| {
        let bias = biases[role].as_ref().map_or(&[0.0][..], Array::values);
        (0..arrays[role].dims().count()).map(|at| bias[at / planes[role] % bias.len()]).collect::<Vec<f64>>()
    });
    let [x, w, y] = arrays.each_ref().map(Array::values::<f64>);
    for output in 0..sizes.batch * sizes.groups * sizes.outputs {
        for input in 0..sizes.inputs {
            let source = output / sizes.outputs * sizes.inputs + input;
            let filter = output % (sizes.groups * sizes.outputs) * sizes.inputs + input;
            for_each_tap(sizes.axes, |at_y, at_w, at_x| {
                let (i, j, k) = (source * planes[0] + at_x, filter * planes[1] + at_w, output * planes[2] + at_y);
                expected[0][i] += w[j] * y[k];
                expected[1][j] += x[i] * y[k];
                expected[2][k] += x[i] * w[j];
            });
        }
    }
    let dtype = if rng.random() { DType::F32 } else { DType::F64 };
    let arrays = arrays.each_ref().map(|array| cast(array, dtype).unwrap());
    let biases = biases.map(|bias| bias.map(|bias| cast(&bias, dtype).unwrap()));
    for_each_path(|| {
        for (role, others) in [[1, 2], [0, 2], [0, 1]].into_iter().enumerate() {
            let found =
                convolve(&sizes, roles[role], others.map(|other| &arrays[other]), biases[role].as_ref()).unwrap();
            let found = cast(&found, DType::F64).unwrap();
            assert!(found.values::<f64>() == expected[role], "{:?} of {sizes:?} in {dtype}", roles[role]);
        }
    });
}

#[test]
fn convolution_equals_plain_loops() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..120 {
        let [batch, groups, inputs, outputs] = [3, 3, 5, 9].map(|most| rng.random_range(1..=most));
        let axes = [random_sweep(rng, 6), random_sweep(rng, 12)];
        check_convolution(Convolution { batch, groups, inputs, outputs, axes }, rng);
    }
}

#[test]
fn convolution_equals_plain_loops_when_cut_into_patches_and_tasks() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let same = |input| sweep(input, 3, 1, 1, 1);
    for (batch, groups, inputs, outputs, axes) in [
        (2, 1, 2, 3, [same(41), same(37)]),
        (1, 1, 2, 3, [sweep(77, 3, 2, 1, 1), sweep(70, 4, 2, 3, 1)]),
        (2, 2, 1, 2, [Sweep::UNIT, sweep(2500, 3, 2, 5, 7)]),
        (1, 1, 1, 1, [same(3), same(2100)]),
        (1, 1, 1, 3, [same(3), same(300)]),
        (13, 1, 5, 19, [same(7), same(7)]),
        (1, 1, 23, 37, [same(13), same(13)]),
        (1, 1, 7, 8, [same(59), same(41)]),
        (1, 1, 7, 8, [sweep(119, 3, 2, 1, 1), sweep(81, 3, 2, 0, 1)]),
        (1, 1, 6, 6, [sweep(7, 3, 2, 1, 1), sweep(2300, 3, 2, 1, 1)]),
        (1, 2, 500, 270, [sweep(1, 2, 1, 1, 2), sweep(2, 1, 1, 0, 1)]),
    ] {
        check_convolution(Convolution { batch, groups, inputs, outputs, axes }, rng);
    }
}

#[test]
fn convolution_of_empty_axes_is_its_bias() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    for (batch, inputs, outputs, height) in [(0, 2, 3, 4), (2, 0, 3, 4), (2, 3, 0, 4), (2, 2, 3, 0)] {
        let axes = [sweep(height, 2, 1, 2, 1), sweep(5, 3, 2, 1, 1)];
        check_convolution(Convolution { batch, groups: 2, inputs, outputs, axes }, rng);
    }
}

#[test]
fn max_pooling_equals_plain_loops() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    for case in 0..150 {
        let (planes, axes) = (if case == 0 { 3000 } else { 3 }, [random_sweep(rng, 6), random_sweep(rng, 40)]);
        let (from, to) = ([1, planes, axes[0].input, axes[1].input], [1, planes, axes[0].output, axes[1].output]);
        let choices = [f32::NAN, f32::NEG_INFINITY, f32::NEG_INFINITY, -1.0, -1.0, 0.0, 0.0, 0.0, 2.0, 2.0, 3.0];
        let x = Array::from_fn(from.into(), |_| choices[rng.random_range(0..choices.len())]).unwrap();

        let mut expected = vec![(f32::NEG_INFINITY, None); planes * to[2] * to[3]];
        for plane in 0..planes {
            for_each_tap(axes, |output, _, input| {
                let (best, at) = (&mut expected[plane * to[2] * to[3] + output], plane * from[2] * from[3] + input);
                let value = x.values::<f32>()[at];
                if best.1.is_none() || value > best.0 || value.is_nan() {
                    *best = (value, Some(at));
                }
            });
        }
        let mut wins = vec![0.0; x.dims().count()];
        expected.iter().filter_map(|best| best.1).for_each(|at| wins[at] += 1.0);

        let (ones, places) =
            (Array::full(DType::F64, to.into(), 1.0).unwrap(), Array::from_fn(from.into(), |at| at as f64).unwrap());
        for_each_path(|| {
            let (values, winners) = max_pool(&x, axes.map(Windows::Sliding), to.into()).unwrap();
            assert!(
                values.values::<u32>().iter().copied().eq(expected.iter().map(|best| best.0.to_bits())),
                "{axes:?}"
            );
            let taken = take_winners(&places, &winners).unwrap();
            assert!(
                taken.values::<f64>().iter().map(|&at| at as usize).eq(expected.iter().map(|best| best.1.unwrap_or(0)))
            );
            assert_eq!(
                add_at_winners(&ones, &winners, axes.map(Windows::Sliding), from.into()).unwrap().values::<f64>(),
                wins
            );
        });
    }
}

#[test]
fn average_pooling_and_its_transpose_equal_plain_loops() {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    for case in 0..100 {
        let (planes, axes) = (if case == 0 { 3000 } else { 3 }, [random_sweep(rng, 6), random_sweep(rng, 20)]);
        let dims = [[1, planes, axes[0].input, axes[1].input], [1, planes, axes[0].output, axes[1].output]];
        let (arrays, count_padding) = (dims.map(|dims| whole_numbers(rng, dims)), rng.random());
        let [from, to] = dims.map(|dims| dims[2] * dims[3]);
        let mut divisors = vec![if count_padding { axes[0].kernel * axes[1].kernel } else { 0 }; to];
        for_each_tap(axes, |output, _, _| divisors[output] += usize::from(!count_padding));

        let mut expected = [from, to].map(|len| vec![0.0; planes * len]);
        for plane in 0..planes {
            for_each_tap(axes, |output, _, input| {
                let (at, divisor) = ([plane * from + input, plane * to + output], divisors[output] as f64);
                expected[0][at[0]] += arrays[1].values::<f64>()[at[1]] / divisor;
                expected[1][at[1]] += arrays[0].values::<f64>()[at[0]] / divisor;
            });
        }
        let averages = axes.map(|axis| Resampling::Average { windows: Windows::Sliding(axis), count_padding });
        for side in [0, 1] {
            let found = resample(&arrays[1 - side], averages, side == 0, dims[side].into()).unwrap();
            assert!(found.values::<f64>().iter().zip(&expected[side]).all(|(a, b)| (a - b).abs() < 1e-12), "{axes:?}");
        }
    }
}
