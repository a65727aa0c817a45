//! Telling a row of totals by its numbers, whatever it is called.

/// The last rows, among which one of totals is looked for. Averages and the like may lie around it.
pub(super) const FOOTER_LIMIT: usize = 5;

/// A spreadsheet rounds each cell as it saves, so a total may be off by this fraction.
const ROUNDING: f64 = 0.002;

/// From this many rows on, chance is so unlikely that half of the columns will do. The others may hold averages.
const MANY_ROWS: usize = 5;

/// A column in which `row` holds the sum of the rows above it, or of those above an earlier row of the footer, if its
/// other columns agree. `values` has the chosen cells row by row, with NaN for a blank.
pub(super) fn summed_column(values: &[f64], columns: usize, row: usize) -> Option<usize> {
    let footer = (values.len() / columns.max(1)).saturating_sub(FOOTER_LIMIT);
    (footer.max(2)..=row).find_map(|rows| {
        let (mut sums, mut others) = (Vec::new(), 0);
        for (column, &value) in values[row * columns..][..columns].iter().enumerate() {
            let above = || values[..rows * columns].iter().skip(column).step_by(columns).filter(|x| x.is_finite());
            if (above().sum::<f64>() - value).abs() > ROUNDING * value.abs() {
                others += 1;
            } else if value.is_finite() && above().next().is_some() && above().all(|&x| x != value) {
                // A sum that repeats a value, as in a column of labels, shows nothing.
                sums.push(column);
            }
        }
        sums.first().copied().filter(|_| others == 0 || (rows >= MANY_ROWS && others <= sums.len()))
    })
}
