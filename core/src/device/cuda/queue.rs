//! The stream, and the graphs of captured steps.
//!
//! During a capture, commands are held back. At its end they are compared with those of earlier steps, word for word
//! and addresses included, and a list that has been seen before runs as one graph. So a graph does exactly what its step
//! asked for this time, and can never be stale. The numbers that change from step to step, such as a learning rate,
//! travel apart from the commands, in one upload.

use super::Outcome;
use super::blas::{Blas, Gemm};
use super::driver::{self, Explain};
use super::staging::Staging;
use cudarc::driver::result::stream::{self, StreamKind};
use cudarc::driver::sys::{self, CUstreamCaptureMode};
use std::collections::VecDeque;
use std::ptr::null_mut;

/// The room for the numbers and small uploads of one step.
const PAYLOAD: usize = 1 << 20;
pub(super) const LARGEST_ATTACHMENT: usize = PAYLOAD / 4;
/// How many lists of commands are remembered.
const STEPS_KEPT: usize = 64;

#[derive(PartialEq)]
pub(super) enum Command {
    /// `words` is as large as the kernel's one parameter.
    Kernel {
        function: sys::CUfunction,
        blocks: u32,
        threads: u32,
        words: Vec<u64>,
    },
    Gemm(Gemm),
}

struct Step {
    commands: Vec<Command>,
    /// It is made when the commands come a second time. By then cuBLAS has loaded what they need.
    graph: Option<sys::CUgraphExec>,
}

pub(super) struct Queue {
    pub stream: sys::CUstream,
    staging: Staging,
    blas: Option<Blas>,
    /// How many captures are open, on any thread.
    pub captures: usize,
    held: Vec<Command>,
    payload: Vec<u8>,
    payload_address: u64,
    /// The latest first.
    steps: VecDeque<Step>,
    pub replays: u64,
    /// Why commands that were held back did not run. Nobody knows which tensors they left unwritten, so this is for good.
    broken: Option<String>,
}

// SAFETY: the handles belong to a context and not to a thread, and the device's lock lets one thread use them at a time.
unsafe impl Send for Queue {}

impl Queue {
    pub fn new() -> Outcome<Queue> {
        let stream = stream::create(StreamKind::NonBlocking).during("to make a stream")?;
        Ok(Queue {
            stream,
            staging: Staging::new()?,
            blas: Blas::open(stream),
            captures: 0,
            held: Vec::new(),
            payload: Vec::new(),
            payload_address: driver::allocate(PAYLOAD).during("to allocate")?,
            steps: VecDeque::new(),
            replays: 0,
            broken: None,
        })
    }

    pub fn has_blas(&self) -> bool {
        self.blas.is_some()
    }

    /// Makes room for all that the next command will attach.
    pub fn reserve(&mut self) -> Outcome {
        if self.payload.len() + 2 * LARGEST_ATTACHMENT > PAYLOAD { self.flush() } else { Ok(()) }
    }

    /// The address at which the next command will find these bytes.
    pub fn attach(&mut self, bytes: &[u8]) -> u64 {
        let start = self.payload.len();
        self.payload.extend_from_slice(bytes);
        self.payload.resize(self.payload.len().next_multiple_of(8), 0);
        assert!(self.payload.len() <= PAYLOAD, "room was reserved");
        self.payload_address + start as u64
    }

    pub fn submit(&mut self, command: Command) -> Outcome {
        if self.captures > 0 {
            self.held.push(command);
            return Ok(());
        }
        self.send_payload()?;
        self.issue(&command)
    }

    fn send_payload(&mut self) -> Outcome {
        let sent = self.staging.upload(self.stream, self.payload_address, &self.payload);
        self.payload.clear();
        sent
    }

    fn issue(&self, command: &Command) -> Outcome {
        match *command {
            Command::Gemm(ref gemm) => {
                self.blas.as_ref().expect("a product goes to cuBLAS only if it is there").run(gemm)
            }
            Command::Kernel { function, blocks, threads, ref words } => {
                let (mut parameters, stream) = ([words.as_ptr().cast_mut().cast()], self.stream);
                // SAFETY: the driver copies the kernel's one parameter, whose size `Launch` has checked, and writes
                // nothing to it. The addresses in it are of device memory that stays allocated until the stream is idle.
                unsafe {
                    sys::cuLaunchKernel(
                        function,
                        blocks,
                        1,
                        1,
                        threads,
                        1,
                        1,
                        0,
                        stream,
                        parameters.as_mut_ptr(),
                        null_mut(),
                    )
                }
                .during("to launch a kernel")
            }
        }
    }

