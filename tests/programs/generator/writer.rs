//! What the generator knows at a point in a function: the variables, the loops, and how it may use them.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// `N`.
    Number,
    /// `(N, N)`.
    Tuple,
    /// `[N; 3]`.
    Array,
    /// A sequence of at least three `N`.
    List,
    /// `Option<N>`.
    Maybe,
    Point,
    /// An `f64` within [-1, 1].
    Factor,
    /// A `usize` below 3.
    Index,
    /// Any small `usize`.
    Count,
}

/// What the borrow checker allows.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    None,
    Read,
    Write,
}

#[derive(Clone)]
pub struct Variable {
    /// Its name, or `(*name)` if it is a reference.
    pub place: String,
    pub kind: Kind,
    pub access: Access,
}

#[derive(Clone)]
pub struct Loop {
    pub label: String,
    pub has_value: bool,
}

pub struct Writer {
    rng: fastrand::Rng,
    pub has_tensors: bool,
    /// How many helpers of each sort it may call.
    pub callees: usize,
    /// What turns an `N` into the function's result.
    pub ending: &'static str,
    pub has_rng: bool,
    pub may_return: bool,
    pub variables: Vec<Variable>,
    pub loops: Vec<Loop>,
    name_count: usize,
}

impl Writer {
    pub fn new(rng: fastrand::Rng, has_tensors: bool, callees: usize) -> Writer {
        let (variables, loops) = (Vec::new(), Vec::new());
        Writer {
            rng,
            has_tensors,
            callees,
            ending: "",
            has_rng: false,
            may_return: true,
            variables,
            loops,
            name_count: 0,
        }
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.rng.usize(..limit)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.name_count += 1;
        format!("{stem}{}", self.name_count)
    }

    /// Two different names, from so few that they often hide others.
    pub fn names(&mut self) -> [&'static str; 2] {
        let mut names = ["a", "b", "c", "d", "e", "value", "xs"];
        self.rng.shuffle(&mut names);
        [names[0], names[1]]
    }

    pub fn declare(&mut self, place: &str, kind: Kind, access: Access) {
        let name = |place: &str| place.trim_matches(['(', '*', ')']).to_owned();
        self.variables.retain(|variable| name(&variable.place) != name(place));
        self.variables.push(Variable { place: place.to_owned(), kind, access });
    }

    /// A variable of one of the kinds. Recent ones are likelier, so that values build on each other.
    pub fn variable(&mut self, kinds: &[Kind], access: Access) -> Option<Variable> {
        let fits = |variable: &&Variable| kinds.contains(&variable.kind) && variable.access >= access;
        let fitting: Vec<_> = self.variables.iter().filter(fits).cloned().collect();
        (!fitting.is_empty()).then(|| fitting[self.below(fitting.len()).max(self.below(fitting.len()))].clone())
    }

    pub fn restrict(&mut self, place: &str, access: Access) {
        let stricter = |variable: &&mut Variable| variable.place == place && variable.access > access;
        self.variables.iter_mut().filter(stricter).for_each(|variable| variable.access = access);
    }

    pub fn scoped<R>(&mut self, write: impl FnOnce(&mut Writer) -> R) -> R {
        let outer = (self.variables.clone(), self.loops.clone(), self.has_rng, self.may_return);
        let code = write(self);
        (self.variables, self.loops, self.has_rng, self.may_return) = outer;
        code
    }

    /// A scope inside an expression, whose other operands may have borrowed any variable.
    pub fn reading<R>(&mut self, write: impl FnOnce(&mut Writer) -> R) -> R {
        self.scoped(|this| {
            let writable = this.variables.iter_mut().filter(|variable| variable.access == Access::Write);
            writable.for_each(|variable| variable.access = Access::Read);
            write(this)
        })
    }

    /// A scope with no effects and no jumps, as in a closure or a condition.
    pub fn pure<R>(&mut self, write: impl FnOnce(&mut Writer) -> R) -> R {
        self.reading(|this| {
            (this.loops, this.has_rng, this.may_return) = (Vec::new(), false, false);
            write(this)
        })
    }

    pub fn owned(&self, place: &str) -> String {
        if self.has_tensors { format!("{place}.clone()") } else { place.to_owned() }
    }
}
