//! An axis type as data, so that one compiled body serves every shape, in constant evaluation and at run time.

use std::fmt;

use super::text::Text;
use super::{Dim, Dyn};

/// What an axis type says about its size.
#[derive(Clone, Copy, Debug)]
pub enum Formula {
    Fixed(usize),
    Named { name: &'static str, origin: &'static str },
    Times(&'static Formula, &'static Formula),
    SumOf(&'static Formula, &'static Formula),
    Per(&'static Formula, &'static Formula),
}

impl Formula {
    /// The size, if it depends on no name and the arithmetic is exact.
    pub(crate) const fn fixed(&self) -> Option<usize> {
        match self {
            Self::Fixed(size) => Some(*size),
            Self::Named { .. } => None,
            Self::Times(a, b) | Self::SumOf(a, b) | Self::Per(a, b) => match (a.fixed(), b.fixed()) {
                (Some(a), Some(b)) => self.combine(a, b),
                _ => None,
            },
        }
    }

    /// Applies the outermost operator. `None` stands for overflow or a remainder.
    pub(crate) const fn combine(&self, a: usize, b: usize) -> Option<usize> {
        match self {
            Self::Times(..) => a.checked_mul(b),
            Self::SumOf(..) => a.checked_add(b),
            Self::Per(..) if b != 0 && a.is_multiple_of(b) => Some(a / b),
            _ => None,
        }
    }

    pub(crate) const fn operands(&self) -> Option<(&'static Self, &'static Self)> {
        match *self {
            Self::Times(a, b) | Self::SumOf(a, b) | Self::Per(a, b) => Some((a, b)),
            Self::Fixed(_) | Self::Named { .. } => None,
        }
    }

    /// Whether both come from the same type.
    pub(crate) const fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fixed(a), Self::Fixed(b)) => *a == *b,
            (Self::Named { name, origin }, Self::Named { name: other_name, origin: other_origin }) => {
                same_text(name, other_name) && same_text(origin, other_origin)
            }
            (Self::Times(a, b), Self::Times(c, d))
            | (Self::SumOf(a, b), Self::SumOf(c, d))
            | (Self::Per(a, b), Self::Per(c, d)) => a.is(c) && b.is(d),
            _ => false,
        }
    }

    const fn mentions(&self, part: &Self) -> bool {
        match self.operands() {
            _ if self.is(part) => true,
            Some((a, b)) => a.mentions(part) || b.mentions(part),
            None => false,
        }
    }

    /// The one operand that is not fixed, and the size of the other, if the operator can be undone.
    const fn open_operand(&self) -> Option<(&'static Self, usize)> {
        let Some((a, b)) = self.operands() else { return None };
        match (a.fixed(), b.fixed()) {
            (Some(0), _) | (_, Some(0)) if matches!(self, Self::Times(..)) => None,
            (None, Some(fixed)) => Some((a, fixed)),
            (Some(fixed), None) if !matches!(self, Self::Per(..)) => Some((b, fixed)),
            _ => None,
        }
    }

    /// The open operand, and the size that it has when the whole has `size`, if there is one.
    fn undo(&self, size: usize) -> Option<(&'static Self, Option<usize>)> {
        let (open, fixed) = self.open_operand()?;
        let size = match self {
            Self::Times(..) => size.checked_div(fixed).filter(|part| part * fixed == size),
            Self::SumOf(..) => size.checked_sub(fixed),
            _ => size.checked_mul(fixed),
        };
        Some((open, size))
    }

    /// Whether [`Self::solve`] can find `part`.
    const fn reveals(&self, part: &Self) -> bool {
        self.is(part) || matches!(self.open_operand(), Some((open, _)) if open.reveals(part))
    }

    /// Whether the sizes of the axes `known` settle this one.
    pub(crate) const fn follows_from(&self, known: &[Self]) -> bool {
        let mut others = known;
        while let [other, rest @ ..] = others {
            if other.reveals(self) {
                return true;
            }
            others = rest;
        }
        match self.operands() {
            Some((a, b)) => a.follows_from(known) && b.follows_from(known),
            None => !self.has_name(),
        }
    }

    /// The size of `part` when the whole has `size`: 192 for `3 * Hidden` gives 64 for `Hidden`.
    pub(super) fn solve(&self, size: usize, part: &Self) -> Option<usize> {
        if self.is(part) {
            return Some(size);
        }
        let (open, size) = self.undo(size)?;
        open.solve(size?, part)
    }

    /// Whether an axis of this type can have `size`.
    pub(super) fn admits(&self, size: usize) -> bool {
        match (self.fixed(), self.undo(size)) {
            (Some(fixed), _) => fixed == size,
            (None, Some((open, size))) => size.is_some_and(|size| open.admits(size)),
            (None, None) => self.has_name(),
        }
    }

    pub(crate) const fn has_name(&self) -> bool {
        match self.operands() {
            Some((a, b)) => a.has_name() || b.has_name(),
            None => matches!(self, Self::Named { .. }),
        }
    }

    /// Whether it involves [`Dyn`], of which two uses may differ in size.
    pub(crate) const fn is_anonymous(&self) -> bool {
        self.mentions(&Dyn::FORMULA)
    }
}

const fn same_text(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Text::new("").axis(self).as_str())
    }
}
