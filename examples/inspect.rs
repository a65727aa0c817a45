//! Prints the name, element type, shape and sum of each tensor in a file, or of each column of a table.
//!
//! It reads safetensors, a folder or an index of shards, checkpoints, IDX and CSV. For `.npy` and `.npz`, build it
//! with `--features numpy`.

use shapegrad::AnyTensor;
use shapegrad::io::{Csv, TensorFile};
use shapegrad::prelude::*;
use shapegrad_examples::{Options, Result, run};
use std::io::{ErrorKind, Write};
use std::path::Path;

const USAGE: &str = "inspect [--decimal point|comma] [--footer ROWS] FILE";

type Line = [String; 4];

fn main() -> std::process::ExitCode {
    run(|| {
        let options = Options::read(USAGE)?;
        let path = options.path("FILE").ok_or(format!("name a file\nusage: {USAGE}"))?;
        let is_table =
            path.extension().is_some_and(|own| ["csv", "tsv", "txt"].iter().any(|end| own.eq_ignore_ascii_case(end)));
        let (lines, causes) = if is_table { (columns(&path, &options)?, Vec::new()) } else { tensors(&path)? };
        if !lines.is_empty() || causes.is_empty() {
            match print(lines) {
                // Whatever reads the output, such as `head`, has seen enough.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
                outcome => outcome?,
            }
        }
        if causes.is_empty() { Ok(()) } else { Err(causes.join("\nerror: ").into()) }
    })
}

/// A line for each tensor that can be read, and the cause for each that cannot.
fn tensors(path: &Path) -> Result<(Vec<Line>, Vec<String>)> {
    let file = TensorFile::open(path)?;
    let (mut lines, mut causes) = (Vec::new(), Vec::new());
    for name in file.names() {
        match (file.stored_type(name), file.get_any(name)) {
            (Ok(dtype), Ok(tensor)) => lines.push(line(name, dtype, &tensor)),
            (Err(error), _) | (_, Err(error)) => causes.push(error.to_string()),
        }
    }
    Ok((lines, causes))
}

fn columns(path: &Path, options: &Options) -> Result<Vec<Line>> {
    let mut table = match options.optional::<String>("--decimal")?.as_deref() {
        None => Csv::open(path)?,
        Some("point") => Csv::open(path)?.decimal_point(),
        Some("comma") => Csv::open(path)?.decimal_comma(),
        Some(other) => return Err(format!("`--decimal {other}`: expected `point` or `comma`").into()),
    };
    // Who says how long the footer is has looked at the last rows.
    if let Some(rows) = options.optional("--footer")? {
        table = table.skip_footer(rows).no_totals();
    }
    let names = table.numeric_names()?;
    let values: Tensor<shape![Dyn, Dyn], f64> = table.columns(&names)?;
    let describe = |name: String| match names.iter().position(|numeric| *numeric == name) {
        Some(column) => line(&name, "f64", &values.select::<1>(column).into()),
        None => [name.escape_debug().to_string(), "text".into(), format!("[{}]", values.sizes()[0]), "-".into()],
    };
    Ok(table.names()?.into_iter().map(describe).collect())
}

fn line(name: &str, dtype: &str, tensor: &AnyTensor) -> Line {
    let sum = if tensor.dtype().is_float() {
        format!("{:?}", tensor.to_vec::<f64>().iter().fold(0.0, |sum, value| sum + value))
    } else {
        tensor.to_vec::<i64>().into_iter().map(i128::from).sum::<i128>().to_string()
    };
    let name = if name.is_empty() { "(unnamed)".to_owned() } else { name.escape_debug().to_string() };
    [name, dtype.to_owned(), format!("{:?}", tensor.sizes()), sum]
}

fn print(mut lines: Vec<Line>) -> std::io::Result<()> {
    /// A longer cell pushes its own line out, not every line.
    const WIDEST: usize = 80;
    lines.insert(0, ["name", "dtype", "shape", "sum"].map(str::to_owned));
    let [a, b, c] = [0, 1, 2].map(|i| lines.iter().map(|line| line[i].chars().count().min(WIDEST)).max().unwrap_or(0));
    let mut out = std::io::stdout().lock();
    lines.iter().try_for_each(|[name, dtype, shape, sum]| writeln!(out, "{name:a$}  {dtype:b$}  {shape:c$}  {sum}"))
}
