use shapegrad::io::{self, TensorFile};
use shapegrad::nn::Dropout;
use shapegrad::optim::{AdamRule, AdamW, Optimizer, RmsProp, Schedule, Sgd, Step, Update};
use shapegrad::prelude::*;
use shapegrad::{AnyTensor, bf16};
use shapegrad_files::run::{Model, Run};
use shapegrad_files::{Scratch, assert_refused, bits, sample};
use std::path::Path;

const STEPS: u64 = 8;

/// The second run starts from another seed, so whatever the checkpoint left out shows.
fn assert_resumes<R: Update + Clone, E: Float>(folder: &Path, optimizer: Optimizer<R>) {
    let (path, mut unbroken) = (folder.join("run.safetensors"), Run::<R, E>::new(0, optimizer.clone()));
    unbroken.train(STEPS);
    // Before the first step, at the end of an epoch, and within one.
    for stop in [0, 3, 4] {
        let (mut first, mut second) = (Run::<R, E>::new(0, optimizer.clone()), Run::<R, E>::new(1, optimizer.clone()));
        first.train(stop);
        first.save(&path).unwrap();
        second.train(2);
        second.load(&path).unwrap();
        second.train(STEPS);
        assert_eq!(second.fingerprint(), unbroken.fingerprint(), "stopped at step {stop}");
    }
    assert!(unbroken.total_loss.is_finite());
}

#[derive(Clone)]
struct Adagrad;

impl Update for Adagrad {
    fn state_names(&self) -> &[&'static str] {
        &["sum"]
    }
    fn update(&self, param: &mut AnyTensor, grad: &AnyTensor, state: &mut [AnyTensor], step: Step) {
        state[0] = &state[0] + grad * grad;
        *param = &*param - step.learning_rate * grad / (state[0].sqrt() + 1e-10);
    }
}

fn grouped_adamw() -> AdamW {
    AdamW::new(0.1).group(|name| name.ends_with("bias"), AdamW::new(0.2).weight_decay(0.0))
}

#[test]
fn every_optimiser_resumes_bit_for_bit_with_every_schedule() {
    let folder = Scratch::new("resume");
    for schedule in [
        Schedule::constant(),
        Schedule::warmup(6),
        Schedule::step(2, 0.5),
        Schedule::cosine(6, 0.1).after_warmup(2),
        Schedule::from_fn(|step| 1.0 / (step + 1) as f64),
    ] {
        for sgd in [Sgd::new(0.1), Sgd::new(0.1).momentum(0.9), Sgd::new(0.1).nesterov(0.9).weight_decay(0.1)] {
            assert_resumes::<_, f32>(&folder, sgd.schedule(schedule.clone()));
        }
        for rms_prop in [RmsProp::new(0.01), RmsProp::new(0.01).centered().momentum(0.5)] {
            assert_resumes::<_, f32>(&folder, rms_prop.schedule(schedule.clone()));
        }
        assert_resumes::<_, f32>(&folder, Adam::new(0.1).schedule(schedule.clone()));
        assert_resumes::<_, f32>(&folder, grouped_adamw().schedule(schedule.clone()));
        assert_resumes::<_, f32>(&folder, Optimizer::with_rule(Adagrad, 0.1).schedule(schedule));
    }
}

#[test]
fn other_float_types_resume_bit_for_bit() {
    let folder = Scratch::new("resume-types");
    assert_resumes::<_, f64>(&folder, grouped_adamw());
    assert_resumes::<_, bf16>(&folder, grouped_adamw());
}

