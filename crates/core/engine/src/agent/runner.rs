//! Running permitted calls in this process.

use super::{Agent, Permitted, Step};
use crate::Result;
use crate::conversation::Conversation;
use crate::telemetry::report;
use futures::FutureExt;
use futures::future::BoxFuture;
use permit_kernel::limits::MESSAGE_BYTES;
use permit_kernel::{Arguments, Call, Reply, ToolResult};
use std::collections::BTreeSet;
use std::future::pending;
use std::sync::Arc;
use tracing::Instrument;

/// Whatever runs the tools. Only the kernel can make the [`Call`] that it takes.
pub trait Tools: Send + Sync + 'static {
    /// It must never send a call twice. A failure is a result like any other.
    fn run(&self, call: Call) -> BoxFuture<'_, ToolResult>;

    /// The configured servers that it has started. Only their calls run on acceptance.
    fn servers(&self) -> BTreeSet<String> {
        BTreeSet::new()
    }
}

/// An agent together with what runs its tools, for the surfaces that run them themselves.
#[derive(Clone)]
pub struct Runner {
    agent: Agent,
    tools: Arc<dyn Tools>,
}

impl Runner {
    pub fn new(agent: Agent, tools: Arc<dyn Tools>) -> Self {
        Self { agent: Agent { servers: Arc::new(tools.servers()), ..agent }, tools }
    }

    pub fn agent(&self) -> &Agent {
        &self.agent
    }

    /// As [`Agent::within`].
    pub fn within(&self, conversation: &Conversation) -> Self {
        Self { agent: self.agent.within(conversation), tools: self.tools.clone() }
    }

    /// One call from start to reply. Any pane waits for an answer from elsewhere.
    pub async fn call(&self, tool: &str, arguments: Arguments) -> Result<Reply> {
        self.finish(self.agent.begin(tool, arguments).await?, pending()).await
    }

    /// Takes a call from any step to its reply. A wait for a decision also ends when `until` does.
    pub async fn finish(&self, mut step: Step, until: impl Future<Output = ()>) -> Result<Reply> {
        let mut until = std::pin::pin!(until.fuse());
        loop {
            step = match step {
                Step::Reply(reply) => return Ok(reply),
                Step::Ask(ticket) => self.agent.resume(ticket, &mut until).await?,
                Step::Run(permitted) => return self.run(permitted).await,
            }
        }
    }

    /// Starts the calls that were accepted after their agent was told `pending`. Call it whenever
    /// [`Agent::revision`] has grown.
    pub fn run_accepted(&self) -> Result<()> {
        self.agent.start_accepted(|permitted| {
            let run = self.run(permitted);
            tokio::spawn(async { run.await.map(drop).unwrap_or_else(|error| report(&error)) });
        })
    }

    /// Starts the calls at once, and delivers their results, even if nobody awaits the reply.
    pub fn run(&self, mut permitted: Permitted) -> impl Future<Output = Result<Reply>> + use<> {
        let Self { agent, tools } = self.clone();
        let task = async move {
            let is_batch = permitted.record.job.batch;
            let mut room = MESSAGE_BYTES;
            let mut results = Vec::new();
            for call in permitted.take_calls() {
                let result = tools.run(call).await;
                results.push(if is_batch { within(&mut room, result) } else { result });
            }
            agent.deliver(permitted, results)
        };
        let task = self.agent.under_way.spawn(task.in_current_span());
        async { task.await? }
    }
}

/// Keeps a long batch from filling memory with output that could not be stored anyway.
fn within(room: &mut usize, result: ToolResult) -> ToolResult {
    let others = result.structured.iter().chain(&result.parts).map(|value| value.to_string().len());
    let bytes = result.text.as_ref().map_or(0, String::len) + others.sum::<usize>();
    match room.checked_sub(bytes) {
        Some(left) => {
            *room = left;
            result
        }
        None => ToolResult::lost(result.outcome, "the batch's output is over the limit"),
    }
}
