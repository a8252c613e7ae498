//! Reads a client's Messages request.

use crate::dialect::reading::{self, HELD, HOSTED};
use crate::error::{Error, Result};
use crate::json::{Fields, Json};
use crate::request::{EarlierCall, Item, Message, Options, Request, Role, Tool};

const PASSING: &[&str] = &[
    "cache_control",
    "diagnostics",
    "inference_geo",
    "max_tokens",
    "metadata",
    "output_config",
    "output_format",
    "service_tier",
    "speed",
    "stop_sequences",
    "temperature",
    "thinking",
    "top_k",
    "top_p",
];
const OPAQUE: &str = "the provider would rewrite the history, and the proxy could not restore it";
const REFUSED: &[(&str, &str)] = &[
    ("mcp_servers", HOSTED),
    ("container", HOSTED),
    ("thread", HELD),
    ("resumption", HELD),
    ("compaction", OPAQUE),
    ("context_management", OPAQUE),
];
const ATTACHMENTS: &[&str] = &["image", "document", "search_result"];

pub(super) fn request(mut body: Fields) -> Result<Request> {
    let system = Message::new(Role::System, reading::parts(&mut body, "system", &[])?);
    let mut items = vec![Item::Message(system)];
    body.each("messages", |fields| message(fields, &mut items))?;
    reading::require_history(items.len() == 1, "messages")?;
    let tools = body.each("tools", tool)?;
    let tool_choice = body.take("tool_choice");
    let is_known = |kind: &str| matches!(kind, "auto" | "any" | "tool" | "none");
    if tool_choice.as_ref().is_some_and(|choice| !is_known(choice.text("type"))) {
        return Err(Error::invalid("`tool_choice` must have the type auto, any, tool or none."));
    }
    let streams = body.flag("stream")?;
    let parameters = reading::parameters(body, &[PASSING], REFUSED)?;
    let formats = [parameters.at("output_config").at("format"), parameters.at("output_format")];
    let has_format = formats.iter().any(|format| !format.is_null());
    let end_user = parameters.at("metadata").text("user_id").into();
    let echo = Default::default();
    let options = Options { tools, tool_choice, parameters, echo, streams, has_format, end_user };
    Ok(Request { items, options })
}

/// Its tool results become items of their own, before the rest of it.
fn message(mut fields: Fields, items: &mut Vec<Item>) -> Result<()> {
    let role = reading::role(&fields.text("role")?)?;
    let mut message = Message::new(role, Vec::new());
    let before = items.len();
    if fields.0.get("content").is_some_and(|content| content.is_string()) {
        message.parts = reading::parts(&mut fields, "content", &[])?;
    }
    fields.each("content", |block| read_block(block, &mut message, items))?;
    if items.len() == before || !message.parts.is_empty() {
        items.push(Item::Message(message));
    }
    Ok(())
}

fn read_block(mut block: Fields, message: &mut Message, items: &mut Vec<Item>) -> Result<()> {
    match (block.text("type")?.as_str(), message.role) {
        ("thinking" | "redacted_thinking", Role::Assistant) => {}
        ("tool_use", Role::Assistant) => {
            let id = block.text("id")?;
            let name = block.text("name")?;
            message.calls.push(EarlierCall { id, name, markers: reading::markers(&mut block) });
        }
        ("tool_result", Role::User) => {
            let id = block.text("tool_use_id")?;
            let output = block.take("content");
            let has_failed = block.flag("is_error")?;
            let markers = reading::markers(&mut block);
            items.push(Item::Result(reading::returned(id, output, has_failed, markers)));
        }
        (kind, _) if kind.ends_with("_tool_use") || kind.ends_with("_tool_result") => {
            return Err(Error::unmediated(kind, HOSTED));
        }
        (kind, role) => {
            let attachments = if role == Role::User { ATTACHMENTS } else { &[] };
            message.parts.push(reading::part(kind, block, attachments)?);
        }
    }
    Ok(())
}

fn tool(mut fields: Fields) -> Result<Tool> {
    match fields.optional_text("type")?.as_deref() {
        None | Some("custom") => reading::tool(fields, "input_schema"),
        Some(kind) => {
            let reason = "the provider defines this tool or runs it, so the gate cannot check its \
                          calls or hide its output. Declare a tool with an `input_schema`";
            Err(Error::unmediated(kind, reason))
        }
    }
}
