//! Command lines of the form `--name VALUE`.

use crate::Result;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

/// The options that an example was given.
#[derive(Debug)]
pub struct Options(HashMap<String, OsString>);

impl Options {
    /// Reads the command line. `usage`, such as `digits [--seed N]`, names every option. `--help` prints it and exits.
    pub fn read(usage: &str) -> Result<Options> {
        if std::env::args_os().any(|argument| argument == "--help" || argument == "-h") {
            println!("usage: {usage}");
            std::process::exit(0);
        }
        Options::parse(usage, std::env::args_os().skip(1))
    }

    fn parse(usage: &str, mut arguments: impl Iterator<Item = OsString>) -> Result<Options> {
        let mut given = HashMap::new();
        while let Some(argument) = arguments.next() {
            let argument = argument.to_string_lossy();
            let (name, joined) =
                argument.split_once('=').map_or((&*argument, None), |(name, value)| (name, Some(value)));
            if !name.starts_with("--") || !usage.split([' ', '[', ']']).any(|word| word == name) {
                return Err(format!("unknown option `{name}`\nusage: {usage}").into());
            }
            let value = joined.map(OsString::from).or_else(|| arguments.next());
            given.insert(name.to_owned(), value.ok_or_else(|| format!("`{name}` needs a value\nusage: {usage}"))?);
        }
        Ok(Options(given))
    }

    /// The value of an option, such as `--epochs`.
    pub fn get<T: FromStr<Err: Display>>(&self, name: &str, default: T) -> Result<T> {
        let Some(text) = self.0.get(name).map(|text| text.to_string_lossy()) else { return Ok(default) };
        text.parse().map_err(|error| format!("`{name} {text}`: {error}").into())
    }

    /// The value of an option that names a file or a folder.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.0.get(name).map(PathBuf::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn epochs(line: &str) -> std::result::Result<u32, String> {
        let options = Options::parse("train [--epochs N]", line.split_whitespace().map(OsString::from));
        options.and_then(|options| options.get("--epochs", 5)).map_err(|error| error.to_string())
    }

    #[test]
    fn values_are_read_and_mistakes_are_named() {
        assert_eq!(["", "--epochs 2", "--epochs=3"].map(epochs), [Ok(5), Ok(2), Ok(3)]);
        assert_eq!(epochs("--epoch 2").unwrap_err(), "unknown option `--epoch`\nusage: train [--epochs N]");
        assert!(epochs("--epochs").unwrap_err().starts_with("`--epochs` needs a value"));
        assert!(epochs("--epochs two").unwrap_err().starts_with("`--epochs two`: invalid digit"));
    }
}
