//! Writes a model, with its large tensors in a second file if one protobuf message cannot hold them.

use super::graph::Built;
use super::proto::{self, Entry};
use super::refused;
use crate::Result;
use crate::graph::AnyTensor;
use crate::io::{at, encode, fetch, replace};
use prost::Message;
use std::io::Write;
use std::path::Path;

/// The most that protobuf's parsers read.
const MOST_BYTES: usize = i32::MAX as usize;
/// A smaller tensor stays in the model, where shape inference can read it.
const LEAST_SEPARATE: usize = 1024;
/// Offsets that are multiples of a page let a runtime map the weights.
const PAGE: usize = 4096;
/// More than the tags and lengths that one tensor's values add.
const FRAMING: usize = 32;

fn bytes(tensor: &AnyTensor) -> usize {
    tensor.numel().saturating_mul(tensor.dtype().size())
}

pub(super) fn write(path: &Path, Built { mut model, tensors }: Built, asked_to_separate: bool) -> Result<()> {
    let header = |(name, tensor): &(String, AnyTensor)| proto::Tensor {
        name: name.clone(),
        dims: tensor.dims().iter().map(|&size| size as i64).collect(),
        data_type: proto::data_type(tensor.dtype()),
        ..proto::Tensor::default()
    };
    model.graph.initializer = tensors.iter().map(header).collect();
    let whole =
        tensors.iter().fold(model.encoded_len(), |sum, (_, tensor)| sum.saturating_add(bytes(tensor) + FRAMING));
    let separates = asked_to_separate || whole > MOST_BYTES;
    let data_path = path.with_added_extension("data");
    let (mut apart, mut end) = (Vec::new(), 0_usize);
    for (header, (_, tensor)) in model.graph.initializer.iter_mut().zip(&tensors) {
        if !separates || bytes(tensor) < LEAST_SEPARATE {
            encode(&fetch(tensor)?, &mut header.raw_data).map_err(at(path))?;
            continue;
        }
        let location = data_path.file_name().and_then(|name| name.to_str());
        let location = location.ok_or_else(|| refused(format_args!("{} has no UTF-8 file name", path.display())))?;
        let offset = end.next_multiple_of(PAGE);
        let entries =
            [("location", location.to_owned()), ("offset", offset.to_string()), ("length", bytes(tensor).to_string())];
        header.external_data = entries.map(|(key, value)| Entry { key: key.to_owned(), value }).into();
        header.data_location = proto::EXTERNAL;
        apart.push((offset - end, tensor));
        end = offset + bytes(tensor);
    }
    if model.encoded_len() > MOST_BYTES {
        return Err(refused("the graph passes protobuf's limit of 2 GiB even without its weights"));
    }
    // The model's draft is written first, so that a path or a disk that cannot take it leaves both old files.
    replace(path, |out| {
        out.write_all(&model.encode_to_vec()).and_then(|()| out.flush()).map_err(at(path))?;
        if apart.is_empty() {
            return Ok(());
        }
        replace(&data_path, |out| {
            apart.iter().try_for_each(|&(gap, tensor)| {
                let values = fetch(tensor)?;
                out.write_all(&[0; PAGE][..gap]).and_then(|()| encode(&values, out)).map_err(at(&data_path))
            })
        })
    })
}
