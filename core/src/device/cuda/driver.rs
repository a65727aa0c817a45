//! Finding the driver and a GPU that it can run our kernels on. cudarc panics if a library or a symbol is missing, so
//! both are ruled out first.

use super::Outcome;
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{DriverError, result};

/// The PTX is of ISA 8.0, for `compute_75`.
const OLDEST_CUDA: i32 = 12_000;
const OLDEST_CAPABILITY: (i32, i32) = (7, 5);

/// Turns the driver's answer into words.
pub(super) trait Explain<T> {
    fn during(self, action: &str) -> Outcome<T>;
}

impl<T> Explain<T> for Result<T, DriverError> {
    fn during(self, action: &str) -> Outcome<T> {
        self.map_err(|error| {
            let text = error.error_string().map(|text| text.to_string_lossy()).unwrap_or_default();
            format!("the driver failed {action}: {text} ({:?})", error.0)
        })
    }
}

impl Explain<()> for CUresult {
    fn during(self, action: &str) -> Outcome {
        self.result().during(action)
    }
}

/// A GPU's primary context, which other libraries in the process share.
pub(super) struct Context {
    handle: sys::CUcontext,
    pub model: String,
    pub capability: (i32, i32),
    pub multiprocessors: usize,
}

// SAFETY: any thread may make a context its current one, and this one is never released.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

fn start() -> Outcome {
    // SAFETY: this opens NVIDIA's library, whose initialisers have no preconditions.
    if !unsafe { sys::is_culib_present() } {
        return Err("no NVIDIA driver is installed: the system cannot load libcuda".to_owned());
    }
    let mut version = 0;
    // SAFETY: the pointer is to a live integer. Every driver has this symbol, which needs no `cuInit`.
    unsafe { sys::cuDriverGetVersion(&raw mut version) }.during("to give its version")?;
    if version < OLDEST_CUDA {
        let (major, minor) = (version / 1000, version % 1000 / 10);
        return Err(format!("the driver is too old: it has CUDA {major}.{minor}, and 12.0 (driver 525) is needed"));
    }
    match result::init() {
        Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => {
            Err("there is no such device: the driver sees no GPU".to_owned())
        }
        other => other.during("to start"),
    }
}

impl Context {
    /// Leaves it current on this thread.
    pub fn open(index: usize) -> Outcome<Context> {
        start()?;
        let count = result::device::get_count().during("to count its GPUs")?;
        let ordinal = i32::try_from(index).ok().filter(|&ordinal| ordinal < count);
        let ordinal =
            ordinal.ok_or_else(|| format!("there is no such device: the driver sees {count}, counted from 0"))?;
        let device = result::device::get(ordinal).during("to find the GPU")?;
        let model = result::device::get_name(device).during("to name the GPU")?;
        // SAFETY: the driver has just given this device.
        let attribute = |which| unsafe { result::device::get_attribute(device, which) }.during("to describe the GPU");
        let major = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        if (major, minor) < OLDEST_CAPABILITY {
            return Err(format!("{model} is too old: it has compute capability {major}.{minor}, and 7.5 is needed"));
        }
        let multiprocessors = attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?.max(1) as usize;
        // SAFETY: the driver has just given this device.
        let handle = unsafe { result::primary_ctx::retain(device) }.during("to open the GPU")?;
        let context = Context { handle, model, capability: (major, minor), multiprocessors };
        context.bind()?;
        Ok(context)
    }

    /// Makes it current on this thread.
    pub fn bind(&self) -> Outcome {
        // SAFETY: the context is never released.
        unsafe { sys::cuCtxSetCurrent(self.handle) }.during("to select the GPU")
    }
}

/// Device memory that is not cached. A context is current.
pub(super) fn allocate(bytes: usize) -> Result<u64, DriverError> {
    // SAFETY: the memory is known only by its address, which the host never reads through.
    unsafe { result::malloc_sync(bytes) }
}
