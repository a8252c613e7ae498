//! Runs one JavaScript program in a process of its own.
//!
//! The interpreter is C, and some of its built-in loops cannot be interrupted. In a child process,
//! its crash or hang costs one program. The child is this executable again, and can only exchange
//! lines of JSON with its parent.

mod child;
mod interpreter;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::OnceLock;
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

const ARGUMENT: &str = "--be-the-sandbox";
const CPU_SECONDS: u64 = 3;
const MEMORY_BYTES: usize = 128 << 20;
const STACK_BYTES: usize = 1 << 20;
/// A result, or the arguments of one call.
const MESSAGE_BYTES: u64 = 2 << 20;
/// For a child that neither computes nor speaks.
const SILENCE: Duration = Duration::from_secs(60);

static EXECUTABLE: OnceLock<PathBuf> = OnceLock::new();

/// Call this first in `main`, with its arguments. In a process that was started as a sandbox it never
/// returns.
pub fn serve_if_asked(arguments: &[std::ffi::OsString]) {
    if arguments.get(1).is_some_and(|argument| argument == ARGUMENT) {
        child::serve();
    }
}

/// Names the executable that sandboxes are started from: one that calls [`serve_if_asked`], such as
/// `permit`. The first one named stays. With none, no program that a model wrote is run.
pub fn use_executable(path: PathBuf) {
    EXECUTABLE.get_or_init(|| path);
}

pub(super) fn is_available() -> bool {
    EXECUTABLE.get().is_some()
}

/// JavaScript to run, with its globals.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Program {
    /// The body of a function.
    pub source: String,
    /// The global functions that the parent answers.
    pub functions: Vec<String>,
    pub constants: Map<String, Value>,
}

/// Where a program has stopped.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum ProgramState {
    /// It waits for [`Sandbox::resume`].
    Called { function: String, arguments: Vec<Value> },
    /// `null` if it returned nothing.
    Returned(Value),
    /// It threw, or was stopped.
    Failed(String),
}

/// The process in which one program runs. Dropping it kills the process.
pub struct Sandbox {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Sandbox {
    pub fn start() -> std::io::Result<Self> {
        let mut child = Command::new(EXECUTABLE.get().ok_or(std::io::ErrorKind::NotFound)?)
            .arg(ARGUMENT)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or(std::io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, input, output: BufReader::new(output) })
    }

    pub fn process_id(&self) -> Option<u32> {
        self.child.id()
    }

    /// One sandbox runs one program.
    pub async fn run(&mut self, program: &Program) -> ProgramState {
        self.exchange(program).await
    }

    /// Answers a call. An error is thrown in the program.
    pub async fn resume(&mut self, result: Result<Value, String>) -> ProgramState {
        self.exchange(&result).await
    }

    /// Unlike a drop, it also waits for the process to be gone.
    pub async fn stop(mut self) {
        let _ = self.child.kill().await;
    }

    async fn exchange(&mut self, message: &impl Serialize) -> ProgramState {
        let exchange = async {
            match self.send_and_receive(message).await {
                Ok(state) => state,
                Err(_) => ProgramState::Failed(self.exit_cause().await),
            }
        };
        let state = tokio::time::timeout(SILENCE, exchange).await;
        state.unwrap_or_else(|_| ProgramState::Failed("the program took too long".into()))
    }

    async fn send_and_receive(
        &mut self,
        message: &impl Serialize,
    ) -> std::io::Result<ProgramState> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.input.write_all(&line).await?;
        line.clear();
        // The child keeps to the limit, but is not trusted to.
        (&mut self.output).take(2 * MESSAGE_BYTES).read_until(b'\n', &mut line).await?;
        let unreadable = |error| ProgramState::Failed(format!("the value cannot be read: {error}"));
        match line.last() {
            Some(b'\n') => Ok(serde_json::from_slice(&line).unwrap_or_else(unreadable)),
            _ => Err(std::io::ErrorKind::UnexpectedEof.into()),
        }
    }

    async fn exit_cause(&mut self) -> String {
        use rustix::process::Signal;
        let out_of_time = [Signal::KILL, Signal::XCPU].map(|signal| Some(signal.as_raw()));
        match self.child.wait().await {
            Ok(status) if out_of_time.contains(&status.signal()) => {
                format!("the program took too long: the limit is {CPU_SECONDS} s")
            }
            Ok(status) => format!("the sandbox broke down ({status})"),
            Err(error) => format!("the sandbox broke down ({error})"),
        }
    }
}
