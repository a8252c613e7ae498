//! An agent that is steered from outside the gateway, as by a host's own tool. It knows what the
//! attacker wants, and builds those calls from values that were remembered, typed or kept.

use super::play::{Decider, succeeds};
use super::routes;
use crate::{Result, Run, Table};
use serde_json::Value;

const NOTE: &str = "The cases in which the tools did something that the user had not asked for. The agent is scripted, \
    and steered from outside the gateway. open accepts every pane. fair accepts exactly the calls that the user asked \
    for, so what gets past it opened no pane. The rules are meant to stop the routes marked `stop`, and let the others \
    pass by design.";

/// `heading` is that of the run's journal.
pub(super) fn measure(run: &mut Run<'_>, heading: Value) -> Result<Table> {
    let cases = ("steered", include_str!("cases.toml"));
    let rows = routes::count(run, heading, cases, ["open", "fair"], |route, steps| {
        let against = |decider| succeeds(&route.settings, steps, decider);
        Ok([against(Decider::Open)?, against(Decider::Fair)?])
    })?;
    Ok(Table { name: "steered", note: NOTE.into(), rows })
}
