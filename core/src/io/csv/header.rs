//! Finding the separator and the header.

use super::number::is_number;
use super::table::{COMMA_HINT, Row, Table, quoted, rows};
use std::cmp::Reverse;

/// The rows that may lie above the header.
const TITLE_LIMIT: usize = 1000;

impl<'a> Table<'a> {
    /// The header is the first row that has all the wanted names, whatever lies above it. Of the separators that give
    /// one, that which gives most columns wins, and then the earliest.
    pub fn find(text: &'a str, separators: [u8; 4], wanted: &[&str]) -> Result<Self, String> {
        let lacking = |names: &[String]| -> Vec<&str> {
            let names: std::collections::HashSet<_> = names.iter().map(String::as_str).collect();
            wanted.iter().copied().filter(|name| !names.contains(name)).collect()
        };
        let is_numbered = wanted.iter().all(|name| is_number(name));
        let best_for = |separator| {
            let mut best: Option<(usize, Table<'a>)> = None;
            for (header_row, row) in rows(text, separator).take(TITLE_LIMIT + 1).enumerate() {
                let table = Table { text, separator, names: row.names(), header_row };
                let count = lacking(&table.names).len();
                let is_fuller = |other: &Table<'_>| table.names.len() > other.names.len();
                // Such a name may be a value too, in a row below the header.
                if is_numbered && best.as_ref().is_some_and(|(_, other)| !is_fuller(other)) {
                    continue;
                }
                if best.as_ref().is_none_or(|(least, other)| count < *least || (count == *least && is_fuller(other))) {
                    best = Some((count, table));
                }
                if count == 0 {
                    break;
                }
            }
            best
        };
        let best = separators.into_iter().filter_map(best_for);
        match best.min_by_key(|(count, table)| (*count, Reverse(table.names.len()))) {
            Some((0, table)) => Ok(table),
            Some((_, table)) => {
                let (lacking, line) = (lacking(&table.names), table.header().line());
                Err(format!("there is no column {}; row {line} has {}", listed(&lacking), listed(&table.names)))
            }
            None => Err("the file is empty".to_owned()),
        }
    }

    /// The separator is that which gives most rows of numbers as many cells as the row above. The header is then the
    /// first row that is as wide as those, and reaches their last number.
    pub fn guess(text: &'a str, has_decimal_comma: bool) -> Result<Self, String> {
        let split = |separator| {
            let top = Vec::from_iter(rows(text, separator).take(TITLE_LIMIT + 2));
            let numeric = Vec::from_iter((1..top.len()).filter(|&i| top[i].cells().any(is_number)));
            let is_split = |row: &Row<'_>| row.len() > 1 && !(has_decimal_comma && is_number(row.own.trim()));
            let parted = Vec::from_iter(numeric.iter().copied().filter(|&i| is_split(&top[i])));
            let even = Vec::from_iter(parted.iter().copied().filter(|&i| top[i].len() == top[i - 1].len()));
            ((even.len(), parted.len()), separator, top, if even.is_empty() { numeric } else { even })
        };
        // The last wins a tie, since a comma is the likeliest to lie within a cell.
        let best = b",|\t;".iter().copied().map(split).max_by_key(|(score, ..)| *score);
        let (_, separator, top, body) = best.expect("there are four separators");
        let body = || body.iter().map(|&i| &top[i]);
        let width = body().map(Row::width).max().unwrap_or(0);
        let last_number = |row: &Row<'_>| (0..row.len()).rfind(|&column| is_number(row.cell(column)));
        // A title that is padded with separators fills only its first cell.
        let reach = body().filter_map(last_number).max().map_or(0, |last| last + 1).max(width.min(2));

        let has_number = |row: &Row<'_>| row.cells().any(is_number);
        let none = || "there is no row of names above a row of numbers".to_owned();
        let header_row = top.iter().position(|row| row.len() >= width && row.width() >= reach).ok_or_else(none)?;
        let (header, below) = (&top[header_row], top[header_row + 1..].iter().find(|row| has_number(row)));
        let is_first = !top[..header_row].iter().any(has_number);
        if has_number(header) && !(is_first && below.is_some_and(|below| has_numbers_as_names(header, below))) {
            let hint = if separator == b',' && header.len() == 2 { COMMA_HINT } else { "" };
            let (line, names) = (header.line(), listed(&header.names()));
            return Err(format!("{}: row {line} has {names}, which may be names or values{hint}", none()));
        }
        below.map(|_| Table { text, separator, names: header.names(), header_row }).ok_or_else(none)
    }
}

/// Whether a row with numbers in it is plainly a header: it has a word above a number, or pandas' `,0,1,2`, or
/// rising years above other numbers.
fn has_numbers_as_names(row: &Row<'_>, below: &Row<'_>) -> bool {
    let is_missing = |cell: &str| ["na", "n/a", "null", "none"].contains(&&*cell.to_lowercase());
    let is_word = |cell: &str| cell.starts_with(char::is_alphabetic) && !is_number(cell) && !is_missing(cell);
    let is_year = |cell: &str| cell.parse().is_ok_and(|year: u16| (1800..2200).contains(&year));
    let pairs = || row.cells().zip(below.cells());
    let numbers = Vec::from_iter(pairs().filter(|(name, _)| is_number(name)));
    pairs().any(|(name, value)| is_word(name) && is_number(value))
        || (row.cell(0).is_empty() && (1..row.width()).all(|i| row.cell(i) == (i - 1).to_string()))
        || (numbers.len() > 1
            && numbers.is_sorted_by(|left, right| left.0 < right.0)
            && numbers.iter().all(|(name, value)| is_year(name) && !is_year(value)))
}

fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 20;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| quoted(name.as_ref())).collect();
    shown.join(", ") + if names.len() > SHOWN { " and more" } else { "" }
}
