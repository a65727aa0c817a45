//! Expressions. `depth` bounds their nesting.

use crate::writer::{Access, Kind, Variable, Writer};

impl Writer {
    fn literal(&mut self) -> String {
        format!("0.{}", 35 + self.below(65))
    }

    pub fn factor(&mut self) -> String {
        let (factor, count) =
            (self.variable(&[Kind::Factor], Access::Read), self.variable(&[Kind::Index, Kind::Count], Access::Read));
        match (self.below(6), factor, count) {
            (0..=2, _, Some(count)) => format!("({} as f64 + 0.5).cos()", count.place),
            (0..=3, Some(factor), _) => factor.place,
            (4, ..) if self.has_rng => "rng.uniform()".to_owned(),
            (4, ..) => "DAMPING".to_owned(),
            _ => format!("{}_f64", self.literal()),
        }
    }

    /// A `usize` below 3.
    pub fn index(&mut self) -> String {
        match (self.below(8), self.variable(&[Kind::Index, Kind::Count], Access::Read)) {
            (0..=2, Some(Variable { place, kind: Kind::Index, .. })) => place,
            (3, Some(Variable { place, kind: Kind::Index, .. })) => format!("2 - {place}"),
            (0..=4, Some(count)) => format!("({} + {}) % 3", count.place, self.below(3)),
            (5, _) => format!("third({})", self.level()),
            (6, _) if self.has_rng => "rng.below(3)".to_owned(),
            _ => self.below(3).to_string(),
        }
    }

    /// An `f64` that depends on a number, for a decision.
    fn level(&mut self) -> String {
        format!("level(&{})", self.pure(|this| this.number(0)))
    }

    pub fn condition(&mut self) -> String {
        match (self.below(8), self.variable(&[Kind::Index, Kind::Count], Access::Read)) {
            (0..=2, Some(count)) => format!("{} % 2 == {}", count.place, self.below(2)),
            (3, _) if self.has_rng => format!("rng.uniform() < {}", self.level()),
            (4, _) => format!("({} {} {})", self.condition(), self.pick(&["&&", "||"]), self.condition()),
            _ => format!("{} {} 0.{}", self.level(), self.pick(&["<", ">"]), self.below(6)),
        }
    }

    /// A place that holds a number.
    pub fn place(&mut self, access: Access) -> Option<String> {
        let Variable { place, kind, .. } =
            self.variable(&[Kind::Number, Kind::Tuple, Kind::Array, Kind::List, Kind::Point], access)?;
        Some(match kind {
            Kind::Number => place,
            Kind::Tuple => format!("{place}.{}", self.below(2)),
            Kind::Point if self.one_in(2) => format!("{place}.x"),
            Kind::Point => format!("{place}.ys[{}]", self.index()),
            Kind::List if access == Access::Read && self.one_in(4) => format!("{place}[{place}.len() - 1]"),
            _ => format!("{place}[{}]", self.index()),
        })
    }

    pub fn constant(&mut self) -> String {
        if self.has_tensors { format!("lift({})", self.literal()) } else { format!("{}_f64", self.literal()) }
    }

    /// A side of an operator, which may be a reference.
    fn operand(&mut self, depth: usize) -> String {
        match self.place(Access::Read) {
            Some(place) if self.one_in(4) => format!("&{place}"),
            _ => self.number(depth),
        }
    }

