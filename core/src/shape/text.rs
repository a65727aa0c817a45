//! Formatting that also works in constant evaluation, where `format!` does not.

use super::formula::Formula;

const CAPACITY: usize = 512;

/// A message under construction. Whatever does not fit is dropped.
pub(crate) struct Text {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Text {
    pub(super) const fn new(start: &str) -> Self {
        Self { bytes: [0; CAPACITY], len: 0 }.text(start)
    }

    pub(crate) const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(), // Only whole strings are appended.
        }
    }

    pub(super) const fn text(mut self, text: &str) -> Self {
        if let Some((space, _)) = self.bytes.split_at_mut(self.len).1.split_at_mut_checked(text.len()) {
            space.copy_from_slice(text.as_bytes());
            self.len += text.len();
        }
        self
    }

    pub(super) const fn number(self, number: usize) -> Self {
        const DIGITS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];
        let leading = if number > 9 { self.number(number / 10) } else { self };
        leading.text(DIGITS[number % 10])
    }

    pub(super) const fn axis(self, axis: &Formula) -> Self {
        match axis {
            Formula::Fixed(size) => self.number(*size),
            Formula::Named { name, .. } => self.text(name),
            Formula::Times(a, b) => self.operand(a).text(" * ").operand(b),
            Formula::SumOf(a, b) => self.operand(a).text(" + ").operand(b),
            Formula::Per(a, b) => self.operand(a).text(" / ").operand(b),
        }
    }

    const fn operand(self, axis: &Formula) -> Self {
        if axis.operands().is_some() { self.text("(").axis(axis).text(")") } else { self.axis(axis) }
    }

    pub(super) const fn shape(mut self, mut axes: &[Formula]) -> Self {
        self = self.text("[");
        while let [axis, rest @ ..] = axes {
            self = self.axis(axis).text(if rest.is_empty() { "" } else { ", " });
            axes = rest;
        }
        self.text("]")
    }
}
