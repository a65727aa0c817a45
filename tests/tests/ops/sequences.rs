//! Attention, rotary embedding and the recurrent ops.

use shapegrad::prelude::*;
use shapegrad::{Attend, Rotary};
use shapegrad_tests::{assert_close, assert_near, panic_line, panic_message};
use std::borrow::Cow;

dims!(Batch, Heads, Seq, Width);

/// The second query sees no key.
fn mask() -> Tensor<shape![2, 3], bool> {
    Tensor::new([[true, false, true], [false; 3]])
}

check_op!(attention, |q: [2, 3, 4], k: [2, 5, 4], v: [2, 5, 2]| -> [2, 3, 2] { q.attention(k, v, Attend::ALL) });
check_op!(grouped_causal_attention, |q: [1, 4, 2, 3], k: [1, 2, 3, 3], v: [1, 2, 3, 2]| -> [1, 4, 2, 2] {
    q.attention(k, v, Attend::CAUSAL_LOWER_RIGHT)
});
check_op!(masked_attention, |q: [2, 4], k: [3, 4], v: [3, 5]| -> [2, 5] {
    q.masked_attention(k, v, &mask(), Attend::ALL)
});
check_op!(biased_attention, |q: [2, 3, 4], k: [2, 5, 4], v: [2, 5, 2], bias: [2, 1, 5]| -> [2, 3, 2] {
    q.masked_attention(k, v, bias, Attend::CAUSAL.scale(0.75))
});
check_op!(rotary_halves, |x: [2, 3, 4]| -> [2, 3, 4] { x.rotary(Rotary::HALVES, 2) });
check_op!(rotary_interleaved, |x: [3, 6]| -> [3, 6] { x.rotary(Rotary::INTERLEAVED.base(50.0), 0) });
check_op!(lstm, |x: [2, 3, 1], h: [2, 2], c: [2, 2], w: [4 * {2}, 1], u: [4 * {2}, 2], b: [4 * {2}]| -> [3, 2] {
    let (y, (h, c)) = x.lstm(&(h.clone(), c.clone()), w, u, Some(b), Some(&b.sin()));
    y.sum_axis::<0>() + (h * c).sum_axis::<0>()
});
check_op!(gru, |x: [2, 3, 1], h: [2, 2], w: [3 * {2}, 1], u: [3 * {2}, 2], b: [3 * {2}]| -> [3, 2] {
    let (y, h) = x.gru(h, w, u, Some(b), Some(&b.sin()));
    y.sum_axis::<0>() * h.sum_axis::<0>()
});

#[test]
fn the_lower_right_triangle_gives_the_last_rows_of_causal_attention() {
    let rng = &mut Rng::new(0);
    let [q, k, v] = [(); 3].map(|()| Tensor::<shape![2, 70, 4], f64>::randn(rng));
    let last = q.narrow::<1, 30, 40>().attention(&k, &v, Attend::CAUSAL_LOWER_RIGHT);
    assert_close(&last.to_vec(), &q.attention(&k, &v, Attend::CAUSAL).narrow::<1, 30, 40>().to_vec(), 1e-12);
}

#[test]
fn huge_scores_stay_finite_and_a_nan_is_not_hidden() {
    let (keys, values) = (Tensor::new([[1e4_f32], [-1e4]]), Tensor::new([[2.0_f32], [3.0]]));
    let y = Tensor::new([[1e4_f32], [-1e4], [f32::NAN]]).attention(&keys, &values, Attend::ALL).to_vec();
    assert!(y[..2] == [2.0, 3.0] && y[2].is_nan(), "{y:?}");
}

#[test]
fn heads_that_were_split_from_one_axis_join_again_without_a_copy() {
    let _cpu = shapegrad_tests::default_device(Device::CPU); // Only the CPU lends its memory.
    let heads = Tensor::<shape![2, 5, 3, 4]>::ones().transpose::<1, 2>();
    assert!(matches!(heads.attention(&heads, &heads, Attend::ALL).transpose::<1, 2>().values(), Cow::Borrowed(_)));
}

#[test]
fn attention_to_no_keys_is_zero() {
    let (q, none) = (Tensor::<shape![2, 3]>::ones().requires_grad(), Tensor::<shape![0, 3]>::zeros());
    let y = q.attention(&none, &none, Attend::CAUSAL);
    y.sum().backward();
    assert_eq!((y, q.grad().unwrap()), (Tensor::zeros(), Tensor::zeros()));
}

#[test]
fn rotary_turns_each_pair_by_its_position_times_its_frequency() {
    let x = Tensor::new([[1.0_f32, 2.0, 3.0, 4.0]]);
    // At position 3 and with a base of 100, the angles are 3 and 0.3.
    let turn = |a: f64, b: f64, angle: f64| (a * angle.cos() - b * angle.sin(), a * angle.sin() + b * angle.cos());
    let (fast, slow) = (turn(1.0, 3.0, 3.0), turn(2.0, 4.0, 0.3));
    assert_near(&x.rotary(Rotary::HALVES.base(100.0), 3), &[fast.0, slow.0, fast.1, slow.1]);
    let (fast, slow) = (turn(1.0, 2.0, 3.0), turn(3.0, 4.0, 0.3));
    assert_near(&x.rotary(Rotary::INTERLEAVED.base(100.0), 3), &[fast.0, fast.1, slow.0, slow.1]);
}

#[test]
fn rotary_at_an_offset_continues_a_sequence() {
    let x = Tensor::<shape![3, 900, 8]>::randn(&mut Rng::new(0));
    assert_eq!(
        x.narrow::<1, 890, 10>().rotary(Rotary::HALVES, 890),
        x.rotary(Rotary::HALVES, 0).narrow::<1, 890, 10>()
    );
    assert_eq!(x.narrow::<1, 0, 0>().rotary(Rotary::HALVES, 0).sizes(), [3, 0, 8]);
}

#[test]
fn run_time_mistakes_name_the_sizes_at_the_callers_line() {
    type Sequence = Tensor<shape![Batch, Heads, Seq, Width]>;
    let ones =
        |sizes: [usize; 4]| Sequence::ones_with((Batch(sizes[0]), Heads(sizes[1]), Seq(sizes[2]), Width(sizes[3])));
    let [x, short, wide, few] =
        [[2, 4, 5, 3], [2, 4, 4, 3], [2, 4, 5, 6], [2, 3, 5, 3]].map(|sizes| ones(sizes).unwrap());
    let mask = Tensor::<shape![Seq], bool>::ones_with(Seq(4)).unwrap();
    let line = line!() + 2;
    let mistakes: [(&dyn Fn() -> Sequence, &str); 6] = [
        (&|| x.attention(&wide, &x, Attend::ALL), "[2, 4, 5, 3] do not fit keys of shape [2, 4, 5, 6]"),
        (&|| x.attention(&x, &short, Attend::ALL), "and values of shape [2, 4, 4, 3]"),
        (&|| x.attention(&few, &few, Attend::ALL), "one group for each entry of axis -3"),
        (&|| x.masked_attention(&x, &x, &mask, Attend::ALL), "[4] does not broadcast to scores of shape [2, 4, 5, 5]"),
        (&|| x.rotary(Rotary::HALVES, 0), "shape [2, 4, 5, 3] does not split into pairs"),
        (&|| wide.rotary(Rotary::HALVES.base(0.0), 0), "the base must be a positive number"),
    ];
    for (line, (mistake, expected)) in (line..).zip(mistakes) {
        assert!(panic_message(mistake).contains(expected), "{}", panic_message(mistake));
        assert_eq!(panic_line(mistake), (file!().to_owned(), line));
    }
}
