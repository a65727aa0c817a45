//! Command lines of `--name VALUE` pairs, and at most one value with no name.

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
    /// Reads the command line. `usage`, such as `resnet [--weights DIR] IMAGE`, names every option. A value with no
    /// name goes by the last word of its first line, here `IMAGE`. `--help` prints the usage and exits.
    pub fn read(usage: &str) -> Result<Options> {
        Options::parse(usage, std::env::args_os().skip(1))
    }

    fn parse(usage: &str, mut arguments: impl Iterator<Item = OsString>) -> Result<Options> {
        let mut given = HashMap::new();
        while let Some(argument) = arguments.next() {
            if argument == "--help" || argument == "-h" {
                println!("usage: {usage}");
                std::process::exit(0);
            }
            if !argument.as_encoded_bytes().starts_with(b"-") {
                let Some(name) = unnamed(usage).filter(|&name| !given.contains_key(name)) else {
                    return Err(format!("unexpected argument `{}`\nusage: {usage}", argument.display()).into());
                };
                given.insert(name.to_owned(), argument);
                continue;
            }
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
        Ok(self.optional(name)?.unwrap_or(default))
    }

    /// The value of an option that has no default.
    pub fn optional<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let Some(text) = self.0.get(name).map(|text| text.to_string_lossy()) else { return Ok(None) };
        text.parse().map(Some).map_err(|error| format!("`{name} {text}`: {error}").into())
    }

    /// Puts every tensor and model that is made from now on where `--device` says.
    pub fn use_device(self) -> Result<Options> {
        self.get("--device", shapegrad::Device::CPU)?.set_default();
        Ok(self)
    }

    /// The value of an option that names a file or a folder.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.0.get(name).map(PathBuf::from)
    }
}

/// The name of the value that stands alone, if the usage has one.
fn unnamed(usage: &str) -> Option<&str> {
    let mut words = usage.lines().next()?.rsplit(' ');
    let (last, before) = (words.next()?, words.next()?);
    (last.bytes().all(|letter| letter.is_ascii_uppercase()) && !before.starts_with("--")).then_some(last)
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
        assert!(epochs("2").unwrap_err().starts_with("unexpected argument `2`"));
    }

    #[test]
    fn one_value_can_stand_alone() {
        let parse = |line: &str| Options::parse("show [--top N] FILE", line.split(' ').map(OsString::from));
        assert_eq!(parse("a=b.png --top 2").unwrap().path("FILE"), Some("a=b.png".into()));
        assert_eq!(parse("--top -h").unwrap().path("FILE"), None);
        assert!(parse("a b").unwrap_err().to_string().starts_with("unexpected argument `b`"));
    }
}
