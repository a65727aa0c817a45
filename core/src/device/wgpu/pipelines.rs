//! Compiling each shader when it is first needed.

use super::adapter::guarded;
use super::source::{Dialect, Shader};
use crate::device::gpu::Outcome;
use std::collections::hash_map::{Entry, HashMap};
use wgpu::{BindingType, BufferBindingType};

pub(super) struct Pipeline {
    pub number: usize,
    pub handle: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    signature: Signature,
}

/// What a launch gives a shader. wgpu checks that the shader takes no more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Signature {
    pub parameter_bytes: usize,
    pub reads: usize,
    pub writes: usize,
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    dialect: Dialect,
    compiled: HashMap<Shader, Pipeline>,
}

impl Pipelines {
    pub fn new(device: wgpu::Device, dialect: Dialect) -> Pipelines {
        Pipelines { device, dialect, compiled: HashMap::new() }
    }

    pub fn get(&mut self, shader: Shader, signature: Signature) -> Outcome<&Pipeline> {
        let number = self.compiled.len();
        let pipeline = match self.compiled.entry(shader) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let compiled = guarded(&self.device, || compile(&self.device, shader.text(self.dialect), signature));
                let (handle, layout) =
                    compiled.map_err(|cause| format!("cannot compile {}: {cause}", shader.name()))?;
                place.insert(Pipeline { number, handle, layout, signature })
            }
        };
        assert_eq!(pipeline.signature, signature, "each launch of a shader is alike");
        Ok(pipeline)
    }
}

fn compile(
    device: &wgpu::Device,
    text: String,
    signature: Signature,
) -> (wgpu::ComputePipeline, wgpu::BindGroupLayout) {
    let min_binding_size = wgpu::BufferSize::new(signature.parameter_bytes as u64);
    let parameters = BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size };
    let storage = |read_only| BindingType::Buffer {
        ty: BufferBindingType::Storage { read_only },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let arrays = (0..signature.reads + signature.writes).map(|array| storage(array < signature.reads));
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip([parameters, storage(false)].into_iter().chain(arrays)).map(entry).collect();
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    let layouts = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&layout)], ..Default::default() };

    // Bounds checks stay. A guard against endless loops would keep the compiler from unrolling any series.
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    let source = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(text.into()) };
    // SAFETY: no shader has an endless loop. Each counts an integer towards a bound, and a user's formula adds none.
    let module = unsafe { device.create_shader_module_trusted(source, checks) };
    let handle = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layouts)),
        module: &module,
        entry_point: Some("main"),
        // Kernels write workgroup memory before they read it.
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &[],
            zero_initialize_workgroup_memory: false,
        },
        cache: None,
    });
    (handle, layout)
}
