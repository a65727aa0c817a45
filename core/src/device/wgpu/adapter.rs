//! Finding an adapter, and what it can do.

use super::source::Dialect;
use crate::device::gpu::Outcome;
use crate::device::gpu::cache::mebibytes;
use wgpu::{Backends, DeviceType, Features, InstanceFlags, Limits};

/// The storage buffers that our own kernels bind, which WebGPU promises too.
const LEAST_BINDINGS: u32 = 8;
/// More would help only a formula of very many arguments.
const MOST_BINDINGS: u32 = 16;
/// A shader counts bytes in 32 bits.
const LARGEST_BUFFER: u64 = 1 << 31;
/// `u64` is how a shader reaches the bits of an `f64`.
const F64: Features = Features::SHADER_F64.union(Features::SHADER_INT64);
const LOWERED: &str = "SHAPEGRAD_WGPU_LIMITS";

pub(super) struct Abilities {
    pub has_f64: bool,
    /// The bytes of one array.
    pub largest_buffer: usize,
    /// The arrays of one kernel.
    pub most_arrays: usize,
    /// The workgroups of one dispatch.
    pub most_groups: usize,
    pub dialect: Dialect,
}

pub(super) struct Connection {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub abilities: Abilities,
    pub description: String,
}

/// Asks for less than the adapter has. wgpu then refuses anything more, as a lesser adapter would.
fn lower(settings: &str, features: &mut Features, limits: &mut Limits) -> Outcome {
    for setting in settings.split(',').filter(|setting| !setting.is_empty()) {
        let cap = |limit: &mut u32, most: u32| *limit = most.min(*limit);
        match setting.split_once('=').map(|(name, value)| (name, value.parse::<u32>())) {
            None if setting == "no-f64" => *features = Features::empty(),
            Some(("bindings", Ok(most))) => cap(&mut limits.max_storage_buffers_per_shader_stage, most),
            Some(("workgroups", Ok(most @ 1..))) => cap(&mut limits.max_compute_workgroups_per_dimension, most),
            Some(("threads", Ok(most))) => cap(&mut limits.max_compute_invocations_per_workgroup, most),
            Some(("buffer-mib", Ok(most @ 1..))) => {
                limits.max_buffer_size = limits.max_buffer_size.min(u64::from(most) << 20);
                limits.max_storage_buffer_binding_size =
                    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
            }
            _ => {
                return Err(format!(
                    "{LOWERED} has {setting:?}; it takes no-f64, bindings=N, buffer-mib=N, threads=N and workgroups=N"
                ));
            }
        }
    }
    Ok(())
}

impl Abilities {
    fn of(features: Features, limits: &Limits, is_llvmpipe: bool) -> Outcome<Abilities> {
        let (has_f64, bindings) = (features.contains(F64), limits.max_storage_buffers_per_shader_stage);
        if bindings < LEAST_BINDINGS {
            return Err(format!("the adapter binds {bindings} storage buffers, and {LEAST_BINDINGS} are needed"));
        }
        // A matrix product stages eight numbers for each thread.
        let by_memory = limits.max_compute_workgroup_storage_size / if has_f64 { 64 } else { 32 };
        let threads =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x).min(by_memory);
        let side = [16, 8].into_iter().find(|side| side * side <= threads as usize);
        let side = side.ok_or_else(|| format!("the adapter's workgroups have {threads} threads, and 64 are needed"))?;
        Ok(Abilities {
            has_f64,
            largest_buffer: (limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(LARGEST_BUFFER)
                & !3) as usize,
            // One binding is the record of faults.
            most_arrays: bindings.min(MOST_BINDINGS) as usize - 1,
            most_groups: limits.max_compute_workgroups_per_dimension as usize,
            dialect: Dialect { side, watches_loops: is_llvmpipe },
        })
    }
}

fn adapters() -> Vec<wgpu::Adapter> {
    let (backends, flags) = (Backends::METAL | Backends::VULKAN | Backends::DX12, InstanceFlags::empty());
    if !wgpu::Instance::enabled_backend_features().intersects(backends) {
        return Vec::new();
    }
    let wanted = wgpu::InstanceDescriptor { backends, flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    let mut adapters = pollster::block_on(wgpu::Instance::new(wanted.with_env()).enumerate_adapters(backends));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    // Ranks take adapters by number. None should get a second view of one GPU, or software where there is hardware.
    let kind =
        |adapter: &wgpu::Adapter| (adapter.get_info().backend, adapter.get_info().device_type == DeviceType::Cpu);
    let best = adapters.first().map(kind);
    adapters.retain(|adapter| Some(kind(adapter)) == best);
    adapters
}

impl Connection {
    pub fn open(index: usize) -> Outcome<Connection> {
        let adapters = adapters();
        let adapter = adapters.get(index).ok_or_else(|| match adapters.len() {
            0 => "there is no such device: wgpu finds no adapter for Metal, Vulkan or DirectX 12".to_owned(),
            count => format!("there is no such device: wgpu finds {count}"),
        })?;
        let (info, mut limits) = (adapter.get_info(), adapter.limits());
        let mut features = if adapter.features().contains(F64) { F64 } else { Features::empty() };
        lower(&std::env::var_os(LOWERED).unwrap_or_default().to_string_lossy(), &mut features, &mut limits)?;
        let abilities = Abilities::of(features, &limits, info.name.starts_with("llvmpipe"))?;
        let wanted =
            wgpu::DeviceDescriptor { required_features: features, required_limits: limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))
            .map_err(|error| format!("{} failed to open: {error}", info.name))?;
        let (with, largest) = (if abilities.has_f64 { "with" } else { "without" }, mebibytes(abilities.largest_buffer));
        let software = if info.device_type == DeviceType::Cpu { " in software" } else { "" };
        let description =
            format!("{}, {:?}{software}, {with} f64, tensors of up to {largest}", info.name, info.backend);
        Ok(Connection { device, queue, abilities, description })
    }
}

/// Runs calls of wgpu, and returns their first error, which would otherwise end the device.
pub(super) fn guarded<R>(device: &wgpu::Device, calls: impl FnOnce() -> R) -> Outcome<R> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = calls();
    let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    errors.first().map_or(Ok(result), |error| Err(error.to_string()))
}
