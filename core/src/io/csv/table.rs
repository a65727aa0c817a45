//! Finding the header and the separator, and the rows below them.

use super::number::is_number;
use csv::{ReaderBuilder, StringRecord};
use std::cmp::Reverse;

/// The rows that may lie above the header.
const TITLE_LIMIT: usize = 1000;

pub(super) struct Table<'a> {
    text: &'a str,
    pub separator: u8,
    pub names: Vec<String>,
    /// The header's place among the rows that are not empty.
    header_row: usize,
}

pub(super) struct Row<'a> {
    cells: StringRecord,
    /// The text before it, and its own.
    before: &'a str,
    own: &'a str,
}

impl Row<'_> {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(str::trim)
    }

    /// The line that it starts on, from 1.
    pub fn line(&self) -> usize {
        self.before.matches(['\r', '\n']).count() - self.before.matches("\r\n").count() + 1
    }

    /// The cells up to the last that holds something.
    fn width(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// `numpy.savetxt` writes its header as a comment.
    fn names(&self) -> Vec<String> {
        let names = self.cells().take(self.width()).enumerate();
        names.map(|(i, name)| name.strip_prefix("# ").filter(|_| i == 0).unwrap_or(name).to_owned()).collect()
    }
}

/// The rows that are not empty.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row<'_>> {
    let text = text.trim_start_matches('\u{feff}');
    let mut reader =
        ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let next = move || {
        let (start, mut cells) = (reader.position().byte() as usize, StringRecord::new());
        reader.read_record(&mut cells).expect("the text is UTF-8 and in memory, and any length of row will do").then(
            || {
                let end = reader.position().byte() as usize;
                let own = text[start..end].trim_start_matches(['\r', '\n']);
                Row { cells, before: &text[..end - own.len()], own }
            },
        )
    };
    std::iter::from_fn(next).filter(|row| row.width() > 0)
}

impl<'a> Table<'a> {
    /// The header is the first row that has all the wanted names, whatever lies above it. Of the separators that give
    /// one, that which gives most columns wins, and then the earliest.
    pub fn find(text: &'a str, separators: [u8; 4], wanted: &[&str]) -> Result<Self, String> {
        let lacking = |names: &[String]| -> Vec<&str> {
            let names: std::collections::HashSet<_> = names.iter().map(String::as_str).collect();
            wanted.iter().copied().filter(|name| !names.contains(name)).collect()
        };
        let best_for = |separator| {
            let mut best: Option<(usize, Table<'a>)> = None;
            for (header_row, row) in rows(text, separator).take(TITLE_LIMIT + 1).enumerate() {
                let table = Table { text, separator, names: row.names(), header_row };
                let count = lacking(&table.names).len();
                let is_fuller = |other: &Table<'_>| table.names.len() > other.names.len();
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

    /// The header is the first of the fullest rows that have no number and lie above one that has.
    pub fn guess(text: &'a str, separators: [u8; 4]) -> Result<Self, String> {
        let (mut candidates, mut pending) = (Vec::new(), Vec::new());
        for separator in separators {
            for (header_row, row) in rows(text, separator).take(TITLE_LIMIT + 2).enumerate() {
                if row.cells().any(is_number) {
                    candidates.append(&mut pending);
                } else {
                    pending.push(Table { text, separator, names: row.names(), header_row });
                }
            }
            pending.clear();
        }
        let best = candidates
            .into_iter()
            .min_by_key(|table| Reverse(table.names.iter().filter(|name| !name.is_empty()).count()));
        best.ok_or_else(|| "there is no row of names above a row of numbers".to_owned())
    }

    fn header(&self) -> Row<'a> {
        rows(self.text, self.separator).nth(self.header_row).expect("the header was found among these rows")
    }

    pub fn position(&self, name: &str) -> Result<usize, String> {
        let found: Vec<_> = (0..self.names.len()).filter(|&column| self.names[column] == name).collect();
        match found[..] {
            [column] => Ok(column),
            _ => Err(format!("row {}: {} columns are named {name:?}", self.header().line(), found.len())),
        }
    }

    /// The rows below the header. One whose cells cannot be matched to the columns is an error.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'a>, String>> {
        let mut rows = rows(self.text, self.separator).skip(self.header_row + 1).peekable();
        std::iter::from_fn(move || {
            let (row, columns) = (rows.next()?, self.names.len());
            let is_total = |cell: &str| ["total", "totals", "grand total"].contains(&&*cell.to_lowercase());
            let cause = if row.own.matches('"').count() % 2 == 1 && row.own.trim_end().contains(['\r', '\n']) {
                "a quote is opened and not closed".to_owned()
            } else if row.cells.len() < columns {
                format!("it ends before column {:?}", self.names[row.cells.len()])
            } else if row.width() > columns {
                let hint = if self.separator == b',' {
                    "; is a comma within a number? Quote it, or for a table of one column, use `decimal_comma`"
                } else {
                    ""
                };
                format!("it has {} cells, but the header has {columns}{hint}", row.width())
            } else if rows.peek().is_none() && row.cells().find(|cell| !cell.is_empty()).is_some_and(is_total) {
                "this is a row of totals, not an example; delete it".to_owned()
            } else {
                return Some(Ok(row));
            };
            Some(Err(format!("row {}: {cause}", row.line())))
        })
    }
}

/// Some text from a file, cut to a length that suits a message.
pub(super) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(40).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { ".." } else { "" })
}

fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 20;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| quoted(name.as_ref())).collect();
    shown.join(", ") + if names.len() > SHOWN { " and more" } else { "" }
}
