//! Reads a client's Chat Completions request.

use crate::dialect::openai;
use crate::dialect::reading::{self, HELD, HOSTED};
use crate::error::{Error, Result};
use crate::json::{Fields, Json};
use crate::request::{
    CacheMarkers, EarlierCall, Item, Message, Options, Part, Request, Role, Tool,
};
use serde_json::json;

const PASSING: &[&str] = &[
    "frequency_penalty",
    "logit_bias",
    "logprobs",
    "max_completion_tokens",
    "max_tokens",
    "presence_penalty",
    "reasoning_effort",
    "response_format",
    "seed",
    "stop",
    "verbosity",
];
/// The sampling parameters of compatible servers.
const COMPATIBLE: &[&str] = &[
    "min_p",
    "min_tokens",
    "reasoning",
    "repeat_penalty",
    "repetition_penalty",
    "thinking",
    "top_k",
    "typical_p",
];
const LEGACY: &str = "legacy function calls have no ids to restore them by. Use `tools`";
const REFUSED: &[(&str, &str)] = &[
    ("functions", LEGACY),
    ("function_call", LEGACY),
    ("web_search_options", HOSTED),
    ("prediction", "its text would reach the model without becoming a handle. Leave it out"),
    ("audio", "spoken answers come back as ids of content that the provider holds. Ask for text"),
];
const ATTACHMENTS: &[&str] = &["image_url", "input_audio", "file"];

pub(super) fn request(mut body: Fields) -> Result<Request> {
    if body.take("n").is_some_and(|count| count != 1) {
        return Err(Error::unmediated(
            "n",
            "each choice would put its own calls to the user. Use 1",
        ));
    }
    if body.take("modalities").is_some_and(|kinds| kinds != json!(["text"])) {
        return Err(Error::unmediated("modalities", "only text answers can be restored"));
    }
    let mut items = body.each("messages", item)?;
    reading::require_history(items.is_empty(), "messages")?;
    if !matches!(items.first(), Some(Item::Message(first)) if first.role.instructs()) {
        items.insert(0, Item::Message(Message::new(Role::System, Vec::new())));
    }
    let tools = body.each("tools", tool)?;
    let tool_choice = openai::read_tool_choice(&mut body)?;
    let streams = body.flag("stream")?;
    let parameters = reading::parameters(body, &[openai::PASSING, PASSING, COMPATIBLE], REFUSED)?;
    let has_format = parameters.at("response_format").text("type").starts_with("json");
    let end_user = openai::end_user(&parameters);
    let echo = Default::default();
    let options = Options { tools, tool_choice, parameters, echo, streams, has_format, end_user };
    Ok(Request { items, options })
}

fn item(mut fields: Fields) -> Result<Item> {
    let role = match fields.text("role")?.as_str() {
        "function" => return Err(Error::unmediated("function", LEGACY)),
        "tool" => {
            let id = fields.text("tool_call_id")?;
            let output = fields.take("content");
            return Ok(Item::Result(reading::returned(id, output, false, CacheMarkers::new())));
        }
        name => reading::role(name)?,
    };
    let attachments = if role == Role::User { ATTACHMENTS } else { &[] };
    let mut message = Message::new(role, reading::parts(&mut fields, "content", attachments)?);
    message.name = fields.optional_text("name")?;
    if role == Role::Assistant {
        for (key, reason) in [("function_call", LEGACY), ("audio", HELD)] {
            if fields.take(key).is_some() {
                return Err(Error::unmediated(key, reason));
            }
        }
        message.parts.extend(fields.optional_text("refusal")?.map(Part::plain));
        message.calls = fields.each("tool_calls", call)?;
    }
    Ok(Item::Message(message))
}

fn call(mut fields: Fields) -> Result<EarlierCall> {
    let id = fields.text("id")?;
    Ok(EarlierCall { id, name: function(&mut fields)?.text("name")?, markers: CacheMarkers::new() })
}

fn tool(mut fields: Fields) -> Result<Tool> {
    let tool = reading::tool(function(&mut fields)?, "parameters")?;
    Ok(Tool { markers: reading::markers(&mut fields), ..tool })
}

fn function(fields: &mut Fields) -> Result<Fields> {
    openai::require_function(fields.optional_text("type")?.as_deref().unwrap_or("function"))?;
    let function = fields.take("function").unwrap_or_default();
    Fields::of(function).map_err(|error| error.at("function".into()))
}
