//! The walk over a module's parts, which everything in [`Module`] is built on.

use super::buffer::Cell;
use super::identity::{Holder, ParamMut};
use super::{Mode, Module, RandomStream};
use crate::graph::AnyTensor;
use smallvec::SmallVec;
use std::fmt;

/// The way from a model to one of its parts. It lives on the stack, so a walk that wants no names pays for none.
pub enum Path<'a> {
    Root,
    Field(&'a Path<'a>, &'static str),
    Index(&'a Path<'a>, usize),
}

/// PyTorch's dotted name. An empty field name adds nothing to it.
impl fmt::Display for Path<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (parent, own) = match *self {
            Path::Root => return Ok(()),
            Path::Field(parent, name) => (parent.to_string(), name.to_owned()),
            Path::Index(parent, index) => (parent.to_string(), index.to_string()),
        };
        write!(formatter, "{parent}{}{own}", if parent.is_empty() || own.is_empty() { "" } else { "." })
    }
}

#[derive(Clone, Copy)]
pub struct ParamRef<'a> {
    pub(crate) value: &'a AnyTensor,
    pub(crate) holder: &'a Holder,
}

pub enum Part<'a> {
    Param(ParamRef<'a>),
    Buffer(&'a Cell),
    Stream(&'a RandomStream),
}

pub enum PartMut<'a> {
    Param(ParamMut<'a>),
    Mode(&'a mut Mode),
    Stream(&'a mut RandomStream),
}

pub type Visit<'a, 'f> = dyn FnMut(&Path<'_>, Part<'a>) + 'f;
pub type VisitMut<'a, 'f> = dyn FnMut(PartMut<'a>) + 'f;

/// Visits each *place* that holds a parameter, in the order of the tensors in the model's gradient.
pub(crate) fn each_place<'a>(model: &'a (impl Module + ?Sized), mut visit: impl FnMut(&Path<'_>, ParamRef<'a>)) {
    model.visit(&Path::Root, &mut |path, part| {
        if let Part::Param(param) = part {
            visit(path, param);
        }
    });
}

pub(crate) fn each_buffer<'a>(model: &'a (impl Module + ?Sized), mut visit: impl FnMut(&Path<'_>, &'a Cell)) {
    model.visit(&Path::Root, &mut |path, part| {
        if let Part::Buffer(cell) = part {
            visit(path, cell);
        }
    });
}

#[cfg(any(feature = "mpi", feature = "safetensors"))]
pub(crate) fn each_stream<'a>(model: &'a dyn Module, mut visit: impl FnMut(&Path<'_>, &'a RandomStream)) {
    model.visit(&Path::Root, &mut |path, part| {
        if let Part::Stream(stream) = part {
            visit(path, stream);
        }
    });
}

pub(crate) fn replace_streams(model: &mut dyn Module, mut successor: impl FnMut(&RandomStream) -> RandomStream) {
    model.visit_mut(&mut |part| {
        if let PartMut::Stream(stream) = part {
            *stream = successor(stream);
        }
    });
}

pub(crate) fn place_names(model: &(impl Module + ?Sized)) -> Vec<String> {
    let mut names = Vec::new();
    each_place(model, |path, _| names.push(path.to_string()));
    names
}

/// Every place of a model, open to change.
pub(crate) struct Places<'a>(SmallVec<[ParamMut<'a>; 8]>);

impl<'a> Places<'a> {
    #[inline]
    pub fn of(model: &'a mut (impl Module + ?Sized)) -> Self {
        let mut places = SmallVec::new();
        model.visit_mut(&mut |part| {
            if let PartMut::Param(param) = part {
                places.push(param);
            }
        });
        Places(places)
    }

    pub fn all(&self) -> &[ParamMut<'a>] {
        &self.0
    }

    /// The places that hold the same parameter as this one, in order.
    fn sharing(&self, place: usize) -> SmallVec<[usize; 2]> {
        let holder = &self.0[place].holder;
        if !holder.is_tied() {
            return smallvec::smallvec![place];
        }
        (0..self.0.len()).filter(|&other| self.0[other].holder.id() == holder.id()).collect()
    }

    /// Calls `change` once for each parameter that is `chosen` in any of its places, with the numbers of them all.
    ///
    /// # Panics
    /// Before any change, if one of them is tied to a place outside the model, which would keep the old value.
    #[track_caller]
    pub fn change(
        &mut self,
        action: &str,
        chosen: impl Fn(usize) -> bool,
        mut change: impl FnMut(&[usize], &mut ParamMut<'_>),
    ) {
        for place in (0..self.0.len()).filter(|&place| self.0[place].holder.count() > 1 && chosen(place)) {
            assert!(
                self.sharing(place).len() >= self.0[place].holder.count(),
                "{action}: a parameter of shape {:?} is tied to one outside this module; \
                 call it on a model that holds both",
                self.0[place].value.dims()
            );
        }
        for place in 0..self.0.len() {
            if !self.0[place].holder.is_tied() {
                if chosen(place) {
                    change(&[place], &mut self.0[place]);
                }
                continue;
            }
            let sharing = self.sharing(place);
            if sharing[0] != place || !sharing.iter().any(|&place| chosen(place)) {
                continue;
            }
            let (first, rest) = self.0[place..].split_first_mut().expect("the place exists");
            let mut others = Followers { first, rest, places: &sharing };
            others.let_go();
            change(&sharing, others.first);
        }
    }
}

/// The later places of a tied parameter. They let go of its storage so that the first can write in place, and take
/// its value again afterwards, even after a panic.
struct Followers<'a, 'p> {
    first: &'a mut ParamMut<'p>,
    rest: &'a mut [ParamMut<'p>],
    places: &'a [usize],
}

impl Followers<'_, '_> {
    fn let_go(&mut self) {
        for place in &self.places[1..] {
            *self.rest[place - self.places[0] - 1].value = self.first.value.zeros_like();
        }
    }
}

impl Drop for Followers<'_, '_> {
    fn drop(&mut self) {
        for place in &self.places[1..] {
            self.rest[place - self.places[0] - 1].follow(self.first);
        }
    }
}
