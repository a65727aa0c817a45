//! Where a tensor's elements live and its ops run.

use super::Backend;
use crate::{Error, Result};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};

/// The CPU or one GPU. It is a value, so one program and one model type serve every device.
///
/// Ops on a GPU return before they have run. What goes wrong there, such as a bad index or a lack of memory, comes
/// out of the next read: as an `Err` from [`synchronize`](Self::synchronize) and from a move to the CPU, and as a panic
/// from `item`, `to_vec` and their like.
///
/// ```
/// use shapegrad::prelude::*;
///
/// let device: Device = "cpu".parse()?; // Or "cuda", "cuda:1" or "wgpu".
/// let mut model = Linear::<3, 2>::init(&mut Rng::new(0));
/// model.to_device(&device)?;
/// let y = model.forward(&Tensor::<shape![5, 3]>::ones().to_device(&device)?);
/// assert_eq!(y.device(), device);
/// # Ok::<(), shapegrad::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Device(pub(super) Option<&'static dyn Backend>);

/// What a GPU holds and has done. For the CPU it is all zeros.
///
/// ```
/// # use shapegrad::prelude::*;
/// let usage = Device::CPU.usage();
/// assert_eq!((usage.bytes_in_use, usage.launches), (0, 0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DeviceUsage {
    /// The bytes that tensors hold.
    pub bytes_in_use: usize,
    /// The bytes that are kept for later tensors.
    pub bytes_cached: usize,
    /// The kernels and matrix products that ops have asked for.
    pub launches: u64,
    /// The [captured](Device::capture) steps that ran as one graph.
    pub graph_replays: u64,
    /// The batches of kernels that wgpu has been handed.
    pub submissions: u64,
    /// How often values were copied to the CPU.
    pub downloads: u64,
}

/// Spares a program that has no default GPU the lock.
static HAS_DEFAULT: AtomicBool = AtomicBool::new(false);
static DEFAULT: RwLock<Device> = RwLock::new(Device::CPU);

impl Device {
    /// The processor and its memory.
    pub const CPU: Device = Device(None);

    /// The NVIDIA GPU of this number, counted from 0.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let device = Device::cuda(0).unwrap_or(Device::CPU);
    /// assert_eq!(Tensor::new(1.0_f32).to_device(&device)?.device(), device);
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// Without the `cuda` feature, a driver for CUDA 12 or later, or such a GPU of compute capability 7.5 or more.
    pub fn cuda(index: usize) -> Result<Device> {
        #[cfg(feature = "cuda")]
        let opened = super::cuda::open(index);
        #[cfg(not(feature = "cuda"))]
        let opened = Err("this program was built without shapegrad's `cuda` feature".to_owned());
        opened.map_err(|cause| Error::Device { device: format!("cuda:{index}"), cause })
    }

    /// The GPU of this number among those that wgpu reaches through Metal, Vulkan or DirectX 12. Discrete GPUs come
    /// first, then integrated ones. Software is used only where there is neither.
    ///
    /// # Errors
    /// Without the `wgpu` feature, or such an adapter with compute shaders.
    pub fn wgpu(index: usize) -> Result<Device> {
        #[cfg(feature = "wgpu")]
        let opened = super::wgpu::open(index);
        #[cfg(not(feature = "wgpu"))]
        let opened = Err("this program was built without shapegrad's `wgpu` feature".to_owned());
        opened.map_err(|cause| Error::Device { device: format!("wgpu:{index}"), cause })
    }

    /// Whether ops can compute in `f64` here. On Metal they cannot, though such tensors can be held, moved and cast.
    pub fn has_f64(&self) -> bool {
        self.0.is_none_or(Backend::has_f64)
    }

    /// Makes this the device of every tensor and model that any thread creates from now on.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let device: Device = "cpu".parse()?;
    /// device.set_default();
    /// assert_eq!(Tensor::<shape![2]>::zeros().device(), device);
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    pub fn set_default(&self) {
        let mut default = DEFAULT.write().unwrap_or_else(PoisonError::into_inner);
        *default = *self;
        HAS_DEFAULT.store(!self.is_cpu(), Relaxed);
    }

