//! Learns to read handwritten digits, with shapes checked and the backward pass derived at compile time.
//!
//! The model, its loss and the data are in `src/digits.rs`.

use shapegrad::optim::Schedule;
use shapegrad::prelude::*;
use shapegrad_examples::digits::{BATCH, EPOCHS, LEARNING_RATE, Mlp, NOISE, load, logits, loss};
use shapegrad_examples::plot::{Plot, confusion_matrix};
use shapegrad_examples::{Options, Progress, run, save};

fn main() -> std::process::ExitCode {
    run(|| {
        let mut rng =
            Rng::new(Options::read("digits [--seed N] [--device cpu|cuda|wgpu]")?.use_device()?.get("--seed", 0)?);
        let (train, test) = load()?;
        let (test_x, test_y) = test.all();

        let mut model = Mlp::init(&mut rng);
        println!("{}\n", model.summary());
        let steps = EPOCHS * train.batches(BATCH).len();
        let mut adam = Adam::new(LEARNING_RATE).schedule(Schedule::cosine(steps as u64, 0.0));
        let (mut progress, mut train_curve, mut test_curve) = (Progress::new("training", steps), vec![], vec![]);
        for epoch in 1..=EPOCHS {
            for (x, y) in train.batches(BATCH).shuffled(&mut rng) {
                let x = &x + x.randn_like(&mut rng) * NOISE;
                let (value, grads) = loss::value_and_grad(&model, &x, &y);
                adam.step(&mut model, &grads);
                progress.step(value.item());
            }
            for (curve, (x, y)) in [(&mut train_curve, train.all()), (&mut test_curve, test.all())] {
                curve.push((epoch as f64, no_grad(|| loss(&model, x, y)).item().into()));
            }
        }
        drop(progress);

        let mut counts = [[0; 10]; 10];
        let guesses = no_grad(|| logits(&model, test_x)).argmax::<1>();
        for (label, guess) in test_y.to_vec().into_iter().zip(guesses.to_vec()) {
            counts[label as usize][guess as usize] += 1;
        }
        let curves = Plot::new("Handwritten digits", "epoch", "cross-entropy").log_y();
        let curves = curves.line("training set", train_curve).line("test set", test_curve);
        println!("loss curve: {}", save("digits_loss.svg", &curves.svg())?.display());
        let matrix = confusion_matrix("Handwritten digits: test set", &counts);
        println!("confusion matrix: {}", save("digits_confusion.svg", &matrix)?.display());
        let correct: usize = (0..10).map(|digit| counts[digit][digit]).sum();
        println!("test accuracy: {:.4}", correct as f64 / test.len() as f64);
        Ok(())
    })
}
