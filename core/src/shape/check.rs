//! The rules that stable Rust cannot state as trait bounds without burdening generic code with them.
//!
//! They run in constant evaluation, so `cargo build` reports them and `cargo check` does not. Each returns the
//! message for a broken rule.

use super::formula::Formula;
use super::text::Text;

/// Fails the build if a check returned a message. Call it in a `const` block of the very method that the user calls,
/// so that the compiler's note names the user's line.
#[track_caller] // Keeps this frame and the standard library's out of the report.
pub(crate) const fn enforce(check: Option<Text>) {
    if let Some(message) = check {
        panic!("{}", message.as_str())
    }
}

macro_rules! require {
    ($check:expr) => {
        if let Some(message) = $check {
            return Some(message);
        }
    };
}

/// Every formula of fixed sizes has an exact value.
const fn exact(shape: &[Formula]) -> Option<Text> {
    let mut axes = shape;
    while let [axis, rest @ ..] = axes {
        if !axis.has_name() && axis.fixed().is_none() {
            return Some(Text::new("in shape ").shape(shape).text(", ").axis(axis).text(" is not a whole size"));
        }
        axes = rest;
    }
    None
}

/// `function` is given no sizes, so every axis of `shape` is fixed.
pub(crate) const fn fixed(function: &str, shape: &[Formula]) -> Option<Text> {
    sized(function, shape, &[], 0)
}

/// `function` can size every axis of `shape`, given a tensor of shape `source`. It may `infer` that many more.
pub(crate) const fn sized(function: &str, shape: &[Formula], source: &[Formula], infer: usize) -> Option<Text> {
    require!(exact(shape));
    let (mut axes, mut unknown, mut list) = (shape, 0, Text::new(""));
    while let [axis, rest @ ..] = axes {
        if !axis.follows_from(source) {
            list = list.text(if unknown == 0 { "`" } else { " and `" }).axis(axis).text("`");
            unknown += 1;
        }
        axes = rest;
    }
    if unknown <= infer {
        return None;
    }
    let message = Text::new("`").text(function).text("` cannot tell the size of ").text(list.as_str());
    Some(message.text(" in ").shape(shape).text("; pass run-time sizes to `").text(function).text("_with`"))
}

/// `reshape` keeps the element count and the order of the named axes, and leaves at most one axis to infer.
pub(crate) const fn reshape(from: &[Formula], to: &[Formula]) -> Option<Text> {
    require!(reshape_with(from, to));
    sized("reshape", to, from, 1)
}

/// `reshape_with` keeps the element count and the order of the named axes.
pub(crate) const fn reshape_with(from: &[Formula], to: &[Formula]) -> Option<Text> {
    require!(exact(to));
    let message = Text::new("cannot reshape ").shape(from).text(" to ").shape(to).text(": ");
    if let Some((a, b)) = swapped(from, to) {
        return Some(message.axis(a).text(" and ").axis(b).text(" change places; use `transpose` or `permute`"));
    }
    if !names_cancel(from, from, to) || !names_cancel(to, from, to) {
        return None;
    }
    let ((have, have_divisor), (want, want_divisor)) = (coefficient(from), coefficient(to));
    let (have, want) = (have.saturating_mul(want_divisor), want.saturating_mul(have_divisor));
    if have == want {
        None
    } else if have_divisor == 1 && want_divisor == 1 {
        Some(message.text("the fixed axes hold ").number(have).text(" and ").number(want).text(" elements"))
    } else {
        Some(message.text("they hold different numbers of elements"))
    }
}

/// `fit` keeps the rank and every size that is fixed on both sides.
pub(crate) const fn fit(from: &[Formula], to: &[Formula]) -> Option<Text> {
    require!(exact(to));
    let message = Text::new("cannot fit ").shape(from).text(" to ").shape(to).text(": ");
    if from.len() != to.len() {
        return Some(message.text("the number of axes differs; use `reshape`"));
    }
    let mut position = 0;
    while position < from.len() {
        if let (Some(have), Some(want)) = (from[position].fixed(), to[position].fixed())
            && have != want
        {
            let message = message.text("axis ").number(position).text(" has size ").number(have);
            return Some(message.text(", not ").number(want).text("; in a branch that is not taken, use `try_fit`"));
        }
        position += 1;
    }
    None
}

