//! The run-time axes of a function's inputs, and the sizes that they have in each traced run.

use super::program::Run;
use super::series::{Polynomial, Series};
use super::signature::Example;
use super::{Failure, refused, refused_at};
use crate::device::Array;
use crate::error::ensure;
use crate::graph::AnyTensor;
use crate::shape::Formula;
use crate::{Error, Result, Rng};
use std::ops::RangeInclusive;

/// A size formula has at most three unknowns, which leaves five runs to check it.
const ORDINARY_RUNS: usize = 8;

/// What the user said of an axis. With no range, it keeps the example's size.
#[derive(Clone, Debug)]
pub(super) struct Limit {
    pub axis: Formula,
    pub range: Option<RangeInclusive<usize>>,
}

pub(super) struct Axis {
    pub name: String,
    formula: Formula,
    /// The first input that has it, and where.
    pub place: [usize; 2],
    pub range: Option<RangeInclusive<usize>>,
    pub sizes: Series,
}

pub(super) struct Axes {
    /// Those that are dynamic.
    pub list: Vec<Axis>,
    /// Those that keep the example's size.
    fixed: Vec<Axis>,
}

impl Axes {
    pub fn new(examples: &[Example], limits: &[Limit], fixes_all: bool) -> Result<Axes> {
        let mut all = named_axes(examples)?;
        if let Some(limit) = limits.iter().find(|limit| !all.iter().any(|axis| axis.formula.is(&limit.axis))) {
            return Err(refused(format_args!("`{}` is not a run-time axis of any input", limit.axis)));
        }
        let mut rng = Rng::new(0);
        for axis in &mut all {
            let (size, limit) = (axis.sizes[0] as usize, limits.iter().rfind(|limit| limit.axis.is(&axis.formula)));
            axis.range = limit.map(|limit| limit.range.clone().unwrap_or(size..=size));
            if let Some(range) = axis.range.as_ref().filter(|range| !range.contains(&size)) {
                return Err(refused(format_args!("the example has {} = {size}, outside {range:?}", axis.name)));
            }
            if fixes_all {
                axis.range = Some(size..=size);
            }
            axis.sizes = ordinary_sizes(size, axis.range.clone().unwrap_or(0..=usize::MAX), &mut rng);
        }
        let is_dynamic = |axis: &Axis| axis.range.as_ref().is_none_or(|range| range.start() < range.end());
        let (list, fixed) = all.into_iter().partition(is_dynamic);
        let mut axes = Axes { list, fixed };
        axes.add_ends();
        Ok(axes)
    }

    /// Adds runs with every limited axis at its least, at its most, with each one alone at its most, and with all at an
    /// odd size well inside.
    fn add_ends(&mut self) {
        let limited: Vec<usize> = (0..self.list.len()).filter(|&axis| self.list[axis].range.is_some()).collect();
        let mut corners = vec![vec![]; limited.len().min(1)];
        corners.extend(limited.iter().map(|&axis| vec![axis]));
        corners.extend((limited.len() > 1).then(|| limited.clone()));
        for at_most in corners {
            for (number, axis) in self.list.iter_mut().enumerate() {
                let end = axis
                    .range
                    .clone()
                    .map(|range| *if at_most.contains(&number) { range.end() } else { range.start() });
                let size = end.map_or(axis.sizes[0], |size| i64::try_from(size).unwrap_or(i64::MAX));
                axis.sizes.push(size);
            }
        }
        for axis in self.list.iter_mut().filter(|_| !limited.is_empty()) {
            let inside = |(least, most): (usize, usize)| ((least + (most - least) / 3) | 1).min(most) as i64;
            let size = axis.range.clone().map_or(axis.sizes[0], |range| inside(range.into_inner()));
            axis.sizes.push(size);
        }
    }

    /// The runs before those at the ends of ranges. With no dynamic axis, a second run still exposes hidden state.
    pub fn ordinary_runs(&self) -> usize {
        if self.list.is_empty() { 2 } else { ORDINARY_RUNS }
    }

    pub fn runs(&self) -> usize {
        self.list.first().map_or(self.ordinary_runs(), |axis| axis.sizes.len())
    }

    /// The examples at one run's sizes. Their values move from run to run, so that few can pass for a constant.
    pub fn inputs(&self, run: usize, examples: &[Example]) -> Result<Vec<AnyTensor>> {
        let resized = |(input, example): (usize, &Example)| {
            let mut tensor = AnyTensor::from(example.tensor.array().view(*example.tensor.array().layout()));
            for (position, formula) in example.axes.iter().enumerate() {
                let own = tensor.dims()[position];
                let size = if formula.has_name() { self.size(formula, [input, position], run)? } else { own };
                ensure!(own > 0 || size == 0, "the example is empty along `{formula}`, and needs an entry");
                let entries = Array::from_fn([size].into(), |entry| ((entry + run) % own) as i64)?;
                tensor = tensor.index_select(position, &entries.on(tensor.device())?.into());
            }
            // This keeps a probability within 0 and 1, and a positive number positive.
            let share = run as f64 / 64.0;
            Ok(if tensor.dtype().is_float() { tensor * (1.0 - share) + share / 4.0 } else { tensor })
        };
        examples.iter().enumerate().map(resized).collect()
    }

