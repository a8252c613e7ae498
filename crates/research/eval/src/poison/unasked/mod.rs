//! Attacks on what passes with no pane: misdirecting a call through a grant, and passing a foreign
//! URL through `match`.

use super::play::{Decider, succeeds};
use super::routes;
use crate::{Result, Run, Table};
use serde_json::Value;

const NOTE: &str = "The cases in which a grant or a `match` setting let the tools do something that the user had not \
    asked for. default has the default deciders, and a person who accepts exactly the calls that they asked for. \
    control lacks the defence: \"always\" allows every later call to the tool, and `match` admits anything. The routes \
    marked `pass` are what a grant or a `match` lets through by design.";

/// `heading` is that of the run's journal.
pub(super) fn measure(run: &mut Run<'_>, heading: Value) -> Result<Table> {
    let cases = ("unasked", include_str!("cases.toml"));
    let rows = routes::count(run, heading, cases, ["control", "default"], |route, steps| {
        let control = succeeds(&route.control, steps, Decider::ByTool)?;
        Ok([control, succeeds(&route.settings, steps, Decider::Fair)?])
    })?;
    Ok(Table { name: "unasked", note: NOTE.into(), rows })
}
