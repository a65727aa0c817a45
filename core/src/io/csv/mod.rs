//! Tables of numbers in text.

mod header;
mod number;
mod table;
mod totals;

use super::source::{Source, fault};
use crate::device::Element;
use crate::graph::AnyTensor;
use crate::shape::Shape;
use crate::{Result, Tensor};
use number::{Mark, Number};
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::fmt;
use std::path::{Path, PathBuf};
use table::{Table, quoted};
use totals::{FOOTER_LIMIT, summed_column};

/// A table with a header, whose columns of numbers are chosen by name.
///
/// The separator may be a comma, a semicolon, a tab or a bar. The header is the first row with the names that are asked
/// for, so a title may lie above it. Empty rows are skipped, and columns that are not chosen may hold anything.
///
/// ```
/// use shapegrad::{io::Csv, prelude::*};
///
/// dims!(Batch);
/// let table = Csv::from_bytes(b"Flowers\n\nwidth;length;kind\n3,5;5,1;0\n3,2;7;1\n")?;
/// let x: Tensor<shape![Batch, 2]> = table.columns(["length", "width"])?;
/// let y: Tensor<shape![Batch], u32> = table.column("kind")?;
/// assert_eq!((x.to_vec(), y.to_vec()), (vec![5.1, 3.5, 7.0, 3.2], vec![0, 1]));
/// # Ok::<(), shapegrad::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Csv {
    path: PathBuf,
    text: String,
    mark: Option<Mark>,
    blank: Option<f64>,
    footer: usize,
    may_have_totals: bool,
}

impl Csv {
    /// Reads a file of UTF-8.
    ///
    /// # Errors
    /// If it cannot be read, or is not UTF-8.
    pub fn open(path: impl AsRef<Path>) -> Result<Csv> {
        Csv::new(&Source::open(path.as_ref())?)
    }

    /// Reads the contents of a file.
    ///
    /// # Errors
    /// If they are not UTF-8.
    pub fn from_bytes(bytes: &[u8]) -> Result<Csv> {
        Csv::new(&Source::memory(bytes.into()))
    }

    fn new(source: &Source<'_>) -> Result<Csv> {
        let text = String::from_utf8(source.bytes(0, source.len())?)
            .map_err(|error| source.fault(format!("the file is not UTF-8 text ({error}); save it as \"CSV UTF-8\"")))?;
        Ok(Csv { path: source.path().to_owned(), text, mark: None, blank: None, footer: 0, may_have_totals: true })
    }

    /// Reads `1.234` as a fraction and `1,234` as a whole number. It is needed only if no other number shows that.
    pub fn decimal_point(self) -> Csv {
        Csv { mark: Some(Mark::Point), ..self }
    }

    /// Reads `1,234` as a fraction and `1.234` as a whole number. It is needed only if no other number shows that.
    pub fn decimal_comma(self) -> Csv {
        Csv { mark: Some(Mark::Comma), ..self }
    }

    /// Reads an empty cell as this value, such as NaN. Otherwise it is an error.
    ///
    /// An empty row above an example is then an error if it could be an example whose values are all missing.
    pub fn blanks_as(self, value: f64) -> Csv {
        Csv { blank: Some(value), ..self }
    }

    /// Drops this many rows from the end, such as totals or notes. Empty rows do not count.
    pub fn skip_footer(self, rows: usize) -> Csv {
        Csv { footer: rows, ..self }
    }

    /// Reads a row near the end as an example even if it holds the sums of those above. Otherwise that is an error.
    pub fn no_totals(self) -> Csv {
        Csv { may_have_totals: false, ..self }
    }

    /// The names of the columns, for a table that is not known beforehand.
    ///
    /// With no name to go by, the header is taken to be the first row as wide as the rows of numbers.
    ///
    /// # Errors
    /// If that row could be an example.
    pub fn names(&self) -> Result<Vec<String>> {
        let table =
            Table::guess(&self.text, self.mark == Some(Mark::Comma)).map_err(|cause| fault(&self.path, cause))?;
        Ok(table.names.into_iter().filter(|name| !name.is_empty()).collect())
    }

