//! `permit_memory._native`. Structured values cross as JSON, and all work is done without the
//! interpreter's lock.

use permit_memory as core;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::json;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;
use tokio::runtime::Runtime;
use tokio_util::task::AbortOnDropHandle;

pyo3::import_exception!(permit_memory.errors, PermitError);

/// How often a wait looks for Ctrl-C, and for a cancelled task.
const SIGNALS: Duration = Duration::from_millis(100);

fn raised(error: core::Error) -> PyErr {
    PermitError::new_err((error.to_string(), error.hint().to_owned(), error.for_agent()))
}

fn parsed<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// Threads and open databases do not survive a fork, so a child is refused before it can hang or do harm.
fn runtime() -> PyResult<&'static Runtime> {
    static RUNTIME: OnceLock<(u32, std::io::Result<Runtime>)> = OnceLock::new();
    match RUNTIME.get_or_init(|| (std::process::id(), Runtime::new())) {
        (process, _) if *process != std::process::id() => Err(PermitError::new_err((
            "this process was forked from one that had opened a memory",
            "Open it after the fork only, or start processes with the method `spawn`.",
            "That cannot be done.",
        ))),
        (_, runtime) => runtime.as_ref().map_err(|error| PyOSError::new_err(error.to_string())),
    }
}

fn unlocked<T: Send>(py: Python<'_>, work: impl FnOnce() -> core::Result<T> + Send) -> PyResult<T> {
    runtime()?;
    py.detach(work).map_err(raised)
}

/// `is_over` is a function that says whether the caller has stopped waiting.
fn awaited(
    is_over: &Bound<'_, PyAny>,
    work: impl Future<Output = core::Result<core::Step>> + Send,
) -> PyResult<Step> {
    let py = is_over.py();
    let runtime = runtime()?;
    let mut work = Box::pin(work);
    loop {
        match py
            .detach(|| runtime.block_on(async { tokio::time::timeout(SIGNALS, &mut work).await }))
        {
            Ok(step) => return Ok(Step(Mutex::new(Some(step.map_err(raised)?)))),
            Err(_) if is_over.call0()?.is_truthy()? => return Err(out_of_turn()),
            Err(_) => py.check_signals()?,
        }
    }
}

#[pyclass(frozen)]
struct Memory {
    core: core::Memory,
    _following: AbortOnDropHandle<()>,
}

#[pymethods]
impl Memory {
    #[new]
    fn new(
        py: Python<'_>,
        home: Option<PathBuf>,
        user: Option<&str>,
        program: Option<PathBuf>,
    ) -> PyResult<Self> {
        program.into_iter().for_each(core::use_sandbox);
        let core = unlocked(py, || core::Memory::open(home.as_deref(), user))?;
        let follower = core.clone();
        let following = runtime()?.spawn(async move { follower.follow_community().await });
        Ok(Self { core, _following: AbortOnDropHandle::new(following) })
    }

    fn add(&self, py: Python<'_>, text: &str) -> PyResult<String> {
        unlocked(py, || self.core.add(text))
    }

    fn hear(&self, py: Python<'_>, text: &str) -> PyResult<String> {
        unlocked(py, || self.core.hear(text))
    }

    fn paste(&self, py: Python<'_>, text: String) -> PyResult<String> {
        unlocked(py, || self.core.paste(text))
    }

    fn recall(&self, py: Python<'_>, query: &str, limit: usize) -> PyResult<String> {
        unlocked(py, || Ok(json!(self.core.recall(query, limit)?).to_string()))
    }

    fn forget(&self, py: Python<'_>, id: &str) -> PyResult<()> {
        unlocked(py, || self.core.forget(id))
    }

    fn previews(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        unlocked(py, || self.core.previews())
    }

    fn gate(&self, py: Python<'_>, tools: &str) -> PyResult<Gate> {
        let tools: Vec<core::Tool> = parsed(tools)?;
        unlocked(py, || core::Gate::new(&self.core, tools)).map(Gate)
    }
}

#[pyclass(frozen)]
struct Gate(core::Gate);

#[pymethods]
impl Gate {
    fn catalog(&self, py: Python<'_>) -> PyResult<String> {
        unlocked(py, || Ok(json!(self.0.catalog()?).to_string()))
    }

    fn begin(&self, tool: &str, arguments: &str, is_over: &Bound<'_, PyAny>) -> PyResult<Step> {
        awaited(is_over, self.0.begin(tool, arguments.into()))
    }
}

/// It is empty once it has been taken further.
#[pyclass(frozen)]
struct Step(Mutex<Option<core::Step>>);

impl Step {
    fn held(&self) -> std::sync::MutexGuard<'_, Option<core::Step>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A task may be cancelled just as its call passes. The owner is then told at once that it has no outcome.
impl Drop for Step {
    fn drop(&mut self) {
        if let (Some(core::Step::Run(permitted)), Ok(_)) = (self.held().take(), runtime()) {
            let _left_to_upkeep = permitted.deliver(Vec::new());
        }
    }
}

fn out_of_turn() -> PyErr {
    PyValueError::new_err("the call is not at that step")
}

#[pymethods]
impl Step {
    /// Its kind, and what goes with that.
    fn describe(&self) -> PyResult<(&'static str, String)> {
        Ok(match self.held().as_ref().ok_or_else(out_of_turn)? {
            core::Step::Reply(reply) => ("reply", reply.to_string()),
            core::Step::Ask(asking) => ("ask", json!([asking.pane(), asking.drawn()]).to_string()),
            core::Step::Run(permitted) => ("run", json!(permitted.calls()).to_string()),
        })
    }

    fn answer(
        &self,
        verdict: Option<&str>,
        decider: &str,
        is_over: &Bound<'_, PyAny>,
    ) -> PyResult<Step> {
        let Some(core::Step::Ask(asking)) = self.held().take() else { return Err(out_of_turn()) };
        if let Some(verdict) = verdict {
            let verdict = parsed(&json!(verdict).to_string())?;
            unlocked(is_over.py(), || asking.decide(verdict, decider))?;
        }
        awaited(is_over, asking.wait())
    }

    fn deliver(&self, py: Python<'_>, results: Vec<String>) -> PyResult<String> {
        let Some(core::Step::Run(permitted)) = self.held().take() else {
            return Err(out_of_turn());
        };
        unlocked(py, || Ok(permitted.deliver_results(&results)?.to_string()))
    }
}

#[pyfunction]
fn main(py: Python<'_>, program: PathBuf, words: Vec<OsString>) -> u8 {
    py.detach(|| permit_cli::main(program, words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Gate, Memory, Step, main};
}