/// The axis named as the result of a join has the two sizes' sum, if all three are fixed.
pub(crate) const fn sum(left: &[Formula], right: &[Formula], position: usize, joined: &Formula) -> Option<Text> {
    match (left[position].fixed(), right[position].fixed(), joined.fixed()) {
        (Some(left), Some(right), Some(size)) if left.saturating_add(right) != size => {
            let message = Text::new("joining axes of sizes ").number(left).text(" and ").number(right);
            Some(message.text(" gives ").number(left.saturating_add(right)).text(", not ").number(size))
        }
        _ => None,
    }
}

/// `len` entries from `start` lie inside axis `position`, if its size is fixed.
pub(crate) const fn range(shape: &[Formula], position: usize, start: usize, len: usize) -> Option<Text> {
    let end = start.saturating_add(len);
    match shape[position].fixed() {
        Some(size) if end > size => {
            let message = Text::new("the range ").number(start).text("..").number(end);
            Some(message.text(" ends past axis ").number(position).text(" of ").shape(shape))
        }
        _ => None,
    }
}

/// Two parts make up axis `position`, if its size is fixed.
pub(crate) const fn split(shape: &[Formula], position: usize, first: usize, second: usize) -> Option<Text> {
    match shape[position].fixed() {
        Some(size) if first.saturating_add(second) != size => {
            let message = Text::new("parts of ").number(first).text(" and ").number(second);
            Some(message.text(" do not add up to axis ").number(position).text(" of ").shape(shape))
        }
        _ => None,
    }
}

/// Axis `position` has `count` entries to take, if its size is fixed.
pub(crate) const fn topk(shape: &[Formula], position: usize, count: usize) -> Option<Text> {
    match shape[position].fixed() {
        Some(size) if count > size => {
            let message = Text::new("cannot take ").number(count).text(" entries from axis ");
            Some(message.number(position).text(" of ").shape(shape))
        }
        _ => None,
    }
}

/// Two axes that each shape has once, in opposite orders.
const fn swapped<'a>(from: &'a [Formula], to: &[Formula]) -> Option<(&'a Formula, &'a Formula)> {
    let mut previous: Option<(&Formula, usize)> = None;
    let mut axes = from;
    while let [axis, rest @ ..] = axes {
        if axis.has_name()
            && !axis.is_anonymous()
            && only_position(from, axis).is_some()
            && let Some(position) = only_position(to, axis)
        {
            match previous {
                Some((earlier, earlier_position)) if earlier_position > position => return Some((earlier, axis)),
                _ => previous = Some((axis, position)),
            }
        }
        axes = rest;
    }
    None
}

const fn only_position(shape: &[Formula], axis: &Formula) -> Option<usize> {
    let (mut position, mut found) = (0, None);
    while position < shape.len() {
        if shape[position].is(axis) && found.replace(position).is_some() {
            return None;
        }
        position += 1;
    }
    found
}

/// Whether each run-time factor of `axes` has the same power in both shapes' element counts.
const fn names_cancel(axes: &[Formula], from: &[Formula], to: &[Formula]) -> bool {
    let [axis, rest @ ..] = axes else { return true };
    let cancels = match axis {
        _ if !axis.has_name() => true,
        Formula::Times(a, b) | Formula::Per(a, b) => names_cancel(&[**a, **b], from, to),
        _ => !axis.is_anonymous() && power(from, axis) == power(to, axis),
    };
    cancels && names_cancel(rest, from, to)
}

const fn power(axes: &[Formula], factor: &Formula) -> isize {
    let [axis, rest @ ..] = axes else { return 0 };
    let own = match axis {
        Formula::Times(a, b) => power(&[**a, **b], factor),
        Formula::Per(a, b) => power(&[**a], factor) - power(&[**b], factor),
        _ => axis.is(factor) as isize,
    };
    own + power(rest, factor)
}

/// The fixed factor of the element count, as a numerator and a denominator.
const fn coefficient(axes: &[Formula]) -> (usize, usize) {
    let [axis, rest @ ..] = axes else { return (1, 1) };
    let own = match (axis.fixed(), axis) {
        (Some(size), _) => (size, 1),
        (None, Formula::Times(a, b)) => coefficient(&[**a, **b]),
        (None, Formula::Per(a, b)) => {
            let (above, below) = (coefficient(&[**a]), coefficient(&[**b]));
            (above.0.saturating_mul(below.1), above.1.saturating_mul(below.0))
        }
        _ => (1, 1),
    };
    let rest = coefficient(rest);
    (own.0.saturating_mul(rest.0), own.1.saturating_mul(rest.1))
}