    /// Gives the stream all that is held back.
    pub fn flush(&mut self) -> Outcome {
        if self.held.is_empty() {
            return Ok(());
        }
        let commands = std::mem::take(&mut self.held);
        let outcome = self.send_payload().and_then(|()| self.run(commands));
        self.broken = self.broken.take().or_else(|| outcome.clone().err());
        outcome
    }

    fn run(&mut self, commands: Vec<Command>) -> Outcome {
        let seen = self.steps.iter().position(|step| step.commands == commands).and_then(|at| self.steps.remove(at));
        // A graph only saves time, so a step runs without one if the driver will not make or launch it.
        let graph = seen.and_then(|step| step.graph.or_else(|| self.instantiate(&commands).ok()));
        // SAFETY: the graph is of these very commands, so it touches what issuing them would.
        if graph.is_some_and(|graph| unsafe { sys::cuGraphLaunch(graph, self.stream) }.result().is_ok()) {
            self.replays += 1;
        } else {
            commands.iter().try_for_each(|command| self.issue(command))?;
        }
        self.steps.push_front(Step { commands, graph });
        self.forget_steps_past(STEPS_KEPT)
    }

    fn instantiate(&self, commands: &[Command]) -> Outcome<sys::CUgraphExec> {
        let (mut graph, mut executable) = (null_mut(), null_mut());
        // SAFETY: the lock keeps other work off the stream while it captures, and the capture ends whatever fails. The
        // graph is destroyed once, after its executable copy is made.
        unsafe {
            let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
            sys::cuStreamBeginCapture_v2(self.stream, mode).during("to begin a capture")?;
            let issued = commands.iter().try_for_each(|command| self.issue(command));
            sys::cuStreamEndCapture(self.stream, &raw mut graph).during("to end a capture")?;
            let made = issued.and_then(|()| {
                sys::cuGraphInstantiateWithFlags(&raw mut executable, graph, 0).during("to make a graph")
            });
            sys::cuGraphDestroy(graph).during("to free a graph").and(made)?;
        }
        Ok(executable)
    }

    fn forget_steps_past(&mut self, count: usize) -> Outcome {
        for graph in self.steps.split_off(count.min(self.steps.len())).into_iter().filter_map(|step| step.graph) {
            self.wait()?;
            // SAFETY: the graph is not running, and its one handle has left the list.
            unsafe { sys::cuGraphExecDestroy(graph) }.during("to free a graph")?;
        }
        Ok(())
    }

    /// Waits for the stream, and drops every graph, as memory that they name is about to be freed.
    pub fn forget_graphs(&mut self) -> Outcome {
        self.wait()?;
        self.forget_steps_past(0)
    }

    pub fn upload(&mut self, address: u64, bytes: &[u8]) -> Outcome {
        self.flush()?;
        self.staging.upload(self.stream, address, bytes)
    }

    /// Nothing is held back, and `address` holds as many bytes.
    pub fn download(&self, address: u64, bytes: &mut [u8]) -> Outcome {
        if bytes.is_empty() {
            return Ok(());
        }
        // SAFETY: the slice has room for the copy, and stays borrowed until the stream has finished it.
        let copied = unsafe { sys::cuMemcpyDtoHAsync_v2(bytes.as_mut_ptr().cast(), address, bytes.len(), self.stream) };
        self.wait().and(copied.during("to download"))
    }

    /// Nothing is held back, and `address` holds as many bytes.
    pub fn zero(&self, address: u64, bytes: usize) -> Outcome {
        // SAFETY: this writes device memory alone, and the driver checks the range.
        unsafe { sys::cuMemsetD8Async(address, 0, bytes, self.stream) }.during("to clear memory")
    }

    pub fn wait(&self) -> Outcome {
        // SAFETY: the stream is never destroyed.
        unsafe { sys::cuStreamSynchronize(self.stream) }.during("while running earlier work")?;
        self.broken
            .as_ref()
            .map_or(Ok(()), |cause| Err(format!("a captured step failed, so no tensor can be trusted: {cause}")))
    }
}
