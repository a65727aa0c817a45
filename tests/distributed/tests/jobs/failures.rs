//! Whatever goes wrong on one rank ends the job, and says why.

use crate::launch::{Job, as_rank, be_killed, case};
use crate::training::{Batch, data};
use shapegrad::data::Loader;
use shapegrad::prelude::*;
use shapegrad::{Error, Result, distributed};

#[test]
fn a_rank_that_stops_ends_the_job() {
    as_rank(|cluster, case| match (cluster.rank(), case) {
        (0, "early error") => loop {
            std::thread::park();
        },
        (0, "late error" | "late panic" | "late kill") => Ok(()),
        (0, _) => cluster.mean(1.0, 1).map(drop),
        (_, "error" | "early error" | "late error") => Err(Error::Invalid("no data".into())),
        (_, "panic" | "late panic") => panic!("a bug"),
        (_, "late kill") => be_killed(),
        (_, "exit") => std::process::exit(0),
        (_, "other call") => cluster.on_rank_0(|| Result::<()>::Ok(())),
        _ => Ok(()),
    });
    for (case, status, message) in [
        ("error", 1, "error on rank 1: no data"),
        ("early error", 1, "error on rank 1: no data"),
        ("late error", 1, "error on rank 1: no data"),
        ("panic", 101, "a bug"),
        ("late panic", 101, "a bug"),
        ("late kill", 128 + 9, "rank 1"),
        ("exit", 1, "rank 1"),
        ("return", 1, "rank 0 calls `mean`, but rank 1 has ended"),
        ("other call", 1, "rank 0 calls `mean`, but rank 1 calls `on_rank_0`"),
    ] {
        Job::new(2, case).fails(status, message);
    }
}

#[test]
fn ignoring_an_error_does_not_hang() {
    as_rank(|cluster, _| {
        let nested = cluster.on_rank_0(|| cluster.mean(1.0, 1).map(drop));
        assert!(nested.is_err() && cluster.mean(1.0, 1).is_err());
        Ok(())
    });
    Job::new(2, "").fails(1, "an earlier call to the cluster failed");
}

#[test]
fn models_that_differ_are_refused() {
    type Weight<E> = Param<(Batch,), E>;
    fn weights<E: Float>(sizes: &[usize]) -> Result<Vec<Weight<E>>> {
        sizes.iter().map(|&size| Tensor::zeros_with(Batch(size)).map(Param::new)).collect()
    }
    as_rank(|cluster, case| {
        let is_odd = cluster.rank() == 2;
        let mut model = weights::<f32>(match case {
            "shape" if is_odd => &[2, 3],
            "longer" if is_odd => &[2, 2, 1],
            _ => &[2, 2],
        })?;
        if case == "tied" && is_odd {
            model[1] = model[0].tied();
        }
        let outcome = match case {
            "type" if is_odd => cluster.broadcast(&mut weights::<f64>(&[2, 2])?),
            "frozen later" => {
                cluster.broadcast(&mut model)?;
                model.freeze_where(|name| is_odd && name == "1");
                cluster.average_grads(&model, &mut model.take_grads(), 1)
            }
            _ => cluster.broadcast(&mut model),
        };
        Err(outcome.unwrap_err())
    });
    let second = "the parameter `1`, [2] of f32 on cpu";
    for (case, first, odd) in [
        ("shape", second, "the parameter `1`, [3] of f32 on cpu"),
        ("longer", "nothing more", "the parameter `2`, [1] of f32 on cpu"),
        ("tied", second, "the parameter `1`, [2] of f32 on cpu, tied to `0`"),
        ("type", "the parameter `0`, [2] of f32 on cpu", "the parameter `0`, [2] of f64 on cpu"),
        ("frozen later", second, "the frozen parameter `1`, [2] of f32 on cpu"),
    ] {
        Job::new(3, case).fails(1, &format!("the ranks' models differ: rank 0 has {first}, where rank 2 has {odd}\n"));
    }
}

#[test]
fn loaders_that_differ_are_refused() {
    as_rank(|cluster, case| {
        let differs = |what| usize::from(case == what) * cluster.rank();
        let data = data()?.subset(differs("data")..19)?;
        let mut loader = Loader::new(&data, 4 + differs("size")).shuffled(&mut Rng::new(differs("seed") as u64));
        loader.by_ref().take(differs("place")).for_each(drop);
        let (_, count) = cluster.next_share(&mut loader).unwrap();
        cluster.mean(1.0, count).map(drop)
    });
    for case in ["data", "size", "seed", "place"] {
        Job::new(2, case).fails(1, "rank 1 has taken shares of other batches than rank 0");
    }
}

#[test]
fn a_job_that_starts_after_the_threads_is_refused() {
    if case().is_some() {
        let square = Tensor::<shape![256, 256]>::ones();
        drop(square.matmul(&square));
    }
    as_rank(|_, _| Ok(()));
    Job::new(2, "").fails(1, "call `distributed::run` before any tensor op");
}

#[test]
fn one_rank_gets_its_error_back_and_cannot_start_again() {
    if case().is_some() {
        let failure = || distributed::run(|_| Result::<()>::Err(Error::Invalid("no data".into()))).unwrap_err();
        panic!("{}, then {}", failure(), failure());
    }
    Job::new(1, "").fails(101, "no data, then MPI has been started before");
}
