//! CUDA's tensors, on the stand-ins for the driver and for NCCL, whose folder is in `CUDA_STAND_IN`.

use crate::gradients::{average_every_float_type, share_buffers};
use crate::launch::{Job, as_rank};
use crate::training::{Labels, Net, data, loss, train_both_ways};
use shapegrad::Result;
use shapegrad::prelude::*;
use std::path::PathBuf;

/// A job on a host with 4 GPUs, with these of the stand-in's folders on its library path.
fn job(ranks: usize, case: &str, folders: &[&str]) -> Job {
    let root = PathBuf::from(std::env::var_os("CUDA_STAND_IN").expect("CUDA_STAND_IN names the stand-in's folder"));
    let path = std::env::join_paths(folders.iter().map(|folder| root.join(folder))).unwrap();
    Job::new(ranks, case).env("LD_LIBRARY_PATH", path).env("CUDA_STAND_IN_DEVICES", "4")
}

#[test]
fn each_rank_trains_on_a_gpu_of_its_own() {
    as_rank(|cluster, _| {
        let device = cluster.device("cuda")?;
        assert_eq!(device.to_string(), format!("cuda:{}", cluster.rank()));
        device.set_default();
        if cluster.size() == 2 {
            average_every_float_type(cluster)?;
            share_buffers(cluster)?;
        }
        train_both_ways(cluster, cluster.size() == 2)?;

        let (mut net, (x, y)) = (Net::new(0), data()?.all().clone());
        let downloads = device.usage().downloads;
        cluster.broadcast(&mut net)?;
        cluster.average_grads(&net, &mut loss::value_and_grad(&net, &x, &y).1, 1)?;
        assert_eq!(device.usage().downloads, downloads, "values do not pass through the host");
        Ok(())
    });
    job(1, "", &[""]).succeeds();
    job(2, "", &["", "nccl"]).env("SHAPEGRAD_CUDA_NO_CACHE", "1").succeeds();
    job(4, "", &["", "nccl"]).succeeds();
}

#[test]
fn a_wrong_setup_is_named() {
    as_rank(|cluster, case| {
        let name = match (case, cluster.rank()) {
            ("one GPU", _) => "cuda:0",
            ("mixed", 1) => "cpu",
            _ => "cuda",
        };
        cluster.device(name)?.set_default();
        let mut model = (Net::new(0), Net::new(0));
        if case == "two GPUs" {
            model.1.to_device(&Device::cuda(3)?)?;
        }
        cluster.broadcast(&mut model)
    });
    job(2, "", &[""]).fails(1, "needs NCCL, but the system cannot load libnccl.so");
    job(2, "one GPU", &["", "nccl"]).fails(1, "each needs a GPU of its own: ncclInvalidUsage");
    job(2, "mixed", &["", "nccl"]).fails(1, "of f32 on cuda, where rank 1 has the frozen parameter");
    job(2, "two GPUs", &["", "nccl"]).fails(1, "a rank can use one GPU");
}

#[test]
fn a_late_fault_on_one_gpu_ends_the_job_before_a_save() {
    as_rank(|cluster, _| {
        cluster.device("cuda")?.set_default();
        let (net, (x, _)) = (Net::new(0), data()?.all().clone());
        let y = Labels::from_vec(vec![7 * cluster.rank() as u32; 19])?;
        cluster.average_grads(&net, &mut loss::value_and_grad(&net, &x, &y).1, 19)?;
        cluster.on_rank_0(|| -> Result<()> { panic!("spoilt weights were saved") })
    });
    job(2, "", &["", "nccl"]).fails(1, "error on rank 1: cuda:1: cross_entropy");
}
