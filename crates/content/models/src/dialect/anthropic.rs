//! Anthropic's Messages API.

use super::{arguments, list, number, text};
use crate::draft::{CallDraft, Draft};
use crate::{Error, Message, ModelConfig, Request};
use serde_json::{Value, json};

/// No temperature: the API no longer takes one.
pub(super) fn fields(
    config: &ModelConfig,
    request: &Request,
    max_tokens: u32,
) -> Vec<(&'static str, Value)> {
    let tools = request.tools.iter().map(
        |tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.schema}),
    );
    let output = request.schema.as_ref();
    let output = output.map(|schema| json!({"format": {"type": "json_schema", "schema": schema}}));
    // Writing to the cache costs extra, and only a conversation with tools comes back to read it.
    let is_worth_caching = config.is_hosted() && !request.tools.is_empty();
    vec![
        ("system", json!(request.system)),
        ("messages", turns(&request.messages)),
        ("tools", tools.collect()),
        ("max_tokens", json!(max_tokens)),
        ("output_config", json!(output)),
        ("cache_control", json!(is_worth_caching.then(|| json!({"type": "ephemeral"})))),
    ]
}

/// The results of parallel calls must share one turn, and an empty text is refused.
fn turns(messages: &[Message]) -> Value {
    let prose =
        |text: &str| (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}));
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in messages {
        let (role, blocks): (_, Vec<_>) = match message {
            Message::User { text } => ("user", prose(text).into_iter().collect()),
            Message::Assistant { text, calls } => {
                let calls = calls.iter().map(
                    |c| json!({"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments}),
                );
                ("assistant", prose(text).into_iter().chain(calls).collect())
            }
            Message::ToolResult { id, text, .. } => {
                ("user", vec![json!({"type": "tool_result", "tool_use_id": id, "content": text})])
            }
        };
        match turns.last_mut() {
            Some((last, content)) if *last == role => content.extend(blocks),
            _ if blocks.is_empty() => {}
            _ => turns.push((role, blocks)),
        }
    }
    turns.into_iter().map(|(role, content)| json!({"role": role, "content": content})).collect()
}

pub(super) fn read(part: &Value, draft: &mut Draft) {
    let place = number(part, "/index").unwrap_or_default();
    match text(part, "/type") {
        "message" => {
            for (place, block) in (0..).zip(list(part, "/content")) {
                read_block(place, block, draft);
            }
            read_usage(part, draft);
            read_ending(text(part, "/stop_reason"), draft);
        }
        "message_start" => part.get("message").into_iter().for_each(|it| read_usage(it, draft)),
        "content_block_start" => {
            part.get("content_block").into_iter().for_each(|it| read_block(place, it, draft));
        }
        "content_block_delta" => {
            draft.text += text(part, "/delta/text");
            if let Some(call) = draft.calls.get_mut(&place) {
                call.arguments += text(part, "/delta/partial_json");
            }
        }
        "message_delta" => {
            read_usage(part, draft);
            read_ending(text(part, "/delta/stop_reason"), draft);
        }
        _ => {}
    }
}

fn read_block(place: u64, block: &Value, draft: &mut Draft) {
    match text(block, "/type") {
        "text" => draft.text += text(block, "/text"),
        "tool_use" => {
            let id = text(block, "/id").into();
            let name = text(block, "/name").into();
            // A stream opens the call with `{}`, and then spells its input from the start.
            let input = Some(arguments(block, "/input")).filter(|input| input != "{}");
            draft.calls.insert(place, CallDraft { id, name, arguments: input.unwrap_or_default() });
        }
        _ => {}
    }
}

/// The counts are running totals, and the input is counted in three parts.
fn read_usage(holder: &Value, draft: &mut Draft) {
    let count = |name: &str| number(holder, &format!("/usage/{name}_tokens")).unwrap_or_default();
    let input = ["input", "cache_creation_input", "cache_read_input"].map(count);
    draft.input_tokens = draft.input_tokens.max(input.into_iter().fold(0, u64::saturating_add));
    draft.output_tokens = draft.output_tokens.max(count("output"));
}

fn read_ending(reason: &str, draft: &mut Draft) {
    match reason {
        "" => {}
        "end_turn" | "tool_use" | "stop_sequence" => draft.end(Ok(())),
        "max_tokens" => draft.end(Err(Error::CutOff)),
        "model_context_window_exceeded" => draft.end(Err(Error::ContextFull)),
        "refusal" => draft.end(Err(Error::Refused)),
        other => draft.end(Err(Error::Malformed(format!("it ended with `{other}`")))),
    }
}