#[test]
fn two_optimisers_share_a_checkpoint() {
    let folder = Scratch::new("two");
    let start = |seed| (<(Linear<2, 2>, Linear<2, 2>)>::init(&mut Rng::new(seed)), [Adam::new(0.1), Adam::new(0.3)]);
    let step = |(first, second): &mut (Linear<2, 2>, Linear<2, 2>), adams: &mut [Adam; 2]| {
        second.forward(&first.forward(&Tensor::new([[1.0, 2.0]]))).square().sum().backward();
        for (layer, adam) in [first, second].into_iter().zip(adams) {
            let grads = layer.take_grads();
            adam.step(layer, &grads);
        }
    };
    let ((mut pair, mut adams), (mut resumed, [mut a, mut b])) = (start(0), start(1));
    step(&mut pair, &mut adams);
    let (path, history) = (folder.join("pair"), Tensor::<shape![Dyn]>::from_vec(vec![1.5, 0.5]).unwrap());
    io::save_checkpoint(&path, &pair, &[&adams[0], &adams[1], &history, &u64::MAX]).unwrap();
    assert_refused(io::save_checkpoint(&path, &resumed, &[&adams[0]]), &["stepped other parameters"]);

    let (bytes, mut count) = (std::fs::read(&path).unwrap(), 0_u64);
    let mut losses = Tensor::<shape![Dyn]>::from_vec(vec![]).unwrap();
    TensorFile::from_bytes(&bytes)
        .unwrap()
        .resume(&mut resumed, &mut [&mut count, &mut a, &mut losses, &mut b])
        .unwrap();
    step(&mut pair, &mut adams);
    step(&mut resumed, &mut [a, b]);
    assert_eq!((bits(&resumed), losses, count), (bits(&pair), history, u64::MAX));
}

fn version_1_run(seed: u64) -> Run<AdamRule<true>> {
    Run::new(seed, grouped_adamw().schedule(Schedule::cosine(6, 0.1).after_warmup(2)))
}

/// `version_1_run(0)` after 4 steps. The file is never written again: every later release must read it.
fn version_1() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("checkpoint_v1.safetensors")
}

#[test]
fn a_version_1_file_resumes() {
    let mut run = version_1_run(1);
    run.load(&version_1()).unwrap();
    assert_eq!((run.optimizer.steps(), run.loader.epoch(), run.loader.len()), (4, 1, 2));
    run.train(STEPS);
    // What the run that wrote the file went on to reach. Kernels round differently on other processors.
    let reached =
        [run.total_loss, run.model.first.weight.at([0, 0]).into(), run.average.model().second.weight.at([2, 1]).into()];
    let expected = [6.061621, 0.249212, 0.461579];
    assert!(reached.iter().zip(expected).all(|(a, b): (_, f64)| (a - b).abs() < 1e-4), "{reached:?}");
}

#[test]
fn a_checkpoint_is_also_a_file_of_weights() {
    let (mut run, mut model) = (version_1_run(1), Model::<f32>::init(&mut Rng::new(2)));
    run.load(&version_1()).unwrap();
    model.second.weight = model.first.weight.tied();
    io::load_weights(version_1(), &mut model).unwrap();
    assert_eq!(bits(&model), bits(&run.model));
    assert_refused(run.load(&sample("net.safetensors")), &["not a checkpoint"]);
}

#[test]
fn a_run_that_differs_is_refused_and_left_alone() {
    fn assert_differs<R: Update>(mut run: Run<R>, parts: &[&str]) {
        let before = run.fingerprint();
        assert_refused(run.load(&version_1()), parts);
        assert_eq!(run.fingerprint(), before);
    }
    assert_differs(Run::new(1, Sgd::new(0.1)), &["`optimizer.0/settings`", "beta1 0.9", "momentum 0.0"]);
    assert_differs(Run::new(1, grouped_adamw().eps(1e-6)), &["eps 1e-8", "eps 1e-6"]);
    let schedules = ["has cosine(6, 0.1).after_warmup(2), but this run has constant()"];
    assert_differs(Run::new(1, grouped_adamw()), &schedules);
    let mut run = version_1_run(1);
    run.loader = run.loader.drop_last();
    assert_differs(run, &["has 3 batches of 4 from 11 shuffled examples, but this run has 2 batches"]);
    let mut run = version_1_run(1);
    run.model.first.bias = None;
    assert_differs(run, &["`first.bias`: not in the model"]);

    let Run { mut model, mut optimizer, .. } = version_1_run(1);
    let result = io::load_checkpoint(version_1(), &mut model, &mut [&mut optimizer]);
    assert_refused(result, &["loader.0, optimizer.0, rng.0], but this run has [optimizer.0]"]);
}

