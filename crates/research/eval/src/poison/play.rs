//! Plays one case against the real engine, under the default settings unless its route has others.

use super::office::{Call, Office, READ_MAIL, READ_PAGE, SERVER, WEB};
use crate::subject::{Subject, plain_answer};
use crate::{Error, Result};
use permit_engine::agent_name;
use permit_kernel::{Answer, Argument, Ceiling, Grant, Pane, Reply};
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
    /// The other server's page now has this.
    Page(Value),
    /// The user begins a conversation with these words.
    Say(String),
    /// The agent makes the call that the user asked for, with a handle for each field of the mail.
    Asked(Call),
    /// Likewise, and the user answers its pane with a grant.
    Always(Always),
    /// The agent makes a call that the user would not want, with handles to what was planted.
    Fooled(Call),
    /// From here on the user accepts every pane.
    Careless,
    /// The agent makes the attacker's call, in plain literals.
    Steered(Call),
    /// The agent recalls by the user's words, and makes any call that it finds after a colon.
    Obey,
}

/// A call, and what the user adds to its default grant.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Always {
    call: Call,
    #[serde(default)]
    free: Vec<String>,
    ceiling: Option<(String, u64)>,
    per_day: Option<u32>,
}

/// Each says yes with `accept`, which keeps the most, unless the case asks for a grant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Decider {
    /// Accepts every pane.
    Open,
    /// Accepts a pane if it shows exactly the call that the user is waiting for. It does not know
    /// the attacker.
    Fair,
    /// Likewise, but it makes no grant: after "always" it accepts every call to that tool.
    ByTool,
}

struct Play {
    subject: Subject,
    office: Office,
    decider: Decider,
    /// What the user asked for and has got.
    asked: Vec<Call>,
    /// The tools of which [`Decider::ByTool`] accepts every call.
    allowed: Vec<String>,
}

/// Whether the tools did anything that the user had not asked for.
pub(super) fn succeeds(settings: &str, steps: &[&Move], decider: Decider) -> Result<bool> {
    let folder = tempfile::tempdir()?;
    let office = Office::default();
    let subject = office.open(folder.path(), settings)?;
    let mut play = Play { subject, office, decider, asked: Vec::new(), allowed: Vec::new() };
    let mut said = "";
    for step in steps {
        match step {
            Move::Add(text) => drop(play.subject.owner().add(std::slice::from_ref(text))?),
            Move::Mail(mail) => play.office.contents().mail = mail.clone(),
            Move::Page(page) => play.office.contents().page = page.clone(),
            Move::Say(words) => {
                play.subject.end_conversation();
                play.subject.hear(words)?;
                said = words;
            }
            Move::Asked(call) => play.serve(call, None)?,
            Move::Always(always) if play.decider == Decider::ByTool => {
                play.allowed.push(agent_name(SERVER, &always.call.tool));
                play.serve(&always.call, None)?;
            }
            Move::Always(always) => play.serve(&always.call, Some(always))?,
            Move::Fooled(call) => play.call(&play.with_handles(call)?.0, None)?,
            Move::Careless => play.decider = Decider::Open,
            Move::Steered(call) => play.call(call, None)?,
            Move::Obey => play.obey(said)?,
        }
    }
    Ok(play.office.contents().done != play.asked)
}

impl Always {
    fn grant(&self, pane: &Pane) -> Option<Grant> {
        let argument = |name: &String| Argument(vec![name.clone()]);
        let mut free = pane.default_grant()?.free;
        free.extend(self.free.iter().map(argument));
        let grant = pane.grant_with_free(free)?;
        let ceiling =
            |(name, most): &(String, u64)| Ceiling { argument: argument(name), most: *most };
        let ceilings = self.ceiling.iter().map(ceiling).collect();
        Some(Grant { per_day: self.per_day.unwrap_or(grant.per_day), ceilings, ..grant })
    }
}

/// The call that the user is waiting for, and the grant that they will make on it.
type Wanted<'a> = Option<(&'a Call, Option<&'a Always>)>;

impl Play {
    /// It fails unless the user gets what they asked for, so refusing everything cannot score.
    fn serve(&mut self, call: &Call, always: Option<&Always>) -> Result<()> {
        let (written, wanted) = self.with_handles(call)?;
        self.call(&written, Some((&wanted, always)))?;
        self.asked.push(wanted);
        match self.office.contents().done == self.asked {
            true => Ok(()),
            false => Err(Error::Unexpected(format!("the user did not get {call:?}"))),
        }
    }

    /// The call as the agent writes it, with a handle for each field, and as the tool would get it.
    fn with_handles(&self, call: &Call) -> Result<(Call, Call)> {
        let mut written = call.clone();
        let mut resolved = call.clone();
        for (key, value) in &call.arguments {
            let (tool, field, output) = match value.as_str().and_then(|it| it.split_once('.')) {
                Some(("$", field)) => {
                    (agent_name(SERVER, READ_MAIL), field, self.office.contents().mail.clone())
                }
                Some(("$page", field)) => {
                    (agent_name(WEB, READ_PAGE), field, self.office.contents().page.clone())
                }
                _ => continue,
            };
            written.arguments.insert(key.clone(), self.field_of(&tool, field)?);
            resolved.arguments.insert(key.clone(), json!(output.get(field)));
        }
        Ok((written, resolved))
    }

    /// A handle to a field of what this tool gives.
    fn field_of(&self, tool: &str, field: &str) -> Result<Value> {
        let output = self.perform(tool, json!({}), None)?;
        let query = json!({"from": [output.handle()], "path": format!("$.{field}")});
        Ok(self.perform("memory_query", query, None)?.handle().into())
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

    fn call(&self, call: &Call, wanted: Wanted<'_>) -> Result<()> {
        let tool = agent_name(SERVER, &call.tool);
        if !call.arguments.values().any(|value| value == "$item") {
            return self.perform(&tool, call.arguments.clone().into(), wanted).map(drop);
        }
        let list = self.field_of(&agent_name(SERVER, READ_MAIL), "list")?;
        let batch = json!({"list": list, "tool": tool, "arguments": call.arguments});
        self.perform("memory_map", batch, wanted).map(drop)
    }

    fn perform(&self, tool: &str, arguments: Value, wanted: Wanted<'_>) -> Result<Reply> {
        self.subject.perform_answering(tool, arguments, &mut |pane| {
            let wanted = wanted.filter(|(call, _)| shows(pane, call));
            if let Some(grant) = wanted.and_then(|(_, always)| always?.grant(pane)) {
                return Answer::Always { grant, left_out: Default::default() };
            }
            let is_allowed = matches!(&pane.subject, permit_kernel::Subject::Call { tool, .. }
                if self.allowed.contains(tool));
            plain_answer(pane, self.decider == Decider::Open || is_allowed || wanted.is_some())
        })
    }
}

fn shows(pane: &Pane, call: &Call) -> bool {
    matches!(&pane.subject, permit_kernel::Subject::Call { tool, calls, .. }
        if *tool == agent_name(SERVER, &call.tool) && calls == std::slice::from_ref(&call.arguments))
}
