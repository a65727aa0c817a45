//! Replays PyTorch's values and derivatives from `tests/reference`, whose README gives the method.
//!
//! `SHAPEGRAD_REFERENCE=DIR` replays another set, and `SHAPEGRAD_FAMILIES=loss,norm` only those families.

#[macro_use]
mod case;
mod data;
mod replay;

use case::Case;
use data::Set;
use std::io::Write;
use std::path::{Path, PathBuf};

macro_rules! families {
    ($($family:ident)*) => { const FAMILIES: &[(&str, &[Case])] = &[$((stringify!($family), $family::CASES)),*]; };
}
families! {
    unary binary reduce matmul shape norm conv pool sequence loss linalg graph higher optim edge convention scientific
}

mod binary;
mod conv;
mod convention;
mod edge;
mod graph;
mod higher;
mod linalg;
mod loss;
mod matmul;
mod norm;
mod optim;
mod pool;
mod reduce;
mod scientific;
mod sequence;
mod shape;
mod unary;

#[derive(Default)]
struct Report {
    passed: usize,
    total: usize,
    failures: Vec<String>,
}

impl Report {
    fn add_family(&mut self, set: &Set, family: &str, cases: &[Case]) {
        let records = set.records(family).unwrap_or_else(|error| panic!("{error}"));
        for record in &records {
            self.total += 1;
            let matching: Vec<_> = cases.iter().filter(|case| case.name == record.name).collect();
            let faults = match matching[..] {
                [case] => replay::faults(case, record),
                [] => vec!["unknown case".to_owned()],
                _ => vec!["written twice".to_owned()],
            };
            self.passed += usize::from(faults.is_empty());
            self.failures.extend(faults.iter().map(|fault| format!("{family}/{}: {fault}", record.name)));
        }
        let strays = cases.iter().filter(|case| records.iter().all(|record| record.name != case.name));
        self.failures.extend(strays.map(|case| format!("{family}/{}: not in the index", case.name)));
    }
}

/// The folder is asked for at run time, so that a copy of this program can run on another machine.
fn stored_set() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").map_or(env!("CARGO_MANIFEST_DIR").into(), PathBuf::from).join("reference")
}

/// Cargo runs a test in its package's folder, but the user means a path from the workspace's.
fn chosen_set() -> PathBuf {
    let Some(folder) = std::env::var_os("SHAPEGRAD_REFERENCE") else { return stored_set() };
    assert!(!folder.is_empty(), "SHAPEGRAD_REFERENCE is set, but names no folder");
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("").join(folder)
}

#[test]
fn every_case_matches_pytorch() {
    let set = Set::open(&chosen_set()).unwrap_or_else(|error| panic!("{error}"));
    let families: Vec<String> = match std::env::var("SHAPEGRAD_FAMILIES") {
        Ok(list) => list.split(',').map(str::to_owned).collect(),
        Err(_) => {
            let known = FAMILIES.iter().map(|(family, _)| family.to_string());
            known.chain(set.families()).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
        }
    };
    let mut report = Report::default();
    for family in &families {
        let cases = FAMILIES.iter().find(|(name, _)| name == family).map_or(&[][..], |(_, cases)| cases);
        report.add_family(&set, family, cases);
    }
    // `println!` would be hidden unless the test failed.
    let note = if shapegrad::Device::default().has_f64() { "" } else { ", with f64 on the CPU as the device has none" };
    writeln!(std::io::stdout(), "\nreference: {} of {} cases{note}", report.passed, report.total).unwrap();
    assert!(report.failures.is_empty(), "{} failures:\n{}", report.failures.len(), report.failures.join("\n"));
}

#[test]
fn a_folder_with_no_index_is_an_error() {
    let error = Set::open(&stored_set().join("missing")).err().unwrap();
    assert!(error.contains("index.json"), "{error}");
}

#[test]
fn the_replay_reports_each_kind_of_fault() {
    cases! {
        in f32_and_f64;
        neg: |x: [3, 67]| -x;
        exp: |x: [3, 67]| x.exp() + 1e-6;
        square: |x: [3, 67]| x * x.detach();
        sin: |x: [3, 67]| x.sin() * f64::NAN;
        cos: |x: [3, 67]| x.cos().sum();
        tanh: |x: [67, 3]| x.tanh();
        invented: |x: [3, 67]| -x;
    }
    let mut report = Report::default();
    report.add_family(&Set::open(&stored_set()).unwrap(), "unary", CASES);
    assert_eq!(report.passed, 1);
    for expected in [
        "unary/exp: f64 out.y",
        "unary/square: f32 grad.x",
        "unary/sin: f64 out.y",
        "unary/cos: f64 out.y has shape []",
        "unary/tanh: f64 panicked",
        "unary/invented: not in the index",
        "unary/abs: unknown case",
    ] {
        assert!(report.failures.iter().any(|failure| failure.starts_with(expected)), "{expected} is not reported");
    }
}
