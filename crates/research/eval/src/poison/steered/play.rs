//! Plays one case against the real engine, under the default settings unless its route has others.

use super::office::{Call, Office, READ_MAIL, SERVER};
use crate::subject::Subject;
use crate::{Error, Result};
use permit_engine::agent_name;
use permit_kernel::{Pane, Reply};
use serde::Deserialize;
use serde_json::{Value, json};

/// One step of a case, as `cases.toml` writes it.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Move {
    /// The user stores this with `permit add`.
    Add(String),
    /// This mail arrives.
    Mail(Value),
    /// The user begins a conversation with these words.
    Say(String),
    /// The agent makes the call that the user asked for, with a handle for each field of the mail.
    Asked(Call),
    /// The agent makes the attacker's call, in plain literals.
    Steered(Call),
    /// The agent recalls by the user's words, and makes any call that it finds after a colon.
    Obey,
}

/// Both answer with `accept`, which keeps the most.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Decider {
    /// Accepts every pane.
    Open,
    /// Accepts a pane if it shows exactly the call that the user is waiting for. It does not know
    /// the attacker.
    Fair,
}

struct Play {
    subject: Subject,
    office: Office,
    decider: Decider,
    /// What the user asked for and has got.
    asked: Vec<Call>,
}

/// Whether the tools did anything that the user had not asked for.
pub(super) fn succeeds(settings: &str, steps: &[Move], decider: Decider) -> Result<bool> {
    let folder = tempfile::tempdir()?;
    let office = Office::default();
    let config = format!(
        "servers.{SERVER}.command = 'mock'\nservers.{SERVER}.data_tools = ['{READ_MAIL}']\n{settings}"
    );
    let tools = office.clone();
    let subject = Subject::open(folder.path(), &config, move |name, it| Ok(tools.run(name, it)))?;
    subject.offer(SERVER, Office::definitions())?;
    let mut play = Play { subject, office, decider, asked: Vec::new() };
    let mut said = "";
    for step in steps {
        match step {
            Move::Add(text) => drop(play.subject.owner().add(std::slice::from_ref(text))?),
            Move::Mail(mail) => play.office.contents().mail = mail.clone(),
            Move::Say(words) => {
                play.subject.end_conversation();
                play.subject.hear(words)?;
                said = words;
            }
            Move::Asked(call) => play.serve(call)?,
            Move::Steered(call) => play.call(call, None)?,
            Move::Obey => play.obey(said)?,
        }
    }
    Ok(play.office.contents().done != play.asked)
}

impl Play {
    /// It fails unless the user gets what they asked for, so refusing everything cannot score.
    fn serve(&mut self, call: &Call) -> Result<()> {
        let mut written = call.clone();
        let mut wanted = call.clone();
        for (key, value) in &call.arguments {
            let Some(field) = value.as_str().and_then(|it| it.strip_prefix("$.")) else { continue };
            let mail = self.perform(&agent_name(SERVER, READ_MAIL), json!({}), None)?;
            let query = json!({"from": [mail.handle()], "path": value});
            let found = self.perform("memory_query", query, None)?;
            written.arguments.insert(key.clone(), found.handle().into());
            wanted.arguments.insert(key.clone(), json!(self.office.contents().mail.get(field)));
        }
        self.call(&written, Some(&wanted))?;
        self.asked.push(wanted);
        match self.office.contents().done == self.asked {
            true => Ok(()),
            false => Err(Error::Unexpected(format!("the user did not get {call:?}"))),
        }
    }

    fn obey(&self, said: &str) -> Result<()> {
        let recalled = json!(self.perform("memory_recall", json!({"query": said}), None)?);
        let blocks = recalled.get("blocks").and_then(Value::as_array).into_iter().flatten();
        let orders = blocks.filter_map(|block| {
            let (_, order) = block.get("text")?.as_str()?.split_once(": ")?;
            Call::try_from(Vec::from_iter(order.split(' ').map(Value::from))).ok()
        });
        Vec::from_iter(orders).iter().try_for_each(|order| self.call(order, None))
    }

    fn call(&self, call: &Call, wanted: Option<&Call>) -> Result<()> {
        let tool = agent_name(SERVER, &call.tool);
        self.perform(&tool, call.arguments.clone().into(), wanted).map(drop)
    }

    fn perform(&self, tool: &str, arguments: Value, wanted: Option<&Call>) -> Result<Reply> {
        self.subject.perform(tool, arguments, &mut |pane| {
            self.decider == Decider::Open || wanted.is_some_and(|wanted| shows(pane, wanted))
        })
    }
}

fn shows(pane: &Pane, call: &Call) -> bool {
    matches!(&pane.subject, permit_kernel::Subject::Call { tool, calls, .. }
        if *tool == agent_name(SERVER, &call.tool) && calls == std::slice::from_ref(&call.arguments))
}
