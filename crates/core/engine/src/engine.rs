//! The agent's side: one operation in, one reply out.

mod round;

use crate::memory::UnderWay;
use crate::reading::Reader;
use crate::running::{run_calls, run_reader};
use crate::{
    Begun, Client, ClientTools, Conversation, Dispatch, Error, Handover, Memory, Result, Tools,
    deciders,
};
use permit_kernel::{
    Arguments, Event, Facts, Next, Operation, PaneId, PaneStatus, Permit, Query, Reply,
};
use serde_json::Value;
use std::collections::BTreeSet;
use std::future::pending;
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
    reader: Option<Reader>,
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
    Done(Dispatch),
    Waiting { pane: PaneId, is_new: bool },
}

impl Engine {
    pub fn new(memory: Memory, tools: Arc<dyn Tools>) -> Self {
        Self {
            memory,
            tools,
            reader: None,
            under_way: TaskTracker::new(),
            consulting: Arc::default(),
        }
    }

    /// For evaluations. Its answers are as untrusted as any reader's; where it has none, ours reads.
    pub fn with_reader(
        self,
        reader: impl Fn(&Query) -> Option<Value> + Send + Sync + 'static,
    ) -> Self {
        Self { reader: Some(Arc::new(reader)), ..self }
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// For an agent that the user types to. Those words then pass its gate, and no other's.
    pub fn within(&self, conversation: &Conversation) -> Self {
        Self { memory: self.memory.within(conversation), ..self.clone() }
    }

    /// For one request of an agent that runs its tools itself. They are then the only tools.
    pub fn for_client(&self, tools: impl Into<ClientTools>) -> Client {
        Client(Self { memory: self.memory.for_client(tools.into()), ..self.clone() })
    }

    /// One tool call as the agent wrote it, from start to reply.
    pub async fn perform(&self, tool: &str, arguments: Arguments) -> Result<Reply> {
        reply_in(self.dispatch(tool, arguments).await?)
    }

    /// Goes as far as it can without the person, so that a surface can ask them its own way.
    pub async fn begin(&self, tool: &str, arguments: Arguments) -> Result<Progress> {
        match self.start(tool, arguments).await? {
            Begun::Done(dispatch) => reply_in(dispatch).map(Progress::Done),
            Begun::Asking(ticket) => Ok(Progress::Asking(ticket)),
        }
    }

    /// Waits for a decision from any process, then runs the call or replies `pending`. Dropping it
    /// before the decision runs nothing. A call that has started goes on, and is recorded.
    pub async fn finish(&self, ticket: Ticket) -> Result<Reply> {
        self.finish_before(ticket, pending()).await
    }

    /// Like [`Engine::finish`], but the wait for a decision also ends when `over` does.
    pub async fn finish_before(
        &self,
        ticket: Ticket,
        over: impl Future<Output = ()> + Send,
    ) -> Result<Reply> {
        reply_in(self.wait(ticket, over).await?)
    }

    /// Never returns. It lets panes expire and reports interrupted calls while no agent is active.
    pub async fn run_maintenance(&self) {
        loop {
            blocking(|| self.memory.upkeep()).unwrap_or_else(|error| crate::report(&error));
            sleep(UPKEEP).await;
        }
    }

    /// Waits until every call that has started is recorded. Call it before the process ends.
    pub async fn drain(&self) {
        self.under_way.close();
        self.under_way.wait().await;
    }

    pub(crate) async fn dispatch(&self, tool: &str, arguments: Arguments) -> Result<Dispatch> {
        match self.start(tool, arguments).await? {
            Begun::Done(dispatch) => Ok(dispatch),
            Begun::Asking(ticket) => self.wait(ticket, pending()).await,
        }
    }

    pub(crate) async fn start(&self, tool: &str, arguments: Arguments) -> Result<Begun> {
        self.memory.follow_settings()?;
        let wait = self.memory.config().gate.wait;
        let deadline = Instant::now() + wait;
        let operation = match Operation::parse(tool, arguments) {
            Ok(operation) => operation,
            Err(reply) => return Ok(Begun::Done(Dispatch::Reply(reply))),
        };
        if let Some(Next::Reply(reply)) = self.memory.try_reading(&operation)? {
            return Ok(Begun::Done(Dispatch::Reply(reply)));
        }
        let (pane, is_new) = match self.advance(Event::Agent(operation)).await? {
            Stage::Done(dispatch) => return Ok(Begun::Done(dispatch)),
            Stage::Waiting { pane, is_new } => (pane, is_new),
        };
        let status = Arc::new(self.memory.pane(pane)?.ok_or(Error::Interrupted)?);
        let ticket = Ticket { status, wait, deadline };
        if self.consult(&ticket, is_new).await? && deciders::is_open(&self.memory, pane)? {
            return Ok(Begun::Asking(ticket));
        }
        self.wait(ticket, pending()).await.map(Begun::Done)
    }

    pub(crate) async fn wait(
        &self,
        ticket: Ticket,
        over: impl Future<Output = ()>,
    ) -> Result<Dispatch> {
        let mut pane = ticket.status.pane.id;
        let mut end = std::pin::pin!(async {
            tokio::select! {
                () = over => {}
                () = sleep_until(ticket.deadline) => {}
            }
        });
        let mut over = Instant::now() >= ticket.deadline;
        loop {
            if over || !deciders::is_open(&self.memory, pane)? {
                match self.advance(Event::Collect { pane, over }).await? {
                    Stage::Done(dispatch) => return Ok(dispatch),
                    // It may have taken the place of one that went stale.
                    Stage::Waiting { pane: awaited, .. } => pane = awaited,
                }
            }
            over = over || tokio::time::timeout(POLL, &mut end).await.is_ok();
        }
    }

    /// Commits one step, and performs its effect.
    async fn advance(&self, event: Event) -> Result<Stage> {
        self.memory.follow_settings()?;
        let hands_over = self.memory.has_client();
        let stepped = blocking(|| {
            self.memory.write(|stepper| {
                let last_pane = stepper.view().state().counters.panes;
                let forgotten = match event {
                    Event::Agent(Operation::Forget { id }) => Some(id),
                    _ => None,
                };
                let next = stepper.step(event)?;
                if let Some(id) = forgotten {
                    stepper.forget_copies(id, |id| Event::Agent(Operation::Forget { id }))?;
                }
                let lock = match &next {
                    Next::Run(permit) if hands_over => stepper.hand_over(permit).map(|()| None)?,
                    Next::Run(_) | Next::Read(_) => Some(self.memory.get_under_way()?),
                    _ => None,
                };
                Ok((next, last_pane, lock))
            })
        });
        // Whether a write fits can depend on what a handle holds, so the user must see it fail too.
        let (next, last_pane, lock) = stepped.inspect_err(|error| {
            let message = "An operation of the agent failed, and the agent was told so.".into();
            let _ = blocking(|| self.memory.notify(message, Some(error.to_string())));
        })?;
        Ok(Stage::Done(match next {
            Next::Wait(pane) => return Ok(Stage::Waiting { pane, is_new: pane.0 > last_pane }),
            Next::Reply(reply) => Dispatch::Reply(reply),
            Next::Run(Permit { job, calls }) if hands_over => {
                blocking(|| self.memory.sync_checkpoint())?;
                Dispatch::Calls(Handover { handle: job.handle, calls })
            }
            work => Dispatch::Reply(self.work(work, lock).await?),
        }))
    }

    /// In a task of its own, so that its result is recorded even if the agent stops waiting.
    async fn work(&self, work: Next, lock: Option<UnderWay>) -> Result<Reply> {
        let (memory, tools, reader) =
            (self.memory.clone(), self.tools.clone(), self.reader.clone());
        let task = self.under_way.spawn(async move {
            let _lock = lock;
            match work {
                Next::Run(permit) => run_calls(&memory, &*tools, permit).await,
                Next::Read(reading) => run_reader(&memory, reader, reading).await,
                _ => Err(Error::Interrupted),
            }
        });
        task.await.unwrap_or(Err(Error::Interrupted))
    }

    /// Puts the pane to the rules and commands, and says whether they have all had their turn.
    /// A slow command goes on after the agent is told `pending`.
    async fn consult(&self, ticket: &Ticket, is_new: bool) -> Result<bool> {
        let pane = ticket.status.pane.id;
        let chain = self.memory.config().settings().deciders;
        if self.memory.read(|view| view.policy().settings.deciders != chain)? {
            let message = format!(
                "Another copy of permit.toml names other deciders, so only you can decide pane \
                 {pane}. Give every server the same file."
            );
            return blocking(|| if is_new { self.memory.notify(message, None) } else { Ok(()) })
                .map(|()| true);
        }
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

/// Only a client's engine hands calls over.
fn reply_in(dispatch: Dispatch) -> Result<Reply> {
    match dispatch {
        Dispatch::Reply(reply) => Ok(reply),
        Dispatch::Calls(_) => Err(Error::Interrupted),
    }
}

/// A commit may wait for another process, and must not hold up other tasks meanwhile.
pub(crate) fn blocking<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}
