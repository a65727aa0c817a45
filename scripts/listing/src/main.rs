//! Compares a crate's public API with its record: `listing RECORD FOLDER [--write [--allow-breaking]]`.
//!
//! FOLDER holds rustdoc's output for each section of the record, such as `no-features.json`, and `cargo metadata`'s as
//! `metadata.json`.

mod faults;
mod lines;
mod promised;
mod record;
mod surface;

use promised::Promised;
use record::{Listings, SECTIONS};
use std::collections::{BTreeSet, HashSet};
use std::process::ExitCode;
use surface::Surface;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let errors = run(&arguments).unwrap_or_else(|error| vec![error.to_string()]);
    errors.iter().for_each(|error| eprintln!("error: {error}"));
    if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(arguments: &[String]) -> Result<Vec<String>> {
    let (file, folder, writes, may_break) = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [file, folder] => (file, folder, false, false),
        [file, folder, "--write"] => (file, folder, true, false),
        [file, folder, "--write", "--allow-breaking"] => (file, folder, true, true),
        _ => return Err("usage: listing RECORD FOLDER [--write [--allow-breaking]]".into()),
    };
    let record = text_of(file)?;
    let (listings, faults) = read(folder)?;
    let (text, broken) = (listings.text(), listings.broken(&record));
    let recorded: HashSet<&str> = record.lines().collect();
    let added = || indented(text.lines().filter(|line| !recorded.contains(line)));

    let mut errors = Vec::new();
    if !broken.is_empty() && !may_break {
        errors.push(format!("these promises in {file} are broken:{}\nThe new lines are:{}", indented(broken), added()));
    } else if writes {
        std::fs::write(file, &text).map_err(|error| format!("{file}: {error}"))?;
    } else if !text.lines().eq(record.lines()) {
        errors.push(format!("{file} is out of date. Run `scripts/api --write`, to promise for good:{}", added()));
    }
    if !faults.is_empty() {
        errors.push(format!("these public items break the project's rules:{}", indented(faults)));
    }
    Ok(errors)
}

/// The listings, and the faults with every feature on.
fn read(folder: &str) -> Result<(Listings, BTreeSet<String>)> {
    let metadata = serde_json::from_str(&text_of(&format!("{folder}/metadata.json"))?)?;
    let (mut listings, mut faults) = (Listings(Default::default()), BTreeSet::new());
    for (name, listing) in SECTIONS.iter().zip(&mut listings.0) {
        let surface = Surface::parse(&text_of(&format!("{folder}/{name}.json"))?)?;
        let promised = Promised::of(&surface);
        let declarations = lines::declarations(&surface, &promised)?;
        *listing = [lines::features(&surface, &metadata)?, lines::listing(&surface, &promised, &declarations)].concat();
        faults = faults::faults(&surface, &promised, &declarations);
    }
    Ok((listings, faults))
}

fn text_of(file: &str) -> Result<String> {
    Ok(std::fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?)
}

fn indented(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().map(|line| format!("\n    {}", line.as_ref())).collect()
}
