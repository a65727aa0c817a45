//! A progress bar.

use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

const WIDTH: usize = 30;
const REDRAW: Duration = Duration::from_millis(40);

/// A bar on standard error, drawn only if that is a terminal. It erases itself when dropped.
pub struct Progress {
    label: String,
    total: usize,
    done: usize,
    /// With none, nothing is drawn.
    next_draw: Option<Instant>,
}

impl Progress {
    /// A bar of `total` steps.
    pub fn new(label: impl Into<String>, total: usize) -> Progress {
        Progress { label: label.into(), total, done: 0, next_draw: stderr().is_terminal().then(Instant::now) }
    }

    /// Counts one step, and shows its loss.
    pub fn step(&mut self, loss: impl Into<f64>) {
        self.done += 1;
        if self.next_draw.is_some_and(|next| Instant::now() >= next) {
            self.next_draw = Some(Instant::now() + REDRAW);
            let Progress { label, total, done, .. } = &*self;
            let bar = "=".repeat(WIDTH * done / total.max(done));
            draw(&format!("{label} [{bar:WIDTH$}] {done}/{total}  loss {:.4}", loss.into()));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.next_draw.is_some() {
            draw("");
        }
    }
}

/// Replaces the terminal's last line. A terminal that has gone away is no reason to stop training.
fn draw(line: &str) {
    stderr().write_all(format!("\r{line}\x1b[K").as_bytes()).ok();
}
