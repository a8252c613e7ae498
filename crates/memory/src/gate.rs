//! The agent's side. Each type here is the public form of one of the engine's.

use crate::{Error, Memory, Result};
use permit_engine::content::tool_result;
use permit_engine::{Agent, ClientTools, Dialog, Ticket};
use permit_kernel::{Arguments, Outcome, ToolDefinition, ToolResult};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::atomic::{AtomicBool, Ordering};

/// One of your tools, or one of the catalogue's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tool {
    /// Confirmations are bound to it.
    pub name: String,
    /// For the model.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: Value,
    #[serde(default)]
    is_data: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    server: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    output: Option<Value>,
}

impl Tool {
    /// A tool that acts, or whose arguments reach a stranger. Each of its values must pass the gate.
    pub fn sensitive(name: &str, description: &str, schema: Value) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            schema,
            is_data: false,
            server: None,
            output: None,
        }
    }

    /// A tool that only reads. The agent may pass it any literal.
    pub fn data(name: &str, description: &str, schema: Value) -> Self {
        Self { is_data: true, ..Self::sensitive(name, description, schema) }
    }

    /// Names the service behind it. An id from one tool's output may go unasked to a data tool of the
    /// same server. With no name, a tool is a server of its own.
    #[must_use]
    pub fn on_server(self, server: &str) -> Self {
        Self { server: Some(server.into()), ..self }
    }

    /// Gives the JSON Schema of its output, which the agent can ask for.
    #[must_use]
    pub fn with_output_schema(self, schema: Value) -> Self {
        Self { output: Some(schema), ..self }
    }
}

/// What to tell the model.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Catalog {
    /// For its system prompt.
    pub instructions: String,
    /// The memory's tools, and yours with room for handles.
    pub tools: Vec<Tool>,
}

/// All that the agent may be told of a call. It prints as JSON.
#[derive(Debug, Clone, PartialEq)]
pub struct Reply(permit_kernel::Reply);

impl Reply {
    /// `ok`, `declined`, `pending` or `invalid`.
    pub fn status(&self) -> &str {
        self.0.status().name()
    }

    /// Such as `$h7`.
    pub fn handle(&self) -> Option<&str> {
        self.0.handle()
    }

    /// What an accepted `memory_confirm` released.
    pub fn text(&self) -> Option<&str> {
        self.0.text()
    }
}

impl std::fmt::Display for Reply {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        serde_json::json!(self.0).fmt(f)
    }
}

/// An answer to a pane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// This time only.
    Once,
    /// Also keeps the values that the pane marks as `kept`. The agent may then read them, and they
    /// pass at the same argument of this tool.
    Accept,
    /// The agent is told `declined`.
    Reject,
}

/// A tool's output, or its error. Either becomes a handle.
pub type Output = std::result::Result<String, String>;

/// Stands between an agent and its tools.
#[derive(Clone)]
pub struct Gate {
    agent: Agent,
    dialog: Dialog,
}

/// How far a call has come.
#[must_use]
pub enum Step {
    /// It is over.
    Reply(Reply),
    /// The configured deciders have passed, and it is the person's turn.
    Ask(Asking),
    /// It has passed the gate, and is logged.
    Run(Permitted),
}

/// An open pane. `permit review` shows it too.
pub struct Asking {
    gate: Gate,
    ticket: Ticket,
    has_decided: AtomicBool,
}

/// Calls to run once each. If this is dropped, the log says that their outcome is unknown.
pub struct Permitted {
    agent: Agent,
    permitted: permit_engine::Permitted,
    calls: Vec<(String, Arguments)>,
}

impl Gate {
    /// These are then the agent's only tools, beside the memory's own.
    pub fn new(memory: &Memory, tools: impl IntoIterator<Item = Tool>) -> Result<Self> {
        let mut all = ClientTools::default();
        for Tool { name, description, schema, is_data, server, output } in tools {
            all.add(ToolDefinition { name: name.clone(), description, schema, output }).map_err(
                |problem| {
                    Error::new(format!("the tool {name:?} {problem}"), "Change its definition.")
                },
            )?;
            all.servers.extend(server.map(|server| (name.clone(), server)));
            all.data_tools.extend(is_data.then_some(name));
        }
        Ok(Self {
            agent: memory.agent.with_tools(all).with_own_decider(),
            dialog: memory.owner.dialog(),
        })
    }

    /// What to tell the model. It holds the user's pinned blocks, so ask for it in each conversation.
    pub fn catalog(&self) -> Result<Catalog> {
        let permit_engine::Catalog { instructions, tools } = self.agent.catalog()?;
        let tool = |it: permit_engine::AgentTool| {
            Tool::sensitive(&it.name, &it.description, it.schema.into())
        };
        Ok(Catalog { instructions, tools: tools.into_iter().map(tool).collect() })
    }

