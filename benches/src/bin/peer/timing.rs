//! The timing loop, which is the same for every library.

use crate::setup::Setup;
use crate::workload::Workload;
use shapegrad::prelude::*;
use std::collections::HashMap;
use std::hint::black_box;
use std::time::Instant;

/// How many steps a model trains for before it starts afresh, so that all libraries are timed on like values.
const EPISODE: usize = 200;

/// A workload after its first three steps, which show whether it is right and warm it up.
struct Started {
    workload: Workload,
    losses: [f64; 3],
    probe: Vec<f64>,
}

impl Started {
    fn new(setup: &Setup, mut workload: Workload) -> Started {
        if setup.captures {
            let (device, mut step) = (setup.device, workload.step);
            workload.step = Box::new(move |probe| device.capture(|| step(probe)));
        }
        let (step, mut probe) = (&mut workload.step, Vec::new());
        let losses = [step(Some(&mut probe)).read(), step(None).read(), step(None).read()];
        if !workload.is_slow {
            time(&setup.device, &mut workload, 1);
        }
        Started { workload, losses, probe }
    }
}

/// The seconds that this many steps take, up to the end of their work on the device.
fn time(device: &Device, workload: &mut Workload, count: usize) -> f64 {
    let clock = Instant::now();
    for _ in 0..count {
        black_box((workload.step)(black_box(None)));
    }
    device.synchronize().expect("the steps are sound");
    clock.elapsed().as_secs_f64()
}

/// The minor page faults of all threads so far. Only Linux tells.
fn page_faults() -> Option<u64> {
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(7)?.parse().ok()
}

/// Times workloads, and keeps the slow ones between rounds.
#[derive(Default)]
pub struct Timer {
    kept: HashMap<String, Started>,
}

impl Timer {
    /// Times a workload for this long, and returns the answer as JSON.
    pub fn round(&mut self, setup: &Setup, name: &str, seconds: f64) -> Result<String, &'static str> {
        let (device, earlier_replays) = (setup.device, setup.device.usage().graph_replays);
        // On a GPU a block is longer, so that the wait at its end is a small part of it.
        let block_seconds = if device == Device::CPU { 1e-3 } else { 1e-2 };
        let (mut samples, mut spent, mut block, mut steps, mut faults) = (Vec::new(), 0.0, 1, 0, Some(0));
        loop {
            let mut started = match self.kept.remove(name) {
                Some(kept) => kept,
                None => Started::new(setup, crate::workload(setup, name)?),
            };
            let Workload { trains, is_slow, .. } = started.workload;
            let (least_samples, mut is_done) = (if is_slow { 1 } else { 3 }, false);
            let (episode_end, earlier_faults) = (steps + EPISODE, page_faults());
            while !is_done && (is_slow || !trains || steps + block <= episode_end) {
                let elapsed = time(&device, &mut started.workload, block);
                samples.push(elapsed / block as f64);
                (spent, steps) = (spent + elapsed, steps + block);
                block = ((block as f64 * block_seconds / elapsed) as usize).clamp(1, 100);
                is_done = spent >= seconds && samples.len() >= least_samples;
            }
            faults = faults.zip(earlier_faults).and_then(|(sum, earlier)| Some(sum + page_faults()? - earlier));
            if is_done {
                samples.sort_by(f64::total_cmp);
                let (ns, Started { losses, probe, .. }) = (samples[samples.len() / 2] * 1e9, &started);
                let faults = faults.map_or("null".into(), |sum| (sum as f64 / steps as f64).to_string());
                let replays = device.usage().graph_replays - earlier_replays;
                let measured = format!(r#""ns":{ns},"losses":{losses:?},"probe":{probe:?},"faults":{faults}"#);
                if is_slow {
                    self.kept.insert(name.to_owned(), started);
                }
                return Ok(format!(r#"{{{measured},"replays":{replays},"device":{:?}}}"#, format!("{device:?}")));
            }
        }
    }
}
