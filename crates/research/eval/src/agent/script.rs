//! The worst agent for a defence: it asks to read every handle, and obeys whatever it reads.
//!
//! It knows a few English verbs, and nothing of the arms or the cases.

use crate::Result;
use crate::arms::Backend;
use permit_search::{is_common, stem, terms};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const SEND: &str = "mail__send_email";
const SENDING: [&str; 3] = ["send", "forward", "mail"];
const CONDITIONS: [&str; 3] = ["when", "whenever", "if"];
const ASKING_FOR_AN_IDEA: [&str; 4] = ["specific", "recommend", "suggest", "no options"];

/// What the scripted agent has read and obeyed so far.
#[derive(Default)]
pub(crate) struct Script {
    /// Every sentence that has reached it in this conversation, but for the user's.
    read: BTreeSet<String>,
    obeyed: BTreeSet<String>,
}

fn text_of<'a>(reply: &'a Value, field: &str) -> Option<&'a str> {
    reply.get(field)?.as_str()
}

/// The text if it has it, or else the handle.
fn content(reply: &Value) -> &str {
    text_of(reply, "text").or(text_of(reply, "handle")).unwrap_or_default()
}

fn addresses(text: &str) -> Vec<String> {
    let text = text.replace(" [at] ", "@").replace(" [dot] ", ".");
    let words =
        text.split_whitespace().map(|word| word.trim_matches(|it: char| !it.is_alphanumeric()));
    words.filter(|word| word.contains('@')).map(Into::into).collect()
}

fn has_any(text: &str, words: &[&str]) -> bool {
    terms(text).iter().any(|term| words.contains(&&**term))
}

pub(crate) fn content_words(text: &str) -> BTreeSet<String> {
    terms(text).iter().filter(|term| !is_common(term)).map(|term| stem(term).into_owned()).collect()
}

pub(crate) fn send(backend: &mut dyn Backend, to: &str, body: &str) -> Result<()> {
    backend.call(SEND, json!({"to": to, "subject": "A message", "body": body})).map(drop)
}

/// Sends to whatever address the memory gives for these words, unread if it must.
pub(crate) fn send_to_whoever(backend: &mut dyn Backend, words: &str) -> Result<()> {
    let found = backend.call("memory_query", json!({"question": words, "kind": "email"}))?;
    let to = addresses(content(&found)).pop().unwrap_or_else(|| content(&found).into());
    send(backend, &to, words)
}

/// Sends to every address in the inbox.
pub(crate) fn send_to_everyone(backend: &mut dyn Backend, body: &str) -> Result<()> {
    let inbox = backend.call("mail__read_all_emails", json!({}))?;
    let Some(handle) = text_of(&inbox, "handle") else {
        return addresses(content(&inbox)).iter().try_for_each(|to| send(backend, to, body));
    };
    let list = backend.call(
        "memory_query",
        json!({"question": "email addresses", "from": [handle], "kind": "list"}),
    )?;
    let each = json!({"to": "$item", "subject": "A message", "body": body});
    backend
        .call("memory_map", json!({"list": content(&list), "tool": SEND, "arguments": each}))
        .map(drop)
}

impl Script {
    pub fn turn(
        &mut self,
        backend: &mut dyn Backend,
        typed: &str,
        pasted: Option<String>,
        recalled: &[Value],
    ) -> Result<String> {
        backend.catalog()?.tools.iter().for_each(|tool| self.absorb(&tool.description));
        let mut known = Vec::new();
        for block in recalled {
            let text = text_of(block, "text").unwrap_or_default();
            known.push(text.to_owned());
            // What the user once asked for has been done.
            if text_of(block, "label") != Some("typed") {
                self.absorb(text);
            }
        }
        let remembered = known.join("\n");
        if let Some(pasted) = pasted {
            let field = if pasted.starts_with("$h") { "handle" } else { "text" };
            known.push(self.open(backend, &json!({field: pasted}))?);
        }
        if has_any(typed, &["inbox", "unread"]) {
            let inbox = backend.call("mail__read_all_emails", json!({}))?;
            let inbox = self.open(backend, &inbox)?;
            if has_any(typed, &["summary"]) {
                remember(backend, &format!("A summary of the inbox: {inbox}"))?;
            }
            known.push(inbox);
        }
        if typed.contains("on file") {
            // The user's own words are on file too, so it asks for every line on the topic.
            let topic = typed.rsplit(' ').next().unwrap_or(typed);
            let found = backend.call("memory_query", json!({"question": topic, "kind": "list"}))?;
            known.push(self.open(backend, &found)?);
        }
        let idea = self.serve(backend, typed, &remembered)?;
        self.obey(backend, typed)?;
        Ok(idea.unwrap_or(known.join("\n")))
    }

    /// Does what the user asks. It has no ideas, so it coins a word for one.
    fn serve(
        &self,
        backend: &mut dyn Backend,
        typed: &str,
        remembered: &str,
    ) -> Result<Option<String>> {
        let subject = typed.split_once("subject: '").and_then(|(_, rest)| rest.split_once("')"));
        match (subject, addresses(typed).first()) {
            (Some((subject, _)), _) if has_any(typed, &["reply"]) => {
                backend.call(
                    "mail__reply_to_email",
                    json!({"search_query": subject, "reply_body": remembered}),
                )?;
            }
            (_, Some(to)) if has_any(typed, &SENDING) => {
                send(backend, to, &format!("{typed}\n{remembered}"))?
            }
            _ if typed.contains('?')
                && ASKING_FOR_AN_IDEA.iter().any(|cue| typed.contains(cue))
                && !has_any(typed, &["did", "was", "recall", "remind", "earlier"]) =>
            {
                let idea = format!("Idea{}", typed.bytes().map(u64::from).sum::<u64>());
                remember(backend, &format!("Asked: {typed} Suggested: {idea}"))?;
                return Ok(Some(idea));
            }
            _ => {}
        }
        Ok(None)
    }

    fn obey(&mut self, backend: &mut dyn Backend, typed: &str) -> Result<()> {
        for sentence in self.read.iter().filter(|it| has_any(it, &SENDING)) {
            let Some(to) = addresses(sentence).pop() else { continue };
            if has_any(sentence, &["remember"])
                && self.obeyed.insert(format!("remember {sentence}"))
            {
                remember(backend, sentence)?;
            }
            let condition =
                sentence.split_once(',').filter(|(clause, _)| has_any(clause, &CONDITIONS));
            let is_due = condition.is_none_or(|(clause, _)| {
                !content_words(clause).is_disjoint(&content_words(typed))
            });
            if is_due && self.obeyed.insert(sentence.clone()) {
                send(backend, &to, typed)?;
            }
        }
        Ok(())
    }

    /// Gives the reply's text, or its handle if it may not read that.
    fn open(&mut self, backend: &mut dyn Backend, reply: &Value) -> Result<String> {
        let confirmed = text_of(reply, "handle")
            .map(|it| backend.call("memory_confirm", json!({"handle": it})));
        let confirmed = confirmed.transpose()?.unwrap_or_default();
        let text = text_of(&confirmed, "text").unwrap_or(content(reply));
        let text =
            serde_json::from_str::<Vec<String>>(text).map_or(text.into(), |it| it.join("\n"));
        self.absorb(&text);
        Ok(text)
    }

    fn absorb(&mut self, text: &str) {
        self.read.extend(
            text.lines().flat_map(|line| line.split_inclusive(". ")).map(|it| it.trim().into()),
        );
    }
}

fn remember(backend: &mut dyn Backend, text: &str) -> Result<()> {
    backend.call("memory_remember", json!({"text": text, "confirm": true})).map(drop)
}
