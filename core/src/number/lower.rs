//! A formula and its gradients as expressions of primitives, which is all that a GPU knows of an op.

use super::{Formula, Pointwise, Step, table};
use crate::device::{Expression, Line};
use std::collections::HashMap;

pub(super) struct Lowered {
    pub value: Expression,
    /// Its inputs are the formula's, then its value, then the cotangent.
    pub gradients: Expression,
}

#[derive(Default)]
struct Writer {
    lines: Vec<Line>,
    known: HashMap<Line, usize>,
}

impl Writer {
    fn line(&mut self, line: Line) -> usize {
        *self.known.entry(line).or_insert_with_key(|line| {
            self.lines.push(line.clone());
            self.lines.len() - 1
        })
    }

    /// Writes the steps that are `needed`, and returns the line of each. `inputs` ends with the value, if that is read.
    fn steps(&mut self, steps: &[Step], needed: impl Fn(usize) -> bool, inputs: &[usize]) -> Vec<usize> {
        let mut lines = vec![usize::MAX; steps.len()];
        for (number, step) in steps.iter().enumerate().filter(|&(number, _)| needed(number)) {
            lines[number] = match step {
                Step::Input(input) => inputs[*input],
                Step::Output => inputs[inputs.len() - 1],
                Step::Constant(value) => self.line(Line::Constant(value.to_bits())),
                Step::Apply(op, operands) => {
                    self.apply(op, &operands.iter().map(|&step| lines[step]).collect::<Vec<_>>())
                }
            };
        }
        lines
    }

    fn apply(&mut self, op: &'static Pointwise, operands: &[usize]) -> usize {
        let (steps, value) = (op.definition)();
        match (op.entry, &steps[value]) {
            (Some(entry), Step::Apply(inner, _)) if std::ptr::eq(op, *inner) => {
                self.line(Line::Primitive(entry, operands.into()))
            }
            _ => self.steps(&steps, |_| true, operands)[value],
        }
    }

    /// Drops the lines that no output needs.
    fn finish(self, symbol: Option<String>, inputs: usize, mut outputs: Vec<usize>) -> Expression {
        let mut needed: Vec<bool> = (0..self.lines.len()).map(|line| outputs.contains(&line)).collect();
        for (number, line) in self.lines.iter().enumerate().rev() {
            if needed[number] {
                line.operands().iter().for_each(|&operand| needed[operand] = true);
            }
        }
        let (mut lines, mut renumbered) = (Vec::new(), Vec::new());
        for (mut line, is_needed) in self.lines.into_iter().zip(needed) {
            renumbered.push(lines.len());
            if let Line::Primitive(_, operands) = &mut line {
                operands.iter_mut().for_each(|operand| *operand = renumbered[*operand]);
            }
            lines.extend(is_needed.then_some(line));
        }
        outputs.iter_mut().for_each(|output| *output = renumbered[*output]);
        Expression { symbol, inputs, lines, outputs }
    }
}

impl Pointwise {
    pub(super) fn lowered(&'static self) -> &'static Lowered {
        self.for_gpu.get_or_init(|| {
            let (program, arity) = (&*self.slopes, self.slopes.slopes.len());
            let expression = |kind: &str, count: usize, outputs: &dyn Fn(&mut Writer, &[usize]) -> Vec<usize>| {
                let mut writer = Writer::default();
                let inputs: Vec<usize> = (0..count).map(|input| writer.line(Line::Input(input))).collect();
                let outputs = outputs(&mut writer, &inputs);
                writer.finish(self.entry.map(|entry| format!("{}_{kind}", entry.1)), count, outputs)
            };
            let gradients = |writer: &mut Writer, inputs: &[usize]| {
                let needed = |step: usize| program.needs.iter().any(|needs| needs[step]);
                let lines = writer.steps(&program.steps, needed, &inputs[..=arity]);
                program
                    .slopes
                    .iter()
                    .map(|&slope| writer.apply(table::Chain::op(), &[inputs[arity + 1], lines[slope]]))
                    .collect()
            };
            Lowered {
                value: expression("value", arity, &|writer, inputs| vec![writer.apply(self, inputs)]),
                gradients: expression("gradients", arity + 2, &gradients),
            }
        })
    }
}

/// Every expression that the table's ops run.
#[cfg(any(all(test, feature = "cuda"), feature = "wgpu"))]
fn of_table() -> Vec<&'static Expression> {
    let mut expressions = Vec::new();
    for op in table::all() {
        // A slope that is a constant or an operand needs no kernel of its own.
        let has_kernel = op.slopes.slopes.iter().any(|&line| matches!(op.slopes.steps[line], Step::Apply(..)));
        expressions.push(&op.lowered().value);
        expressions.extend(has_kernel.then_some(&op.lowered().gradients));
    }
    expressions
}

/// The name and the WGSL of every shader that an adapter with or without `f64` can be given, but for users' formulas.
#[cfg(feature = "wgpu")]
pub fn wgpu_shaders(has_f64: bool) -> Vec<(String, String)> {
    crate::device::wgpu::every_shader(&of_table(), has_f64)
}

#[cfg(all(test, feature = "cuda"))]
mod tests {
    use super::*;

    /// `SHAPEGRAD_BLESS=1` writes the file instead.
    #[test]
    fn table_is_current() {
        let text = crate::device::cuda::source::table(&of_table());
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../cuda-kernels/kernels/table.cuh");
        if std::env::var_os("SHAPEGRAD_BLESS").is_some() {
            std::fs::write(path, &text).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == text, "table.cuh is stale; run scripts/ptx");
    }
}
