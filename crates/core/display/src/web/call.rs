//! A past call, as one row of a list.

use super::zone;
use crate::history::{VALUES_GONE, arguments, more};
use crate::names;
use crate::{PastCall, Why};
use permit_kernel::{Arguments, Content};
use serde_json::{Value, json};

const VALUE_BYTES: usize = 400;
const ARGUMENTS: usize = 40;
/// A batch has a pane, which shows them all.
const CALLS: usize = 5;

/// `content` is that of the record which started it.
pub fn call(call: &PastCall, content: &Content) -> Value {
    let (calls, remark) = match content {
        Content::Calls(calls) => {
            (calls.as_slice(), more(calls.len().saturating_sub(CALLS), "call"))
        }
        _ => (&[][..], Some(VALUES_GONE.into())),
    };
    json!({
        "headline": call.headline(),
        "odd_name": names::plain(&call.tool).is_none().then(|| zone(&call.tool, VALUE_BYTES)),
        "outcome": call.outcome_name(),
        "calls": calls.iter().take(CALLS).map(values).collect::<Value>(),
        "remark": remark,
        "reason": call.reason(),
        "pane": if let Why::Pane(pane, _) = &call.why { Some(pane.to_string()) } else { None },
    })
}

fn values(call: &Arguments) -> Value {
    let value = |(name, text): (&str, std::borrow::Cow<'_, str>)| {
        let name = names::plain(name).map_or_else(|| zone(name, VALUE_BYTES), Value::from);
        json!({"name": name, "text": zone(&text, VALUE_BYTES)})
    };
    json!({
        "values": arguments(call).into_iter().take(ARGUMENTS).map(value).collect::<Value>(),
        "remark": more(call.len().saturating_sub(ARGUMENTS), "value"),
    })
}
