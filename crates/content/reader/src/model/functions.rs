//! What a program can ask of its host.

use super::direct::{self, BETWEEN_TEXTS};
use super::error::{Error, Result};
use super::fixed;
use super::passages::prefix;
use super::session::Session;
use permit_kernel::{BlockRef, Datum, Query};
use serde_json::{Value, json};

pub(super) const NAMES: [&str; 5] = ["search", "list", "slice", "ask", "print"];

const MOST_PASSAGES: usize = 50;
const LISTED: usize = 20;
const OPENING_BYTES: usize = 80;
const PRINTED_BYTES: usize = 16 << 10;

/// Answers the calls that one program makes.
pub(super) struct Host<'a, 'b> {
    pub session: &'a mut Session<'b>,
    pub query: &'a Query,
    pub depth: usize,
    pub printed: String,
}

impl Host<'_, '_> {
    pub fn call(&mut self, function: &str, arguments: &[Value]) -> Result<Value> {
        self.session.spend_host_call()?;
        let argument = |place: usize| arguments.get(place).unwrap_or(&Value::Null);
        match function {
            "search" => self.search(argument(0), argument(1)),
            "list" => self.list(argument(0)),
            "slice" => self.slice(argument(0), argument(1), argument(2)),
            "ask" => self.ask(argument(0), argument(1)),
            "print" => Ok(self.print(arguments)),
            _ => Err(Error::mistake("there is no such function")),
        }
    }

    fn search(&mut self, words: &Value, limit: &Value) -> Result<Value> {
        let limit = count(limit)?.unwrap_or(fixed::passages_per_prompt(self.session));
        let words = text_of(words);
        let passages =
            self.session.blocks.search(prefix(&words, 4096), limit.min(MOST_PASSAGES))?;
        let found = passages.iter().map(|passage| {
            self.session.blocks.record(&passage.document)?;
            let block = passage.document.id.to_string();
            Ok(json!({"block": block, "start": passage.range.start, "text": passage.text()}))
        });
        found.collect()
    }

    fn list(&mut self, after: &Value) -> Result<Value> {
        let mut after = (!after.is_null()).then(|| block_id(after)).transpose()?;
        let mut listed = Vec::new();
        while listed.len() < LISTED
            && let Some(document) = self.session.blocks.next(after)?
        {
            self.session.blocks.record(&document)?;
            let block = document.id.to_string();
            let text = prefix(&document.text, OPENING_BYTES);
            listed.push(json!({"block": block, "bytes": document.text.len(), "text": text}));
            after = Some(document.id);
        }
        Ok(listed.into())
    }

    fn slice(&mut self, block: &Value, from: &Value, to: &Value) -> Result<Value> {
        let document = self.session.blocks.get(block_id(block)?)?;
        let document = document.ok_or_else(|| Error::mistake("there is no such block"))?;
        let text = prefix(&document.text, count(to)?.unwrap_or(usize::MAX));
        let text = text.get(text.floor_char_boundary(count(from)?.unwrap_or(0))..);
        self.session.blocks.record(&document)?;
        Ok(text.unwrap_or_default().into())
    }

    /// The query's own question keeps its kind and fields. Any other is answered with text.
    fn ask(&mut self, question: &Value, text: &Value) -> Result<Value> {
        let question = question.as_str().ok_or_else(|| Error::mistake("a question is a string"))?;
        let is_own = question.trim() == self.query.question.trim();
        let other = Query { question: question.into(), ..Query::default() };
        let query = if is_own { self.query } else { &other };
        let answer = match text {
            Value::Null if is_own => Err(Error::mistake("give ask the passages to read")),
            Value::Null => super::answer(self.session, query, self.depth + 1),
            text => direct::ask(self.session, query, &text_of(text)),
        };
        answer.map(Option::unwrap_or_default)
    }

    fn print(&mut self, values: &[Value]) -> Value {
        let line =
            Vec::from_iter(values.iter().map(|value| Datum::of(value).text)).join(" ") + "\n";
        self.printed += prefix(&line, PRINTED_BYTES.saturating_sub(self.printed.len()));
        Value::Null
    }
}

/// Of a string, a passage, any other value, or a list of those.
fn text_of(value: &Value) -> String {
    match value {
        Value::Array(items) => Vec::from_iter(items.iter().map(text_of)).join(BETWEEN_TEXTS),
        value => {
            let of_passage = value.get("block").and(value.get("text"));
            Datum::of(of_passage.unwrap_or(value)).text
        }
    }
}

fn block_id(value: &Value) -> Result<BlockRef> {
    let name = value.get("block").unwrap_or(value).as_str().unwrap_or_default();
    let id = match name.starts_with('r') {
        true => name.parse().map(BlockRef::Readable),
        false => name.parse().map(BlockRef::Untrusted),
    };
    id.map_err(|_| Error::mistake("a block is named as search and list name it, such as \"u12\""))
}

/// A place before the start is the start, as in `slice(block, start - 500)`.
fn count(value: &Value) -> Result<Option<usize>> {
    match value {
        Value::Null => Ok(None),
        Value::Number(number) => Ok(number.as_f64().map(|number| number as usize)),
        _ => Err(Error::mistake("a place or a limit is a number")),
    }
}
