//! Ordinary Rust that a source transform easily reads wrongly. Each test states the right numbers.

use shapegrad::prelude::*;

#[differentiable]
fn pushes_to_a_part(xs: [f64; 3]) -> f64 {
    let mut first = xs[..2].to_vec();
    first.push(1.0);
    first[0] * first[2]
}

#[differentiable]
fn pushes_to_its_argument(mut xs: Vec<f64>) -> f64 {
    xs.push(xs[0] * xs[0]);
    xs.push(1.0);
    xs.iter().sum()
}

#[test]
fn a_pushed_entry_is_no_part_of_the_vector_before_it() {
    assert_eq!(pushes_to_a_part::grad([2.0, 3.0, 4.0]), [1.0, 0.0, 0.0]);
    assert_eq!(pushes_to_its_argument::grad(vec![3.0]), [7.0]);
}

#[differentiable]
fn takes_the_first_positive(mut xs: [f64; 2]) -> f64 {
    let mut taken = 0.0;
    for (i, &x) in xs.iter().enumerate() {
        if x > 0.0 {
            xs[i] = 0.0;
            taken = x * x;
            break;
        }
    }
    taken + xs[0] + xs[1]
}

#[differentiable(wrt(xs, ys))]
fn moves_on_inside_the_loop(xs: &[f64], ys: &[f64]) -> f64 {
    let (mut current, mut total) = (xs, 0.0);
    for x in current.iter() {
        current = ys;
        total += x * current[0];
    }
    total
}

#[test]
fn an_item_outlives_a_write_to_its_sequence() {
    assert_eq!(takes_the_first_positive::grad([-1.0, 3.0]), [1.0, 6.0]);
    assert_eq!(takes_the_first_positive::jvp([-1.0, 3.0], &[0.0, 1.0]).1, 6.0);
    assert_eq!(moves_on_inside_the_loop::grad(&[1.0, 2.0], &[5.0, 7.0]), (vec![5.0, 5.0], vec![3.0, 0.0]));
}

#[differentiable]
fn maps_before_the_loop(xs: [f64; 2]) -> f64 {
    let mut scale = 1.0;
    for y in xs.map(|x| x * scale) {
        scale += y;
    }
    scale
}

#[test]
fn map_on_an_array_is_not_lazy() {
    assert_eq!(maps_before_the_loop::value_and_grad([2.0, 3.0]), (6.0, [1.0, 1.0]));
}

struct Counter {
    k: f64,
}

impl Counter {
    fn next(&mut self) -> f64 {
        self.k += 1.0;
        self.k
    }
}

#[differentiable]
fn plus(a: f64, b: f64) -> f64 {
    a + b
}

#[differentiable]
fn argument_with_an_effect(x: f64, counter: &mut Counter) -> f64 {
    plus(counter.next(), x * counter.k)
}

#[differentiable]
fn assigns_an_index_first(x: f64) -> f64 {
    let (mut xs, mut i) = ([1.0, 1.0], 0);
    xs[i] = 2.0;
    (i, xs[i]) = (1, x);
    xs[0] * xs[i] * xs[i]
}

#[differentiable]
fn moves_the_index_on_the_right(x: f64) -> f64 {
    let (mut xs, mut i) = ([1.0, x], 0);
    xs[i] *= {
        i += 1;
        2.0
    };
    xs[1]
}

#[test]
fn effects_happen_in_rusts_order() {
    assert_eq!(argument_with_an_effect::value_and_grad(3.0, &mut Counter { k: 1.0 }), (8.0, 2.0));
    assert_eq!((assigns_an_index_first(3.0), assigns_an_index_first::value_and_grad(3.0)), (18.0, (18.0, 12.0)));
    assert_eq!(moves_the_index_on_the_right(3.0), 6.0);
    assert_eq!(moves_the_index_on_the_right::value_and_grad(3.0), (6.0, 2.0));
}

#[differentiable]
fn scaled_by_errors(x: f64, #[constant] outcomes: &[Result<u8, f64>]) -> f64 {
    let mut total = 0.0;
    for outcome in outcomes {
        if let Err(k) = outcome {
            total += x * k;
        }
    }
    total
}

macro_rules! declare {
    ($name:ident = $value:expr) => {
        let $name = $value;
    };
}

#[differentiable]
fn scaled_by_hidden_names(x: f64, passes: usize) -> f64 {
    let (mut total, outer) = (0.0, 10.0);
    for i in 0..passes {
        declare!(own = i as f64);
        declare!(outer = outer + own);
        let kept = own;
        #[cfg(any())]
        let kept = 0.0;
        total += x * own + x * outer + x * kept;
    }
    total
}

struct Borrowed<'a> {
    counter: &'a mut Counter,
}

#[differentiable]
fn scaled_by_borrowed_state(x: f64, #[constant] state: Borrowed<'_>, passes: usize) -> f64 {
    let mut total = 0.0;
    for _ in 0..passes {
        total += x * state.counter.k;
        state.counter.next();
    }
    total
}

#[test]
fn a_constant_that_changes_is_saved_in_every_pass() {
    assert_eq!(scaled_by_errors::grad(3.0, &[Err(1.0), Ok(0), Err(2.0)]), 3.0);
    assert_eq!(scaled_by_hidden_names::grad(3.0, 3), 39.0);
    assert_eq!(scaled_by_borrowed_state::grad(3.0, Borrowed { counter: &mut Counter { k: 1.0 } }, 3), 6.0);
}

#[differentiable]
fn writes_through_nested_items(mut grid: [[f64; 2]; 2], rates: [f64; 2]) -> f64 {
    for (i, (row, rate)) in grid.iter_mut().zip(rates).enumerate() {
        for cell in row {
            *cell *= rate + i as f64;
        }
    }
    grid[0].iter_mut().zip(&rates).for_each(|(cell, rate)| *cell *= *cell * rate);
    grid[0][0] + grid[1][1]
}

#[test]
fn mutable_items_inside_tuples() {
    assert_eq!(writes_through_nested_items::grad([[1.0; 2]; 2], [2.0, 3.0]), [[16.0, 0.0], [0.0, 4.0]]);
}