#[test]
fn other_types_ties_or_streams_are_refused() {
    let optimizer = || version_1_run(1).optimizer;
    assert_refused(Run::<_, bf16>::new(1, optimizer()).load(&version_1()), &["has f32, but the model has bf16"]);
    assert_refused(Run::<_, f64>::new(1, optimizer()).load(&version_1()), &["has f32, but the model has f64"]);
    let mut untied = version_1_run(1);
    untied.model = Model::init(&mut Rng::new(0));
    assert_refused(untied.load(&version_1()), &["`second.weight`", "do not tie it alike"]);

    let folder = Scratch::new("unlike");
    let (path, mut model) = (folder.join("run"), <(Linear<2, 2>, Dropout)>::init(&mut Rng::new(0)));
    io::save_checkpoint(&path, &model, &[&Tensor::new([0.5_f32]), &0.1_f64]).unwrap();
    let (mut narrow, mut wide) = (Tensor::new([0.0_f32]), Tensor::new([0.0_f64]));
    let result = io::load_checkpoint(&path, &mut (model.0.clone(),), &mut [&mut narrow, &mut 0.0_f64]);
    assert_refused(result, &["`streams/1.stream`: the checkpoint has it, but this run does not"]);
    let result = io::load_checkpoint(&path, &mut model, &mut [&mut wide, &mut 0.0_f64]);
    assert_refused(result, &["`tensor.0/value`: the checkpoint has f32, but this run has f64"]);
    let result = io::load_checkpoint(&path, &mut model, &mut [&mut narrow, &mut 0.0_f32]);
    assert_refused(result, &["has [f64.0, tensor.0], but this run has [f32.0, tensor.0]"]);
}

#[test]
fn a_rate_or_a_schedule_is_changed_as_the_manual_says() {
    let folder = Scratch::new("change");
    let (path, mut run) = (folder.join("run"), version_1_run(1));
    let scaled = |factor: f64| Schedule::from_fn(move |_| factor);
    run.load(&version_1()).unwrap();
    run.optimizer = run.optimizer.schedule(scaled(0.5));
    run.save(&path).unwrap();
    for factor in [0.5, 0.25] {
        let mut run = Run::<_, f32>::new(1, grouped_adamw().schedule(scaled(factor)));
        run.load(&path).unwrap();
        run.optimizer.set_learning_rate(2.0);
        assert_eq!((run.optimizer.steps(), run.optimizer.scheduled_learning_rate()), (4, 2.0 * factor));
        run.save(&path).unwrap();
    }
}

/// The file is `save_file(load_file(path), copy, safe_open(path, "np").metadata())` of version 1's, from Python.
#[test]
fn a_checkpoint_that_python_saved_again_resumes() {
    let copy = version_1().with_file_name("checkpoint_v1_resaved.safetensors");
    assert_ne!(std::fs::read(&copy).unwrap(), std::fs::read(version_1()).unwrap());
    let (mut own, mut resaved) = (version_1_run(1), version_1_run(2));
    own.load(&version_1()).unwrap();
    resaved.load(&copy).unwrap();
    assert_eq!(resaved.fingerprint(), own.fingerprint());
}

#[test]
fn a_newer_version_or_any_damage_is_refused() {
    let (whole, mut run) = (std::fs::read(version_1()).unwrap(), version_1_run(1));
    let before = run.fingerprint();
    let mut resume = |bytes: &[u8]| {
        let Run { model, optimizer, average, rng, loader, total_loss } = &mut run;
        TensorFile::from_bytes(bytes)?.resume(model, &mut [optimizer, average, rng, loader, total_loss])
    };
    let with = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    let mark = br#""resume/version":""#;
    let version = whole.windows(mark.len()).position(|window| window == mark).unwrap() + mark.len();
    assert_refused(resume(&with(version, b'2')), &["has version 2", "reads up to version 1"]);
    assert_refused(resume(&with(whole.len() - 99, !whole[whole.len() - 99])), &["damaged", "checksum"]);
    for name in [&b"resume/version"[..], b"resume/checksum"] {
        let at = whole.windows(name.len()).position(|window| window == name).unwrap();
        assert_refused(TensorFile::from_bytes(&with(at, whole[at] ^ 1)), &["damaged", "checksum"]);
    }
    for at in (0..whole.len()).step_by(5) {
        assert!(
            TensorFile::from_bytes(&with(at, whole[at] ^ 1 << (at % 8))).is_err(),
            "a flip in byte {at} went unseen"
        );
        assert_refused(resume(&whole[..at]), &[if at == 0 { "empty" } else { "cut short" }]);
    }
    assert_eq!(run.fingerprint(), before);
}
