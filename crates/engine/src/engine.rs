//! The agent's side: one operation in, one reply out.

use crate::memory::UnderWay;
use crate::running::{run_calls, run_reader};
use crate::{Error, Memory, Result, Tools, deciders};
use permit_kernel::{Arguments, Event, Facts, Next, Operation, PaneId, PaneStatus, Reply};
use std::collections::BTreeSet;
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::task::TaskTracker;

/// How often a waiting operation looks for a decision from another process.
const POLL: Duration = Duration::from_millis(20);
const UPKEEP: Duration = Duration::from_secs(5);

/// Clones share their work. It needs a tokio runtime.
#[derive(Clone)]
pub struct Engine {
    memory: Memory,
    tools: Arc<dyn Tools>,
    under_way: TaskTracker,
    /// The panes that this process is putting to its rules and commands.
    consulting: Arc<Mutex<BTreeSet<PaneId>>>,
}

#[derive(Debug)]
pub enum Progress {
    Done(Reply),
    /// It is the person's turn.
    Asking(Ticket),
}

/// An operation that waits on a pane.
#[derive(Debug, Clone)]
pub struct Ticket {
    status: Arc<PaneStatus>,
    wait: Duration,
    deadline: Instant,
}

impl Ticket {
    pub fn status(&self) -> &PaneStatus {
        &self.status
    }

    /// With a fresh `gate.wait` from now.
    pub fn renewed(self) -> Self {
        Self { deadline: Instant::now() + self.wait, ..self }
    }
}

enum Stage {
    Replied(Reply),
    Waiting { pane: PaneId, is_new: bool },
}

