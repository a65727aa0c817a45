//! Each program is at most 1.3 times as long as its twin.

macro_rules! with_twins {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!($name, ".rs")), include_str!(concat!("twins/", $name, ".py")))),+]
    };
}

/// Counts the lines that are neither blank nor start as a comment does.
fn code_lines(source: &str, comment_marks: &[&str]) -> usize {
    let is_code = |line: &&str| !line.is_empty() && !comment_marks.iter().any(|mark| line.starts_with(mark));
    source.lines().map(str::trim).filter(is_code).count()
}

#[test]
fn no_program_is_much_longer_than_its_twin() {
    let too_long: Vec<_> = with_twins!("char_lstm", "hmc", "reinforce", "vae", "vit")
        .into_iter()
        .map(|(name, rust, python)| (name, code_lines(rust, &["//"]), code_lines(python, &["#", "\"\"\""])))
        .filter(|(_, rust, python)| 10 * rust > 13 * python)
        .collect();
    assert!(too_long.is_empty(), "the name, lines of Rust and lines of Python of each that is too long: {too_long:?}");
}
