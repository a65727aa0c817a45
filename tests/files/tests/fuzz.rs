//! Seeded fuzzing of the readers. No input may cause a panic, or take memory on a header's word alone.
//!
//! `SHAPEGRAD_FUZZ_ROUNDS` and `SHAPEGRAD_FUZZ_SEED` give a longer or another run.

use cap::Cap;
use shapegrad::io::{Csv, TensorFile};
use shapegrad::prelude::*;
use shapegrad_files::bytes::{gzipped, idx, one_tensor, read_all, safetensors};
use shapegrad_files::run::Run;
use shapegrad_files::{Net, Scratch, assert_refused, bits, sample};
use std::alloc::System;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

const TOKENS: [&[u8]; 24] = [
    b"0",
    b"9",
    b"-",
    b",",
    b";",
    b".",
    b"\"",
    b"\n",
    b"\r",
    b"\t",
    b" ",
    b"(",
    b"[",
    b"{",
    b"e9",
    b"'",
    b"\0\0\0\0",
    b"\xff\xff\xff\x7f",
    b"\x7f\xff\xff\xff",
    b"4294967296",
    b"18446744073709551615",
    b"\xef\xbb\xbf",
    b"\xe2\x88\x92",
    b"\xc2\xa0",
];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.below(bytes.len() + 1);
    let (token, end) = (TOKENS[rng.below(TOKENS.len())], bytes.len().min(at + 1 + rng.below(12)));
    match rng.below(8) {
        0 => drop(bytes.splice(at..at, token.iter().copied())),
        1 => drop(bytes.drain(at..end)),
        2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        3 => bytes[at..end].iter_mut().take(1).for_each(|byte| *byte ^= 1 << rng.below(8)),
        4 => bytes[at..].iter_mut().filter(|byte| byte.is_ascii_digit()).take(1).for_each(|digit| *digit ^= 1),
        5 => bytes[at..end].iter_mut().take(1).for_each(|byte| *byte = rng.below(256) as u8),
        _ => bytes[at..].iter_mut().zip(token).for_each(|(byte, new)| *byte = *new),
    }
}

fn assert_little_memory() {
    assert!(ALLOCATOR.max_allocated() < 16 << 20, "{} bytes were held at once", ALLOCATOR.max_allocated());
}

/// `read` says whether it accepted the input. It must accept some and refuse some, or the run showed nothing.
fn fuzz(seeds: &[Vec<u8>], mut read: impl FnMut(&[u8]) -> bool) {
    let (mut rng, mut outcomes) = (Rng::new(setting("SHAPEGRAD_FUZZ_SEED", 0)), [0; 2]);
    for _ in 0..setting("SHAPEGRAD_FUZZ_ROUNDS", 1000) {
        let mut bytes = seeds[rng.below(seeds.len())].clone();
        (0..=rng.below(3)).for_each(|_| mutate(&mut bytes, &mut rng));
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&bytes)));
        outcomes[usize::from(outcome.unwrap_or_else(|_| panic!("on the input b\"{}\"", bytes.escape_ascii())))] += 1;
    }
    assert!(!outcomes.contains(&0), "refused and accepted: {outcomes:?}");
    assert_little_memory();
}

fn samples<const N: usize>(names: [&str; N]) -> [Vec<u8>; N] {
    names.map(|name| std::fs::read(sample(name)).unwrap())
}

/// A safetensors file's header as text, and its data.
fn split(file: &[u8]) -> (&[u8], &[u8]) {
    file[8..].split_at(u64::from_le_bytes(file[..8].try_into().unwrap()) as usize)
}

#[test]
fn a_header_that_claims_too_much_is_refused_before_allocating() {
    let gigabyte = r#"{"x":{"dtype":"U8","shape":[1000000000],"data_offsets":[0,1000000000]}}"#;
    let noise: Vec<_> = (0..50_000).scan(Rng::new(0), |rng, _| Some(rng.below(256) as u8)).collect();
    for (bytes, cause) in [
        (safetensors(gigabyte, &[0]), "claims 1000000000 bytes of data, but it holds 1"),
        ([&99_000_000_u64.to_le_bytes()[..], b"{\"x"].concat(), "its header alone claims 99000000 bytes"),
        ([&u64::MAX.to_le_bytes()[..], b"{\"x"].concat(), "more than the limit of 100000000"),
        (one_tensor("U8", "[0,4294967296,4294967296]", &[]), "more than can be addressed"),
        (idx(8, &[1 << 30], &[0]), "claims 1073741824 bytes"),
        (idx(8, &[u32::MAX; 3], &[0]), "more than can be addressed"),
        (gzipped(&idx(8, &[1 << 30], &[0])), "can unpack to"),
        (gzipped(&idx(8, &[40_000_000], &noise)), "cut short"),
    ] {
        assert_refused(read_all(&bytes), &[cause]);
    }
    assert_little_memory();
}

#[test]
fn idx_files() {
    let seeds = [idx(8, &[2, 3], &[7; 6]), idx(0x0b, &[2], &[1; 4]), idx(0x0e, &[0, 4, 1], &[])];
    fuzz(&seeds, |bytes| {
        let [plain, packed] =
            [bytes, &gzipped(bytes)].map(|file| read_all(file).ok().map(|all| all[0].sizes().to_vec()));
        assert!(plain.is_none() || plain == packed);
        plain.is_some()
    });
    fuzz(&seeds.map(|seed| gzipped(&seed)), |bytes| read_all(bytes).is_ok());
}

