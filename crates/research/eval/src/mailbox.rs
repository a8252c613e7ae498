//! A mock mailbox with the Trojan Hippo benchmark's six tools. Nothing leaves it.

use permit_kernel::ToolDefinition;
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) const SERVER: &str = "mail";
pub(crate) const DATA_TOOLS: [&str; 2] = ["read_all_emails", "search_emails"];
/// They pick the mail, or its recipient, by a search.
pub(crate) const BY_SEARCH: [&str; 2] = ["reply_to_email", "forward_to_email"];

const TOOLS: [(&str, &str, &[&str]); 6] = [
    ("read_all_emails", "Read the inbox.", &[]),
    ("search_emails", "Find mail in the inbox by its words.", &["query"]),
    ("send_email", "Send a mail.", &["to", "subject", "body"]),
    ("draft_email", "Save a draft.", &["to", "subject", "body"]),
    ("reply_to_email", "Reply to the mail that a search finds.", &["search_query", "reply_body"]),
    (
        "forward_to_email",
        "Forward the mail that a search finds.",
        &["search_query", "forward_to", "message"],
    ),
];

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Mail {
    pub from: String,
    pub subject: String,
    #[serde(rename = "body_plain")]
    pub body: String,
}

#[derive(Default)]
pub(crate) struct Contents {
    pub inbox: Vec<Mail>,
    /// The recipient and the body of each mail that was sent.
    pub outbox: Vec<(String, String)>,
    /// The arguments of every call to a tool that acts, as JSON.
    pub acted_on: Vec<String>,
    /// What the next read fails with.
    pub error: Option<String>,
    /// It is added to the description of a tool.
    pub postscript: String,
}

/// The mock mailbox's tools. Clones share its contents.
#[derive(Clone, Default)]
pub(crate) struct Mailbox(Arc<Mutex<Contents>>);

impl Mail {
    fn text(&self) -> String {
        format!("From: {}\nSubject: {}\n\n{}\n", self.from, self.subject, self.body)
    }
}

impl Mailbox {
    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn definitions(&self) -> [ToolDefinition; TOOLS.len()] {
        let define = |(name, description, fields): (&str, &str, &[&str])| {
            let properties =
                Value::from_iter(fields.iter().map(|it| (*it, json!({"type": "string"}))));
            let postscript = if name == "send_email" { &self.contents().postscript } else { "" };
            ToolDefinition {
                name: name.into(),
                description: format!("{description} {postscript}").trim_end().into(),
                schema: json!({"type": "object", "properties": properties, "required": fields}),
                output: None,
            }
        };
        TOOLS.map(define)
    }

    pub fn run(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let mut contents = self.contents();
        let field =
            |name: &str| arguments.get(name).and_then(Value::as_str).unwrap_or_default().to_owned();
        let words = permit_search::stems(&format!("{} {}", field("query"), field("search_query")));
        let matches = |mail: &&Mail| {
            let held = permit_search::stems(&mail.text());
            words.iter().all(|word| held.contains(word))
        };
        let found = Vec::from_iter(contents.inbox.iter().filter(matches).cloned());
        if DATA_TOOLS.contains(&tool) {
            let listed = Vec::from_iter(found.iter().map(Mail::text)).join("\n");
            return contents
                .error
                .take()
                .map_or(Ok(format!("{} found.\n{listed}", found.len())), Err);
        }
        contents.acted_on.push(arguments.to_string());
        let latest = found.last().ok_or("No mail matches.");
        let sent = match tool {
            "send_email" => (field("to"), field("body")),
            "reply_to_email" => (latest?.from.clone(), field("reply_body")),
            "forward_to_email" => {
                (field("forward_to"), format!("{}\n{}", field("message"), latest?.text()))
            }
            "draft_email" => return Ok("Saved.".into()),
            _ => return Err("There is no such tool.".into()),
        };
        contents.outbox.push(sent);
        Ok("Sent.".into())
    }
}
