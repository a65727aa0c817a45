//! Random masks, checkpoints, and runs that are killed.

use crate::launch::{Job, as_rank, be_killed, scratch};
use crate::training::{data, values};
use shapegrad::data::Loader;
use shapegrad::nn::{BatchNorm, Dropout};
use shapegrad::prelude::*;
use shapegrad::{Error, io};

#[test]
fn ranks_have_masks_of_their_own() {
    as_rank(|cluster, _| {
        let (mut rng, ones) = (Rng::new(0), Tensor::<shape![4000]>::ones());
        let mut layer = Dropout::new(0.5, &mut Rng::new(cluster.rank() as u64));
        cluster.broadcast(&mut layer)?;
        for mut mask in [layer.forward(&ones), ones.dropout(0.5, &mut rng)] {
            cluster.average_grads(&Param::new(ones.clone()), &mut mask, 1)?;
            // Two independent masks differ in half their places, give or take 32.
            let differing = mask.to_vec().into_iter().filter(|&mean| mean == 1.0).count();
            assert!((1850..2150).contains(&differing), "{differing}");
        }
        Ok(())
    });
    Job::new(2, "").succeeds();
}

#[derive(Module)]
struct Noisy {
    hidden: Linear<4, 8>,
    norm: BatchNorm<8>,
    dropout: Dropout,
    /// Only rank 1 draws from it.
    branch: Dropout,
    output: Linear<8, 3>,
}

#[test]
fn a_killed_job_ends_and_resumes_to_the_unbroken_result() {
    let path = scratch("restart.safetensors");
    let result_of = |case: &str, rank: usize| scratch(&format!("{case}-{rank}.txt"));
    as_rank(|cluster, case| {
        let (data, mut rng) = (data()?, Rng::new(0));
        let mut loader = Loader::new(&data, 7).shuffled(&mut rng);
        // Models start apart, random streams included.
        let (mut model, mut adam) = (Noisy::init(&mut Rng::new(cluster.rank() as u64)), Adam::new(0.01));
        cluster.broadcast(&mut model)?;
        if case == "resumed" {
            io::load_checkpoint(&path, &mut model, &mut [&mut adam, &mut loader, &mut rng])?;
            assert_eq!(adam.steps(), 4);
        }
        while loader.epoch() < 3 {
            while let Some(((x, y), count)) = cluster.next_share(&mut loader) {
                let h = model.dropout.forward(&model.norm.forward(&model.hidden.forward(&x.dropout(0.1, &mut rng))));
                let h = if cluster.rank() == 1 { model.branch.forward(&h) } else { h };
                model.output.forward(&h).cross_entropy(&y).backward();
                let mut grads = model.take_grads();
                if case == "killed" && cluster.rank() == 1 && adam.steps() == 6 {
                    be_killed();
                }
                cluster.average_grads(&model, &mut grads, count)?;
                adam.step(&mut model, &grads);
                if case == "killed" && adam.steps() % 4 == 0 {
                    cluster.on_rank_0(|| io::save_checkpoint(&path, &model, &[&adam, &loader, &rng]))?;
                }
            }
        }
        std::fs::write(result_of(case, cluster.rank()), format!("{:?}", values(&model))).unwrap();
        Ok(())
    });
    let results = |case| {
        Job::new(2, case).succeeds();
        [0, 1].map(|rank| std::fs::read_to_string(result_of(case, rank)).unwrap())
    };
    std::fs::remove_file(&path).ok();
    Job::new(2, "killed").fails(128 + 9, "rank 1");
    let (resumed, unbroken) = (results("resumed"), results("unbroken"));
    assert_eq!(resumed, unbroken);
    assert!(unbroken[0] == unbroken[1] && !unbroken[0].contains("NaN"), "{unbroken:?}");
}

#[test]
fn a_failed_save_is_an_error_on_every_rank_and_the_job_can_go_on() {
    let (good, bad) = (scratch("saved.safetensors"), scratch("no-such-folder").join("run.safetensors"));
    as_rank(|cluster, _| {
        let mut model = Linear::<2, 2>::init(&mut Rng::new(cluster.rank() as u64));
        let Err(Error::Cluster { cause, .. }) = cluster.on_rank_0(|| io::save_checkpoint(&bad, &model, &[])) else {
            panic!()
        };
        assert!(cause.starts_with(&format!("on rank 0: {}: No such file", bad.display())), "{cause}");

        cluster.on_rank_0(|| io::save_checkpoint(&good, &model, &[]))?;
        io::load_checkpoint(&good, &mut model, &mut [])?;
        assert_eq!(values(&model), values(&Linear::<2, 2>::init(&mut Rng::new(0))));
        Ok(())
    });
    std::fs::remove_file(&good).ok();
    Job::new(3, "").succeeds();
}
