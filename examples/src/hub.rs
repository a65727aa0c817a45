//! Finding a pretrained model's files.

use crate::Result;
use hf_hub::{HFClientSync, HFResult};
use std::error::Error;
use std::path::{Path, PathBuf};

/// The path of a file of a model such as `timm/resnet18.a1_in1k`: in `folder` if there is one, and otherwise in Hugging
/// Face's cache, to which it is downloaded the first time.
pub fn model_file(model: &str, file: &str, folder: Option<&Path>) -> Result<PathBuf> {
    match folder {
        Some(folder) if folder.join(file).is_file() => Ok(folder.join(file)),
        Some(folder) if folder.is_dir() => Err(format!("{} holds no `{file}` of {model}", folder.display()).into()),
        Some(folder) => Err(format!("{} is not a folder; name the one that holds `{file}`", folder.display()).into()),
        None => cached(model, file).map_err(|error| {
            let cause = std::iter::successors(Some(&error as &dyn Error), |&error| error.source()).skip(1).last();
            let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
            format!("cannot download `{file}` of {model}: {error}{cause}\n`--weights DIR` reads it from a folder")
                .into()
        }),
    }
}

fn cached(model: &str, file: &str) -> HFResult<PathBuf> {
    let (owner, name) = hf_hub::split_id(model);
    let repository = HFClientSync::new()?.model(owner, name);
    let request = || repository.download_file().filename(file);
    request().local_files_only(true).send().or_else(|_| {
        eprintln!("downloading `{file}` of {model}");
        request().send()
    })
}
