//! The recorded listing: the lines that need no feature, those that the default ones add, and the rest.

use std::collections::HashSet;

const HEADING: &str = "\
# The public API, which `scripts/api` checks and `scripts/api --write` adds to. Every line is a promise.
# Paths start below the crate. `_::Name` has no public path, and `where E = f32` gives a parameter's default.
# `<S as Axis<D>>::With` stands for `S::With<D>`.
";
/// Each has the features of those before it.
pub const SECTIONS: [&str; 3] = ["no-features", "default-features", "all-features"];

/// The whole listing with the features of each section.
pub struct Listings(pub [Vec<String>; 3]);

impl Listings {
    pub fn text(&self) -> String {
        let (mut text, mut seen) = (HEADING.to_owned(), HashSet::new());
        for (name, lines) in SECTIONS.iter().zip(&self.0) {
            text += &format!("\n[{name}]\n");
            text.extend(lines.iter().filter(|&line| seen.insert(line)).map(|line| format!("{line}\n")));
        }
        text
    }

    /// The recorded lines that no longer hold, with their section's features or with more.
    pub fn broken(&self, record: &str) -> Vec<String> {
        let sets = self.0.each_ref().map(|lines| lines.iter().map(String::as_str).collect::<HashSet<_>>());
        let (mut broken, mut section) = (Vec::new(), 0);
        for line in record.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
            if let Some(next) = SECTIONS.iter().position(|name| line == format!("[{name}]")) {
                section = next;
            } else if let Some(lacking) = (section..sets.len()).find(|&at| !sets[at].contains(line)) {
                broken.push(format!("[{}] {line}", SECTIONS[lacking]));
            }
        }
        broken
    }
}
