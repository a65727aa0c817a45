//! All that the models of the ranks must have in common, as lines of text.

use super::Cluster;
use super::fault;
use super::meeting::{Call, Card, digest, odd_one_out};
use crate::Result;
use crate::graph::AnyTensor;
use crate::nn::Module;
use crate::nn::visit::{Part, Path};
use std::collections::HashMap;

fn describe(tensor: &AnyTensor) -> String {
    // Each rank has a GPU of another number.
    let device = tensor.device().to_string();
    format!("{:?} of {} on {}", tensor.dims(), tensor.dtype(), device.split(':').next().unwrap_or_default())
}

fn outline(model: &dyn Module) -> String {
    let (mut text, mut first_names) = (String::new(), HashMap::new());
    model.visit(&Path::Root, &mut |path, part| {
        let name = path.to_string().escape_debug().to_string();
        text += &match part {
            Part::Param(param) => {
                let frozen = if param.holder.is_frozen() { "frozen " } else { "" };
                let first = first_names.entry(param.holder.id()).or_insert_with(|| name.clone());
                let tie = if *first == name { String::new() } else { format!(", tied to `{first}`") };
                format!("the {frozen}parameter `{name}`, {}{tie}\n", describe(param.value))
            }
            Part::Buffer(cell) => format!("the buffer `{name}`, {}\n", describe(&cell.get())),
            Part::Stream(_) => format!("the random stream `{name}`\n"),
        };
    });
    text
}

impl Cluster {
    /// As [`together`](Self::together), for a call that needs the same model on every rank.
    pub(super) fn with_models_alike<T>(
        &self,
        call: Call,
        model: &dyn Module,
        count: usize,
        exchange: impl FnOnce(Vec<Card>) -> Result<T>,
    ) -> Result<T> {
        let own = outline(model);
        self.together(call, Card { model: digest(&own), count: count as u64, ..Card::default() }, |cards| {
            let Some(rank) = odd_one_out(cards.iter().map(|card| card.model)) else { return exchange(cards) };
            let [first, other] = [0, rank].map(|rank| self.transport.text_of(rank, &own) + "nothing more");
            let (first, other) = first.lines().zip(other.lines()).find(|(a, b)| a != b).unwrap_or_default();
            Err(fault(format!("the ranks' models differ: rank 0 has {first}, where rank {rank} has {other}")))
        })
    }
}
