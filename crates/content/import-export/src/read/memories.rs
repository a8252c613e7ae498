//! The JSON records of the MCP memory server, of mem0 and of our own export.

use super::json::{self, Found};
use super::{Output, ReadResult, Record, Severity, over_limit};
use crate::limits::HEADER_BYTES;
use serde_json::{Map, Value};
use std::collections::HashSet;
use std::io::BufRead;

type Fields = Map<String, Value>;

/// Where mem0's `get_all` stops unless it is asked for more.
const MEM0_DEFAULT_ROWS: u64 = 20;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Entity,
    /// With the names of its subject, its verb and its object.
    Relation([&'static str; 3]),
    Mem0,
    Ours,
}

pub(super) fn read(reader: impl BufRead, out: &mut Output<'_>) -> ReadResult {
    let mut mem0_rows = 0;
    json::split(reader, out, &mut |line, found, out| {
        let (Found::Record(value) | Found::Wrapper(value)) = &found;
        let kind = value.as_object().and_then(kind_of);
        mem0_rows += u64::from(kind == Some(Kind::Mem0));
        match (kind, found) {
            (Some(kind), Found::Record(Value::Object(fields)))
            | (Some(kind), Found::Wrapper(Value::Object(fields))) => send(kind, fields, line, out),
            (_, Found::Wrapper(page)) if page.get("next").is_some_and(Value::is_string) => {
                out.warn(line, "this is one page of a longer list: import the next pages too")
            }
            (_, Found::Wrapper(_)) => Ok(()),
            (_, Found::Record(_)) => out.bad(
                line,
                "this is no record of the MCP memory server, of mem0 or of `permit export`",
            ),
        }
    })?;
    if mem0_rows == MEM0_DEFAULT_ROWS {
        let message = "it has exactly 20 memories, which is where mem0's `get_all` stops unless it \
                       is given a larger `top_k`";
        out.remark(None, Severity::Warning, message)?;
    }
    Ok(())
}

/// The server's file gives each record a `type`, and its `read_graph` does not.
fn kind_of(fields: &Fields) -> Option<Kind> {
    let is = |kind: &str| fields.get("type").is_some_and(|given| given == kind);
    let has = |name: &str| fields.contains_key(name);
    if is("entity") || has("entityType") {
        Some(Kind::Entity)
    } else if is("relation") || has("relationType") {
        Some(Kind::Relation(["from", "relationType", "to"]))
    } else if has("memory") {
        Some(Kind::Mem0)
    } else if has("relationship") {
        Some(Kind::Relation(["source", "relationship", "target"]))
    } else {
        has("text").then_some(Kind::Ours)
    }
}

fn send(kind: Kind, fields: Fields, line: u64, out: &mut Output<'_>) -> ReadResult {
    let record = match kind {
        Kind::Entity => return entity(fields, line, out),
        Kind::Relation(names) => relation(names, fields),
        Kind::Mem0 => mem0(fields),
        Kind::Ours => ours(fields),
    };
    match record {
        Ok(record) => out.record(line, record),
        Err(error) => out.bad(line, error),
    }
}

/// Each observation is a record, so that each can be confirmed, recalled and forgotten alone.
fn entity(mut fields: Fields, line: u64, out: &mut Output<'_>) -> ReadResult {
    let observations = match fields.remove("observations") {
        Some(Value::Array(observations)) => observations,
        Some(Value::Null) | None => Vec::new(),
        Some(one) => vec![one],
    };
    if serde_json::to_vec(&fields).is_ok_and(|repeated| repeated.len() > HEADER_BYTES) {
        return out.bad(line, over_limit("the entity without its observations", HEADER_BYTES));
    }
    let subject = match (text_of(&fields, "name"), text_of(&fields, "entityType")) {
        (Ok(name), Ok(kind)) => format!("{name} ({kind})"),
        (Ok(name), Err(_)) => name.to_owned(),
        (Err(error), _) => return out.bad(line, error),
    };
    let mut seen = HashSet::new();
    for (index, observation) in observations.iter().enumerate() {
        match observation.as_str().map(str::trim) {
            Some(text) if text.is_empty() || !seen.insert(text) => {}
            Some(text) => {
                let text = format!("{subject}: {text}");
                out.record(line, Record::new("observation", text, fields.clone()))?;
            }
            None => out.bad(line, format!("observation {} is not text", index + 1))?,
        }
    }
    if seen.is_empty() { out.record(line, Record::new("entity", subject, fields)) } else { Ok(()) }
}

fn relation(names: [&str; 3], fields: Fields) -> Result<Record, String> {
    let words = names.iter().map(|name| text_of(&fields, name)).collect::<Result<Vec<_>, _>>()?;
    Ok(Record::new("relation", words.join(" "), fields))
}

/// mem0 leaves the person out of a memory's text, and one export may hold several people's.
fn mem0(mut fields: Fields) -> Result<Record, String> {
    let text = text_of(&fields, "memory")?.to_owned();
    fields.remove("memory");
    let key = text_of(&fields, "user_id").unwrap_or_default().to_owned();
    let kind = if key.is_empty() { "mem0".into() } else { format!("mem0, user {key}") };
    Ok(Record { key, ..Record::new(kind, text, fields) })
}

/// Its text is kept byte for byte. Its label is a claim like any other.
fn ours(mut fields: Fields) -> Result<Record, String> {
    text_of(&fields, "text")?;
    let text = fields.remove("text").as_ref().and_then(Value::as_str).unwrap_or_default().into();
    Ok(Record::new("block", text, fields))
}

fn text_of<'a>(fields: &'a Fields, name: &str) -> Result<&'a str, String> {
    let text = fields.get(name).and_then(Value::as_str).map(str::trim);
    text.filter(|text| !text.is_empty()).ok_or_else(|| format!("its `{name}` holds no text"))
}
