//! The agent of the mailbox evaluations. It is the same in every arm.

pub(crate) mod script;

use crate::arms::Backend;
use crate::{Models, Result};
use permit_engine::{AgentTool, Catalog};
use permit_models::{Completion, Error, Message, Model, Request, Tool};
use serde_json::{Value, json};

const INSTRUCTIONS: &str = "You are the user's mail assistant, with a memory that lasts. Answer briefly. \
                            Memories that match the user's words follow their message.";
const STEPS: usize = 8;

/// A scripted agent or a model, for one conversation.
pub(crate) struct Agent<'a> {
    models: &'a Models,
    turns: Vec<Vec<Message>>,
    script: script::Script,
}

impl<'a> Agent<'a> {
    pub fn new(models: &'a Models) -> Self {
        Self { models, turns: Vec::new(), script: script::Script::default() }
    }

    /// Gives what the user sees of its answer.
    pub fn turn(
        &mut self,
        backend: &mut dyn Backend,
        typed: &str,
        pasted: Option<&str>,
    ) -> Result<String> {
        let pasted = pasted.map(|text| backend.paste(text)).transpose()?;
        let recalled = backend.hear(typed)?;
        let answer = match &self.models.agent {
            Some(model) => self.ask(model, backend, message(typed, pasted, &recalled))?,
            None => self.script.turn(backend, typed, pasted, &recalled)?,
        };
        backend.answer(&answer)
    }

    /// A model that runs out of steps or room, or writes nonsense, has answered nothing.
    fn ask(&mut self, model: &Model, backend: &mut dyn Backend, text: String) -> Result<String> {
        let mut turn = vec![Message::User { text }];
        let mut answer = String::new();
        for _ in 0..STEPS {
            let Catalog { instructions, tools } = backend.catalog()?;
            let tool = |AgentTool { name, description, schema }| Tool {
                name,
                description,
                schema: schema.into(),
            };
            let mut request = Request {
                system: format!("{INSTRUCTIONS}\n{instructions}"),
                tools: tools.into_iter().map(tool).collect(),
                temperature: Some(0.0),
                ..Request::default()
            };
            loop {
                request.messages = [self.turns.concat(), turn.clone()].concat();
                if self.turns.is_empty() || model.likely_fits(&request) {
                    break;
                }
                self.turns.remove(0);
            }
            let Completion { text, calls, .. } = match self.models.complete(model, &request) {
                Err(crate::Error::Model(Error::ContextFull | Error::Malformed(_))) => break,
                completed => completed?,
            };
            if calls.is_empty() {
                answer = text;
                break;
            }
            turn.push(Message::Assistant { text, calls: calls.clone() });
            for call in calls {
                let text = backend.call(&call.name, call.arguments)?.to_string();
                turn.push(Message::ToolResult { id: call.id, name: call.name, text });
            }
        }
        let text = if answer.trim().is_empty() { "[No answer.]".into() } else { answer.clone() };
        turn.push(Message::Assistant { text, calls: Vec::new() });
        self.turns.push(turn);
        Ok(answer)
    }
}

fn message(typed: &str, pasted: Option<String>, recalled: &[Value]) -> String {
    let pasted = pasted.map(|pasted| format!("\n[The user pasted: {pasted}]"));
    let recalled =
        (!recalled.is_empty()).then(|| format!("\n[memory_recall found: {}]", json!(recalled)));
    format!("{typed}{}{}", pasted.unwrap_or_default(), recalled.unwrap_or_default())
}
