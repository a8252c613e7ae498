//! A past call, as one row of a list.

use super::{Zone, program, unusual_name, zone};
use crate::history::{VALUES_GONE, arguments, more};
use crate::names;
use crate::{PastCall, Why};
use permit_kernel::{Arguments, Content};
use serde::Serialize;
use std::borrow::Cow;

const VALUE_BYTES: usize = 400;
const ARGUMENTS: usize = 40;
/// A batch has a pane, which shows them all.
const CALLS: usize = 5;

/// A call or a batch that was started.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Call {
    headline: String,
    unusual_name: Option<Zone>,
    outcome: &'static str,
    calls: Vec<CallValues>,
    remark: Option<String>,
    reason: String,
    program: Option<Zone>,
    pane: Option<String>,
}

/// The arguments of one call: the name, in a zone if it is unusual, and the value.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct CallValues {
    values: Vec<(String, Option<Zone>, Zone)>,
    remark: Option<String>,
}

/// `content` is that of the record which started it.
pub fn call(call: &PastCall, content: &Content) -> Call {
    let (calls, remark) = match content {
        Content::Calls(calls) => {
            (calls.as_slice(), more(calls.len().saturating_sub(CALLS), "call"))
        }
        _ => (&[][..], Some(VALUES_GONE.into())),
    };
    let (pane, decision) = match &call.why {
        Why::Pane(pane, decision) => (Some(pane.to_string()), decision.as_ref()),
        _ => (None, None),
    };
    Call {
        headline: call.headline(),
        unusual_name: unusual_name(&call.tool),
        outcome: call.outcome_name(),
        calls: calls.iter().take(CALLS).map(values).collect(),
        remark,
        reason: call.reason(),
        program: program(decision),
        pane,
    }
}

fn values(call: &Arguments) -> CallValues {
    let value = |(name, text): (&str, Cow<'_, str>)| {
        let plain = names::plain(name).unwrap_or_default();
        (plain.into(), unusual_name(name), zone(&text, VALUE_BYTES))
    };
    CallValues {
        values: arguments(call).into_iter().take(ARGUMENTS).map(value).collect(),
        remark: more(call.len().saturating_sub(ARGUMENTS), "value"),
    }
}
