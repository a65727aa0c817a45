//! What the Rust peers share: the data formula, the timing loop and the line protocol of ../../README.md.

use std::hint::black_box;
use std::time::Instant;

pub const ELEMENTS: usize = 1 << 20;
pub const ODE_STEPS: usize = 1000;
pub const ODE_DT: f64 = 0.05;
pub const ODE_START: [f64; 4] = [0.97, 0.02, 0.01, 0.0];

/// Element `index` of stream `stream`, in [-1, 1).
pub fn uniform(stream: u32, index: usize) -> f64 {
    let mut h = (stream << 24) + index as u32;
    for _ in 0..3 {
        h = (h ^ (h >> 15)).wrapping_mul(747_796_405).wrapping_add(1);
    }
    f64::from(h >> 8) / f64::from(1 << 23) - 1.0
}

pub fn fill(stream: u32, len: usize, scale: f64, offset: f64) -> Vec<f32> {
    (0..len).map(|i| (offset + scale * uniform(stream, i)) as f32).collect()
}

pub fn input(len: usize) -> Vec<f32> {
    fill(1, len, 1.0, 0.0)
}

pub fn target(len: usize) -> Vec<f32> {
    fill(2, len, 1.0, 0.0)
}

pub fn labels(len: usize) -> Vec<u32> {
    (0..len).map(|i| (5.0 * (uniform(2, i) + 1.0)) as u32).collect()
}

pub fn elementwise_input() -> Vec<f32> {
    fill(1, ELEMENTS, 2.0, 0.0)
}

pub fn ode_rates() -> [f64; 4] {
    let base = [0.9, 0.4, 0.2, 0.05];
    std::array::from_fn(|i| base[i] * (1.0 + 0.1 * uniform(10, i)))
}

/// Hands out parameters from streams 10, 11 and so on.
#[derive(Default)]
pub struct Init {
    taken: u32,
}

impl Init {
    fn take(&mut self, len: usize, scale: f64, offset: f64) -> Vec<f32> {
        self.taken += 1;
        fill(9 + self.taken, len, scale, offset)
    }

    /// Weight `[out, fan_in]` and bias `[out]`.
    pub fn layer(&mut self, out: usize, fan_in: usize) -> (Vec<f32>, Vec<f32>) {
        let scale = 1.0 / (fan_in as f64).sqrt();
        (self.take(out * fan_in, scale, 0.0), self.take(out, scale, 0.0))
    }

    /// Gain and bias of a layer norm.
    pub fn norm(&mut self, width: usize) -> (Vec<f32>, Vec<f32>) {
        (self.take(width, 0.1, 1.0), self.take(width, 0.1, 0.0))
    }
}

/// `[len, len]`: 0 on and below the diagonal, -1e9 above it.
pub fn causal_mask(len: usize) -> Vec<f32> {
    (0..len * len).map(|i| if i % len > i / len { -1e9 } else { 0.0 }).collect()
}

pub fn norm(values: &[f32]) -> f64 {
    values.iter().map(|&v| f64::from(v).powi(2)).sum::<f64>().sqrt()
}

/// The probe of a single array: its norm, its first element and its last.
pub fn summary(values: &[f32]) -> Vec<f64> {
    vec![norm(values), values[0].into(), values[values.len() - 1].into()]
}

/// Runs one step and returns its loss. Fills the probe when it gets one.
pub type Step = Box<dyn FnMut(Option<&mut Vec<f64>>) -> f64>;

/// How many steps a model trains for before it starts afresh, so that all libraries are timed on like values.
const EPISODE: usize = 200;

fn round(name: &str, seconds: f64, make: fn(&str) -> Result<Step, String>) -> Result<String, String> {
    let trains = ["tiny_mlp", "mlp", "cnn", "transformer"].contains(&name);
    let (mut samples, mut spent) = (Vec::new(), 0.0);
    loop {
        let mut step = make(name)?;
        let mut probe = Vec::new();
        let (first, second) = (step(Some(&mut probe)), step(None));
        let clock = Instant::now();
        let losses = [first, second, step(None)];
        let block = ((1e-3 / clock.elapsed().as_secs_f64()) as usize).clamp(1, 100);
        let mut done = 0;
        while !trains || done + block <= EPISODE {
            let clock = Instant::now();
            for _ in 0..block {
                black_box(step(black_box(None)));
            }
            let elapsed = clock.elapsed().as_secs_f64();
            samples.push(elapsed / block as f64);
            spent += elapsed;
            done += block;
            if spent >= seconds && samples.len() >= 3 {
                samples.sort_by(f64::total_cmp);
                let ns = samples[samples.len() / 2] * 1e9;
                return Ok(format!(r#"{{"ns":{ns},"losses":{losses:?},"probe":{probe:?}}}"#));
            }
        }
    }
}

/// The `WORKLOAD SECONDS` lines of standard input.
pub fn requests() -> impl Iterator<Item = (String, f64)> {
    std::io::stdin().lines().map(|line| {
        let line = line.expect("standard input is text");
        let (name, seconds) = line.split_once(' ').expect("a line is WORKLOAD SECONDS");
        (name.to_owned(), seconds.trim().parse().expect("SECONDS is a number"))
    })
}

/// Answers each request with a line of JSON. `make` builds a workload's fresh state, or says why it skips it.
pub fn serve(make: fn(&str) -> Result<Step, String>) {
    let answer = move || {
        for (name, seconds) in requests() {
            match round(&name, seconds, make) {
                Ok(json) => println!("{json}"),
                Err(why) => println!(r#"{{"skip":{why:?}}}"#),
            }
        }
    };
    // Some peers walk and drop a graph by recursion, and scalar_ode is 17,000 nodes.
    let worker = std::thread::Builder::new().stack_size(1 << 30).spawn(answer);
    if worker.expect("the worker thread starts").join().is_err() {
        std::process::exit(1);
    }
}

/// The options that ask for another size, as one text.
pub fn size_options() -> String {
    std::env::args().skip(1).collect::<Vec<_>>().join(" ")
}

/// Declines any size but the usual one.
pub fn require_usual_size() -> Result<(), String> {
    if size_options().is_empty() { Ok(()) } else { Err("written for the usual size alone".into()) }
}

/// The thread count the harness asks for.
pub fn threads() -> usize {
    std::env::var("PEERS_THREADS").ok().and_then(|n| n.parse().ok()).unwrap_or(1)
}
