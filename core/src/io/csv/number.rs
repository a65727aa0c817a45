//! Numbers as spreadsheets spell them.

use crate::device::Element;

/// What stands between the whole part and the fraction. The other mark may then group thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    Integer(i64),
    Float(f64),
}

/// What a cell means with each mark.
pub(super) fn readings(cell: &str) -> [Option<Number>; 2] {
    let with_point = parse(cell, Mark::Point);
    [with_point, if cell.contains(['.', ',']) { parse(cell, Mark::Comma) } else { with_point }]
}

pub(super) fn is_number(cell: &str) -> bool {
    readings(cell).iter().any(Option::is_some)
}

/// Whether a cell may be a date or a version, such as `13.02` or `1.10`.
pub(super) fn may_be_label(cell: &str) -> bool {
    cell.split_once('.').is_some_and(|(_, end)| end.len() <= 2) && cell.chars().all(|c| c == '.' || c.is_ascii_digit())
}

fn parse(cell: &str, mark: Mark) -> Option<Number> {
    let (decimal, grouping) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    if let Some(truth) = ["false", "true"].iter().position(|word| cell.eq_ignore_ascii_case(word)) {
        return Some(Number::Integer(truth as i64));
    }
    let between_groups = [grouping, ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];
    if !cell.contains(between_groups) && !cell.contains([',', '\u{2212}']) {
        return parse_plain(cell);
    }
    let unsigned = cell.strip_prefix(['+', '-', '\u{2212}']).unwrap_or(cell);
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    if let Some((first, rest)) = whole.split_once(between_groups) {
        let has_digits =
            |group: &str, least| (least..=3).contains(&group.len()) && group.bytes().all(|b| b.is_ascii_digit());
        if first.starts_with('0')
            || !has_digits(first, 1)
            || !rest.split(between_groups).all(|group| has_digits(group, 3))
        {
            return None;
        }
    }
    if fraction.contains(between_groups) {
        return None;
    }
    parse_plain(&cell.replace(between_groups, "").replace(decimal, ".").replace('\u{2212}', "-"))
}

fn parse_plain(text: &str) -> Option<Number> {
    // Digits that overflow an f64 are no way to spell infinity.
    let is_true = |float: &f64| float.is_finite() || !text.contains(|c: char| c.is_ascii_digit());
    text.parse().map(Number::Integer).ok().or_else(|| text.parse().ok().filter(is_true).map(Number::Float))
}

impl Number {
    pub fn rounded(self) -> f64 {
        match self {
            Number::Integer(integer) => integer as f64,
            Number::Float(float) => float,
        }
    }

    /// A float type rounds, and must not overflow. Any other must hold the number exactly.
    pub fn fitted<E: Element>(self) -> Option<E> {
        /// From here on, an `f64` may have lost a digit of the text.
        const EXACT_BELOW: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        match self {
            Number::Integer(integer) if E::DTYPE.is_float() => Number::Float(integer as f64).fitted(),
            Number::Integer(integer) => Some(E::from_integer(integer)).filter(|value| value.to_integer() == integer),
            Number::Float(float) if E::DTYPE.is_float() => {
                Some(E::from_float(float)).filter(|value| value.to_float().is_finite() == float.is_finite())
            }
            Number::Float(float) if float.fract() == 0.0 && float.abs() < EXACT_BELOW => {
                Number::Integer(float as i64).fitted()
            }
            Number::Float(_) => None,
        }
    }
}
