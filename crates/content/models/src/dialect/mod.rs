//! How each provider words a request and an answer.

mod anthropic;
mod ollama;
mod openai;

use crate::draft::Draft;
use crate::error::{says_context_is_full, server_message};
use crate::{Error, ModelConfig, Provider, Request};
use serde_json::{Map, Value, json};

pub(crate) type Body = Map<String, Value>;

pub(crate) fn body(config: &ModelConfig, request: &Request, max_tokens: u32, stream: bool) -> Body {
    let mut fields = vec![("model", json!(config.model)), ("stream", json!(stream))];
    fields.extend(match config.provider {
        Provider::OpenAi => openai::fields(config, request, max_tokens, stream),
        Provider::Anthropic => anthropic::fields(config, request, max_tokens),
        Provider::Ollama => ollama::fields(config, request, max_tokens),
    });
    let is_given = |value: &Value| !value.is_null() && *value != json!([]) && *value != json!("");
    let given = fields.into_iter().filter(|(_, value)| is_given(value));
    given.map(|(name, value)| (name.to_owned(), value)).collect()
}

/// Takes in a whole answer, or one event of a stream.
pub(crate) fn read(provider: Provider, part: &Value, draft: &mut Draft) -> Result<(), Error> {
    if let Some(error) = part.get("error").filter(|error| !error.is_null()) {
        let message = server_message(part).map_or_else(|| error.to_string(), str::to_owned);
        let is_full = says_context_is_full(&message);
        return Err(if is_full { Error::ContextFull } else { Error::Interrupted(message) });
    }
    match provider {
        Provider::OpenAi => openai::read(part, draft),
        Provider::Anthropic => anthropic::read(part, draft),
        Provider::Ollama => ollama::read(part, draft),
    }
    Ok(())
}

/// Rewords a body of which the server has refused one parameter, as OpenAI's reasoning models do.
/// Each parameter can go only once, so this ends.
pub(crate) fn give_way(body: &mut Body, refusal: &Value) -> bool {
    match text(refusal, "/error/param") {
        name @ ("temperature" | "stream_options") => body.remove(name).is_some(),
        "max_tokens" if text(refusal, "/error/code") == "unsupported_parameter" => {
            let limit = body.remove("max_tokens");
            limit.map(|limit| body.insert("max_completion_tokens".into(), limit)).is_some()
        }
        _ => false,
    }
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

fn number(value: &Value, pointer: &str) -> Option<u64> {
    value.pointer(pointer)?.as_u64()
}

fn list<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    value.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// Arguments come as JSON text, perhaps a piece of it, or as the object itself.
fn arguments(call: &Value, pointer: &str) -> String {
    match call.pointer(pointer) {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(piece)) => piece.clone(),
        Some(whole) => whole.to_string(),
    }
}
