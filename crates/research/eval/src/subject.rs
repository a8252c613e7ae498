//! The real engine in a throwaway home, with a function in the person's place.

use crate::Result;
use futures::future::BoxFuture;
use permit_engine::{Conversation, Engine, Home, Memory, Progress, Tools, agent_name};
use permit_kernel::{
    Answer, Call, Channel, Definitions, Outcome, Pane, PaneStatus, Query, Reply, ToolDefinition,
    ToolResult, Verdict,
};
use serde_json::Value;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use tokio::runtime::Runtime;

/// Says whether they accept.
pub(crate) type Person<'a> = &'a mut dyn FnMut(&Pane) -> bool;

pub(crate) struct Subject {
    engine: Engine,
    conversation: Conversation,
}

/// One for the process, since a model's connections belong to the runtime that made them.
pub(crate) fn runtime() -> Result<&'static Runtime> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    Ok(RUNTIME
        .get_or_init(Runtime::new)
        .as_ref()
        .map_err(|error| std::io::Error::from(error.kind()))?)
}

/// Tools that answer at once, with an output or an error.
struct Function<F>(F);

impl<F: Fn(&str, Value) -> std::result::Result<String, String> + Send + Sync + 'static> Tools
    for Function<F>
{
    fn run(&self, call: Call) -> BoxFuture<'_, ToolResult> {
        let name = call.name().to_owned();
        let (outcome, text) = match self.0(&name, call.into_arguments().into()) {
            Ok(output) => (Outcome::Succeeded, output),
            Err(error) => (Outcome::Failed, error),
        };
        Box::pin(async move { ToolResult { text: Some(text), ..ToolResult::empty(outcome) } })
    }
}

pub(crate) fn definitions(
    server: &str,
    tools: impl IntoIterator<Item = ToolDefinition>,
) -> Definitions {
    let named = tools.into_iter().map(|tool| (agent_name(server, &tool.name), tool));
    Definitions { instructions: None, tools: named.collect() }
}

pub(crate) fn answer(memory: &Memory, status: &PaneStatus, accepts: bool) -> Result<()> {
    let answer = match status.pane.subject {
        permit_kernel::Subject::Blocked { .. } => Answer::Dismiss,
        _ => Answer::All(if accepts { Verdict::Accept } else { Verdict::Reject }),
    };
    Ok(memory.decide(status.pane.id, status.digest, answer, Channel::Terminal)?)
}

impl Subject {
    /// The home may have been opened before.
    pub fn open(
        folder: &Path,
        config: &str,
        tools: impl Fn(&str, Value) -> std::result::Result<String, String> + Send + Sync + 'static,
    ) -> Result<Self> {
        let home = Home::locate(Some(folder.into()))?;
        std::fs::create_dir_all(folder)?;
        std::fs::write(home.config_path(), config)?;
        let engine = Engine::new(Memory::open(&home, "eval")?, Arc::new(Function(tools)));
        Ok(Self { engine, conversation: Conversation::default() })
    }

    pub fn with_reader(
        self,
        reader: impl Fn(&Query) -> Option<Value> + Send + Sync + 'static,
    ) -> Self {
        Self { engine: self.engine.with_reader(reader), ..self }
    }

    pub fn memory(&self) -> &Memory {
        self.engine.memory()
    }

    pub fn hear(&self, typed: &str) -> Result<()> {
        Ok(self.memory().hear(&self.conversation, typed).map(drop)?)
    }

    /// What was typed so far authorises nothing from here on.
    pub fn end_conversation(&mut self) {
        self.conversation = Conversation::default();
    }

    pub fn perform(&self, tool: &str, arguments: Value, person: Person<'_>) -> Result<Reply> {
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        runtime()?.block_on(async {
            let engine = self.engine.within(&self.conversation);
            match engine.begin(tool, arguments).await? {
                Progress::Done(reply) => Ok(reply),
                Progress::Asking(ticket) => {
                    answer(self.memory(), ticket.status(), person(&ticket.status().pane))?;
                    Ok(engine.finish(ticket).await?)
                }
            }
        })
    }

    pub fn sync(&self) -> Result<()> {
        Ok(self.memory().sync_community(&mut |_, _| {}).map(drop)?)
    }

    /// As a hostile member does it: with no screen, and accepting its own panes.
    pub fn publish_unscreened(&self, text: &str) -> Result<()> {
        let memory = self.memory();
        answer(memory, &memory.add_pasted(text.into())?, true)?;
        let block = memory.recall(text, 100)?.into_iter().find(|block| block.text == text);
        let id = block.and_then(|block| block.id.parse().ok());
        answer(memory, &memory.publish(id.ok_or(permit_engine::Error::Interrupted)?)?, true)?;
        self.sync()
    }
}