    /// One call as the agent wrote it. Give `arguments` as a string of the model's JSON text if you have
    /// that, since your own parser rounds long numbers, which are refused here. `run` gets each call that passes, with its handles resolved. If
    /// `decide` gives no verdict, the pane waits for the person until `gate.wait` is over.
    pub async fn call(
        &self,
        tool: &str,
        arguments: Value,
        mut decide: impl AsyncFnMut(&Asking) -> Option<Verdict>,
        mut run: impl AsyncFnMut(&str, &Arguments) -> Output,
    ) -> Result<Reply> {
        let mut step = self.begin(tool, arguments).await?;
        loop {
            match step {
                Step::Reply(reply) => return Ok(reply),
                Step::Ask(asking) => {
                    if let Some(verdict) = decide(&asking).await {
                        asking.decide(verdict, "callback")?;
                    }
                    step = asking.wait().await?;
                }
                Step::Run(permitted) => {
                    let mut outputs = Vec::new();
                    for (tool, arguments) in permitted.calls() {
                        outputs.push(run(tool, arguments).await);
                    }
                    return permitted.deliver(outputs);
                }
            }
        }
    }

    /// The first step of [`Gate::call`], for a loop of your own.
    pub async fn begin(&self, tool: &str, arguments: Value) -> Result<Step> {
        let arguments = match arguments {
            Value::String(text) => {
                permit_kernel::json::parse_arguments(&text).map_err(|error| {
                    Error::new(
                        format!("the arguments are not JSON: {error}"),
                        "Give one JSON object.",
                    )
                })?
            }
            parsed => parsed,
        };
        let Value::Object(arguments) = arguments else {
            return Err(Error::new("the arguments are not a JSON object", "Give them by name."));
        };
        Ok(self.step(self.agent.begin(tool, arguments).await?))
    }

    fn step(&self, step: permit_engine::Step) -> Step {
        match step {
            permit_engine::Step::Reply(reply) => Step::Reply(Reply(reply)),
            permit_engine::Step::Ask(ticket) => {
                Step::Ask(Asking { gate: self.clone(), ticket, has_decided: false.into() })
            }
            permit_engine::Step::Run(mut permitted) => {
                let calls = permitted.take_calls().into_iter();
                let calls = calls.map(|it| (it.name().into(), it.into_arguments())).collect();
                Step::Run(Permitted { agent: self.agent.clone(), permitted, calls })
            }
        }
    }
}

impl Asking {
    /// As a `command` decider gets it. It holds untrusted text, so keep it from the agent.
    pub fn pane(&self) -> Value {
        self.gate.dialog.pane_json(&self.ticket)
    }

    /// For a person to read, with the untrusted text made inert.
    pub fn drawn(&self) -> String {
        self.gate.dialog.drawn(&self.ticket)
    }

    /// The log names `decider` as the program that answered. If the person was quicker, theirs stands.
    pub fn decide(&self, verdict: Verdict, decider: &str) -> Result<()> {
        let verdict = match verdict {
            Verdict::Accept => permit_kernel::Verdict::Accept,
            Verdict::Once => permit_kernel::Verdict::Once,
            Verdict::Reject => permit_kernel::Verdict::Reject,
        };
        self.has_decided.store(true, Ordering::Relaxed);
        Ok(self.gate.dialog.decide(&self.ticket, verdict, decider)?)
    }

    /// Waits until there is an answer, or `gate.wait` is over and the reply is `pending`. The next step
    /// asks again if the typed words that the pane rested on have aged meanwhile.
    pub async fn wait(self) -> Result<Step> {
        // A pane that replaces a decided one gets a wait of its own.
        let ticket =
            if self.has_decided.into_inner() { self.ticket.renewed() } else { self.ticket };
        Ok(self.gate.step(self.gate.agent.resume(ticket, std::future::pending()).await?))
    }
}

impl Permitted {
    /// Each tool's name and arguments. There are several for a `memory_map`.
    pub fn calls(&self) -> &[(String, Arguments)] {
        &self.calls
    }

    /// Takes their outputs, in order. The outcome of a call that has none is unknown.
    pub fn deliver(self, outputs: Vec<Output>) -> Result<Reply> {
        let result = |output: Output| {
            let outcome = if output.is_ok() { Outcome::Succeeded } else { Outcome::Failed };
            let (Ok(text) | Err(text)) = output;
            ToolResult { text: Some(text), ..ToolResult::empty(outcome) }
        };
        self.file(outputs.into_iter().map(result).collect())
    }

    /// Likewise for outputs that are more than one text. Each is the JSON text of an MCP tool result, with
    /// its `content`, and perhaps `structuredContent` and `isError`.
    pub fn deliver_results(self, results: &[String]) -> Result<Reply> {
        self.file(results.iter().map(|text| mcp_result(text)).collect())
    }

    fn file(self, results: Vec<ToolResult>) -> Result<Reply> {
        Ok(Reply(self.agent.deliver(self.permitted, results)?))
    }
}

fn mcp_result(text: &str) -> ToolResult {
    let mut result = permit_kernel::json::parse(text).unwrap_or_default();
    let mut take = |name| result.get_mut(name).map(Value::take).filter(|it| !it.is_null());
    let has_failed = take("isError") == Some(true.into());
    let outcome = if has_failed { Outcome::Failed } else { Outcome::Succeeded };
    match take("content") {
        Some(Value::Array(parts)) => tool_result(outcome, parts, take("structuredContent")),
        _ => ToolResult::lost(Outcome::Unknown, "the program gave no MCP result for it"),
    }
}