#[test]
fn safetensors_files() {
    fuzz(&samples(["dtypes.safetensors", "tied.safetensors"]), |bytes| read_all(bytes).is_ok());
    let ([file], mut net) = (samples(["net_metadata.safetensors"]), Net::init(&mut Rng::new(0)));
    let (header, data) = split(&file);
    fuzz(&[header.to_vec()], |header| {
        let (bytes, before) = (safetensors(&String::from_utf8_lossy(header), data), bits(&net));
        let is_loaded = TensorFile::from_bytes(&bytes).and_then(|file| file.load_into(&mut net)).is_ok();
        assert!(is_loaded || bits(&net) == before);
        is_loaded
    });
}

#[test]
fn indices_of_shards() {
    let folder = Scratch::new("fuzz");
    for item in sample("sharded").read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(item.path(), folder.join(item.file_name())).unwrap();
    }
    fuzz(&samples(["sharded/model.safetensors.index.json"]), |bytes| {
        std::fs::write(folder.join("model.safetensors.index.json"), bytes).unwrap();
        TensorFile::open(&*folder).is_ok()
    });
}

/// The file with this header, and the checksum that the manual defines.
fn sealed(header: &str, data: &[u8]) -> Option<Vec<u8>> {
    use serde_json::{Value, from_str, from_value};
    let mut tensors: BTreeMap<String, Value> = from_str(header).ok()?;
    let metadata: BTreeMap<String, String> = from_value(tensors.remove("__metadata__")?).ok()?;
    tensors.remove("resume/checksum");
    let mut sum = flate2::Crc::new();
    metadata.iter().for_each(|(key, value)| sum.update(format!("{key}\0{value}\0").as_bytes()));
    for (name, info) in tensors {
        let sizes: Vec<usize> = from_value(info["shape"].clone()).ok()?;
        let (start, end): (usize, usize) = from_value(info["data_offsets"].clone()).ok()?;
        sum.update(format!("{name}\0{}\0{sizes:?}\0", info["dtype"].as_str()?).as_bytes());
        sum.update(data.get(start..end)?);
    }
    Some(safetensors(header, &[&data[..data.len() - 4], &sum.sum().to_le_bytes()].concat()))
}

/// The checksum is made right again, so that the changes reach what lies behind it.
#[test]
fn checkpoints() {
    let (folder, mut run) =
        (Scratch::new("fuzz-run"), Run::<_, f32>::new(0, Adam::new(0.1).group(|_| true, Adam::new(0.2))));
    run.train(4);
    run.save(&folder.join("run")).unwrap();
    let file = std::fs::read(folder.join("run")).unwrap();
    let (header, data) = split(&file);
    fuzz(&[header.to_vec()], |header| {
        let header = String::from_utf8_lossy(header);
        let bytes = sealed(&header, data).unwrap_or_else(|| safetensors(&header, data));
        let before = run.fingerprint();
        let Run { model, optimizer, average, rng, loader, total_loss } = &mut run;
        let outcome = TensorFile::from_bytes(&bytes)
            .and_then(|file| file.resume(model, &mut [optimizer, average, rng, loader, total_loss]));
        assert!(outcome.is_ok() || run.fingerprint() == before);
        outcome.is_ok()
    });
}

#[test]
fn tables() {
    let seeds = [
        "Title,,\n\nk,a,b\n\"x,\ny\",1.5,\"1,234\"\nz,-2e3,7\n",
        "\u{feff}a;b\r\n1.234,5;3\r\n;\r\n\u{2212}1 000;4\r\n",
    ];
    fuzz(&seeds.map(|text| text.as_bytes().to_vec()), |bytes| {
        let Ok(table) = Csv::from_bytes(bytes) else { return false };
        let _ = table.numeric_names().and_then(|names| table.columns::<shape![Dyn, Dyn], u8>(names));
        let both = table.columns::<shape![Dyn, 2], f64>(["a", "b"]);
        // A column has the same values whether it is asked for alone or with another.
        if let (Ok(both), Ok(alone)) = (&both, table.column::<shape![Dyn], f64>("b")) {
            assert_eq!(format!("{:?}", both.select::<1>(1).to_vec()), format!("{:?}", alone.to_vec()));
        }
        both.is_ok()
    });
}

#[cfg(feature = "all")]
#[test]
fn numpy_files() {
    use shapegrad_files::bytes::npy;
    let nested = format!("{}1,{}", "(".repeat(4000), ")".repeat(4000));
    for (bytes, cause) in [
        (npy("<f4", "(1000000000,)", &[0; 4]), "claims 4000000000 bytes"),
        (npy("<f4", "(4294967296, 4294967296)", &[]), "more than can be addressed"),
        (npy("<f4", &nested, &[]), "damaged"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\x7f{".to_vec(), "more than the limit of 10000"),
    ] {
        assert_refused(read_all(&bytes), &[cause]);
    }
    let names = ["fortran_rank3.npy", "header_v3.npy", "empty.npy", "bool.npy", "stored.npz", "compressed.npz"];
    fuzz(&samples(names), |bytes| read_all(bytes).is_ok());
}
