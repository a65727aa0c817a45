//! Replacing a file so that it is at every moment either the old one or the new one.

use super::source::{at, fault};
use crate::Result;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const SUFFIX: &str = ".partial";
/// Linux's limit on a chain of links.
const MOST_LINKS: usize = 40;
/// Far longer than a writer takes to lock the draft that it has made.
const TIME_TO_LOCK: Duration = Duration::from_secs(60);

/// Writes a draft beside the file, waits until the disk has it, and renames it over the file.
pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
    let (target, old) = (follow_links(path).map_err(at(path))?, path.metadata().ok());
    let (Some(folder), Some(name), true) = (target.parent(), target.file_name(), old.iter().all(|old| old.is_file()))
    else {
        return Err(fault(path, "this is not a regular file"));
    };
    let prefix = format!(".{}.", name.to_string_lossy().chars().take(48).collect::<String>());
    remove_abandoned(folder, &prefix);

    let draft = folder.join(format!("{prefix}{:016x}{SUFFIX}", RandomState::new().hash_one(())));
    let mut out = BufWriter::new(create(&draft, old.as_ref()).map_err(at(path))?);
    // The lock only tells other writers that this draft is alive, so a file system without locks is no obstacle.
    let _ = out.get_ref().lock();
    let finish = |out: &mut BufWriter<File>| -> io::Result<()> {
        out.flush()?;
        old.iter().try_for_each(|old| out.get_ref().set_permissions(old.permissions()))?;
        out.get_ref().sync_all()?;
        fs::rename(&draft, &target)
    };
    let outcome = write(&mut out).and_then(|()| finish(&mut out).map_err(at(path)));
    drop(out);
    // Neither changes the outcome. Not every system can sync a folder.
    let _ =
        if outcome.is_ok() { File::open(folder).and_then(|folder| folder.sync_all()) } else { fs::remove_file(draft) };
    outcome
}

/// A link stays a link, and what it points to is written, even if that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut target = std::path::absolute(path)?;
    for _ in 0..=MOST_LINKS {
        if !target.is_symlink() {
            return Ok(target);
        }
        target = target.with_file_name(target.read_link()?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// From its first moment, a draft permits no more than the file that it will replace.
#[cfg_attr(not(unix), allow(unused_variables))]
fn create(draft: &Path, old: Option<&fs::Metadata>) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    if let Some(old) = old {
        use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
        options.mode(old.mode() & 0o777);
    }
    options.write(true).create_new(true).open(draft)
}

/// Removes the drafts that killed writers left, which are those that nobody has locked.
fn remove_abandoned(folder: &Path, prefix: &str) {
    for item in folder.read_dir().into_iter().flatten().flatten() {
        let name = item.file_name();
        let tag = name.to_str().and_then(|name| name.strip_prefix(prefix)?.strip_suffix(SUFFIX));
        let is_draft = tag.is_some_and(|tag| tag.len() == 16 && u64::from_str_radix(tag, 16).is_ok());
        // An empty one may be so new that its writer has yet to lock it.
        let is_old = |draft: &fs::Metadata| {
            draft.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > TIME_TO_LOCK))
        };
        let has_begun = || item.metadata().is_ok_and(|draft| draft.len() > 0 || is_old(&draft));
        if is_draft && has_begun() && File::open(item.path()).is_ok_and(|draft| draft.try_lock().is_ok()) {
            let _ = fs::remove_file(item.path());
        }
    }
}
