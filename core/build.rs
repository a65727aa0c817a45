//! Writes the table that maps `Const<N>` to its digits in base 128 and back.
//!
//! Compile time grows with the square of the table's length, so choose sizes rather than add ranges.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs, io};

fn sizes() -> BTreeSet<usize> {
    let mut sizes: BTreeSet<usize> = (0..=1024).collect();
    // Layer widths, and their sums and multiples.
    sizes.extend((1024..=8192).step_by(64));
    sizes.extend([1080, 2160]);
    for side in 1..=64 {
        // Image patches and a class token.
        sizes.insert(side * side + 1);
        // Flattened feature maps.
        let channels = [1, 3, 5].into_iter().flat_map(|odd| (0..=20).map(move |doublings| odd << doublings));
        sizes.extend(channels.map(|count: usize| count.saturating_mul(side * side)).filter(|&size| size <= 1 << 20));
    }
    sizes
}

fn row(size: usize) -> String {
    let digits = format!("(U{}, U{}, U{})", size % 128, size / 128 % 128, size / (128 * 128));
    format!(
        "impl ToDigits for Const<{size}> {{ type Digits = {digits}; }}\n\
         impl FromDigits for {digits} {{ type Dim = Const<{size}>; }}\n"
    )
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(directory.join("size_table.rs"), sizes().into_iter().map(row).collect::<String>())
}
