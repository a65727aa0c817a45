//! Branches, loops and jumps. Each loop has a counter that ends it.

use crate::writer::{Access, Kind, Loop, Writer};

impl Writer {
    fn block(&mut self, depth: usize) -> String {
        self.scoped(|this| format!("{{\n{}}}", this.statements(depth)))
    }

    /// `if`, `if let` or `match`, around the arms that `arm` writes.
    fn choice(&mut self, mut arm: impl FnMut(&mut Writer) -> String) -> String {
        let [name, _] = self.names();
        match self.below(5) {
            0 | 1 => format!("if {} {} else {}", self.condition(), arm(self), arm(self)),
            2 => {
                let (subject, guard) = (self.index(), self.condition());
                format!(
                    "match {subject} {{\n0 => {}\n1 | 2 if {guard} => {}\n_ => {}\n}}",
                    arm(self),
                    arm(self),
                    arm(self)
                )
            }
            style => {
                let (subject, none) = (self.value(Kind::Maybe, 1), arm(self));
                self.scoped(|this| {
                    let binding = this.binding(name, Kind::Number);
                    match style {
                        3 => format!("if let Some({binding}) = {subject} {} else {none}", arm(this)),
                        _ => format!(
                            "match {subject} {{\nSome({binding}) if {} => {}\n_ => {none}\n}}",
                            this.condition(),
                            arm(this)
                        ),
                    }
                })
            }
        }
    }

    /// Control flow whose value is a number.
    pub fn branching(&mut self, depth: usize) -> String {
        match self.below(5) {
            0 => self.scoped(|this| {
                let (name, start) = (this.fresh("own"), this.number(0));
                this.declare(&name, Kind::Number, Access::Write);
                format!("{{\nlet mut {name} = {start};\n{}{name}\n}}", this.write())
            }),
            1 => {
                let (label, test) = (self.fresh("'block"), self.condition());
                let (early, late) = self.pure(|this| (this.number(depth), this.number(depth)));
                format!("{label}: {{\nif {test} {{\nbreak {label} {early};\n}}\n{late}\n}}")
            }
            2 if let Some(exit) = self.exit() => {
                format!(
                    "if {} && {} {{ {exit} }} else {{ {} }}",
                    self.condition(),
                    self.condition(),
                    self.number(depth)
                )
            }
            _ => self.choice(|this| format!("{{ {} }}", this.number(depth))),
        }
    }

    pub fn conditional(&mut self, depth: usize) -> String {
        match self.one_in(3) {
            true => format!("if {} {}\n", self.condition(), self.block(depth)),
            false => self.choice(|this| this.block(depth.saturating_sub(1))) + "\n",
        }
    }

    /// `break`, `continue` or `return`, if any is possible here.
    pub fn exit(&mut self) -> Option<String> {
        if self.loops.is_empty() || self.one_in(6) {
            return self.may_return.then(|| format!("return {}{}", self.number(1), self.ending));
        }
        let position = self.below(self.loops.len());
        let Loop { label, has_value } = self.loops[position].clone();
        let label = if position + 1 == self.loops.len() && self.one_in(2) { "" } else { &label };
        Some(match (self.one_in(2), has_value) {
            (true, _) => format!("continue {label}"),
            (false, true) => format!("break {label} {}", self.number(0)),
            (false, false) => format!("break {label}"),
        })
    }

    pub fn jump(&mut self) -> String {
        let Some(exit) = self.exit() else { return self.write() };
        format!("if {} {{\n{}{exit};\n}}\n", self.condition(), self.write())
    }

    pub fn repetition(&mut self, depth: usize) -> String {
        let (label, counter, has_value) = (self.fresh("'pass"), self.fresh("i"), self.one_in(8));
        let code = self.scoped(|this| {
            let head = if has_value { this.endless(&label, &counter) } else { this.head(&label, &counter) };
            this.loops.push(Loop { label: label.clone(), has_value });
            format!("{head}{}}}", this.statements(depth))
        });
        if !has_value {
            return code + "\n";
        }
        let [name, _] = self.names();
        format!("let mut {counter} = 0_usize;\nlet {} = {code};\n", self.binding(name, Kind::Number))
    }

    fn endless(&mut self, label: &str, counter: &str) -> String {
        self.declare(counter, Kind::Count, Access::Read);
        format!(
            "{label}: loop {{\n{counter} += 1;\nif {counter} > 3 {{\nbreak {};\n}}\n",
            self.pure(|this| this.number(1))
        )
    }

    /// The start of a loop, up to its first free statement.
    fn head(&mut self, label: &str, counter: &str) -> String {
        let sequences = [Kind::Array, Kind::List];
        let (readable, writable) = (self.variable(&sequences, Access::Read), self.variable(&sequences, Access::Write));
        let [name, _] = self.names();
        let (iterator, pattern) = match (self.below(10), readable, writable) {
            (0 | 1, Some(sequence), _) => {
                self.restrict(&sequence.place, Access::Read);
                self.items(&sequence.place)
            }
            (2, ..) => (self.value(Kind::Array, 0), self.binding(name, Kind::Number)),
            (3 | 4, _, Some(sequence)) => self.lent_items(&sequence.place, counter),
            (5, ..) => {
                self.declare(counter, Kind::Count, Access::Read);
                let test = format!("{counter} < 2 || ({counter} < 4 && {})", self.condition());
                return format!("let mut {counter} = 0_usize;\n{label}: while {test} {{\n{counter} += 1;\n");
            }
            _ => {
                let range = match self.below(6) {
                    0 | 1 => self.pick(&["0..3", "1..3", "0..=1"]).to_owned(),
                    2 => format!("(0..3_usize){}", self.adapters()),
                    3 => format!("({}) as usize..3", self.index()),
                    _ => format!("0..=({}) as usize", self.index()),
                };
                self.declare(counter, Kind::Index, Access::Read);
                (range, counter.to_owned())
            }
        };
        format!("{label}: for {pattern} in {iterator} {{\n")
    }

    /// As [`items`](Self::items), for references that are written through.
    fn lent_items(&mut self, sequence: &str, counter: &str) -> (String, String) {
        self.restrict(sequence, Access::None);
        let (mut iterator, cell) = (format!("{sequence}.iter_mut(){}", self.adapters()), self.fresh("cell"));
        let mut pattern = cell.clone();
        if let Some(second) = self.variable(&[Kind::Array, Kind::List], Access::Read).filter(|_| self.one_in(2)) {
            let item = self.fresh("item");
            (iterator, pattern) = (format!("{iterator}.zip(&{})", second.place), format!("({cell}, {item})"));
            self.restrict(&second.place, Access::Read);
            self.declare(&format!("(*{item})"), Kind::Number, Access::Read);
        }
        if self.one_in(2) {
            (iterator, pattern) = (format!("{iterator}.enumerate()"), format!("({counter}, {pattern})"));
            self.declare(counter, Kind::Count, Access::Read);
        }
        self.declare(&format!("(*{cell})"), Kind::Number, Access::Write);
        (iterator, pattern)
    }
}
