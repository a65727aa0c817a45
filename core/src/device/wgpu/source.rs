//! The WGSL of a shader: joined from its files, or printed from a pointwise expression.

use super::catalogue::{self as library, FLOATS, Kernel};
use crate::device::gpu::print;
use crate::device::{DType, Entry, Expression, Line};
use std::fmt::Write;

/// What differs between adapters.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    /// A workgroup has the square of this many threads.
    pub side: usize,
    pub watches_loops: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Formula {
    pub expression: &'static Expression,
    /// Whether all inputs lie in one buffer and all outputs in another, as the adapter cannot bind one for each.
    pub is_packed: bool,
}

impl PartialEq for Formula {
    fn eq(&self, other: &Formula) -> bool {
        std::ptr::eq(self.expression, other.expression) && self.is_packed == other.is_packed
    }
}

impl Eq for Formula {}

impl std::hash::Hash for Formula {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self.expression, hasher);
    }
}

/// Each has the type that it computes in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shader {
    Written(Kernel, Option<DType>),
    Printed(Formula, DType),
}

impl Shader {
    pub fn dtype(self) -> Option<DType> {
        match self {
            Shader::Written(_, dtype) => dtype,
            Shader::Printed(_, dtype) => Some(dtype),
        }
    }

    pub fn name(self) -> String {
        let stem = match self {
            Shader::Written(kernel, _) => kernel.recipe().function,
            Shader::Printed(formula, _) => formula.expression.symbol.as_deref().unwrap_or("formula"),
        };
        self.dtype().map_or_else(|| stem.to_owned(), |dtype| format!("{stem}_{dtype}"))
    }

    pub fn text(self, Dialect { side, watches_loops }: Dialect) -> String {
        let numbers: &[&str] = match self.dtype() {
            None => &[],
            Some(DType::I64) => &[library::I64],
            Some(DType::F64) => &[library::F64, library::FLOAT],
            Some(_) => &[library::F32, library::FLOAT],
        };
        let (function, own) = match self {
            Shader::Written(kernel, _) => (kernel.recipe().function, kernel.recipe().files.concat()),
            Shader::Printed(formula, dtype) => ("apply", formula.text(dtype)),
        };
        let constants =
            format!("const SIDE = {side}u;\nconst THREADS = SIDE * SIDE;\nconst WATCHES_LOOPS = {watches_loops};\n");
        [&numbers.concat(), &constants, library::BASE, library::LONG, &own.replace("KERNEL", function)].concat()
    }
}

/// The inputs that are a formula's operands, in their order. WGSL has no empty array, so there is at least one.
pub(super) fn operands(expression: &Expression) -> smallvec::SmallVec<[usize; 4]> {
    let read =
        expression.lines.iter().filter_map(|line| if let Line::Input(input) = *line { Some(input) } else { None });
    read.clone().chain(read.count().eq(&0).then_some(0)).collect()
}

impl Formula {
    fn text(self, dtype: DType) -> String {
        let Formula { expression, is_packed } = self;
        let (inputs, outputs) = (operands(expression), expression.outputs.len());
        let is_used = |file: &&str| {
            let defines = |name: &str| file.contains(&format!("fn op_{name}("));
            expression.lines.iter().any(|line| matches!(line, Line::Primitive(Entry(_, name), _) if defines(name)))
        };
        let functions = [library::PRIMITIVES, library::EXPONENTIAL, library::CIRCULAR].into_iter().filter(is_used);
        let mut text: String =
            [library::EACH, library::OPERANDS, library::NUMBERS].into_iter().chain(functions).collect();

        text += "struct Output { is_wanted: u32, @size(12) offset: u32 }\n";
        let arrays = format!("operands: array<Operand, {}>, outputs: array<Output, {outputs}>", inputs.len());
        _ = writeln!(text, "struct Parameters {{ grid: Grid, extent: Extent, {arrays} }}");
        let (reads, writes) = if is_packed { (1, 1) } else { (inputs.len(), outputs) };
        for array in 0..reads + writes {
            let access = if array < reads { "read" } else { "read_write" };
            _ = writeln!(text, "@group(0) @binding({}) var<storage, {access}> array{array}: array<T>;", array + 2);
        }

        let input = |input| {
            let operand = inputs.iter().position(|&own| own == input).expect("an input that is read is an operand");
            format!("number({operand}u, array{}[place({operand}u, i)])", operand.min(reads - 1))
        };
        // WGSL has no literal for an infinity or a NaN.
        let constant = |value: f64| match dtype {
            DType::F64 => format!("float({:#x}lu)", value.to_bits()),
            _ => format!("float({:#x}u)", (value as f32).to_bits()),
        };
        text += "fn apply(i: u32) {\n";
        for (number, value) in print::values(expression, input, constant).iter().enumerate() {
            _ = writeln!(text, "    let v{number} = {value};");
        }
        for (output, line) in expression.outputs.iter().enumerate() {
            let (own, array) = (format!("p.outputs[{output}]"), reads + output.min(writes - 1));
            _ = writeln!(text, "    if {own}.is_wanted != 0u {{ array{array}[{own}.offset + i] = v{line}; }}");
        }
        text + "}\n"
    }
}

/// The name and the text of every written kernel and of each of these expressions, in each type.
pub(crate) fn every_shader(expressions: &[&'static Expression], has_f64: bool) -> Vec<(String, String)> {
    let written = Kernel::ALL
        .iter()
        .flat_map(|&kernel| kernel.recipe().types.iter().map(move |&dtype| Shader::Written(kernel, dtype)));
    let plain = expressions
        .iter()
        .copied()
        .chain([&*super::kernels::pointwise::SUM])
        .map(|expression| Formula { expression, is_packed: false });
    // Only users' formulas are ever packed, so the table's widest stands in for them.
    let widest = expressions.iter().max_by_key(|expression| expression.outputs.len());
    let formulas = plain.chain(widest.map(|&expression| Formula { expression, is_packed: true }));
    let printed =
        formulas.flat_map(|formula| FLOATS.iter().flatten().map(move |&dtype| Shader::Printed(formula, dtype)));
    let shaders = written.chain(printed).filter(|shader| has_f64 || shader.dtype() != Some(DType::F64));
    shaders.map(|shader| (shader.name(), shader.text(Dialect { side: 16, watches_loops: false }))).collect()
}
