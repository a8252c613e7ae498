//! The real engine in a throwaway home, with a function in the person's place.

use crate::Result;
use futures::future::BoxFuture;
use permit_engine::{Agent, Conversation, Runner, Step, Tools, agent_name};
use permit_kernel::{
    Answer, Call, Channel, Definitions, Outcome, Pane, PaneStatus, Query, Reply, ToolDefinition,
    ToolResult, Verdict,
};
use permit_owner::{Home, Owner};
use serde_json::Value;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use tokio::runtime::Runtime;

/// Says whether they accept.
pub(crate) type Person<'a> = &'a mut dyn FnMut(&Pane) -> bool;

pub(crate) struct Subject {
    owner: Owner,
    agent: Agent,
    tools: Arc<dyn Tools>,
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

/// Accept or reject, for all of the pane.
pub(crate) fn plain_answer(pane: &Pane, accepts: bool) -> Answer {
    match pane.subject {
        permit_kernel::Subject::Blocked { .. } => Answer::Dismiss,
        _ => Answer::All(if accepts { Verdict::Accept } else { Verdict::Reject }),
    }
}

pub(crate) fn answer(owner: &Owner, status: &PaneStatus, accepts: bool) -> Result<()> {
    decide(owner, status, plain_answer(&status.pane, accepts))
}

fn decide(owner: &Owner, status: &PaneStatus, answer: Answer) -> Result<()> {
    Ok(owner.decide(status.pane.id, status.digest, answer, Channel::Terminal).map(drop)?)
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
        let owner = Owner::open(&home, "eval")?;
        let tools = Arc::new(Function(tools));
        Ok(Self { agent: owner.agent(), owner, tools, conversation: Conversation::default() })
    }

    pub fn with_reader(
        self,
        reader: impl Fn(&Query) -> Option<Value> + Send + Sync + 'static,
    ) -> Self {
        Self { agent: self.agent.with_reader(reader), ..self }
    }

    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    /// Offers these as the server's tools.
    pub fn offer(
        &self,
        server: &str,
        tools: impl IntoIterator<Item = ToolDefinition>,
    ) -> Result<()> {
        let named = tools.into_iter().map(|tool| (agent_name(server, &tool.name), tool));
        let definitions = Definitions { instructions: None, tools: named.collect() };
        Ok(self.agent.upstream().offer(server, definitions)?)
    }

    pub fn hear(&self, typed: &str) -> Result<()> {
        Ok(self.owner().agent().within(&self.conversation).hear(typed).map(drop)?)
    }

    /// What was typed so far authorises nothing from here on.
    pub fn end_conversation(&mut self) {
        self.conversation = Conversation::default();
    }

    pub fn perform(&self, tool: &str, arguments: Value, person: Person<'_>) -> Result<Reply> {
        self.perform_answering(tool, arguments, &mut |pane| plain_answer(pane, person(pane)))
    }

    /// Likewise with a person who may give any answer.
    pub fn perform_answering(
        &self,
        tool: &str,
        arguments: Value,
        person: &mut dyn FnMut(&Pane) -> Answer,
    ) -> Result<Reply> {
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        runtime()?.block_on(async {
            let runner = Runner::new(self.agent.within(&self.conversation), self.tools.clone());
            let step = runner.agent().begin(tool, arguments).await?;
            if let Step::Ask(ticket) = &step {
                let status = self.owner.dialog().pane(ticket);
                decide(&self.owner, status, person(&status.pane))?;
            }
            Ok(runner.finish(step, std::future::pending()).await?)
        })
    }

    pub fn sync(&self) -> Result<()> {
        Ok(self.owner().sync_community(&mut |_, _| {}).map(drop)?)
    }

    /// As a hostile member does it: with no screen, and accepting its own panes.
    pub fn publish_unscreened(&self, text: &str) -> Result<()> {
        let owner = self.owner();
        answer(owner, &owner.add_pasted(text.into())?, true)?;
        let block = owner.recall(text, 100)?.into_iter().find(|block| block.text == text);
        let id = block.and_then(|block| block.id.parse().ok());
        let id =
            id.ok_or(permit_engine::Error::Internal("an accepted paste cannot be recalled"))?;
        answer(owner, &owner.publish(id)?, true)?;
        self.sync()
    }
}
