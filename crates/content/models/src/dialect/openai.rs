//! OpenAI's Chat Completions, which most other servers speak too.

use super::{arguments, list, number, text};
use crate::draft::Draft;
use crate::{Error, Message, ModelConfig, Request, ToolCall};
use serde_json::{Value, json};

pub(super) fn fields(
    config: &ModelConfig,
    request: &Request,
    max_tokens: u32,
    stream: bool,
) -> Vec<(&'static str, Value)> {
    // OpenAI has replaced `max_tokens`, but other servers ignore its successor.
    let limit = if config.is_hosted() { "max_completion_tokens" } else { "max_tokens" };
    let format = request.schema.as_ref().map(
        |schema| json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}),
    );
    vec![
        ("messages", messages(request, message)),
        ("tools", tools(request)),
        (limit, json!(max_tokens)),
        ("temperature", json!(request.temperature)),
        ("response_format", json!(format)),
        ("stream_options", json!(stream.then(|| json!({"include_usage": true})))),
    ]
}

pub(super) fn messages(request: &Request, message: fn(&Message) -> Value) -> Value {
    let system =
        (!request.system.is_empty()).then(|| json!({"role": "system", "content": request.system}));
    system.into_iter().chain(request.messages.iter().map(message)).collect()
}

pub(super) fn tools(request: &Request) -> Value {
    let functions = request.tools.iter().map(
        |tool| json!({"name": tool.name, "description": tool.description, "parameters": tool.schema}),
    );
    functions.map(|function| json!({"type": "function", "function": function})).collect()
}

fn message(message: &Message) -> Value {
    let call = |call: &ToolCall| {
        let function = json!({"name": call.name, "arguments": call.arguments.to_string()});
        json!({"id": call.id, "type": "function", "function": function})
    };
    match message {
        Message::User { text } => json!({"role": "user", "content": text}),
        Message::Assistant { text, calls } if calls.is_empty() => {
            json!({"role": "assistant", "content": text})
        }
        Message::Assistant { text, calls } => {
            let calls: Value = calls.iter().map(call).collect();
            json!({"role": "assistant", "content": text, "tool_calls": calls})
        }
        Message::ToolResult { id, text, .. } => {
            json!({"role": "tool", "tool_call_id": id, "content": text})
        }
    }
}

pub(super) fn read(part: &Value, draft: &mut Draft) {
    draft.input_tokens = number(part, "/usage/prompt_tokens").unwrap_or(draft.input_tokens);
    draft.output_tokens = number(part, "/usage/completion_tokens").unwrap_or(draft.output_tokens);
    let whole = part.pointer("/choices/0/message");
    if let Some(said) = whole.or(part.pointer("/choices/0/delta")) {
        said.get("content").into_iter().for_each(|content| read_content(content, draft));
        list(said, "/tool_calls").iter().for_each(|piece| read_call(piece, whole.is_some(), draft));
        if !text(said, "/refusal").is_empty() {
            draft.end(Err(Error::Refused));
        }
    }
    match &*text(part, "/choices/0/finish_reason").to_ascii_lowercase() {
        "" => {}
        "length" | "max_tokens" => draft.end(Err(Error::CutOff)),
        "model_length" => draft.end(Err(Error::ContextFull)),
        "content_filter" => draft.end(Err(Error::Refused)),
        reason @ ("error" | "abort" | "insufficient_system_resource") => {
            draft.end(Err(Error::Interrupted(format!("it ended with `{reason}`"))));
        }
        _ => draft.end(Ok(())),
    }
}

/// A string, or a list of parts. Some servers go from one to the other within a stream.
fn read_content(content: &Value, draft: &mut Draft) {
    match (content, text(content, "/type"), content.get("text")) {
        (Value::Null, ..) | (_, "thinking" | "reasoning" | "redacted_thinking", _) => {}
        (Value::Array(parts), ..) => parts.iter().for_each(|part| read_content(part, draft)),
        (_, "refusal", _) => draft.end(Err(Error::Refused)),
        (Value::String(more), ..) | (.., Some(Value::String(more))) => draft.text += more,
        (_, kind, _) => {
            draft.end(Err(Error::Malformed(format!("its part of type `{kind:.40}` is no text"))));
        }
    }
}

/// Pieces of parallel calls are told apart by `index`. Some servers give every call the same index,
/// or none, and then a new id starts a new call.
fn read_call(piece: &Value, is_whole: bool, draft: &mut Draft) {
    let id = text(piece, "/id");
    let index = number(piece, "/index").unwrap_or_default();
    let goes_on = |place: &u64| {
        !is_whole && draft.calls.get(place).is_some_and(|call| id.is_empty() || call.id == id)
    };
    let place = draft.places.get(&index).copied().filter(goes_on).unwrap_or(draft.next_place());
    draft.places.insert(index, place);
    let call = draft.calls.entry(place).or_default();
    if call.id.is_empty() {
        call.id = id.into();
    }
    if call.name.is_empty() {
        call.name = text(piece, "/function/name").into();
    }
    call.arguments += &arguments(piece, "/function/arguments");
}
