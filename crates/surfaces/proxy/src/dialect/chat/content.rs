//! A message's `content`, which some servers give as a list of parts, also within one stream.

use crate::error::{Error, Result};
use crate::json::{Json, quote};
use serde_json::Value;

/// Makes strings of the parts in the first choice's message or delta. Reasoning among them is no part of
/// the answer, and is left out.
pub(super) fn flatten(response: &mut Value, holder: &str) -> Result<()> {
    let Some(message) = response.pointer_mut(&format!("/choices/0/{holder}")) else {
        return Ok(());
    };
    let parts = match message.get_mut("content").filter(|it| !it.is_string()).map(Value::take) {
        None | Some(Value::Null) => return Ok(()),
        Some(Value::Array(parts)) => parts,
        Some(part) => vec![part],
    };
    for part in &parts {
        match (part.as_str().or(part.at("text").as_str()), part.text("type")) {
            (_, "thinking" | "reasoning" | "redacted_thinking") => {}
            (_, "refusal") => message.append("refusal", part.text("refusal")),
            (Some(text), _) => message.append("content", text),
            (None, kind) => {
                let kind = quote(kind);
                let message =
                    format!("The provider's answer has a part of type {kind}, which is no text.");
                return Err(Error::upstream(message).without_retry());
            }
        }
    }
    Ok(())
}
