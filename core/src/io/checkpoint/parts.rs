//! How each kind of part is saved and restored, but for optimisers.

use super::Resumable;
use super::section::{Draft, Section};
use crate::data::{Examples, Loader, Place};
use crate::device::{Array, Element};
use crate::io::host;
use crate::io::weights::{Fit, Plan, targets};
use crate::nn::visit::{each_stream, replace_streams};
use crate::nn::{Module, RandomStream};
use crate::optim::Average;
use crate::shape::Shape;
use crate::{Result, Rng, Tensor};

/// What is left to do once every part has been checked.
pub type Change<'a> = Box<dyn FnOnce() -> Result<()> + 'a>;

/// It is out of users' reach, which seals [`Resumable`].
pub trait Part {
    fn kind(&self) -> &'static str;
    fn save(&self, model: &dyn Module, draft: &mut Draft<'_>) -> Result<()>;
    /// Checks the section, and changes nothing.
    fn prepare<'a>(&'a mut self, model: &dyn Module, section: &Section<'a>) -> Result<Change<'a>>;
}

fn assign<'a, T>(own: &'a mut T, value: T) -> Result<Change<'a>> {
    Ok(Box::new(move || {
        *own = value;
        Ok(())
    }))
}

const STREAMS: &str = "streams/";

fn streams(model: &dyn Module) -> Vec<(String, &RandomStream)> {
    let mut found = Vec::new();
    each_stream(model, |path, stream| found.push((format!("{STREAMS}{path}"), stream)));
    found
}

pub(super) fn save_streams(model: &dyn Module, draft: &mut Draft<'_>) {
    for (name, stream) in streams(model) {
        let (key, drawn) = stream.position();
        draft.note(&format!("{name}.key"), key);
        draft.note(&format!("{name}.drawn"), drawn);
    }
}

pub(super) fn prepare_streams(
    model: &dyn Module,
    section: &Section<'_>,
) -> Result<impl FnOnce(&mut dyn Module) + use<>> {
    let own = streams(model);
    let mut names = section.keys().filter_map(|key| key.strip_suffix(".key")).filter(|name| name.starts_with(STREAMS));
    if let Some(name) = names.find(|name| own.iter().all(|(own, _)| own != name)) {
        return Err(section.fault(name, "the checkpoint has it, but this run does not"));
    }
    let read =
        |name| Ok(RandomStream::at(section.note(&format!("{name}.key"))?, section.note(&format!("{name}.drawn"))?));
    let mut saved = own.into_iter().map(|(name, _)| read(name)).collect::<Result<Vec<_>>>()?.into_iter();
    Ok(move |model: &mut dyn Module| {
        replace_streams(model, |_| saved.next().expect("both walks meet the same streams"))
    })
}

impl Resumable for Rng {}
impl Part for Rng {
    fn kind(&self) -> &'static str {
        "rng"
    }

    fn save(&self, _: &dyn Module, draft: &mut Draft<'_>) -> Result<()> {
        let (seed, drawn) = self.position();
        draft.tensor("seed", Array::from_fn([seed.len()].into(), |i| seed[i])?.into());
        draft.note("drawn", drawn);
        Ok(())
    }

    fn prepare<'a>(&'a mut self, _: &dyn Module, section: &Section<'a>) -> Result<Change<'a>> {
        let seed: Tensor<crate::shape![32], u8> = section.tensors().get("seed")?;
        assign(self, Rng::at(seed.to_array(), section.note("drawn")?))
    }
}

/// What decides which examples a loader's batches hold.
fn outline<D: Examples>(loader: &Loader<D>) -> String {
    let (batches, count) = (loader.batches_per_epoch(), loader.examples().count());
    let order = if loader.place.seed.is_some() { "shuffled" } else { "ordered" };
    format!("{batches} batches of {} from {count} {order} examples", loader.size)
}

impl<D: Examples> Resumable for Loader<D> {}
impl<D: Examples> Part for Loader<D> {
    fn kind(&self) -> &'static str {
        "loader"
    }

    fn save(&self, _: &dyn Module, draft: &mut Draft<'_>) -> Result<()> {
        draft.note("settings", outline(self));
        draft.note("epoch", self.place.epoch);
        draft.note("taken", self.place.taken);
        self.place.seed.into_iter().for_each(|seed| draft.note("seed", seed));
        Ok(())
    }

    fn prepare<'a>(&'a mut self, _: &dyn Module, section: &Section<'a>) -> Result<Change<'a>> {
        section.expect("settings", outline(self))?;
        let seed = self.place.seed.map(|_| section.note("seed")).transpose()?;
        let place = Place { seed, epoch: section.note("epoch")?, taken: section.note("taken")? };
        Ok(Box::new(move || {
            self.go_to(place);
            Ok(())
        }))
    }
}

fn weighting<M>(average: &Average<M>) -> String {
    average.decay.map_or("a uniform average".to_owned(), |decay| format!("a decay of {decay}"))
}

impl<M: Module> Resumable for Average<M> {}
impl<M: Module> Part for Average<M> {
    fn kind(&self) -> &'static str {
        "average"
    }

    fn save(&self, _: &dyn Module, draft: &mut Draft<'_>) -> Result<()> {
        draft.note("settings", weighting(self));
        draft.note("count", self.count);
        targets(&self.model).into_iter().for_each(|target| draft.tensor(&target.names[0], target.value));
        save_streams(&self.model, draft);
        Ok(())
    }

    fn prepare<'a>(&'a mut self, _: &dyn Module, section: &Section<'a>) -> Result<Change<'a>> {
        section.expect("settings", weighting(self))?;
        let (count, weights) = (section.note("count")?, Plan::new(&section.tensors(), &self.model, Fit::Exact)?);
        let streams = prepare_streams(&self.model, section)?;
        Ok(Box::new(move || {
            self.count = count;
            streams(&mut self.model);
            weights.apply(&mut self.model)
        }))
    }
}

impl<S: Shape, E: Element> Resumable for Tensor<S, E> {}
impl<S: Shape, E: Element> Part for Tensor<S, E> {
    fn kind(&self) -> &'static str {
        "tensor"
    }

    fn save(&self, _: &dyn Module, draft: &mut Draft<'_>) -> Result<()> {
        draft.tensor("value", self.raw.clone());
        Ok(())
    }

    fn prepare<'a>(&'a mut self, _: &dyn Module, section: &Section<'a>) -> Result<Change<'a>> {
        let tensors = section.tensors();
        let stored = tensors.stored_type("value")?;
        if stored != E::DTYPE.to_string() {
            return Err(section.fault("value", format!("the checkpoint has {stored}, but this run has {}", E::DTYPE)));
        }
        let saved: Self = tensors.get("value")?;
        let placed = Tensor::from_raw(host::place(saved.raw.array().clone(), &self.raw)?);
        assign(self, placed)
    }
}

macro_rules! numbers {
    ($($ty:ty: $kind:literal),*) => {$(
        impl Resumable for $ty {}
        impl Part for $ty {
            fn kind(&self) -> &'static str { $kind }
            fn save(&self, _: &dyn Module, draft: &mut Draft<'_>) -> Result<()> {
                draft.note("value", self);
                Ok(())
            }
            fn prepare<'a>(&'a mut self, _: &dyn Module, section: &Section<'a>) -> Result<Change<'a>> {
                assign(self, section.note("value")?)
            }
        }
    )*};
}
numbers!(u64: "integer", usize: "integer", f32: "f32", f64: "f64");
