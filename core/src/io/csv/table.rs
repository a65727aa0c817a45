//! The rows of a table, and whether their cells can be matched to its columns.

use csv::{ReaderBuilder, StringRecord};

pub(super) const COMMA_HINT: &str =
    "; is a comma within a number? Quote it, or for a table of one column, use `decimal_comma`";

pub(super) struct Table<'a> {
    pub text: &'a str,
    pub separator: u8,
    pub names: Vec<String>,
    /// The header's place among the rows that are not empty.
    pub header_row: usize,
}

pub(super) struct Row<'a> {
    cells: StringRecord,
    /// The text before it, and its own.
    before: &'a str,
    pub own: &'a str,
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

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The cells up to the last that holds something.
    pub fn width(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// The first cell that opens a quote and does not close it at its end. The reader would run on into later rows.
    fn misquoted(&self, separator: char) -> Option<usize> {
        let unescaped = self.own.replace("\"\"", "");
        let (mut rest, mut column) = (unescaped.trim_end_matches(['\r', '\n']), 0);
        loop {
            if let Some(inside) = rest.strip_prefix('"') {
                match inside.split_once('"').map(|(_, after)| after.trim_start_matches(' ')) {
                    Some(after) if after.is_empty() || after.starts_with(separator) => rest = after,
                    _ => return Some(column),
                }
            }
            (rest, column) = (rest.split_once(separator)?.1, column + 1);
        }
    }

    /// `numpy.savetxt` writes its header as a comment.
    pub fn names(&self) -> Vec<String> {
        let names = self.cells().take(self.width()).enumerate();
        names.map(|(i, name)| name.strip_prefix("# ").filter(|_| i == 0).unwrap_or(name).to_owned()).collect()
    }
}

/// The rows that are not empty. A quoted empty cell is a missing value, so its row is one of them.
pub(super) fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row<'_>> {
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
    std::iter::from_fn(next).filter(|row| row.width() > 0 || row.own.contains('"'))
}

impl<'a> Table<'a> {
    pub fn header(&self) -> Row<'a> {
        rows(self.text, self.separator).nth(self.header_row).expect("the header was found among these rows")
    }

    pub fn position(&self, name: &str) -> Result<usize, String> {
        let found: Vec<_> = (0..self.names.len()).filter(|&column| self.names[column] == name).collect();
        match found[..] {
            [column] => Ok(column),
            _ => Err(format!("row {}: {} columns are named {name:?}", self.header().line(), found.len())),
        }
    }

    /// The rows below the header, less the last `footer`. One whose cells cannot be matched to the columns is an error.
    pub fn rows(&self, footer: usize) -> impl Iterator<Item = Result<Row<'a>, String>> {
        let from_header = || rows(self.text, self.separator).skip(self.header_row);
        let end = if footer == 0 { usize::MAX } else { from_header().count().saturating_sub(footer) };
        from_header().enumerate().filter_map(move |(index, row)| {
            let columns = self.names.len();
            // The header and the footer too can swallow rows.
            let cause = if let Some(column) = row.misquoted(self.separator.into()) {
                let name = self.names.get(column).map_or_else(|| (column + 1).to_string(), |name| quoted(name));
                format!("a quote is opened and not closed at the end of the cell, in column {name}")
            } else if index == 0 || index >= end {
                return None;
            } else if row.len() < columns {
                format!("it ends before column {}", quoted(&self.names[row.len()]))
            } else if row.width() > columns {
                let hint = if self.separator == b',' { COMMA_HINT } else { "" };
                let line = self.header().line();
                format!("it has {} cells, but the header has {columns} in row {line}{hint}", row.width())
            } else {
                return Some(Ok(row));
            };
            Some(Err(format!("row {}: {cause}", row.line())))
        })
    }

    /// Whether an empty row just above this one is spelled as a row of missing values would be.
    pub fn follows_blanks(&self, row: &Row<'_>) -> bool {
        let above = row.before.strip_suffix('\n').unwrap_or(row.before);
        let lines = above.strip_suffix('\r').unwrap_or(above).rsplit(['\r', '\n']);
        let separator = char::from(self.separator);
        let is_empty = |line: &&str| line.chars().all(|c| c == separator || c.is_whitespace());
        lines.take_while(is_empty).any(|line| self.names.len() == 1 || line.contains(separator))
    }
}

/// Some text from a file, cut to a length that suits a message.
pub(super) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(40).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { ".." } else { "" })
}