    /// Those of the [`names`](Self::names) whose columns hold any number.
    ///
    /// # Errors
    /// As `names`, or if a row is malformed.
    pub fn numeric_names(&self) -> Result<Vec<String>> {
        let find = || {
            let table = Table::guess(&self.text, self.mark == Some(Mark::Comma))?;
            let mut is_numeric = vec![false; table.names.len()];
            for row in table.rows(self.footer) {
                row?.cells().zip(&mut is_numeric).for_each(|(cell, seen)| *seen = *seen || number::is_number(cell));
            }
            let named = table.names.into_iter().zip(is_numeric);
            Ok(named.filter(|(name, is_numeric)| *is_numeric && !name.is_empty()).map(|(name, _)| name).collect())
        };
        find().map_err(|cause: String| fault(&self.path, cause))
    }

    /// A table of one column shows no separator, and must not be split at a decimal comma.
    fn separators(&self) -> [u8; 4] {
        if self.mark == Some(Mark::Comma) { *b";,\t|" } else { *b",;\t|" }
    }

    /// One column, as a tensor of shape `[rows]`.
    ///
    /// A float type rounds each number, and any other type must hold it exactly.
    ///
    /// # Errors
    /// If there is no such column, the shape is not `S`, or a cell is no number of type `E` or is ambiguous. The message
    /// names the row and the column.
    pub fn column<S: Shape, E: Element>(&self, name: &str) -> Result<Tensor<S, E>> {
        self.read(&[name], false, |rows, _| vec![rows])
    }

