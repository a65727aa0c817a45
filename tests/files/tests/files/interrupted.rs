//! Saves that do not finish. The saver is this same test, in a child process.

use shapegrad::io;
use shapegrad::prelude::*;
use shapegrad_files::{Scratch, assert_refused};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const PATH_VARIABLE: &str = "SHAPEGRAD_TEST_CHECKPOINT";

type Model = (Param<shape![1024, 1024]>,);

/// The path to save to, if this is the child.
fn as_child() -> Option<PathBuf> {
    std::env::var_os(PATH_VARIABLE).map(PathBuf::from)
}

/// Runs the calling test again, after some shell commands.
fn child(setup: &str, path: &Path) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{setup} exec \"$@\""), "sh"]).arg(std::env::current_exe().unwrap());
    command.args([std::thread::current().name().unwrap(), "--exact"]).env(PATH_VARIABLE, path);
    command
}

fn model(round: u64) -> Model {
    (Param::new(Tensor::full(round as f32).contiguous()),)
}

/// The round that the file holds, every value of which must be from that round.
fn saved_round(path: &Path) -> u64 {
    let (mut loaded, mut round) = (model(0), 0_u64);
    io::load_checkpoint(path, &mut loaded, &mut [&mut round]).unwrap();
    assert!(*loaded.0 == *model(round).0);
    round
}

#[test]
fn a_kill_during_a_save_leaves_a_whole_checkpoint() {
    if let Some(path) = as_child() {
        let model = model(2);
        return (0..1000).for_each(|_| io::save_checkpoint(&path, &model, &[&2_u64]).unwrap());
    }
    let folder = Scratch::new("kill");
    let path = folder.join("run.safetensors");
    let has_draft = || {
        let mut drafts = folder.file_names().into_iter().filter(|name| name.ends_with(".partial"));
        drafts.any(|name| folder.join(name).metadata().is_ok_and(|draft| draft.len() > 0))
    };
    let (deadline, mut hits) = (Instant::now() + Duration::from_secs(120), 0);
    while hits < 3 {
        io::save_checkpoint(&path, &model(1), &[&1_u64]).unwrap();
        assert!(!has_draft(), "a save removes the draft of a killed one");
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
        let mut saver = child("", &path).stdout(Stdio::null()).spawn().unwrap();
        while !has_draft() && Instant::now() < deadline {
            std::thread::yield_now();
        }
        saver.kill().and_then(|()| saver.wait()).unwrap();
        assert!(Instant::now() < deadline, "no kill came during a save");
        // A draft that is left shows that the kill came during a save.
        hits += u32::from(has_draft());
        for name in folder.file_names() {
            assert_eq!(folder.join(&name).metadata().unwrap().permissions().mode() & 0o777, 0o600, "{name}");
        }
        assert!([1, 2].contains(&saved_round(&path)));
    }
}

/// A limit on a file's size makes a write fail partway, as a full disk does, and needs no privilege.
#[test]
fn a_full_disk_leaves_the_previous_checkpoint() {
    if let Some(path) = as_child() {
        return assert_refused(io::save_checkpoint(&path, &model(2), &[&2_u64]), &["run.safetensors", "too large"]);
    }
    let folder = Scratch::new("full");
    let path = folder.join("run.safetensors");
    io::save_checkpoint(&path, &model(1), &[&1_u64]).unwrap();
    for blocks in [0, 1, 1000] {
        let output = child(&format!("trap '' XFSZ; ulimit -f {blocks};"), &path).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
        assert_eq!((saved_round(&path), folder.file_names()), (1, vec!["run.safetensors".to_owned()]));
    }
}

#[test]
fn a_save_keeps_a_link_and_permissions_and_replaces_only_a_file() {
    let folder = Scratch::new("link");
    let (path, link) = (folder.join("run.safetensors"), folder.join("latest"));
    std::fs::write(&path, "old").unwrap();
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&path, &link).unwrap();
    io::save_checkpoint(&link, &model(3), &[&3_u64]).unwrap();
    assert!(link.is_symlink() && saved_round(&path) == 3);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_refused(io::save_weights(&*folder, &model(0)), &["not a regular file"]);
    assert_refused(io::save_weights(folder.join("absent/model"), &model(0)), &["absent/model: "]);
}

#[test]
fn a_link_to_no_file_yet_stays_a_link() {
    let folder = Scratch::new("dangling");
    for (link, target) in [("latest", "next"), ("next", "run.safetensors"), ("loop", "loop")] {
        symlink(target, folder.join(link)).unwrap();
    }
    io::save_checkpoint(folder.join("latest"), &model(3), &[&3_u64]).unwrap();
    assert_eq!(saved_round(&folder.join("run.safetensors")), 3);
    assert_refused(io::save_weights(folder.join("loop"), &model(0)), &["too many levels"]);
    assert!(["latest", "next", "loop"].iter().all(|link| folder.join(link).is_symlink()));
}

#[test]
fn an_empty_draft_is_removed_once_it_is_old_unless_it_is_locked() {
    let folder = Scratch::new("empty-draft");
    let [new, old, locked] = [0, 1, 2].map(|tag| folder.join(format!(".run.{tag:016x}.partial")));
    let files = [&new, &old, &locked].map(|path| std::fs::File::create(path).unwrap());
    files[1..].iter().for_each(|file| file.set_modified(std::time::UNIX_EPOCH).unwrap());
    files[2].lock().unwrap();
    io::save_weights(folder.join("run"), &model(0)).unwrap();
    assert_eq!([new, old, locked].map(|path| path.exists()), [true, false, true]);
}
