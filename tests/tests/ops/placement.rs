//! Naming devices, and random tensors that are made beside another.

use shapegrad::prelude::*;
use shapegrad::{bf16, f16};

#[test]
fn a_device_is_named_as_it_is_parsed() {
    assert_eq!("cpu".parse::<Device>().unwrap().to_string(), "cpu");
    for name in ["", "gpu", "cpu:1", "cuda:", "cuda:-1", "CUDA", "wgpu:", "metal"] {
        assert_eq!(
            name.parse::<Device>().unwrap_err().to_string(),
            format!("{name:?} is no device; use cpu, cuda, cuda:N, wgpu or wgpu:N")
        );
    }
    assert!("cuda:4096".parse::<Device>().unwrap_err().to_string().starts_with("cuda:4096: "));
    assert!("wgpu:4096".parse::<Device>().unwrap_err().to_string().starts_with("wgpu:4096: "));
}

#[test]
fn noise_has_its_distribution_and_follows_its_seed() {
    let like = Tensor::<shape![20_000], f64>::zeros();
    let rng = &mut Rng::new(0);
    let (uniform, normal) = (like.rand_like(rng), like.randn_like(rng));
    // Each bound is four standard errors.
    assert!((uniform.mean().item() - 0.5).abs() < 0.0082 && (uniform.var(0.0).item() - 1.0 / 12.0).abs() < 0.0022);
    assert!(normal.mean().item().abs() < 0.029 && (normal.var(0.0).item() - 1.0).abs() < 0.04);
    assert!((normal.powi(4).mean().item() - 3.0).abs() < 0.28);
    assert!(uniform == like.rand_like(&mut Rng::new(0)) && uniform != like.rand_like(rng));
}

#[test]
fn a_half_float_never_rounds_up_to_one() {
    let (like, rng) = (Tensor::<shape![20_000]>::zeros(), &mut Rng::new(0));
    assert_eq!(like.cast::<bf16>().rand_like(rng).max().item().to_f32(), 1.0 - 1.0 / 256.0);
    assert_eq!(like.cast::<f16>().rand_like(rng).max().item().to_f32(), 1.0 - 1.0 / 2048.0);
}
