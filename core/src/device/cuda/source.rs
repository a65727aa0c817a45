//! A pointwise expression in the two forms that a GPU runs: CUDA source, and code for the interpreter kernel.

use crate::device::gpu::print;
use crate::device::{DType, Entry, Expression, Line};
use std::collections::BTreeSet;
use std::fmt::Write;

/// The struct that `map.cuh` takes as a formula.
fn formula(name: &str, expression: &Expression) -> String {
    let (mut body, mut reads) = (String::new(), 0_u32);
    let input = |input: usize| {
        reads |= 1 << input;
        format!("x[{input}]")
    };
    let constant = |value: f64| match value.is_finite() {
        true => format!("T({value:?})"),
        false => format!("T(decode<f64>(F64, {:#x}ull))", value.to_bits()),
    };
    for (number, value) in print::values(expression, input, constant).iter().enumerate() {
        _ = writeln!(body, "        const T v{number} = {value};");
    }
    for (output, line) in expression.outputs.iter().enumerate() {
        _ = writeln!(body, "        y[{output}] = v{line};");
    }
    let (inputs, outputs) = (expression.inputs, expression.outputs.len());
    format!(
        "struct {name} {{\n    static constexpr int INPUTS = {inputs}, OUTPUTS = {outputs}, READS = {reads:#b};\n    \
         template <class T>\n    static DEVICE void apply(const T* x, T* y) {{\n{body}    }}\n}};\n"
    )
}

/// The whole text of a user's kernel, and its name.
pub(super) fn kernel(expression: &Expression, dtype: DType) -> (String, String) {
    let (prelude, formula) = (shapegrad_cuda_kernels::MAP_PRELUDE, formula("fused", expression));
    (format!("{prelude}\n{formula}MAP_KERNEL(fused, {dtype})\n"), format!("fused_{dtype}"))
}

/// The text of `table.cuh`.
#[cfg(test)]
pub(crate) fn table(expressions: &[&Expression]) -> String {
    let mut text = "// Generated from the op table by `scripts/ptx`. Do not edit.\n\n".to_owned();
    let named = || expressions.iter().filter_map(|expression| Some((expression.symbol.as_ref()?, expression)));
    named().for_each(|(name, expression)| _ = writeln!(text, "{}", formula(name, expression)));
    text += "#define EACH_FORMULA(X, T)";
    named().for_each(|(name, _)| _ = write!(text, " \\\n    X({name}, T)"));
    text += "\n\n#define EACH_PRIMITIVE(X)";
    let lines = expressions.iter().flat_map(|expression| &expression.lines);
    let primitives =
        lines.filter_map(|line| if let Line::Primitive(entry, of) = line { Some((entry, of.len())) } else { None });
    for (Entry(number, name), arity) in primitives.collect::<BTreeSet<_>>() {
        _ = write!(text, " \\\n    X({number}, {name}, {arity})");
    }
    text + "\n"
}

/// The `Instruction`s of `interpret.cu`, and how many registers they use. A register is used again once it is dead.
pub(super) fn instructions(expression: &Expression) -> (Vec<[u32; 5]>, usize) {
    const LOAD: u32 = 0;
    const CONSTANT: u32 = 1;
    const STORE: u32 = 2;
    const FIRST_PRIMITIVE: u32 = 3;
    let mut last_use: Vec<usize> = (0..expression.lines.len()).collect();
    for (number, line) in expression.lines.iter().enumerate() {
        line.operands().iter().for_each(|&operand| last_use[operand] = number);
    }
    let (mut code, mut registers, mut free, mut count) = (Vec::new(), Vec::<u32>::new(), BTreeSet::new(), 0);
    for (number, line) in expression.lines.iter().enumerate() {
        free.extend(
            line.operands().iter().filter(|&&operand| last_use[operand] == number).map(|&line| registers[line]),
        );
        let target = free.pop_first().unwrap_or(count);
        count = count.max(target + 1);
        let operand = |place: usize| line.operands().get(place).map_or(0, |&line| registers[line]);
        code.push(match *line {
            Line::Input(input) => [LOAD, target, input as u32, 0, 0],
            Line::Constant(bits) => [CONSTANT, target, bits as u32, (bits >> 32) as u32, 0],
            Line::Primitive(Entry(entry, _), _) => {
                [FIRST_PRIMITIVE + entry, target, operand(0), operand(1), operand(2)]
            }
        });
        registers.push(target);
        let outputs = (0..).zip(&expression.outputs).filter(|&(_, &line)| line == number);
        code.extend(outputs.map(|(output, _)| [STORE, target, output, 0, 0]));
        free.extend((last_use[number] == number).then_some(target));
    }
    (code, count as usize)
}