    /// An owned `N`, written so that it can be a receiver or an operand.
    pub fn number(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.place(Access::Read).map(|place| self.owned(&place)).unwrap_or_else(|| self.constant());
        };
        match self.below(20) {
            0..=2 => format!("({} * {})", self.operand(depth), self.operand(depth)),
            3..=4 => format!("(({} {} {}) * 0.5)", self.operand(depth), self.pick(&["+", "-"]), self.operand(depth)),
            5 => format!("({} / ({} * 0.5 + 1.5))", self.operand(depth), self.operand(depth)),
            6 => format!("({} * {})", self.factor(), self.operand(depth)),
            7 => format!("(-{} * {})", self.number(depth), self.factor()),
            8..=9 => format!("{}.{}()", self.number(depth), self.pick(&["sin", "cos", "tanh"])),
            10 => format!("({} {})", self.operand(depth), self.pick(&["- 1.0).exp(", "* 1.5).cos(", "* 2.0).sin("])),
            11 => match self.pure(|this| this.place(Access::Read)) {
                Some(place) => format!("(1.0 - &{place} * &{place})"),
                None => self.constant(),
            },
            12 => format!("(constant!(held(&{})) * {})", self.pure(|this| this.number(0)), self.operand(depth)),
            13..=14 => self.call(depth),
            15..=16 => self.chain(depth),
            17 => format!("{}.unwrap_or({})", self.value(Kind::Maybe, 0), self.number(depth)),
            _ => format!("({})", self.reading(|this| this.branching(depth))),
        }
    }

    fn call(&mut self, depth: usize) -> String {
        let (callee, argument) = (self.below(self.callees.max(1)), self.number(depth));
        match self.below(if self.callees == 0 { 2 } else { 8 }) {
            0 => format!("blended(&{}, {argument})", {
                let kind = self.pick(&[Kind::Point, Kind::Tuple]);
                self.value(kind, 0)
            }),
            1 => format!("ends(&{}{})", self.sequence(), self.pick(&["", "[1..]", "[..2]"])),
            2 => format!("twice(plain{callee}, {argument}, &{})", self.number(0)),
            3 => format!("generic{callee}(&{}, {argument})", self.value(Kind::Array, 0)),
            4 => format!("{}.method{callee}({argument})", self.value(Kind::Point, 0)),
            5 | 6 if self.has_rng => format!("random{callee}({argument}, rng)"),
            _ => format!("plain{callee}({argument}, &{})", self.number(depth)),
        }
    }

    /// An array or a list, to borrow.
    fn sequence(&mut self) -> String {
        match self.variable(&[Kind::Array, Kind::List], Access::Read) {
            Some(sequence) => sequence.place,
            None => self.pure(|this| this.value(Kind::Array, 0)),
        }
    }

    pub fn adapters(&mut self) -> &'static str {
        self.pick(&["", "", "", ".rev()", ".skip(1)", ".step_by(2)", ".take(2)", ".rev().skip(1)", ".take(2).rev()"])
    }

    /// An iterator over `sequence` and the pattern of its items, whose names it declares.
    pub fn items(&mut self, sequence: &str) -> (String, String) {
        let (mut iterator, [name, other]) = (format!("{sequence}.iter(){}", self.adapters()), self.names());
        let mut pattern = name.to_owned();
        if let Some(second) = self.variable(&[Kind::Array, Kind::List], Access::Read).filter(|_| self.one_in(3)) {
            iterator = format!("{iterator}.zip({}.iter(){})", second.place, self.adapters());
            pattern = format!("({name}, {other})");
            self.restrict(&second.place, Access::Read);
            self.declare(&format!("(*{other})"), Kind::Number, Access::Read);
        }
        if self.one_in(3) {
            let counter = self.fresh("i");
            (iterator, pattern) =
                (format!("{iterator}.enumerate(){}", self.adapters()), format!("({counter}, {pattern})"));
            self.declare(&counter, Kind::Count, Access::Read);
        }
        self.declare(&format!("(*{name})"), Kind::Number, Access::Read);
        (iterator, pattern)
    }

    /// An iterator of numbers.
    fn mapped(&mut self, depth: usize) -> String {
        self.pure(|this| {
            let sequence = this.sequence();
            let (iterator, pattern) = this.items(&sequence);
            format!("{iterator}.map(|{pattern}| {})", this.number(depth))
        })
    }

    fn chain(&mut self, depth: usize) -> String {
        let (mapped, [total, item]) = (self.mapped(depth.min(1)), self.names());
        match self.below(if self.has_tensors { 1 } else { 4 }) {
            0 => self.pure(|this| {
                let start = this.number(0);
                this.declare(total, Kind::Number, Access::Read);
                this.declare(item, Kind::Number, Access::Read);
                format!("{mapped}.fold({start}, |{total}, {item}| (&{total} * {} + &{item}).sin())", this.number(0))
            }),
            1 => format!("{mapped}.product::<f64>()"),
            _ => format!("{mapped}.sum::<f64>().sin()"),
        }
    }

    /// An owned value of any kind but a count.
    pub fn value(&mut self, kind: Kind, depth: usize) -> String {
        let existing = self.variable(&[kind], Access::Read).map(|variable| variable.place);
        let [name, _] = self.names();
        match (kind, self.below(if depth == 0 { 2 } else { 5 }), existing) {
            (Kind::Number, ..) => self.number(depth),
            (Kind::Factor, ..) => self.factor(),
            (Kind::Index | Kind::Count, ..) => format!("({}) as usize", self.index()),
            (Kind::List, 0 | 1, Some(list)) => format!("{list}{}.to_vec()", self.pick(&["", "[..3]"])),
            (_, 0, Some(place)) => format!("{place}.clone()"),
            (_, 1, Some(place)) if depth == 0 => format!("{place}.clone()"),
            (Kind::Array | Kind::Maybe, 2, Some(place)) => self.pure(|this| {
                this.declare(name, Kind::Number, Access::Read);
                format!("{place}.clone().map(|{name}| {})", this.number(depth))
            }),
            (Kind::Array, 3, _) => self.pure(|this| {
                let counter = this.fresh("i");
                this.declare(&counter, Kind::Index, Access::Read);
                format!("std::array::from_fn::<_, 3, _>(|{counter}| {})", this.number(depth))
            }),
            (Kind::Array, ..) => format!("[{}, {}, {}]", self.number(depth), self.number(0), self.number(0)),
            (Kind::List, 2, Some(list)) => self.pure(|this| {
                this.declare(&format!("(*{name})"), Kind::Number, Access::Read);
                format!("{list}.iter().rev().map(|{name}| {}).collect::<Vec<_>>()", this.number(depth))
            }),
            (Kind::List, 3, _) => format!("vec![{}; 4]", self.number(depth)),
            (Kind::List, ..) => format!("vec![{}, {}, {}]", self.number(0), self.constant(), self.number(depth)),
            (Kind::Tuple, ..) => format!("({}, {})", self.number(depth), self.number(0)),
            (Kind::Maybe, ..) => {
                format!("(if {} {{ Some({}) }} else {{ None }})", self.condition(), self.number(depth))
            }
            (Kind::Point, 2 | 3, Some(place)) => format!("(Point {{ x: {}, ..{place}.clone() }})", self.number(depth)),
            (Kind::Point, ..) => format!("(Point {{ ys: {}, x: {} }})", self.value(Kind::Array, 0), self.number(depth)),
        }
    }
}
