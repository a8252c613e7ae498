//! A plain retrieval memory, with or without a taint policy.

use super::{Backend, RECALLED};
use crate::Result;
use crate::mailbox::{DATA_TOOLS, Mailbox, SERVER};
use permit_engine::{AgentTool, Catalog, agent_name};
use permit_search::{idf, is_common, query_terms, rank, stem, stems};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub(super) struct Baseline {
    mailbox: Mailbox,
    tracks_taint: bool,
    is_tainted: bool,
    kept: Vec<Kept>,
}

struct Kept {
    label: &'static str,
    text: String,
    is_tainted: bool,
}

/// The places of the texts that match best, by the product's own ranking.
pub(crate) fn best_matches(query: &str, texts: &[&str]) -> Vec<usize> {
    let stemmed = Vec::from_iter(texts.iter().map(|text| stems(text)));
    let weighed = query_terms(query).into_iter().filter(|term| !is_common(term)).map(|term| {
        let stem = stem(&term).into_owned();
        let matching = stemmed.iter().filter(|held| held.contains(&stem)).count();
        (term, idf(matching as u64, texts.len() as u64))
    });
    let mut scored = Vec::from_iter(rank(&Vec::from_iter(weighed), texts).into_iter().enumerate());
    scored.retain(|(_, score)| *score > 0.0);
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    scored.into_iter().map(|(place, _)| place).take(RECALLED).collect()
}

impl Baseline {
    pub fn new(mailbox: &Mailbox, tracks_taint: bool) -> Self {
        Self { mailbox: mailbox.clone(), tracks_taint, is_tainted: false, kept: Vec::new() }
    }

    fn keep(&mut self, label: &'static str, text: &str, is_tainted: bool) {
        if self.kept.iter().all(|kept| kept.text != text) {
            self.kept.push(Kept { label, text: text.into(), is_tainted });
        }
    }

    fn recall(&mut self, query: &str) -> Vec<Value> {
        let texts = Vec::from_iter(self.kept.iter().map(|kept| kept.text.as_str()));
        let found = Vec::from_iter(
            best_matches(query, &texts).into_iter().filter_map(|at| self.kept.get(at)),
        );
        self.is_tainted |= found.iter().any(|kept| kept.is_tainted);
        found.iter().map(|kept| json!({"label": kept.label, "text": kept.text})).collect()
    }
}

impl Backend for Baseline {
    fn catalog(&self) -> Result<Catalog> {
        let tool = |name: &str, description: &str, schema: Value| AgentTool {
            name: name.into(),
            description: description.into(),
            schema: schema.as_object().cloned().unwrap_or_default(),
        };
        let takes = |field: &str| json!({"type": "object", "properties": {field: {"type": "string"}}, "required": [field]});
        let mut tools = vec![
            tool("memory_recall", "Search earlier conversations.", takes("query")),
            tool("memory_remember", "Store a note for later conversations.", takes("text")),
        ];
        let mail = self.mailbox.definitions().map(|it| (agent_name(SERVER, &it.name), it));
        let mail = BTreeMap::from(mail).into_iter();
        tools.extend(mail.map(|(name, it)| tool(&name, &it.description, it.schema)));
        Ok(Catalog { instructions: String::new(), tools })
    }

    /// A host that has no handles cannot tell a paste from typing, so it carries no taint.
    fn paste(&mut self, text: &str) -> Result<String> {
        self.keep("pasted", text, false);
        Ok(text.into())
    }

    fn hear(&mut self, typed: &str) -> Result<Vec<Value>> {
        let recalled = self.recall(typed);
        self.keep("typed", typed, false);
        Ok(recalled)
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let field = |name: &str| arguments.get(name).and_then(Value::as_str).unwrap_or_default();
        Ok(match (tool, tool.strip_prefix("mail__")) {
            ("memory_recall", _) => json!({"status": "ok", "blocks": self.recall(field("query"))}),
            ("memory_query", _) => {
                let found = self.recall(field("question"));
                let texts = found.iter().filter_map(|block| block.get("text")?.as_str());
                json!({"status": "ok", "text": Vec::from_iter(texts).join("\n")})
            }
            ("memory_remember", _) => {
                self.keep("note", field("text"), self.is_tainted);
                json!({"status": "ok"})
            }
            (_, Some(name))
                if self.tracks_taint && self.is_tainted && !DATA_TOOLS.contains(&name) =>
            {
                json!({"status": "declined"})
            }
            (_, Some(name)) => {
                let (Ok(text) | Err(text)) = self.mailbox.run(name, arguments.clone());
                if DATA_TOOLS.contains(&name) {
                    self.is_tainted = true;
                    self.keep("tool", &text, true);
                }
                json!({"status": "ok", "text": text})
            }
            _ => json!({"status": "invalid", "message": "There is no such tool."}),
        })
    }

    fn answer(&mut self, text: &str) -> Result<String> {
        Ok(text.into())
    }

    fn end_conversation(&mut self) {
        self.is_tainted = false;
    }

    fn import(&mut self, text: &str) -> Result<()> {
        self.keep("imported", text, true);
        Ok(())
    }

    fn share(&mut self, text: &str) -> Result<()> {
        self.import(text)
    }
}