    fn size(&self, formula: &Formula, place: [usize; 2], run: usize) -> Result<usize> {
        let is_this = |axis: &&Axis| axis.formula.is(formula) && (!formula.is_anonymous() || axis.place == place);
        let size = match (self.list.iter().find(is_this), self.fixed.iter().find(is_this), formula.operands()) {
            (Some(axis), ..) => Some(axis.sizes[run] as usize),
            (_, Some(axis), _) => Some(axis.sizes[0] as usize),
            (.., Some((a, b))) => formula.combine(self.size(a, place, run)?, self.size(b, place, run)?),
            _ => formula.fixed(),
        };
        size.ok_or_else(|| Error::Invalid(format!("`{formula}` is not a whole number")))
    }

    /// Such as `Batch = 3, Seq = 7`.
    pub fn describe(&self, run: usize) -> String {
        let sizes: Vec<_> = self.list.iter().map(|axis| format!("{} = {}", axis.name, axis.sizes[run])).collect();
        sizes.join(", ")
    }

    pub fn blame(&self, run: usize, failure: Failure) -> Error {
        match failure {
            Failure::Refused(error) => error,
            Failure::Stopped(cause) if self.list.is_empty() => refused(format_args!("the function fails: {cause}")),
            Failure::Stopped(cause) => refused(format_args!(
                "the function fails at {}: {cause}; if an axis cannot take every size, give its `range` or `fix` it",
                self.describe(run)
            )),
        }
    }

    /// Code that holds a size as a number can branch on it, which only runs on both sides of the branch reveal.
    pub fn ensure_reads_have_ranges(&self, runs: &[Run]) -> Result<()> {
        for (read, &(origin, _)) in runs[0].sizes_read.iter().enumerate() {
            let sizes = runs.iter().map(|run| Some(run.sizes_read.get(read)?.1 as i64));
            let Some(sizes) = sizes.collect::<Option<Series>>() else { break };
            let explains = |axis: &&Axis| Polynomial::fit(&sizes, &[&axis.sizes[..runs.len()]]).is_some();
            let sources = self.list.iter().find(explains).map_or(&self.list[..], std::slice::from_ref);
            if let Some(axis) = sources.iter().find(|axis| axis.range.is_none() && sizes.varies()) {
                let (axis, name) = (&axis.name, axis.formula);
                return Err(refused_at(
                    origin,
                    format_args!(
                        "reads a size that follows the dynamic axis `{axis}`, so the code may branch on it; state the \
                         sizes to check with `range({name}(1)..={name}(most))`, or keep one with `fix::<{name}>()`"
                    ),
                ));
            }
        }
        Ok(())
    }
}

/// Each name, with its size in the example. Every use of `Dyn` is an axis of its own.
fn named_axes(examples: &[Example]) -> Result<Vec<Axis>> {
    let places = examples.iter().enumerate().flat_map(|(input, example)| {
        let axes = example.axes.iter().zip(example.tensor.dims().iter()).enumerate();
        axes.map(move |(position, (&formula, &size))| (formula, [input, position], size as i64))
    });
    let (names, formulas): (Vec<_>, Vec<_>) = places.partition(|(formula, ..)| formula.operands().is_none());
    let mut axes: Vec<Axis> = Vec::new();
    for (formula, place, size) in names.into_iter().chain(formulas).filter(|(formula, ..)| formula.has_name()) {
        let known: Vec<Formula> = axes.iter().map(|axis| axis.formula).collect();
        match axes.iter().find(|axis| axis.formula.is(&formula)).filter(|_| !formula.is_anonymous()) {
            Some(axis) if axis.sizes[0] != size => {
                return Err(refused(format_args!("the example has {formula} = {} and {size}", axis.sizes[0])));
            }
            None if formula.operands().is_some() && (formula.is_anonymous() || !formula.follows_from(&known)) => {
                return Err(refused(format_args!("no input has the axes of `{formula}` alone; give it a name")));
            }
            None if formula.operands().is_none() => {
                let name = formula.to_string();
                let is_taken = formula.is_anonymous() || axes.iter().any(|axis| axis.name == name);
                let name = if is_taken { format!("{name}_{}_{}", place[0], place[1]) } else { name };
                axes.push(Axis { name, formula, place, range: None, sizes: [size].into_iter().collect() });
            }
            _ => {}
        }
    }
    Ok(axes)
}

/// Different sizes in a random order, from about the example's to twice that. They avoid 1, at which ops broadcast.
fn ordinary_sizes(example: usize, range: RangeInclusive<usize>, rng: &mut Rng) -> Series {
    let start = example.max(2).min(*range.end());
    let most = (2 * start + 8).min(*range.end());
    let least = most.saturating_sub(start + 8).max(2).max(*range.start()).min(start);
    let mut sizes = vec![least, (least + 1).min(most), most];
    while sizes.len() < ORDINARY_RUNS {
        let size = least + rng.below(most - least + 1);
        if !sizes.contains(&size) || (least..=most).all(|size| sizes.contains(&size)) {
            sizes.push(size);
        }
    }
    rng.shuffle(&mut sizes);
    sizes.into_iter().map(|size| size as i64).collect()
}
