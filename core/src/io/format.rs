//! Telling a file's format from its first bytes, whatever it is called.

use super::TensorFile;
use super::source::Source;
use super::span::Span;
use crate::Result;
use std::path::Path;

pub(super) fn open_path(path: &Path) -> Result<TensorFile<'static>> {
    #[cfg(feature = "safetensors")]
    if path.is_dir() {
        return super::shards::open_folder(path);
    } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return super::shards::open_index(path);
    }
    open(Source::open(path)?)
}

pub(super) fn open(source: Source<'_>) -> Result<TensorFile<'_>> {
    /// Calls a format's reader, or says which feature it needs.
    macro_rules! with_feature {
        ($feature:literal, $open:expr) => {{
            #[cfg(feature = $feature)]
            return $open;
            #[cfg(not(feature = $feature))]
            concat!("reading this file needs shapegrad's cargo feature `", $feature, "`")
        }};
    }
    let start = source.bytes(0, 64)?;
    let cause = match &start[..] {
        [] => "the file is empty",
        // Its length comes first, and can look like any other format's mark.
        [_, _, _, _, 0, 0, 0, 0, b'{', ..] => with_feature!("safetensors", super::safetensors::open(source)),
        text if text.starts_with(b"version https://git-lfs") => {
            "this is a Git LFS pointer, not the file that it stands for; fetch that with `git lfs pull`"
        }
        [0x93, b'N', b'U', b'M', ..] => with_feature!("numpy", super::npy::open(Span::whole(source))),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => with_feature!("numpy", super::npz::open(source)),
        [0, 0, 0x08..=0x0e, ..] => return super::idx::open(Span::whole(source)),
        [0x1f, 0x8b, ..] => {
            with_feature!("gzip", super::idx::open(Span { packing: super::span::Packing::Gzip, ..Span::whole(source) }))
        }
        [_, _, _, _, _, _, _, _, b'{', b'"', ..] => with_feature!("safetensors", super::safetensors::open(source)),
        [0x80, 2..=5, ..] => PICKLE,
        text if text.trim_ascii_start().starts_with(b"<") => "this is a web page, not a file of tensors",
        text if text.len() < 9 => "the file is cut short",
        _ => "this is not a safetensors, .npy, .npz or IDX file",
    };
    Err(source.fault(cause))
}

pub(super) const PICKLE: &str =
    "this is a pickle, as `torch.save` writes; save the weights with `safetensors.torch.save_model` instead";
