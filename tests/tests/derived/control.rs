//! Branches, loops and jumps. `gradcheck` compares the value with the plain function's, and both modes with differences.

use shapegrad::prelude::*;

#[differentiable(wrt(speed, drag))]
fn height(speed: f64, drag: f64, steps: usize) -> f64 {
    let (mut y, mut v) = (0.0, speed);
    for _ in 0..steps {
        v -= (9.81 + drag * v * v.abs()) * 0.01;
        y += v * 0.01;
    }
    y
}

#[test]
fn a_loop_with_mutable_state() {
    height::gradcheck(20.0, 0.05, 100).unwrap();
    assert!((height::grad(20.0, 0.0, 100).0 - 1.0).abs() < 1e-12);
    assert_eq!(height::grad(20.0, 0.05, 0), (0.0, 0.0));
}

#[differentiable]
fn piecewise(x: f64, case: u32) -> f64 {
    let y = if x > 1.0 {
        x.ln()
    } else if x < -1.0 {
        return x * x;
    } else {
        2.0
    };
    match case {
        0 => y,
        1 | 2 if y > 0.5 => y * x,
        other => x.powi(other as i32) + y,
    }
}

#[test]
fn branches_with_an_early_return() {
    for (x, case) in [(3.0, 0), (3.0, 1), (1.2, 2), (-2.0, 0), (0.5, 0), (0.5, 3)] {
        piecewise::gradcheck(x, case).unwrap();
    }
    assert_eq!(piecewise::grad(-2.0, 0), -4.0);
}

#[differentiable]
fn newton_root(a: f64) -> f64 {
    let mut x = 1.0;
    loop {
        let next = 0.5 * (x + a / x);
        if (next - x).abs() < 1e-14 {
            break next;
        }
        x = next;
    }
}

#[test]
fn a_loop_that_breaks_with_a_value() {
    assert!((newton_root::grad(4.0) - 0.25).abs() < 1e-12);
    assert!((newton_root::jvp(4.0, &2.0).1 - 0.5).abs() < 1e-12);
}

#[differentiable]
fn tangled(x: f64, limit: f64) -> f64 {
    let (mut total, mut z) = (0.0, x);
    'outer: for i in 0..20 {
        let mut j = 0;
        while j < i {
            j += 1;
            z = (z * 1.1).sin() + x;
            if j % 3 == 0 {
                continue;
            }
            if i % 4 == 0 {
                continue 'outer;
            }
            total += z * x;
            if total > limit {
                break 'outer;
            }
            if total < -limit {
                return total * z;
            }
        }
        total *= 0.9;
    }
    total + z
}

#[test]
fn labelled_jumps_through_nested_loops() {
    for (x, limit) in [(0.7, 1e9), (0.7, 9.0), (-0.4, 2.0), (3.0, 4.0), (0.3, -1.0)] {
        tangled::gradcheck(x, limit).unwrap();
    }
}

#[differentiable]
fn jumps_inside_operands(x: f64, scale: Option<f64>) -> f64 {
    let Some(scale) = scale else { return x.exp() };
    let found = 'search: {
        for i in 1..4 {
            if x * f64::from(i) > 2.0 {
                break 'search x * f64::from(i);
            }
        }
        -x
    };
    x.sin() * if scale < 0.0 { return found * scale } else { found + scale }
}

#[test]
fn let_else_labelled_blocks_and_a_jump_in_an_operand() {
    for (x, scale) in [(0.3, None), (0.3, Some(2.0)), (0.9, Some(2.0)), (0.9, Some(-2.0))] {
        jumps_inside_operands::gradcheck(x, scale).unwrap();
    }
}

#[differentiable]
fn halving(x: f64) -> Option<f64> {
    if x > 1.0 { Some(x * x.sqrt().recip() * 0.5) } else { None }
}

#[differentiable]
fn while_let(mut x: f64) -> f64 {
    let mut sum = 0.0;
    while let Some(next) = halving(x) {
        sum += next;
        x = next;
    }
    if let Some(last) = halving(sum) { last } else { sum }
}

#[test]
fn while_let_and_if_let() {
    while_let::gradcheck(5000.0).unwrap();
    while_let::gradcheck(3.0).unwrap();
}

#[differentiable]
fn reporting(x: f64) -> f64 {
    let y;
    if x > 0.0 {
        y = x * x;
    } else {
        y = -x;
    }
    assert!(y.is_finite(), "y is {y}");
    assert_ne!(y, 100.0);
    println!("{x} gives {}", y * 2.0);
    #[cfg(any())]
    println!("{}", y);
    if y < 0.0 {
        unreachable!("{}", y);
    }
    y
}

#[test]
fn assertions_prints_and_a_late_initialisation() {
    assert_eq!((reporting::grad(3.0), reporting::grad(-3.0)), (6.0, -1.0));
    assert!(shapegrad_tests::panic_message(|| reporting::grad(10.0)).contains("left != right"));
}
