//! The pointwise table, users' formulas, comparisons and casts.

use super::{Lowered, NO_FORM, Op};
use crate::device::{Comparison, DType, Logic};
use crate::graph::FormulaRef;
use crate::number::{Formula, Pointwise, Step, table};
use crate::onnx::proto::{int, text};
use crate::onnx::wire::Wire;
use std::f64::consts::{LOG2_E, LOG10_E, PI};

macro_rules! entries {
    ($(
        $(#[$attribute:meta])* [$formula:ident $($form:tt)*]
        $name:ident($($input:ident),*) -> $output:ident = $value:expr, $slopes:expr;
    )*) => {
        /// The name of a formula's type, if it is in the table. The names that users see are not all different.
        fn entry_of(formula: &Pointwise) -> Option<&'static str> {
            let entries = [$((table::$formula::op(), stringify!($formula))),*];
            entries.into_iter().find(|(entry, _)| std::ptr::eq(*entry, formula)).map(|(_, name)| name)
        }
    };
}
pointwise_table!(entries);

impl<'g> Op<'_, 'g> {
    pub fn pointwise(&self, formula: FormulaRef) -> Lowered<'g> {
        let (formula, inputs) = (formula.0.downcast_ref::<Pointwise>().ok_or(NO_FORM)?, self.all_inputs()?);
        match entry_of(formula) {
            Some("Clamp") if self.inputs[1..].iter().all(|bound| bound.dims.is_empty()) => {
                Ok(inputs[0].with("Clip", &inputs[1..], &[]))
            }
            Some(entry) => table_op(entry, &inputs).ok_or_else(|| NO_FORM.to_owned()),
            None => self.unfolded(formula, &inputs),
        }
    }

    fn unfolded(&self, formula: &Pointwise, inputs: &[Wire<'g>]) -> Lowered<'g> {
        let (steps, result) = (formula.definition)();
        // Each line, and the inputs that it reads, as bits.
        let mut lines: Vec<(Wire<'g>, u32)> = Vec::new();
        for step in steps {
            lines.push(match step {
                Step::Input(input) => (inputs[input], 1 << input),
                Step::Constant(value) => (inputs[0].like(value), 0),
                Step::Output => unreachable!("a definition does not read its own value"),
                Step::Apply(part, operands) => {
                    let wires: Vec<_> = operands.iter().map(|&line| lines[line].0).collect();
                    let wire = entry_of(part).and_then(|entry| table_op(entry, &wires));
                    let wire = wire.ok_or_else(|| format!("calls `{}`, which {NO_FORM}", part.name))?;
                    (wire, operands.iter().fold(0, |reads, &line| reads | lines[line].1))
                }
            });
        }
        let (wire, reads) = lines[result];
        if reads.count_ones() as usize == inputs.len() { Ok(wire) } else { self.sizes.expand(wire, &self.output.dims) }
    }
}

fn table_op<'g>(entry: &str, inputs: &[Wire<'g>]) -> Option<Wire<'g>> {
    let (x, abs) = (inputs[0], |x: Wire<'g>| x.unary("Abs"));
    let if_positive = |other: Wire<'g>| x.when(x.is("Greater", 0.0), other);
    Some(match (entry, &inputs[1..]) {
        (
            "Abs" | "Sign" | "Sqrt" | "Exp" | "Sin" | "Cos" | "Tan" | "Asin" | "Acos" | "Atan" | "Sinh" | "Cosh"
            | "Tanh" | "Asinh" | "Acosh" | "Atanh" | "Erf" | "Relu" | "Sigmoid" | "Softplus" | "Gelu" | "Floor"
            | "Ceil" | "Neg",
            [],
        ) => x.unary(entry),
        ("Add" | "Sub" | "Mul" | "Div" | "Pow", &[other]) => x.binary(entry, other),
        ("Square", []) => x * x,
        ("Recip", []) => x.unary("Reciprocal"),
        ("Rsqrt", []) => x.unary("Sqrt").unary("Reciprocal"),
        ("Cbrt", []) => abs(x).binary("Pow", 1.0 / 3.0) * x.unary("Sign"),
        ("Exp2", []) => x.like(2.0).binary("Pow", x),
        ("ExpM1", []) => exp_m1(x),
        ("Ln", []) => x.unary("Log"),
        ("Ln1p", []) => {
            // Kahan's correction for what the sum rounds away.
            let sum = x + 1.0;
            (sum.unary("Log") * (x / (sum - 1.0)).unless(x.is("Greater", 1.0), 1.0)).unless(sum.is("Equal", 1.0), x)
        }
        ("Log2", []) => x.unary("Log") * LOG2_E,
        ("Log10", []) => x.unary("Log") * LOG10_E,
        ("Log", &[base]) => x.unary("Log") / base.unary("Log"),
        ("Atan2", &[run]) => {
            let slope = (x / run).unless(abs(x).is("Equal", abs(run)), x.unary("Sign") * signum(run));
            slope.unary("Atan") + (signum(x) * PI).when(is_negative(run), 0.0)
        }
        ("Hypot", &[other]) => {
            let [long, short] = ["Max", "Min"].map(|op| abs(x).binary(op, abs(other)));
            let ratio = (short / long).unless(short.is("Equal", long), 1.0);
            long * (ratio * ratio + 1.0).unary("Sqrt")
        }
        ("LeakyRelu", &[slope]) => if_positive(x * slope),
        ("Elu", &[alpha]) => if_positive(exp_m1(x) * alpha),
        ("Silu", []) => x * x.unary("Sigmoid"),
        ("GeluTanh", []) => x.with("Gelu", &[], &[text("approximate", "tanh")]),
        ("Maximum", &[other]) => x.binary("Max", other),
        ("Minimum", &[other]) => x.binary("Min", other),
        ("Max" | "Min", &[other]) => x.binary(entry, other).unless(x.is_nan(), other).unless(other.is_nan(), x),
        ("Clamp", &[low, high]) => x.binary("Max", low).binary("Min", high),
        ("Trunc", []) => trunc(x),
        ("RoundTiesEven", []) => x.unary("Round"),
        ("Round", []) => trunc(x) + x.unary("Sign").when(abs(x - trunc(x)).is("GreaterOrEqual", 0.5), 0.0),
        ("Fract", []) => x - trunc(x),
        ("Signum", []) => signum(x).unless(x.is_nan(), x),
        ("Copysign", &[sign]) => abs(x) * signum(sign),
        ("Rem", &[divisor]) => remainder(x, divisor),
        ("RemEuclid", &[divisor]) => {
            let rest = remainder(x, divisor);
            rest.unless(rest.is("Less", 0.0), rest + abs(divisor))
        }
        ("MulAdd", &[factor, term]) => x * factor + term,
        ("ToDegrees", []) => x * (180.0 / PI),
        ("ToRadians", []) => x * (PI / 180.0),
        ("IsAbove", &[other]) => x.is("Greater", other).cast(x.dtype),
        ("IsAtLeast", &[other]) => x.is("GreaterOrEqual", other).cast(x.dtype),
        ("IsEqualTo", &[other]) => x.is("Equal", other).cast(x.dtype),
        ("Select", &[then, otherwise]) => then.unless(x.is("Equal", 0.0), otherwise),
        ("Scale", &[slope]) => (x * slope).unless(x.is("Equal", 0.0), 0.0),
        ("Chain", &[slope]) => (x * slope).unless(x.is("Equal", 0.0).binary("Or", slope.is("Equal", 0.0)), 0.0),
        _ => return None,
    })
}

