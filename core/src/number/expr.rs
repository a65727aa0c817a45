//! Numbers that write down what is done to them, which turns a formula's slopes into a program.

use super::real::{Evaluate, evaluated_operators, operators, real};
use super::{Formula, Pointwise, Real};
use crate::graph::{Keeps, Wanted};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::ops::{Add, Mul};

/// One line of a straight-line program. Operands are the numbers of earlier lines.
pub(crate) enum Step {
    Input(usize),
    /// The formula's own value.
    Output,
    Constant(f64),
    Apply(&'static Pointwise, SmallVec<[usize; 3]>),
}

/// The slopes of a formula, as table ops on its inputs and its value.
pub(crate) struct Program {
    pub steps: Vec<Step>,
    /// The line that holds each slope.
    pub slopes: Vec<usize>,
    /// For each slope, which lines it needs.
    pub needs: Vec<Vec<bool>>,
    /// For each slope, which of the formula's inputs and output it reads.
    pub reads: Vec<Keeps>,
}

/// The value of a formula as table ops on its inputs, and the line that holds it. A primitive is just itself.
pub(crate) fn definition<F: Formula<N>, const N: usize>() -> (Vec<Step>, usize) {
    let value = F::value(Expr::begin());
    (Expr::end(), value.0)
}

thread_local! {
    static STEPS: RefCell<Vec<Step>> = const { RefCell::new(Vec::new()) };
}

/// A line of the program that this thread is writing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Expr(usize);

// These are kept out of line, as every formula calls them.
impl Expr {
    /// Starts a program with its inputs.
    #[inline(never)]
    fn begin<const N: usize>() -> [Expr; N] {
        Expr::end();
        std::array::from_fn(|input| Expr::write(Step::Input(input)))
    }

    #[inline(never)]
    fn end() -> Vec<Step> {
        STEPS.take()
    }

    #[inline(never)]
    fn apply(op: &'static Pointwise, inputs: &[Expr]) -> Expr {
        Expr::write(Step::Apply(op, inputs.iter().map(|input| input.0).collect()))
    }

    #[inline(never)]
    fn write(step: Step) -> Expr {
        STEPS.with_borrow_mut(|steps| {
            steps.push(step);
            Expr(steps.len() - 1)
        })
    }
}

impl Program {
    pub fn of_slopes<F: Formula<N>, const N: usize>() -> Program {
        Program::ending_in(&F::slopes(Expr::begin(), Expr::write(Step::Output)))
    }

    #[inline(never)]
    fn ending_in(slopes: &[Expr]) -> Program {
        let (steps, slopes): (_, Vec<_>) = (Expr::end(), slopes.iter().map(|slope| slope.0).collect());
        let needs = |&slope: &usize| {
            let mut needed: Vec<bool> = (0..steps.len()).map(|line| line == slope).collect();
            for (line, step) in steps.iter().enumerate().rev() {
                if let (true, Step::Apply(_, operands)) = (needed[line], step) {
                    operands.iter().for_each(|&operand| needed[operand] = true);
                }
            }
            needed
        };
        let needs: Vec<_> = slopes.iter().map(needs).collect();
        // The first lines are the inputs, one for each slope, and then the output.
        let reads = needs.iter().map(|needed| Keeps {
            inputs: Wanted::from_flags(needed[..slopes.len()].iter().copied()),
            output: needed[slopes.len()],
        });
        Program { reads: reads.collect(), needs, steps, slopes }
    }
}

impl Evaluate for Expr {
    fn constant(value: f64) -> Expr {
        Expr::write(Step::Constant(value))
    }

    fn evaluate<F: Formula<N>, const N: usize>(inputs: [Expr; N]) -> Expr {
        Expr::apply(F::op(), &inputs)
    }

    fn plain(self) -> f64 {
        unreachable!("a formula reads no value: its branches are `select`")
    }
}

impl Default for Expr {
    fn default() -> Expr {
        Expr::of(0.0)
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        self.plain() == other.plain()
    }
}

impl PartialOrd for Expr {
    fn partial_cmp(&self, other: &Expr) -> Option<Ordering> {
        self.plain().partial_cmp(&other.plain())
    }
}

evaluated_operators!([] Expr);
operators!([] Expr);
real!([] Expr);
