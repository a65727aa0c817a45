//! Statements with no control flow, and the bodies that hold them.

use crate::writer::{Access, Kind, Variable, Writer};

const VALUES: [Kind; 6] = [Kind::Number, Kind::Tuple, Kind::Array, Kind::List, Kind::Maybe, Kind::Point];

impl Writer {
    /// A block whose result depends on every variable that is left.
    pub fn function_body(&mut self, length: usize) -> String {
        let statements: String = (0..length).map(|_| self.statement(length - 1)).collect();
        let term = |variable: &Variable| {
            let place = &variable.place;
            match variable.kind {
                Kind::Number => Some(self.owned(place)),
                Kind::Tuple | Kind::Point => Some(format!("{place}.blend()")),
                Kind::Array | Kind::List => Some(format!("digest(&{place})")),
                Kind::Maybe => Some(format!("{place}.unwrap_or(lift(0.5))")),
                Kind::Factor | Kind::Index | Kind::Count => None,
            }
        };
        let terms: Vec<_> = self.variables.iter().filter_map(term).collect();
        format!("{{\n{statements}digest(&[{}]){}\n}}", terms.join(", "), self.ending)
    }

    /// One or two statements, and mostly a write, so that a block matters after it ends.
    pub fn statements(&mut self, depth: usize) -> String {
        let first = if self.one_in(4) { String::new() } else { self.statement(depth) };
        first + &self.write()
    }

    fn statement(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 8 } else { 17 }) {
            0..=2 => self.declaration(),
            3 => self.destructuring(),
            4 => self.write(),
            5..=7 if !self.loops.is_empty() => self.jump(),
            5 => self.jump(),
            6 => format!("assert!(level(&{}).abs() <= 1.0);\n", self.pure(|this| this.number(0))) + &self.write(),
            7 => self.declaration(),
            8..=10 => self.conditional(depth - 1),
            _ => self.repetition(depth - 1),
        }
    }

    /// The pattern for a new variable.
    pub fn binding(&mut self, name: &str, kind: Kind) -> String {
        let is_mutable = VALUES.contains(&kind) && !self.one_in(3);
        self.declare(name, kind, if is_mutable { Access::Write } else { Access::Read });
        format!("{}{name}", if is_mutable { "mut " } else { "" })
    }

    fn declaration(&mut self) -> String {
        let ([name, _], any) = (self.names(), self.pick(&VALUES));
        let kind = self.pick(&[Kind::Number, Kind::Number, any, any, any, Kind::Factor, Kind::Index]);
        match (kind, self.below(6)) {
            (Kind::Number, 0 | 1) => {
                self.declare(name, kind, Access::Write);
                format!("let mut {name} = {};\n", self.constant())
            }
            (Kind::Number, 2) => {
                let name = self.fresh("late");
                let (test, then, otherwise) = (self.condition(), self.number(1), self.constant());
                self.declare(&name, kind, Access::Read);
                format!("let {name};\nif {test} {{\n{name} = {then};\n}} else {{\n{name} = {otherwise};\n}}\n")
            }
            _ => {
                let name = if VALUES.contains(&kind) { name.to_owned() } else { self.fresh("k") };
                let value = self.value(kind, if kind == Kind::Number { 2 } else { 1 });
                format!("let {} = {value};\n", self.binding(&name, kind))
            }
        }
    }

    fn destructuring(&mut self) -> String {
        let (kind, [first, second]) = (self.pick(&[Kind::Tuple, Kind::Array, Kind::Point, Kind::Maybe]), self.names());
        let value = self.value(kind, 1);
        if kind == Kind::Maybe {
            let Some(exit) = self.exit() else { return self.write() };
            return format!("let Some({}) = {value} else {{\n{exit};\n}};\n", self.binding(first, Kind::Number));
        }
        let first = self.binding(first, Kind::Number);
        let pattern = match (kind, self.one_in(2)) {
            (Kind::Tuple, _) => format!("({first}, {})", self.binding(second, Kind::Number)),
            (Kind::Array, true) => format!("[{first}, _, {}]", self.binding(second, Kind::Number)),
            (Kind::Array, false) => format!("[_, {first}, ..]"),
            (_, true) => format!("Point {{ x: {first}, ys: {} }}", self.binding(second, Kind::Array)),
            (_, false) => format!("Point {{ ys: [_, _, {first}], .. }}"),
        };
        format!("let {pattern} = {value};\n")
    }

    pub fn write(&mut self) -> String {
        // An indexed vector stays borrowed while its index is worked out, so the index may not read it.
        let target = |this: &mut Writer| {
            this.scoped(|this| {
                this.has_rng = false;
                let place = this.place(Access::Write);
                place.filter(|place| place.split_once('[').is_none_or(|(base, index)| !index.contains(base)))
            })
        };
        let Some(place) = target(self).or_else(|| target(self)) else { return String::new() };
        // The right side is named first where it could borrow the place, which only floats allow.
        let update = |this: &mut Writer, operator: &str, tail: &str| match (this.number(1), this.has_tensors) {
            (value, true) => format!("let change = {value}{tail};\n{place} {operator} change;\n"),
            (value, false) => format!("{place} {operator} {value}{tail};\n"),
        };
        match (self.below(10), self.variable(&VALUES, Access::Write)) {
            (0, _) => update(self, "*=", ""),
            (1, _) => update(self, "/=", " * 0.5 + 1.5"),
            (2 | 3, _) if !place.contains("level") => {
                let operator = self.pick(&["+=", "-="]);
                format!("{}{place} *= 0.5;\n", update(self, operator, ""))
            }
            (4, _) => {
                let other = target(self).unwrap_or_else(|| "_".to_owned());
                format!("({place}, {other}) = {};\n", self.value(Kind::Tuple, 1))
            }
            (5 | 6, Some(Variable { place, kind: Kind::List, .. })) if self.one_in(2) => {
                let item = if self.one_in(3) { self.constant() } else { self.pure(|this| this.number(1)) };
                format!("if {place}.len() < 6 {{\n{place}.push({item});\n}}\n")
            }
            (5 | 6, Some(Variable { place, kind, .. })) => format!("{place} = {};\n", self.value(kind, 1)),
            _ => format!("{place} = {};\n", self.number(2)),
        }
    }
}
