//! What a tool's content parts come to, whichever surface brings them: MCP's, OpenAI's or Anthropic's.

use permit_kernel::{Outcome, ToolResult};
use serde::de::IgnoredAny;
use serde_json::Value;
use std::collections::BTreeSet;

const TEXT_TYPES: [&str; 3] = ["text", "input_text", "output_text"];
const OTHER_TYPES: [&str; 11] = [
    "audio",
    "document",
    "file",
    "image",
    "image_url",
    "input_audio",
    "input_file",
    "input_image",
    "resource",
    "resource_link",
    "search_result",
];

/// Whether these are content parts, and not records that happen to have a `type`.
pub fn are_parts(values: &[Value]) -> bool {
    let is_known = |part: &Value| match kind(part) {
        kind if TEXT_TYPES.contains(&kind) => part.get("text").is_some_and(Value::is_string),
        kind => {
            let holders = [kind, "source", "data", "base64", "url", "uri", "image_url", "file_id"];
            let mut holders = holders.into_iter().chain(["file_data", "file_url"]);
            OTHER_TYPES.contains(&kind) && holders.any(|name| part.get(name).is_some())
        }
    };
    values.iter().all(|part| !kind(part).is_empty()) && values.iter().any(is_known)
}

/// The text of all parts that have some is the result's text. The user is told of any other part.
pub fn tool_result(outcome: Outcome, content: Vec<Value>, structured: Option<Value>) -> ToolResult {
    let (mut texts, mut parts) = (Vec::new(), Vec::new());
    for mut part in content {
        match take_text(&mut part) {
            Some(text) => texts.push(text),
            None => parts.push(part),
        }
    }
    // Beside an image, an empty text is padding, and must not stand for the result.
    if !parts.is_empty() {
        texts.retain(|text| !text.trim().is_empty());
    }
    if structured.as_ref().is_some_and(|structured| gives_way(&texts, structured)) {
        texts.clear();
    }
    let structured = structured.or_else(|| {
        let links = Vec::from_iter(parts.extract_if(.., |part| kind(part) == "resource_link"));
        (!links.is_empty()).then(|| links.into())
    });
    let text = match is_list(&texts, structured.as_ref()) {
        true => Some(format!("[{}]", texts.join(",\n"))),
        false => texts.into_iter().reduce(|all, next| all + "\n" + &next),
    };
    // A failure's notice quotes the error's own text.
    let is_told = !parts.is_empty() && (outcome == Outcome::Succeeded || text.is_none());
    let loss = is_told.then(|| {
        let kinds = parts.iter().map(kind).map(|it| if it.is_empty() { "no type" } else { it });
        let kinds = Vec::from_iter(BTreeSet::from_iter(kinds));
        format!("a handle holds only text, and it has other content ({})", kinds.join(", "))
    });
    ToolResult { text, structured, parts, loss, ..ToolResult::empty(outcome) }
}

/// All of a result as one text, for one that comes with no call to file it under.
pub fn whole_text(result: &ToolResult) -> String {
    let others = result.structured.iter().chain(&result.parts).map(Value::to_string);
    result.text.iter().cloned().chain(others).collect::<Vec<_>>().join("\n")
}

fn kind(part: &Value) -> &str {
    part.get("type").and_then(Value::as_str).unwrap_or_default()
}

/// Whether the texts are blank, and the structured content says more. An empty file is still its text,
/// which servers repeat as `{"result": ""}`.
fn gives_way(texts: &[String], structured: &Value) -> bool {
    let is_blank = |text: &str| text.trim().is_empty();
    let says_nothing = |value: &Value| value.is_null() || value.as_str().is_some_and(is_blank);
    texts.iter().all(|text| is_blank(text))
        && match structured {
            Value::Object(members) => members.len() > 1 || !members.values().all(says_nothing),
            other => !says_nothing(other),
        }
}

fn take_text(part: &mut Value) -> Option<String> {
    let source = part.pointer("/source/type").and_then(Value::as_str);
    let place = match (kind(part), source) {
        ("resource", _) => "/resource/text",
        ("document", Some("text")) => "/source/data",
        // Text in several pieces, with a title and a source that are content too.
        ("document", Some("content")) | ("search_result", _) => return Some(part.to_string()),
        (kind, _) if TEXT_TYPES.contains(&kind) => "/text",
        _ => return None,
    };
    match part.pointer_mut(place)? {
        Value::String(text) => Some(std::mem::take(text)),
        _ => None,
    }
}

/// MCP's Python SDK sends a list as one text part for each element. A list of one or none shows only in
/// the structured content, which is then `{"result": [...]}`.
fn is_list(texts: &[String], structured: Option<&Value>) -> bool {
    let wrapper = structured.and_then(Value::as_object).filter(|members| members.len() == 1);
    let elements = wrapper.and_then(|members| members.get("result")?.as_array());
    match (texts, elements.map(Vec::as_slice)) {
        ([], Some([])) => true,
        ([only], Some([element])) => permit_kernel::json::parse(only).is_ok_and(|parsed| {
            // A function that returns `{"result": [...]}` itself sends that as its text.
            parsed == *element || (parsed.is_object() && Some(&parsed) != structured)
        }),
        ([] | [_], _) => false,
        _ => texts.iter().all(|text| serde_json::from_str::<IgnoredAny>(text).is_ok()),
    }
}
