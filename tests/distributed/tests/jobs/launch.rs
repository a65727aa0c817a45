//! Starting a test as the ranks of a job.

use shapegrad::Result;
use shapegrad::distributed::{self, Cluster};
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

const CASE: &str = "SHAPEGRAD_JOB_CASE";
/// What a rank prints once `distributed::run` has returned.
const DONE: &str = "<rank done>";

/// The case of the job, if this process is one of its ranks.
pub fn case() -> Option<String> {
    std::env::var(CASE).ok()
}

/// In a rank of a job, runs `body` with the job's case, and exits. In the test itself it does nothing.
pub fn as_rank(body: impl FnOnce(&Cluster, &str) -> Result<()>) {
    let Some(case) = case() else { return };
    distributed::run(|cluster| body(cluster, &case)).unwrap();
    println!("{DONE}");
    std::process::exit(0);
}

/// Ends this process as the system does one that takes too much memory.
pub fn be_killed() -> ! {
    Command::new("sh").args(["-c", "kill -KILL $PPID"]).status().unwrap();
    unreachable!("the process was killed")
}

/// A path for a test's file, which the test and its ranks share.
pub fn scratch(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("distributed-{name}"))
}

pub struct Job {
    ranks: usize,
    command: Command,
}

impl Job {
    /// A job of the running test. With one rank there is no `mpirun`.
    pub fn new(ranks: usize, case: &str) -> Job {
        Job::bound_to("none", ranks, case)
    }

    pub fn bound_to(binding: &str, ranks: usize, case: &str) -> Job {
        let program = std::env::current_exe().unwrap();
        let mut command = Command::new(if ranks == 1 { program.as_os_str() } else { "mpirun".as_ref() });
        if ranks > 1 {
            // A job that hangs ends with a status of its own, which no test accepts.
            command.args(["--timeout", "300", "--oversubscribe", "--bind-to", binding, "-n", &ranks.to_string()]);
            command.arg(program);
        }
        command.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]);
        command.env(CASE, case).env_remove("SHAPEGRAD_THREADS");
        Job { ranks, command }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Job {
        self.command.env(name, value);
        self
    }

    /// All that the job printed.
    #[track_caller]
    fn output(mut self, status: i32) -> String {
        let output = self.command.output().expect("Open MPI is installed");
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(status), "{:?}\n{text}", self.command);
        text
    }

    #[track_caller]
    pub fn succeeds(self) {
        let (ranks, text) = (self.ranks, self.output(0));
        assert_eq!(text.matches(DONE).count(), ranks, "{text}");
    }

    #[track_caller]
    pub fn fails(self, status: i32, message: &str) {
        let text = self.output(status);
        assert!(text.contains(message) && !text.contains(DONE), "expected {message:?} in\n{text}");
    }
}
