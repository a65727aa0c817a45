//! Moving a tensor to another device. Its gradient moves back.

use crate::Result;
use crate::device::{Array, Device};
use crate::graph::{AnyTensor, Call, Form, Keeps, Op, Origin, Parts, Saved, Wanted};
use std::sync::Mutex;

/// The values have moved already, so that a failure could be returned.
struct Transfer {
    /// It is taken when the op runs, as the graph keeps the op and must not keep these values.
    moved: Mutex<Option<Array>>,
    from: Device,
    to: Device,
}

#[track_caller]
pub(crate) fn to_device(x: &AnyTensor, to: Device) -> Result<Call> {
    let moved = Origin::here("to_device").blamed(|| x.array().on(to))?;
    Ok(Call::new("to_device", Transfer { moved: Some(moved).into(), from: x.device(), to }, [x]))
}

impl Op for Transfer {
    fn form(&self) -> Form {
        Form::Identity
    }

    fn run(&self, _: &[&Array]) -> Result<Array> {
        Ok(self.moved.lock().ok().and_then(|mut moved| moved.take()).expect("an op runs once"))
    }

    fn only_moves(&self) -> bool {
        true
    }

    fn keeps(&self, _: Wanted) -> Keeps {
        Keeps::NOTHING
    }

    fn pull(&self, _: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        wanted.each(1, |_| cotangent.on(self.from))
    }

    fn push(&self, _: &Saved, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        tangents[0].as_ref().map(|tangent| tangent.on(self.to))
    }
}

impl AnyTensor {
    /// The same values on a device. The gradient flows back to this one.
    ///
    /// # Errors
    /// If there is no room there, or a GPU that the values leave has had a fault since it was last read.
    #[track_caller]
    pub fn to_device(&self, device: &Device) -> Result<AnyTensor> {
        if self.device() == *device { Ok(self.clone()) } else { Ok(to_device(self, *device)?.run()) }
    }

    /// The same, for code that has no way to return an error.
    #[track_caller]
    pub(crate) fn on(&self, device: Device) -> AnyTensor {
        match self.to_device(&device) {
            Ok(moved) => moved,
            Err(error) => Origin::here("to_device").fail(error),
        }
    }
}