    /// Waits for all the work that has been given to this device.
    ///
    /// # Errors
    /// The first fault since the last read. Whatever was computed after it is not to be trusted, but no built-in
    /// optimiser has changed a parameter since.
    pub fn synchronize(&self) -> Result<()> {
        self.0.map_or(Ok(()), Backend::synchronize)
    }

    /// Runs a step, such as one of training, and hands all its work to the GPU at once.
    ///
    /// From the second time that a step does the same work on the same sizes, that work runs as one CUDA graph, which
    /// spares the cost of launching each kernel. The closure itself runs every time, so schedules, dropout and branches
    /// behave as they do outside. Reading a value inside splits the step in two. wgpu has no graphs, and submits what is
    /// left of its batch when the step ends. On the CPU this only calls the closure.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (mut layer, mut adam) = (Linear::<3, 1>::init(&mut Rng::new(0)), Adam::new(0.01));
    /// let x = Tensor::<shape![8, 3]>::ones();
    /// for _ in 0..3 {
    ///     x.device().capture(|| {
    ///         layer.forward(&x).square().mean().backward();
    ///         let grads = layer.take_grads();
    ///         adam.step(&mut layer, &grads);
    ///     });
    /// }
    /// ```
    pub fn capture<R>(&self, step: impl FnOnce() -> R) -> R {
        struct End(&'static dyn Backend);
        impl Drop for End {
            fn drop(&mut self) {
                self.0.end_capture();
            }
        }
        let _end = self.0.map(|backend| {
            backend.begin_capture();
            End(backend)
        });
        step()
    }

    /// Lets `f32` matrix products and convolutions round their operands to TensorFloat-32, which has 11 bits of
    /// precision, to use tensor cores. It starts off, and needs cuBLAS and compute capability 8.0.
    pub fn allow_tf32(&self, allowed: bool) {
        self.0.inspect(|backend| backend.allow_tf32(allowed));
    }

    /// The memory that this device holds, and counts of its work so far.
    pub fn usage(&self) -> DeviceUsage {
        self.0.map(Backend::usage).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn is_cpu(&self) -> bool {
        self.0.is_none()
    }

    /// A GPU is opened once, so its address identifies it.
    #[inline]
    fn address(&self) -> Option<usize> {
        self.0.map(|backend| std::ptr::from_ref(backend).addr())
    }

    /// Whether a fault that the host knows of has yet to be reported.
    #[inline]
    pub(crate) fn has_fault(&self) -> bool {
        self.0.is_some_and(Backend::has_fault)
    }
}

/// The device that new tensors go to: the CPU, until [`set_default`](Device::set_default) says otherwise.
impl Default for Device {
    #[inline]
    fn default() -> Device {
        if HAS_DEFAULT.load(Relaxed) { *DEFAULT.read().unwrap_or_else(PoisonError::into_inner) } else { Device::CPU }
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Device) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.address().hash(hasher);
    }
}

/// Opens `cpu`, `cuda`, `cuda:N`, `wgpu` or `wgpu:N`.
impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Device> {
        let (kind, index) = name.split_once(':').unwrap_or((name, "0"));
        match (kind, index.parse()) {
            ("cpu", Ok(0)) => Ok(Device::CPU),
            ("cuda", Ok(index)) => Device::cuda(index),
            ("wgpu", Ok(index)) => Device::wgpu(index),
            _ => Err(Error::Invalid(format!("{name:?} is no device; use cpu, cuda, cuda:N, wgpu or wgpu:N"))),
        }
    }
}

/// The name that `parse` takes.
impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.0.map_or("cpu", Backend::name))
    }
}

/// The name, with the hardware and the libraries that are in use.
impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self}")?;
        self.0.map_or(Ok(()), |backend| write!(formatter, " ({})", backend.description()))
    }
}
