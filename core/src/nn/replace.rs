//! Changing what a model holds. [`Module`]'s methods of the same names say what each promises.

use super::visit::{ParamRef, Part, PartMut, Path, Places, each_buffer, each_place, place_names};
use super::{Mode, Module};
use crate::error::ensure;
use crate::graph::{AnyTensor, no_grad};
use crate::{Device, Error, Result};

#[track_caller]
pub(super) fn set_named(model: &mut (impl Module + ?Sized), name: &str, value: &AnyTensor) -> Result<()> {
    let fits = |own: &AnyTensor| {
        let describe = |tensor: &AnyTensor| format!("{:?} of {}", tensor.dims(), tensor.dtype());
        let misfit = || format!("`{name}` is {}, but the value is {}", describe(own), describe(value));
        ensure!(sizes: own.dims() == value.dims(), "{}", misfit());
        ensure!(own.dtype() == value.dtype(), "{}", misfit());
        Ok(AnyTensor::from(value.array().on(own.device())?))
    };
    let names = place_names(model);
    if let Some(named) = names.iter().position(|own| own == name) {
        let mut places = Places::of(model);
        let value = fits(places.all()[named].value)?;
        places.change("set_named", |place| place == named, |_, param| param.set(&value));
        return Ok(());
    }
    let mut result = None;
    each_buffer(model, |path, cell| {
        if path.to_string() == name {
            result = Some(fits(&cell.get()).map(|value| cell.set(&value)));
        }
    });
    result.unwrap_or_else(|| Err(Error::Invalid(format!("the model has no parameter or buffer named `{name}`"))))
}

#[track_caller]
pub(super) fn update(model: &mut dyn Module, change: &mut dyn FnMut(&str, &AnyTensor) -> AnyTensor) {
    let mut values = Vec::new();
    for (name, old) in model.named_parameters() {
        let new = no_grad(|| change(&name, &old));
        let (own, given) = ((old.dims(), old.dtype()), (new.dims(), new.dtype()));
        assert!(own == given, "update: `{name}` is {:?} of {}, not {:?} of {}", own.0, own.1, given.0, given.1);
        values.push(new);
    }
    let mut values = values.iter();
    Places::of(model).change("update", |_| true, |_, param| values.next().into_iter().for_each(|new| param.set(new)));
}

#[track_caller]
pub(super) fn move_to(model: &mut (impl Module + ?Sized), device: Device) -> Result<()> {
    let moved = |named: Vec<(String, AnyTensor)>| -> Result<Vec<AnyTensor>> {
        named.into_iter().map(|(_, tensor)| Ok(tensor.array().on(device)?.into())).collect()
    };
    let (params, buffers) = (moved(model.named_parameters())?, moved(model.named_buffers())?);
    let mut pending = Vec::new();
    each_place(model, |path, param| {
        pending.extend(param.holder.gradient().map(|gradient| (path.to_string(), gradient)))
    });
    let gradients = moved(pending)?;
    let (mut params, mut buffers, mut gradients) = (params.iter(), buffers.iter(), gradients.into_iter());
    Places::of(model).change(
        "to_device",
        |_| true,
        |_, param| params.next().into_iter().for_each(|new| param.replace(new)),
    );
    model.visit(&Path::Root, &mut |_, part| match part {
        Part::Buffer(cell) => buffers.next().into_iter().for_each(|new| cell.replace(new)),
        Part::Param(ParamRef { holder, .. }) if holder.gradient().is_some() => {
            gradients.next().into_iter().for_each(|new| holder.replace_gradient(new));
        }
        _ => {}
    });
    Ok(())
}

pub(super) fn set_mode(model: &mut (impl Module + ?Sized), mode: Mode) {
    model.visit_mut(&mut |part| {
        if let PartMut::Mode(own) = part {
            *own = mode;
        }
    });
}
