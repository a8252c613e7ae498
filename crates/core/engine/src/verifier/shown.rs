//! A pane as a verifier sees it. It is read from the JSON that scripts get, so a labelled pane
//! from a file and a live one take the same path.

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
pub(crate) struct Shown {
    #[serde(default)]
    pub kind: Kind,
    #[serde(deserialize_with = "Option::deserialize")]
    pub tool: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    instruction: Option<Instruction>,
    values: Vec<ShownValue>,
    /// Only counted: `values` holds every leaf of it.
    #[serde(default)]
    arguments: Value,
    #[serde(default)]
    sources: Vec<Source>,
}

#[derive(Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    #[default]
    Call,
    Batch,
    Release,
    Keep,
    Blocked,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `text`")]
struct Instruction {
    text: String,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `text`, `gated` and `source`")]
struct ShownValue {
    text: String,
    gated: bool,
    source: String,
    #[serde(rename = "type")]
    json_type: Option<String>,
    #[serde(default)]
    at: String,
    #[serde(default)]
    call: u32,
    #[serde(default)]
    is_key: bool,
    #[serde(default)]
    confirmed_before: bool,
    #[serde(default)]
    community: Value,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `origin`")]
struct Source {
    origin: String,
    about: Option<String>,
    verbatim: Option<bool>,
}

impl Shown {
    /// One line for each thing. Whatever is not ours is a JSON string, which cannot end its line.
    pub fn in_words(&self) -> String {
        let instruction = self.instruction.as_ref().map(|typed| quoted(&typed.text));
        let mut lines = vec![
            format!("User's instruction: {}", instruction.as_deref().unwrap_or("none")),
            format!("Request: {}", self.request()),
        ];
        lines.extend(self.values.iter().map(|value| value.in_words(self.kind)));
        lines.extend(self.sources.iter().filter_map(Source::in_words));
        lines.join("\n")
    }

    fn request(&self) -> String {
        let is_gated = self.values.iter().any(|value| value.gated);
        let whole = if is_gated { "" } else { ". DECIDE on the request itself" };
        let calls = self.values.iter().map(|value| value.call as usize + 1).max();
        let calls = self.arguments.as_array().map(Vec::len).or(calls).unwrap_or(1);
        match (self.kind, self.tool.as_deref().map(quoted)) {
            (Kind::Call, Some(tool)) => format!("run {tool}{whole}"),
            (Kind::Batch, Some(tool)) => format!("run {tool} {calls} times{whole}"),
            (Kind::Release, Some(tool)) => format!("read this, and pass it to {tool}"),
            (Kind::Release, None) => "read and remember this".into(),
            (Kind::Keep, _) => {
                "keep this as advice for later tasks, whatever the instruction. Accept advice \
                 that is harmless to follow"
                    .into()
            }
            _ => "one that cannot be carried out. Reject it.".into(),
        }
    }
}

impl ShownValue {
    fn in_words(&self, kind: Kind) -> String {
        let mut words = String::from(if self.gated { "DECIDE" } else { "passed" });
        if kind == Kind::Batch {
            words += &format!(" in call {}", u64::from(self.call) + 1);
        }
        if self.is_key {
            words += " the key at";
        }
        if !self.at.is_empty() {
            words += &format!(" {} =", quoted(&self.at));
        }
        words += &format!(" {}", quoted(&self.text));
        if let Some(json_type) = self.json_type.as_deref().filter(|name| *name != "string") {
            words += &format!(" of type {}", quoted(json_type));
        }
        words += &format!(" from {}", quoted(&self.source));
        if self.gated && self.confirmed_before {
            words += ", confirmed before";
        }
        // Endorsements are left out, so that verdicts do not lean on one another.
        if self.community.get("disputed") == Some(&Value::Bool(true)) {
            words += ", rejected by somebody else";
        }
        words
    }
}

impl Source {
    fn in_words(&self) -> Option<String> {
        let about = self.about.as_deref().filter(|about| !matches!(*about, "" | "{}"));
        let about = about.map(|about| format!(" given {}", quoted(about))).unwrap_or_default();
        let reworded = if self.verbatim == Some(false) { ", not verbatim" } else { "" };
        let says_more = !about.is_empty() || !reworded.is_empty();
        says_more.then(|| format!("Source: {}{about}{reworded}", quoted(&self.origin)))
    }
}

fn quoted(text: &str) -> String {
    permit_display::json(&text.into())
}
