//! Printing, laid out as NumPy's `str` and `repr`.

mod digits;

use super::Tensor;
use crate::device::{Array, DType, Dims, Stored, with_element};
use crate::graph::{AnyTensor, Level};
use std::fmt;

const LINE_WIDTH: usize = 75;
/// A tensor with more elements than this shows only the ends of its long axes.
const MOST_IN_FULL: usize = 1000;
/// The entries shown at each end.
const EDGE: usize = 3;

/// The entries of an axis that are printed. `None` is the ellipsis.
fn shown(dims: &Dims, axis: usize) -> Vec<Option<usize>> {
    let size = dims[axis];
    if dims.count() <= MOST_IN_FULL || size <= 2 * EDGE {
        return (0..size).map(Some).collect();
    }
    (0..EDGE).map(Some).chain([None]).chain((size - EDGE..size).map(Some)).collect()
}

/// The text of each printed element in row-major order, all of one width.
fn words(array: &Array, precision: Option<usize>) -> Vec<String> {
    let mut indices = vec![Dims::default()];
    for axis in 0..array.dims().len() {
        let entries = shown(array.dims(), axis);
        let extend = |index: Dims| entries.iter().flatten().map(move |&entry| index.inserted(axis, entry));
        indices = indices.into_iter().flat_map(extend).collect();
    }
    let dtype = array.dtype();
    let integer = |index: &Dims| with_element!(dtype, E => array.element::<E>(index).to_integer());
    let words: Vec<String> = match dtype {
        _ if dtype.is_float() => {
            digits::column(&indices.iter().map(|index| float(array, index)).collect::<Vec<_>>(), dtype, precision)
        }
        DType::Bool => {
            let truth = if array.dims().is_empty() { "True" } else { " True" };
            indices.iter().map(|index| if integer(index) == 0 { "False" } else { truth }.to_owned()).collect()
        }
        _ => indices.iter().map(|index| integer(index).to_string()).collect(),
    };
    let width = words.iter().map(String::len).max().unwrap_or(0);
    words.iter().map(|word| format!("{word:>width$}")).collect()
}

fn float(array: &Array, index: &[usize]) -> f64 {
    with_element!(array.dtype(), E => array.element::<E>(index).to_float())
}

/// Writes words into nested brackets.
struct Page<'a> {
    text: String,
    dims: &'a Dims,
    words: std::vec::IntoIter<String>,
    /// What follows each entry but the last, before any space.
    comma: &'a str,
    /// The column that no word may pass.
    margin: usize,
}

impl Page<'_> {
    fn block(&mut self, axis: usize) {
        let Some(inner_axes) = self.dims.len().checked_sub(axis + 1) else {
            return self.text.extend(self.words.next());
        };
        self.text.push('[');
        let indent = " ".repeat(last_line(&self.text));
        for (position, entry) in shown(self.dims, axis).into_iter().enumerate() {
            if position > 0 {
                self.text += self.comma;
                let next = entry.map_or("...".len(), |_| self.words.as_slice()[0].len());
                if inner_axes > 0 {
                    self.text += &("\n".repeat(inner_axes) + &indent);
                } else if last_line(&self.text) + 1 + next > self.margin {
                    self.text = format!("{}\n{indent}", self.text.trim_end());
                } else {
                    self.text.push(' ');
                }
            }
            match entry {
                Some(_) => self.block(axis + 1),
                None => self.text += "...",
            }
        }
        self.text.push(']');
    }
}

fn last_line(text: &str) -> usize {
    text.rsplit('\n').next().map_or(0, str::len)
}

/// `prefix` and the elements, in lines of at most `width`.
fn elements(array: &Array, prefix: &str, comma: &str, width: usize, precision: Option<usize>) -> String {
    let dims = array.dims();
    if dims.count() == 0 {
        return format!("{prefix}[]");
    }
    let words = words(array, precision).into_iter();
    let mut page = Page { text: prefix.to_owned(), dims, words, comma, margin: width - dims.len() };
    page.block(0);
    page.text
}

/// What tracks a tensor: the op that made it, or that it is a leaf.
fn tracking(tensor: &AnyTensor) -> Option<String> {
    let node = tensor.node(tensor.top_level()?).or_else(|| tensor.node(Level::TAPE))?;
    Some(node.op_name().map_or_else(|| "requires_grad=true".to_owned(), |name| format!("op={name}")))
}

impl fmt::Display for AnyTensor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (array, precision) = (&*self.read("printing"), formatter.precision());
        if self.rank() > 0 {
            return formatter.write_str(&elements(array, "", "", LINE_WIDTH, precision));
        }
        let word = match precision {
            _ if !self.dtype().is_float() => words(array, None).concat(),
            Some(precision) if float(array, &[]).is_finite() => format!("{:.precision$}", float(array, &[])),
            _ => digits::scalar(float(array, &[]), self.dtype()),
        };
        // This pads as any number is padded, where `pad` would cut the word at the precision.
        formatter.pad_integral(!word.starts_with('-'), "", word.trim_start_matches('-'))
    }
}

impl fmt::Debug for AnyTensor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const PREFIX: &str = "tensor(";
        let text = elements(&self.read("printing"), PREFIX, ",", LINE_WIDTH - ")".len(), formatter.precision());
        let hides_sizes = self.numel() > MOST_IN_FULL || (self.numel() == 0 && self.rank() > 1);
        let sizes = hides_sizes.then(|| format!("shape={:?}", self.dims()));
        let device = (self.device() != crate::Device::default()).then(|| format!("device={}", self.device()));
        let notes = [sizes, Some(format!("dtype={}", self.dtype())), device, tracking(self)];
        let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        if last_line(&text) + ", ".len() + notes.len() + ")".len() > LINE_WIDTH {
            write!(formatter, "{text},\n{:indent$}{notes})", "", indent = PREFIX.len())
        } else {
            write!(formatter, "{text}, {notes})")
        }
    }
}

/// Prints as NumPy's `str`. Past 1000 elements, only the ends of long axes are read and shown.
///
/// `{:.3}` gives every float three decimals.
impl<S, E> fmt::Display for Tensor<S, E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.raw, formatter)
    }
}

/// Prints as NumPy's `repr`, with the op that made a tracked tensor: `tensor([1., 4.], dtype=f32, op=mul)`.
impl<S, E> fmt::Debug for Tensor<S, E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.raw, formatter)
    }
}
