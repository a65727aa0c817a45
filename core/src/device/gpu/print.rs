//! An expression as statements of a language like C, in which each primitive is the function `op_NAME`.

use crate::device::{Entry, Expression, Line};

/// The value of each line. Line `n` is to be named `vn`.
pub(in crate::device) fn values(
    expression: &Expression,
    mut input: impl FnMut(usize) -> String,
    constant: impl Fn(f64) -> String,
) -> Vec<String> {
    let value = |line: &Line| match *line {
        Line::Input(number) => input(number),
        Line::Constant(bits) => constant(f64::from_bits(bits)),
        Line::Primitive(Entry(_, name), ref operands) => {
            format!("op_{name}({})", operands.iter().map(|line| format!("v{line}")).collect::<Vec<_>>().join(", "))
        }
    };
    expression.lines.iter().map(value).collect()
}
