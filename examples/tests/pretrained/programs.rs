//! The `gpt2` and `resnet` programs, run as a user runs them.

use crate::gpt2::{TEXT, file};
use crate::{Scratch, pictures};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Once;

/// A program with options that hold no spaces. Cargo does not build examples for one test target, so this does,
/// unless `SHAPEGRAD_EXAMPLES_BUILT` says that the caller has.
fn program(name: &str, options: &str) -> Command {
    static BUILD: Once = Once::new();
    BUILD.call_once(|| {
        if std::env::var_os("SHAPEGRAD_EXAMPLES_BUILT").is_some() {
            return;
        }
        let build =
            "build --quiet --release -p shapegrad-examples --features pretrained --example gpt2 --example resnet";
        assert!(Command::new(env!("CARGO")).args(build.split(' ')).status().unwrap().success());
    });
    let mut command =
        Command::new(Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release/examples").join(name));
    command.args(options.split_whitespace());
    command
}

#[track_caller]
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_refused(command: &mut Command, cause: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains(cause), "{command:?}: {message}");
}

#[test]
fn gpt2_prints_the_text_that_transformers_generates() {
    let expected =
        format!("{TEXT} river runs past the old mill, and every spring the river runs past the old mill, and every\n");
    assert_eq!(output(program("gpt2", "--tokens 20 --prompt").arg(TEXT)), expected);
    assert_eq!(output(program("gpt2", "--temperature 1e-300 --prompt").arg(TEXT)), expected);
    assert_eq!(output(program("gpt2", "--top-k 1 --temperature 9 --prompt").arg(TEXT)), expected);
}

#[test]
fn gpt2_samples_by_its_seed() {
    let sample = |seed| output(program("gpt2", "--temperature 1 --prompt= --seed").arg(seed));
    assert_eq!(sample("1"), sample("1"));
    assert_ne!(sample("1"), sample("2"));
}

#[test]
fn gpt2_prints_characters_that_take_several_tokens() {
    // Each of these takes three tokens, and the model goes on repeating it.
    let prompt = "鬱".repeat(12);
    assert_eq!(output(program("gpt2", "--tokens 6 --prompt").arg(&prompt)), "鬱".repeat(14) + "\n");
}

#[test]
fn gpt2_names_each_mistake() {
    let scratch = Scratch::new("mistakes");
    scratch.file("short.txt", "a");
    scratch.file("latin1.txt", b"caf\xe9 au lait");
    for (options, cause) in [
        ("", "give `--prompt` or `--finetune`"),
        ("--prompt two words", "unexpected argument `words`"),
        ("--prompt a --tokens 1024", "the prompt's 1 tokens and 1024 more are past the model's 1024"),
        ("--prompt a --temperature -1", "`--temperature -1`"),
        ("--prompt a --device abacus", "`--device abacus`"),
        ("--prompt a --weights .", ". holds no `tokenizer.json`"),
        ("--prompt a --weights short.txt", "short.txt is not a folder"),
        ("--finetune short.txt", "short.txt: training needs at least 2 tokens, and it has 1"),
        ("--finetune latin1.txt", "latin1.txt: stream did not contain valid UTF-8"),
        ("--finetune short.txt --batch 0", "`--batch 0`"),
        ("--finetune short.txt --context 1025", "at most 1024 tokens"),
    ] {
        assert_refused(program("gpt2", options).current_dir(&scratch.0), cause);
    }
    scratch.file("config.json", "{}");
    assert_refused(
        program("gpt2", "--finetune short.txt --out .").current_dir(&scratch.0),
        "holds another model's files",
    );
}

#[test]
fn finetuning_learns_a_text_and_resumes_bit_for_bit_after_a_kill() {
    let (scratch, text) = (Scratch::new("finetune"), "The river runs past the old mill to Zanzibar.\n".repeat(6));
    scratch.file("unix.txt", &text);
    scratch.file("windows.txt", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    scratch.file("other.txt", text.replace("old", "new"));
    let gpt2 = |options: &str| {
        let mut command = program("gpt2", &format!("--steps 9 --batch 2 --context 16 --rate 3e-4 {options}"));
        command.current_dir(&scratch.0).env("SHAPEGRAD_THREADS", "2");
        command
    };
    let continued =
        |options| output(gpt2(options).args(["--tokens", "5", "--prompt", "The river runs past the old mill"]));
    let learnt = "The river runs past the old mill to Zanzibar\n";
    assert_ne!(continued(""), learnt);
    assert_eq!(continued("--finetune unix.txt --out whole"), learnt);
    assert_eq!(continued("--weights whole"), learnt);

    // Step 4 is in the middle of the second epoch.
    let mut killed = gpt2("--finetune windows.txt --out broken --save-every 4").stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(killed.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap().starts_with("step 5/9")));
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert_refused(&mut gpt2("--finetune other.txt --out broken"), "is of another text");
    assert_refused(&mut gpt2("--finetune windows.txt --out broken --seed 1"), "or `--seed`");
    let resumed = gpt2("--finetune windows.txt --out broken").output().unwrap();
    assert!(resumed.status.success() && resumed.stderr.starts_with(b"resuming after step "), "{resumed:?}");
    let weights = |folder| fs::read(scratch.0.join(folder).join("model.safetensors")).unwrap();
    assert!(weights("broken") == weights("whole"));

    let written = || fs::metadata(scratch.0.join("whole/tokenizer.json")).unwrap().modified().unwrap();
    let before = written();
    assert_eq!(continued("--finetune unix.txt --weights whole --out whole"), learnt);
    assert_eq!(written(), before);
}

#[test]
fn resnet_prints_the_classes_that_timm_finds() {
    let scratch = Scratch::new("resnet");
    let picture = scratch.file("a picture.png", pictures::png(&pictures::slopes(500, 333)));
    let printed = output(program("resnet", "").arg(&picture));
    let expected = crate::reference::open("pictures").get_any("classes").unwrap().to_vec::<u32>();
    let classes: Vec<u32> =
        printed.lines().map(|line| line.split_whitespace().nth(1).unwrap().parse().unwrap()).collect();
    assert_eq!(classes, expected, "{printed}");

    assert_refused(&mut program("resnet", ""), "name a PNG or JPEG file");
    assert_refused(&mut program("resnet", "absent.png"), "absent.png: No such file");
    let other_model = file("model.safetensors");
    assert_refused(program("resnet", "--weights").arg(other_model.parent().unwrap()).arg(&picture), "conv1.weight");
}
