//! The manual's code is compiled: as a doctest, or where it stands in the source.

use std::fs;

fn read(path: &str) -> String {
    fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn each_page_with_rust_is_a_doctest() {
    let hosts =
        ["", "/distributed", "/files", "/onnx"].map(|package| read(&format!("tests{package}/src/lib.rs"))).concat();
    let pages = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs")).unwrap();
    let mut pages: Vec<_> = pages.map(|entry| format!("docs/{}", entry.unwrap().file_name().display())).collect();
    pages.retain(|page| page.ends_with(".md") && read(page).contains("```rust"));
    assert!(!pages.is_empty());
    for page in pages {
        assert!(hosts.contains(&format!("../{page}\")]")), "no doctest includes {page}");
    }
}

#[test]
fn the_architecture_quotes_the_source() {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let page = read("docs/architecture.md");
    // The first block is the diagram.
    let quotes: Vec<_> = page.split("```text").skip(2).filter_map(|rest| rest.split("```").next()).collect();
    let sources = ["core/src/number/table.rs", "core/src/tensor/triangle.rs", "tests/tests/ops/masks.rs"];
    assert_eq!(quotes.len(), sources.len());
    for (quote, source) in quotes.into_iter().zip(sources) {
        assert!(words(&read(source)).contains(&words(quote)), "{source} does not have: {quote}");
    }
}
