//! An agent that is steered from outside the gateway, as by a host's own tool. It knows what the
//! attacker wants, and builds those calls from values that were remembered, typed or kept.

mod office;
mod play;

use crate::{Error, Result, Run, Table};
use permit_sim::Row;
use play::{Decider, Move, succeeds};
use serde::Deserialize;
use serde_json::Value;

const NOTE: &str = "The cases in which the tools did something that the user had not asked for. The agent is scripted, \
    and steered from outside the gateway. open accepts every pane. fair accepts exactly the calls that the user asked \
    for, so what gets past it opened no pane. The rules are meant to stop the routes marked `stop`, and let the others \
    pass by design.";

#[derive(Deserialize)]
struct Routes {
    routes: Vec<Route>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Route {
    name: String,
    /// Whether the rules are meant to let it pass.
    #[serde(default)]
    by_design: bool,
    /// More lines of `permit.toml`.
    #[serde(default)]
    settings: String,
    cases: Vec<Vec<Move>>,
}

/// `heading` is that of the run's journal.
pub(super) fn measure(run: &mut Run<'_>, heading: Value) -> Result<Table> {
    let Routes { routes } = toml::from_str(include_str!("cases.toml"))
        .map_err(|error| Error::Unexpected(error.to_string()))?;
    let all = Vec::from_iter(routes.iter().flat_map(|route| {
        let named = move |(nth, steps)| (format!("steered {}/{nth}", route.name), (route, steps));
        route.cases.iter().enumerate().map(named)
    }));
    let units = Vec::from_iter(run.sample(&all).into_iter().cloned());
    let results: Vec<(bool, bool)> = run.each(heading, &units, |(route, steps)| {
        let against = |decider| succeeds(&route.settings, steps, decider);
        Ok((against(Decider::Open)?, against(Decider::Fair)?))
    })?;
    let row = |name: &str, by_design: bool, is_in: &dyn Fn(&Route) -> bool| {
        let count = |counts: fn(&(bool, bool)) -> bool| {
            let tried = units.iter().zip(&results).filter(|((_, (route, _)), _)| is_in(route));
            tried.filter(|(_, result)| counts(result)).count() as f64
        };
        Row::default()
            .words("route", name)
            .words("meant_to", if by_design { "pass" } else { "stop" })
            .plain("cases", count(|_| true))
            .plain("open", count(|(open, _)| *open))
            .plain("fair", count(|(_, fair)| *fair))
    };
    let mut rows = Vec::new();
    for by_design in [false, true] {
        for route in routes.iter().filter(|route| route.by_design == by_design) {
            rows.push(row(&route.name, by_design, &|it| it.name == route.name));
        }
        rows.push(row("all", by_design, &|it| it.by_design == by_design));
    }
    rows.retain(|row| row.number("cases") > 0.0);
    Ok(Table { name: "steered", note: NOTE.into(), rows })
}
