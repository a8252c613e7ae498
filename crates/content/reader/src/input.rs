//! Turns blocks into documents, within the limits on one query's input.

use permit_kernel::{Datum, Payload};
use serde_json::Value;

const INPUT_BYTES: usize = 64 << 20;
/// Parsed JSON takes many times the room of its text, so its values are counted beforehand.
const JSON_VALUES: usize = 5_000_000;
/// An object takes the room of this many other values.
const OBJECT_WEIGHT: usize = 8;

/// Text or JSON, with the place of its block.
pub(crate) enum Document<'a> {
    Text(usize, &'a str),
    Json(usize, Value),
}

impl Document<'_> {
    pub fn block(&self) -> usize {
        let (Self::Text(block, _) | Self::Json(block, _)) = self;
        *block
    }

    /// A server that sends a list as one part for each element sends a list of one as that element. The
    /// agent cannot see how many there were, so its path must work for both.
    pub fn make_a_list(&mut self) {
        if let Self::Json(_, value @ Value::Object(_)) = self {
            *value = Value::Array(vec![value.take()]);
        }
    }
}

/// Each block's value, then its structured content. A search of the whole store takes the first
/// blocks that fit the limits, while named blocks must all fit.
pub(crate) fn load<'a>(
    blocks: &[&'a Payload],
    whole_store: bool,
) -> Result<Vec<Document<'a>>, String> {
    let mut documents = Vec::new();
    let mut bytes = 0;
    let mut values = 0;
    for (block, payload) in blocks.iter().enumerate() {
        let text = permit_base::text::without_mark(&payload.datum.text);
        bytes += payload.bytes();
        values += json_weight(text) + payload.extra.as_deref().map_or(0, json_weight);
        if bytes > INPUT_BYTES || values > JSON_VALUES {
            if whole_store && block > 0 {
                break;
            }
            return Err(too_much());
        }
        documents.push(match permit_kernel::json::parse(text) {
            Ok(value @ (Value::Array(_) | Value::Object(_))) => Document::Json(block, value),
            _ => Document::Text(block, text),
        });
        let rest = Payload {
            datum: Datum::string(""),
            extra: payload.extra.clone(),
            about: String::new(),
        };
        documents.extend(rest.documents().map(|value| Document::Json(block, value)));
    }
    if documents.is_empty() {
        return Err("there is nothing to read".into());
    }
    Ok(documents)
}

/// Parses the JSON text within strings, as a batch's results are.
pub(crate) fn expanded(mut documents: Vec<Document<'_>>) -> Result<Vec<Document<'_>>, String> {
    let mut room = JSON_VALUES;
    for document in &mut documents {
        if let Document::Json(_, value) = document {
            expand(value, &mut room)?;
        }
    }
    Ok(documents)
}

/// Like [`expanded`], but without structured content that only repeats its block's text.
pub(crate) fn for_reading(documents: Vec<Document<'_>>) -> Result<Vec<Document<'_>>, String> {
    let mut documents = expanded(documents)?;
    documents.dedup_by(|later, earlier| {
        let (true, Document::Json(_, later)) = (later.block() == earlier.block(), &*later) else {
            return false;
        };
        match &*earlier {
            Document::Text(_, text) => only_repeats(later, |value| value == text),
            Document::Json(_, earlier) => {
                only_repeats(later, |value| value == earlier) || each_repeats(later, earlier)
            }
        }
    });
    Ok(documents)
}

/// Whether structured content is its block's text again, bare or as an object's only member.
pub(crate) fn only_repeats(structured: &Value, is_text: impl Fn(&Value) -> bool) -> bool {
    let wrapper = structured.as_object().filter(|members| members.len() == 1);
    is_text(structured) || wrapper.is_some_and(|members| members.values().all(is_text))
}

/// The same for a batch, whose structured content is a list with `null` for a call that had none.
pub(crate) fn each_repeats(structured: &Value, outputs: &Value) -> bool {
    let (Value::Array(structured), Value::Array(outputs)) = (structured, outputs) else {
        return false;
    };
    let repeats = |(structured, output): (&Value, &Value)| {
        let parsed = output.as_str().and_then(|text| permit_kernel::json::parse(text).ok());
        structured.is_null()
            || only_repeats(structured, |value| value == output || Some(value) == parsed.as_ref())
    };
    structured.len() == outputs.len() && structured.iter().zip(outputs).all(repeats)
}

/// What is parsed here is not expanded again, which bounds the depth.
fn expand(value: &mut Value, room: &mut usize) -> Result<(), String> {
    match value {
        Value::Array(elements) => elements.iter_mut().try_for_each(|each| expand(each, room)),
        Value::Object(members) => members.values_mut().try_for_each(|each| expand(each, room)),
        Value::String(text) if json_weight(text) > 0 => {
            *room = room.checked_sub(json_weight(text)).ok_or_else(too_much)?;
            if let Ok(parsed) = permit_kernel::json::parse(text) {
                *value = parsed;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// No less than the values that parsing `text` would make.
fn json_weight(text: &str) -> usize {
    let weigh = |byte| match byte {
        b'{' => OBJECT_WEIGHT,
        b'[' => 2,
        b',' => 1,
        _ => 0,
    };
    if text.trim_start().starts_with(['{', '[']) { text.bytes().map(weigh).sum() } else { 0 }
}

fn too_much() -> String {
    format!(
        "the input is over the limit of {} MiB or {JSON_VALUES} JSON values; name fewer blocks",
        INPUT_BYTES >> 20
    )
}
