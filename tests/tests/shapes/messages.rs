//! What the compiler says about each mistake. `TRYBUILD=overwrite cargo test --test shapes` rewrites the messages.

use std::fs;

#[test]
fn each_mistake_has_its_message() {
    let cases = trybuild::TestCases::new();
    // With a passing case, trybuild runs `cargo build` in place of `cargo check`, as the build-time checks need.
    cases.pass("ui/shapes/valid/*.rs");
    cases.compile_fail("ui/shapes/*.rs");
    cases.compile_fail("ui/dtypes/*.rs");
    cases.compile_fail("ui/derived/*.rs");
    cases.compile_fail("ui/modules/*.rs");
}

#[test]
fn messages_point_at_the_user_and_show_no_internals() {
    let paths =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/ui/shapes")).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect();
    assert!(cases.len() >= 30);
    for case in cases {
        let name = case.file_name().unwrap().display();
        let message = fs::read_to_string(case.with_extension("stderr")).unwrap();
        assert!(message.contains(&format!("--> ui/shapes/{name}:")), "{name} does not point at the user's line");
        for internal in ["typenum", "UInt", "UTerm", "GenericArray", "Decoy", "Cases", "long-type"] {
            assert!(!message.contains(internal), "{name} mentions {internal:?}");
        }
        // Any other place is a path on one machine, or in the standard library, whose source may not be installed.
        for place in message.split("--> ").skip(1).chain(message.split("::: ").skip(1)) {
            assert!(place.starts_with("ui/") || place.starts_with("$WORKSPACE/"), "{name} points at {place}");
        }
    }
}
