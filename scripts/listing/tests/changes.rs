//! Records a small crate, changes it, and runs the real rustdoc and the real check on the result.

use std::process::Command;
use tempfile::TempDir;

const RELEASED: &str = r#"
    pub use tensor::{Rows, Tensor};
    /** Doc. */ pub mod prelude { pub use crate::Tensor; }
    mod tensor {
        /** Doc. */ #[derive(Clone)] pub struct Tensor<E = f32>(Vec<E>);
        impl<E: Copy> Tensor<E> {
            /** Doc. */ pub fn size(&self, axis: usize) -> usize { axis }
            /// Shape: the same.
            /// ```
            /// example();
            /// ```
            pub fn twice(&self) -> Self { todo!() }
            /** Doc. */ pub fn rows(&self) -> Rows { Rows }
        }
        /** Doc. */ pub struct Rows;
        impl Iterator for Rows { type Item = u8; fn next(&mut self) -> Option<Self::Item> { None } }
        pub trait Seal {}
    }
    /** Doc. */ pub trait Open: Send { /** Doc. */ fn step(&self) {} /* open */ }
    /** Doc. */ pub trait Sealed: tensor::Seal { /* sealed */ }
    /** Doc. */ pub enum Closed { /** Doc. */ A, /* closed */ }
    /** Doc. */ #[non_exhaustive] pub enum Growing { /** Doc. */ B, /* growing */ }
    /** Doc. */ pub struct Options { /** Doc. */ pub rate: f64, /* options */ }
    /** Doc. */ #[cfg(feature = "a")] pub fn extra() {}
    /** Doc. */ pub trait Family { /** Doc. */ type With<D>; }
    /** Doc. */ pub fn member<F: Family>() -> F::With<i8> { todo!() }
    /** Doc. */ pub mod nn {
        /** Doc. */ pub trait Layer { #[doc(hidden)] fn derivative(&self); /* layer */ }
    }
    /* end */
"#;

const METADATA: &str = r#"{"packages": [{"name": "lib", "features": {"a": [], "b": ["a", "dep:other"]}}]}"#;

struct Project(TempDir);

impl Project {
    fn released() -> Project {
        let project = Project(TempDir::new().unwrap());
        project.write("api.txt", "");
        project.write("metadata.json", METADATA);
        project.write("other.rs", "pub struct Theirs;");
        assert_eq!(project.run("rustc", &["other.rs", "--crate-type=lib"]), Ok(()));
        project.document(RELEASED);
        assert_eq!(project.check(&["--write"]), Ok(()));
        project
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Result<(), String> {
        let output = Command::new(program).args(arguments).current_dir(&self.0).output().unwrap();
        if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
    }

    fn document(&self, source: &str) {
        self.write("lib.rs", source);
        for (name, feature) in [("no-features", ""), ("all-features", "a")] {
            let options =
                format!(r#"lib.rs --edition=2024 -o . --extern other=libother.rlib --cfg feature="{feature}""#);
            let rustdoc = concat!(env!("CARGO_MANIFEST_DIR"), "/rustdoc");
            assert_eq!(self.run(rustdoc, &options.split(' ').collect::<Vec<_>>()), Ok(()));
            std::fs::rename(self.0.path().join("lib.json"), self.0.path().join(format!("{name}.json"))).unwrap();
        }
        self.write("default-features.json", &self.read("no-features.json"));
    }

    fn change(&self, old: &str, new: &str) {
        assert_eq!(RELEASED.matches(old).count(), 1, "{old}");
        self.document(&RELEASED.replace(old, new));
    }

    fn check(&self, options: &[&str]) -> Result<(), String> {
        self.run(env!("CARGO_BIN_EXE_listing"), &[&["api.txt", "."], options].concat())
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    fn write(&self, file: &str, text: &str) {
        std::fs::write(self.0.path().join(file), text).unwrap();
    }
}

#[test]
fn a_breaking_change_fails_and_is_not_recorded() {
    let project = Project::released();
    let record = project.read("api.txt");
    for (old, new, lost) in [
        ("pub fn size", "fn size", "pub fn Tensor<E>::size(&self, usize) -> usize"),
        ("pub fn size", "#[doc(hidden)] pub fn size", "::size("),
        ("axis: usize", "axis: isize", "::size(&self, usize)"),
        ("impl<E: Copy>", "impl<E: Copy + Default>", "in impl<E: std::Copy> Tensor<E>"),
        ("E = f32", "E = f64", "where E = f32"),
        ("(Vec<E>)", "(std::rc::Rc<E>)", "std::Send for Tensor<E>"),
        ("#[derive(Clone)]", "", "std::Clone for Tensor<E>"),
        ("type Item = u8", "type Item = u16", "::Item = u8"),
        ("pub use crate::Tensor;", "", "pub use prelude::Tensor = Tensor"),
        ("Open: Send", "Open: Sync", "pub trait Open: std::Send"),
        ("fn step(&self) {}", "fn step(&self);", "users implement Open with {}"),
        ("/* open */", "/** Doc. */ fn more(&self);", "users implement Open with {}"),
        ("/* open */", "#[doc(hidden)] fn more(&self);", "users implement Open with {}"),
        ("/* open */", "/** Doc. */ fn more<T>(&self) {}", "dyn Open"),
        ("/* layer */", "/** Doc. */ fn more(&self);", "users implement nn::Layer with {}"),
        ("With<i8>", "With<i16>", "<F as Family<i8>>::With"),
        ("/* closed */", "/** Doc. */ More", "exhaustive Closed {A}"),
        ("pub enum Closed", "#[non_exhaustive] pub enum Closed", "pub enum Closed"),
        ("/* options */", "/** Doc. */ pub more: u8", "exhaustive Options {rate}"),
        ("/* options */", "more: u8", "exhaustive Options {rate}"),
        (r#"feature = "a""#, r#"feature = "b""#, "[all-features] pub fn extra()"),
        ("pub enum Closed", r#"#[cfg(feature = "a")] pub enum Closed"#, "[no-features] pub enum Closed"),
    ] {
        project.change(old, new);
        for options in [&[][..], &["--write"]] {
            let error = project.check(options).expect_err(new);
            let (broken, _) = error.split_once("The new lines").expect(&error);
            assert!(broken.contains(lost), "{new}: {error}");
        }
        assert_eq!(project.read("api.txt"), record);
    }
    assert_eq!(project.check(&["--write", "--allow-breaking"]), Ok(()));
    assert_eq!(project.check(&[]), Ok(()));
}

#[test]
fn a_feature_may_not_disappear() {
    let project = Project::released();
    for (old, new, lost) in [(r#""b""#, r#""c""#, "] feature b\n"), (r#""a", "#, "", "] feature b enables a\n")] {
        project.write("metadata.json", &METADATA.replace(old, new));
        assert!(project.check(&["--write"]).unwrap_err().contains(lost), "{lost}");
    }
}

#[test]
fn an_addition_fails_until_it_is_recorded() {
    let project = Project::released();
    let record = project.read("api.txt");
    for (old, new) in [
        ("/* end */", "/** Doc. */ pub fn more() {}"),
        ("/* open */", "/** Doc. */ fn more(&self) {}"),
        ("/* sealed */", "/** Doc. */ fn more(&self);"),
        ("/* growing */", "/** Doc. */ More"),
        (r#"#[cfg(feature = "a")]"#, ""),
    ] {
        project.write("api.txt", &record);
        project.change(old, new);
        assert!(project.check(&[]).expect_err(new).contains("out of date"), "{new}");
        assert_eq!((project.check(&["--write"]), project.check(&[])), (Ok(()), Ok(())), "{new}");
    }
}

#[test]
fn what_users_cannot_see_may_change() {
    let project = Project::released();
    let moved = RELEASED.replace("tensor::", "inner::").replace("mod tensor", "mod inner").replace("axis", "along");
    project.document(&(moved + "#[doc(hidden)] pub fn hidden() {}"));
    assert_eq!(project.check(&[]), Ok(()));
}

#[test]
fn missing_docs_and_leaked_types_are_named() {
    let project = Project::released();
    for (old, new, fault) in [
        ("/** Doc. */ pub fn size", "pub fn size", "lib.rs:7: `size` has no rustdoc"),
        ("/** Doc. */ pub rate", "pub rate", "`rate` has no rustdoc"),
        ("Shape: the same.", "Doubles.", "`twice` has no line that starts `Shape: `"),
        ("/// ```\n            /// example", "/// ```text\n/// example", "`twice` has no example"),
        ("/* end */", "/** Doc. */ pub fn f(_: Vec<other::Theirs>) {}", "other::Theirs stands in a public signature"),
        ("{Rows, Tensor}", "Tensor", "the unexported lib::tensor::Rows stands in a public signature"),
        ("/* end */", "pub use other::Theirs;", "`Theirs` is a dependency's other::Theirs"),
    ] {
        project.change(old, new);
        let error = project.check(&[]).expect_err(new);
        assert!(error.contains(fault), "{new}: {error}");
    }
}

#[test]
fn another_version_of_the_json_is_named() {
    let project = Project::released();
    project.write("no-features.json", r#"{"format_version": 1000}"#);
    assert!(project.check(&[]).unwrap_err().contains("rustdoc wrote version 1000 of its JSON"));
}