impl Engine {
    pub fn new(memory: Memory, tools: Arc<dyn Tools>) -> Self {
        Self { memory, tools, under_way: TaskTracker::new(), consulting: Arc::default() }
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// One tool call as the agent wrote it, from start to reply.
    pub async fn perform(&self, tool: &str, arguments: Arguments) -> Result<Reply> {
        match self.begin(tool, arguments).await? {
            Progress::Done(reply) => Ok(reply),
            Progress::Asking(ticket) => self.finish(ticket).await,
        }
    }

    /// Goes as far as it can without the person, so that a surface can ask them its own way.
    pub async fn begin(&self, tool: &str, arguments: Arguments) -> Result<Progress> {
        let wait = self.memory.config().gate.wait;
        let deadline = Instant::now() + wait;
        let operation = match Operation::parse(tool, arguments) {
            Ok(operation) => operation,
            Err(reply) => return Ok(Progress::Done(reply)),
        };
        if let Some(Next::Reply(reply)) = self.memory.try_reading(&operation)? {
            return Ok(Progress::Done(reply));
        }
        let (pane, is_new) = match self.advance(Event::Agent(operation)).await? {
            Stage::Replied(reply) => return Ok(Progress::Done(reply)),
            Stage::Waiting { pane, is_new } => (pane, is_new),
        };
        let status = Arc::new(self.memory.pane(pane)?.ok_or(Error::Interrupted)?);
        let ticket = Ticket { status, wait, deadline };
        if self.consult(&ticket, is_new).await? && deciders::is_open(&self.memory, pane)? {
            return Ok(Progress::Asking(ticket));
        }
        self.finish(ticket).await.map(Progress::Done)
    }

    /// Waits for a decision from any process, then runs the call or replies `pending`. Dropping it
    /// before the decision runs nothing. A call that has started goes on, and is recorded.
    pub async fn finish(&self, ticket: Ticket) -> Result<Reply> {
        self.finish_before(ticket, std::future::pending()).await
    }

    /// Like [`Engine::finish`], but the wait for a decision also ends when `over` does.
    pub async fn finish_before(
        &self,
        ticket: Ticket,
        over: impl Future<Output = ()> + Send,
    ) -> Result<Reply> {
        let pane = ticket.status.pane.id;
        let mut end = std::pin::pin!(async {
            tokio::select! {
                () = over => {}
                () = sleep_until(ticket.deadline) => {}
            }
        });
        let mut over = false;
        loop {
            if (over || !deciders::is_open(&self.memory, pane)?)
                && let Stage::Replied(reply) = self.advance(Event::Collect { pane, over }).await?
            {
                return Ok(reply);
            }
            over = over || tokio::time::timeout(POLL, &mut end).await.is_ok();
        }
    }

    /// Never returns. It lets panes expire and reports interrupted calls while no agent is active.
    pub async fn keep_house(&self) {
        let mut reported = None;
        loop {
            let trouble = blocking(|| self.memory.upkeep()).err().map(|error| error.to_string());
            if let Some(cause) = trouble.as_ref().filter(|_| trouble != reported) {
                let _ = writeln!(std::io::stderr(), "error: {}", permit_display::line(cause));
            }
            reported = trouble;
            sleep(UPKEEP).await;
        }
    }

    /// Waits until every call that has started is recorded. Call it before the process ends.
    pub async fn drain(&self) {
        self.under_way.close();
        self.under_way.wait().await;
    }

    /// Commits one step, and performs its effect.
    async fn advance(&self, event: Event) -> Result<Stage> {
        let (next, last_pane, lock) = blocking(|| {
            self.memory.write(|stepper| {
                let last_pane = stepper.view().state().counters.panes;
                let next = stepper.step(event)?;
                let starts_work = matches!(next, Next::Run(_) | Next::Read(_));
                let lock = starts_work.then(|| self.memory.get_under_way()).transpose()?;
                Ok((next, last_pane, lock))
            })
        })?;
        match next {
            Next::Reply(reply) => Ok(Stage::Replied(reply)),
            Next::Wait(pane) => Ok(Stage::Waiting { pane, is_new: pane.0 > last_pane }),
            work => self.work(work, lock).await.map(Stage::Replied),
        }
    }

    /// In a task of its own, so that its result is recorded even if the agent stops waiting.
    async fn work(&self, work: Next, lock: Option<UnderWay>) -> Result<Reply> {
        let (memory, tools) = (self.memory.clone(), self.tools.clone());
        let task = self.under_way.spawn(async move {
            let _lock = lock;
            match work {
                Next::Run(permit) => run_calls(&memory, &*tools, permit).await,
                Next::Read(reading) => run_reader(&memory, reading).await,
                _ => Err(Error::Interrupted),
            }
        });
        task.await.unwrap_or(Err(Error::Interrupted))
    }

    /// Puts the pane to the rules and commands, and says whether they have all had their turn.
    /// A slow command goes on after the agent is told `pending`.
    async fn consult(&self, ticket: &Ticket, is_new: bool) -> Result<bool> {
        let pane = ticket.status.pane.id;
        // A repeated operation gets no second turn, unless a crash left its pane to nobody.
        let has_turn = is_new || !self.memory.config().gate.asks_the_person();
        if !has_turn || !self.consulting().insert(pane) {
            return Ok(!self.consulting().contains(&pane));
        }
        let (engine, status) = (self.clone(), ticket.status.clone());
        let mut chain = tokio::spawn(async move {
            let consulted = deciders::consult(&engine.memory, &status).await;
            engine.consulting().remove(&pane);
            consulted
        });
        loop {
            if let Ok(ended) = tokio::time::timeout(POLL, &mut chain).await {
                return ended.unwrap_or(Err(Error::Interrupted)).map(|()| true);
            }
            if Instant::now() >= ticket.deadline || !deciders::is_open(&self.memory, pane)? {
                return Ok(false);
            }
        }
    }

    fn consulting(&self) -> std::sync::MutexGuard<'_, BTreeSet<PaneId>> {
        self.consulting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A commit may wait for another process, and must not hold up other tasks meanwhile.
pub(crate) fn blocking<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}