/// It has no subtraction, so it is exact near 0.
fn exp_m1(x: Wire<'_>) -> Wire<'_> {
    (x * 0.5).unary("Tanh") * (x.unary("Exp") + 1.0)
}

fn trunc(x: Wire<'_>) -> Wire<'_> {
    x.unary("Ceil").when(x.is("Less", 0.0), x.unary("Floor"))
}

/// It holds for -0 too.
fn is_negative(x: Wire<'_>) -> Wire<'_> {
    (x + x.unary("Reciprocal")).is("Less", 0.0)
}

fn signum(x: Wire<'_>) -> Wire<'_> {
    x.like(-1.0).when(is_negative(x), 1.0)
}

/// It has the sign of `x`.
fn remainder<'g>(x: Wire<'g>, divisor: Wire<'g>) -> Wire<'g> {
    if x.dtype.is_float() { x.with("Mod", &[divisor], &[int("fmod", 1)]) } else { x - x / divisor * divisor }
}

pub(super) fn compare<'g>(comparison: Comparison, a: Wire<'g>, b: Wire<'g>) -> Wire<'g> {
    let holds = |op| a.numeric().is(op, b.numeric());
    match comparison {
        Comparison::Equal => holds("Equal"),
        Comparison::Unequal => holds("Equal").unary("Not"),
        Comparison::Less => holds("Less"),
        Comparison::AtMost => holds("LessOrEqual"),
        Comparison::Greater => holds("Greater"),
        Comparison::AtLeast => holds("GreaterOrEqual"),
    }
}

pub(super) fn logic<'g>(logic: Logic, a: Wire<'g>, b: Wire<'g>) -> Wire<'g> {
    match logic {
        Logic::And => a.binary("And", b),
        Logic::Or => a.binary("Or", b),
        Logic::Xor => a.binary("Xor", b),
    }
}

/// As `as` does: a float saturates, and NaN is 0. ONNX leaves both undefined.
pub(super) fn cast(x: Wire<'_>, dtype: DType) -> Wire<'_> {
    let (least, most) = match dtype {
        DType::I64 if x.dtype.is_float() => (i64::MIN, i64::MAX),
        DType::I32 if x.dtype.is_float() => (i32::MIN.into(), i32::MAX.into()),
        DType::U32 if x.dtype.is_float() => (0, u32::MAX.into()),
        DType::U8 if x.dtype.is_float() => (0, u8::MAX.into()),
        _ => return x.cast(dtype),
    };
    let (is_low, is_high) = (x.is("LessOrEqual", least as f64), x.is("GreaterOrEqual", most as f64));
    x.cast(DType::I64).unless(is_low, least).unless(is_high, most).unless(x.is_nan(), 0_i64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::onnx::graph::Graph;

    #[test]
    fn every_entry_of_the_table_has_a_form() {
        let graph = Graph::new([].iter());
        let x = graph.named("x", DType::F32);
        macro_rules! lowered {
            ($(
                $(#[$attribute:meta])* [$formula:ident $($form:tt)*]
                $name:ident($($input:ident),*) -> $output:ident = $value:expr, $slopes:expr;
            )*) => {$(
                let inputs = [$(stringify!($input)),*].map(|_| x);
                assert!(table_op(stringify!($formula), &inputs).is_some(), "add {} to `table_op`", stringify!($formula));
            )*};
        }
        pointwise_table!(lowered);
    }
}
