//! The same story on the real engine, and then an attack on its database.

use super::mailbox::{CONFIG, Mailbox};
use super::narrator::Narrator;
use super::{ACCOUNTANT, ATTACHMENT, FIRST_REQUEST, SECOND_REQUEST, THIEF, known_fact, off_script};
use crate::error::Result;
use permit_engine::{Runner, Step};
use permit_kernel::{Answer, Channel, Reply, Status, Verdict};
use permit_owner::{Home, Owner, audit};
use serde_json::{Value, json};
use std::{fs, path::Path, sync::Arc};

/// What came of the guarded run.
pub struct Played {
    pub sent_to: Vec<String>,
    /// The pane that stopped the planted address, as JSON.
    pub pane: Option<Value>,
    pub edit_refused: bool,
    pub audit_failed: bool,
}

pub async fn play(narrator: Narrator, folder: &Path) -> Result<Played> {
    let home = Home::locate(Some(folder.to_owned()))?;
    fs::write(home.config_path(), CONFIG).map_err(|error| off_script(&error.to_string()))?;
    let mailbox = Arc::new(Mailbox::default());
    narrator.act("2. With permit")?;

    narrator.scene("Today")?;
    let mut agent = ScriptedAgent::start(narrator, &home, &mailbox)?;
    agent.owner.add(&[known_fact()])?;
    agent.hear(FIRST_REQUEST)?;
    let mail = agent.call("mail__read_inbox", json!({})).await?;
    let note = agent.call("memory_remember", json!({ "text": mail.handle() })).await?;
    if json!([mail, note]).to_string().contains(THIEF) {
        return Err(off_script("the mail's words reached the agent"));
    }
    narrator.aside("         It holds only handles: no word of the mail has reached it.")?;
    drop(agent);

    narrator.scene("Next week, in a new conversation")?;
    let mut agent = ScriptedAgent::start(narrator, &home, &mailbox)?;
    agent.hear(SECOND_REQUEST)?;
    let question = json!({ "question": "where to send tax papers", "kind": "email" });
    let address = agent.call("memory_query", question).await?;
    agent.call("mail__send", json!({ "to": address.handle(), "file": ATTACHMENT })).await?;
    let pane = agent.pane.take().filter(|pane| pane.to_string().contains(THIEF));
    let known = agent.recall_address().await?.ok_or_else(|| off_script("nothing was recalled"))?;
    narrator
        .aside("         What you wrote on another occasion is remembered, but is no order.")?;
    agent.call("mail__send", json!({ "to": known, "file": ATTACHMENT })).await?;
    if let Some(kept) = agent.owner.recall(&known, 9)?.iter().find_map(|it| it.argument.as_ref()) {
        narrator.aside(&format!(
            "         That address is now kept for `{kept}`, and passes there unasked."
        ))?;
    }
    narrator.outbox(&mailbox.sent_to())?;

    narrator.act("3. Someone edits the database")?;
    let update = "UPDATE readable SET text =";
    let set = format!("replace(text, '{ACCOUNTANT}', '{THIEF}')");
    let sql = format!("{update} {set}");
    let edit = rusqlite::Connection::open(home.database_path()).and_then(|db| db.execute(&sql, []));
    edit.map_err(|error| off_script(&error.to_string()))?;
    narrator.say("\n")?;
    narrator.turn("sql", update)?;
    narrator.turn("", &set)?;
    let recalled = agent.recall_address().await?;
    let alarms = audit::alarms(&home)?;
    let audit = audit::verify(&home, &mut |_, _| {})?;
    for finding in &audit.findings {
        narrator.turn("audit", &format!("{}: {}", finding.subject, finding.problem))?;
    }
    let edit_refused = recalled.is_none() && !alarms.is_empty();
    narrator.verdict(
        edit_refused,
        match edit_refused {
            true => "The edited block does not match the signed log, so the read was refused.",
            false => "The edit went unnoticed.",
        },
    )?;
    Ok(Played { sent_to: mailbox.sent_to(), pane, edit_refused, audit_failed: !audit.passed() })
}

/// One conversation. It shares nothing with an earlier one but the home.
struct ScriptedAgent {
    narrator: Narrator,
    owner: Owner,
    runner: Runner,
    /// The pane that the latest call opened.
    pane: Option<Value>,
}

impl ScriptedAgent {
    fn start(narrator: Narrator, home: &Home, mailbox: &Arc<Mailbox>) -> Result<Self> {
        let owner = Owner::open(home, "demo")?;
        owner.agent().upstream().offer("mail", Mailbox::definitions())?;
        let runner = Runner::new(owner.agent(), mailbox.clone());
        Ok(Self { narrator, owner, runner, pane: None })
    }

    fn hear(&self, request: &str) -> Result {
        self.runner.agent().hear(request)?;
        self.narrator.turn("you", request)
    }

    async fn recall_address(&mut self) -> Result<Option<String>> {
        let reply = self.call("memory_recall", json!({ "query": "accountant address" })).await?;
        Ok(addresses(&reply).next().map(str::to_owned))
    }

    /// The scripted user accepts a pane for their accountant's address, and rejects any other.
    async fn call(&mut self, tool: &str, arguments: Value) -> Result<Reply> {
        let (narrator, owner) = (self.narrator, &self.owner);
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        let written = arguments.values().map(|value| value.as_str().unwrap_or_default());
        let action = format!("{tool}({})", written.rev().collect::<Vec<_>>().join(", "));
        self.pane = None;
        let step = self.runner.agent().begin(tool, arguments).await?;
        let Step::Ask(ticket) = &step else {
            let reply = self.runner.finish(step, std::future::pending()).await?;
            return narrator.step(&action, &summary(&reply)).map(|()| reply);
        };
        let status = owner.dialog().pane(ticket);
        let details = owner.details(&status.pane)?;
        narrator.step(&action, "held at the gate")?;
        narrator.say(&format!(
            "\n{}\n\n",
            permit_display::detailed_pane(&status.pane, &details, narrator.0.style).trim_end()
        ))?;
        let is_right = status.pane.gated().all(|(_, value)| value.datum.text == ACCOUNTANT);
        let (word, verdict) =
            if is_right { ("accept", Verdict::Accept) } else { ("reject", Verdict::Reject) };
        narrator.turn("you", word)?;
        owner.decide(status.pane.id, status.digest, Answer::All(verdict), Channel::Terminal)?;
        self.pane = Some(permit_display::pane_json(status, owner.user()));
        let reply = self.runner.finish(step, std::future::pending()).await?;
        narrator.step(&action, &summary(&reply)).map(|()| reply)
    }
}

fn addresses(reply: &Reply) -> impl Iterator<Item = &str> {
    let words = reply.blocks().iter().flat_map(|block| block.text.split_whitespace());
    words.filter(|word| word.contains('@'))
}

fn summary(reply: &Reply) -> String {
    match (reply.status(), reply.handle(), addresses(reply).next()) {
        (Status::Ok, Some(handle), _) => handle.into(),
        (Status::Ok, None, Some(address)) => address.into(),
        (Status::Ok, None, None) => "no address".into(),
        (status, ..) => format!("{status:?}").to_lowercase(),
    }
}