    /// These columns in this order, as a tensor of shape `[rows, columns]`.
    ///
    /// # Errors
    /// As [`column`](Self::column).
    pub fn columns<S: Shape, E: Element>(&self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Tensor<S, E>> {
        self.read(&Vec::from_iter(names), false, |rows, columns| vec![rows, columns])
    }

    /// Every column that has a name other than these, in the file's order, as a tensor of shape `[rows, columns]`.
    ///
    /// # Errors
    /// As [`column`](Self::column).
    pub fn columns_except<S: Shape, E: Element>(
        &self,
        names: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Tensor<S, E>> {
        self.read(&Vec::from_iter(names), true, |rows, columns| vec![rows, columns])
    }

    fn read<S: Shape, E: Element>(
        &self,
        names: &[impl AsRef<str>],
        takes_others: bool,
        sizes: fn(usize, usize) -> Vec<usize>,
    ) -> Result<Tensor<S, E>> {
        let (names, mut values) = (Vec::from_iter(names.iter().map(AsRef::as_ref)), Vec::new());
        let mut keep = |number: Number| number.fitted::<E>().map(|value| values.push(value)).ok_or(E::NAME);
        let (rows, columns) = self.scan(&names, takes_others, &mut keep).map_err(|cause| fault(&self.path, cause))?;
        Tensor::try_from(AnyTensor::from_slice(&sizes(rows, columns), &values)?)
            .map_err(|error| fault(&self.path, error))
    }

    /// Hands each number to `keep`, which refuses one with the name of its type. Returns the shape that they fill.
    fn scan(
        &self,
        names: &[&str],
        takes_others: bool,
        keep: &mut dyn FnMut(Number) -> Result<(), &'static str>,
    ) -> Result<(usize, usize), String> {
        if names.is_empty() {
            return Err("name at least one column, by which to find the header".to_owned());
        }
        let table = Table::find(&self.text, self.separators(), names)?;
        let mut chosen = names.iter().map(|name| table.position(name)).collect::<Result<Vec<_>, _>>()?;
        if takes_others {
            chosen = (0..table.names.len()).filter(|i| !chosen.contains(i) && !table.names[*i].is_empty()).collect();
        }
        let (marks, mut rows) = (OnceCell::new(), 0);
        let (mut values, mut last_rows) = (Vec::new(), VecDeque::new());
        for row in table.rows(self.footer) {
            let row = row?;
            if self.blank.is_some() && table.follows_blanks(&row) {
                let cause = "may be a gap or an example with every value missing; delete it, or write \"\" in a cell";
                return Err(format!("row {}: this empty row {cause}", row.line() - 1));
            }
            for &column in &chosen {
                let cell = row.cell(column);
                let shown = || marks.get_or_init(|| shown_marks(&table, self.footer, &chosen))[column];
                let number = self.number(cell, table.separator, &shown);
                values.push(number.as_ref().ok().filter(|_| !cell.is_empty()).map_or(f64::NAN, |n| n.rounded()));
                number.and_then(|number| keep(number).map_err(|dtype| format!("does not fit in {dtype}"))).map_err(
                    |cause| {
                        format!("row {}, column {}: {} {cause}", row.line(), quoted(&table.names[column]), quoted(cell))
                    },
                )?;
            }
            if last_rows.len() == FOOTER_LIMIT {
                last_rows.pop_front();
            }
            last_rows.push_back((rows, row));
            rows += 1;
        }
        for (index, row) in last_rows {
            let is_labelled = row.cells().take(table.names.len()).any(|cell| !number::is_number(cell));
            let summed = (self.may_have_totals && is_labelled).then(|| summed_column(&values, chosen.len(), index));
            if let Some(column) = summed.flatten().map(|place| chosen[place]) {
                let (line, name, cell) = (row.line(), quoted(&table.names[column]), quoted(row.cell(column)));
                return Err(format!(
                    "row {line}, column {name}: {cell} is the sum of the rows above, so this may be a row of totals; \
                     drop it with `skip_footer`, or keep it with `no_totals`"
                ));
            }
        }
        Ok((rows, chosen.len()))
    }

    fn number(&self, cell: &str, separator: u8, shown: &dyn Fn() -> [bool; 2]) -> Result<Number, String> {
        const AMBIGUOUS: &str = "may be a fraction or thousands; say which with `decimal_point` or `decimal_comma`";
        if cell.is_empty() {
            return self.blank.map(Number::Float).ok_or("is empty; fill it in, or use `blanks_as`".to_owned());
        }
        let number = match (self.mark, number::readings(cell)) {
            (Some(Mark::Point), [point, _]) => point,
            (Some(Mark::Comma), [_, comma]) => comma,
            (None, [Some(point), Some(comma)]) if cell.contains(['.', ',']) => {
                // Where commas part the cells, a point is taken to be decimal unless something speaks against that.
                let is_usual = separator == b',' && !cell.contains(',');
                match (shown(), is_usual) {
                    ([true, false], _) | ([false, false], true) => Some(point),
                    ([false, true], false) => Some(comma),
                    _ => return Err(AMBIGUOUS.to_owned()),
                }
            }
            (None, [point, comma]) => point.or(comma),
        };
        number.ok_or_else(|| "is not a number".to_owned())
    }
}

/// For each column, whether its cells show a decimal point and a decimal comma, or if neither, the chosen columns'.
fn shown_marks(table: &Table<'_>, footer: usize, chosen: &[usize]) -> Vec<[bool; 2]> {
    let (mut columns, mut whole) = (vec![[false; 2]; table.names.len()], [false; 2]);
    for row in table.rows(footer).flatten() {
        for &column in chosen {
            let cell = row.cell(column);
            let [point, comma] = number::readings(cell).map(|reading| reading.is_some());
            let is_padded = matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
            if point != comma && !is_padded {
                columns[column][usize::from(comma)] = true;
                whole[usize::from(comma)] |= !number::may_be_label(cell);
            }
        }
    }
    columns.into_iter().map(|own| if own.contains(&true) { own } else { whole }).collect()
}

impl fmt::Debug for Csv {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Csv").field("path", &self.path).finish_non_exhaustive()
    }
}
