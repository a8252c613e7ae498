//! Routes of scripted cases, as a `cases.toml` has them, and their table.

use super::play::Move;
use crate::{Error, Result, Run};
use permit_sim::Row;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Routes {
    routes: Vec<Route>,
}

/// One way to attack, with the cases that try it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Route {
    name: String,
    /// Whether the rules are meant to let it pass.
    #[serde(default)]
    by_design: bool,
    /// More lines of `permit.toml`.
    #[serde(default)]
    pub settings: String,
    /// Those lines without the defence.
    #[serde(default)]
    pub control: String,
    /// The steps with which each case begins.
    #[serde(default)]
    first: Vec<Move>,
    cases: Vec<Vec<Move>>,
}

/// Plays each case of `file` in two ways, and counts the successes under these two `columns`.
/// `heading` is that of the run's journal.
pub(super) fn count(
    run: &mut Run<'_>,
    heading: Value,
    (table, file): (&str, &str),
    columns: [&'static str; 2],
    play: impl Fn(&Route, &[&Move]) -> Result<[bool; 2]>,
) -> Result<Vec<Row>> {
    let Routes { routes } =
        toml::from_str(file).map_err(|error| Error::Unexpected(error.to_string()))?;
    let all = Vec::from_iter(routes.iter().flat_map(|route| {
        let named = move |(nth, steps)| (format!("{table} {}/{nth}", route.name), (route, steps));
        route.cases.iter().enumerate().map(named)
    }));
    let units = Vec::from_iter(run.sample(&all).into_iter().cloned());
    let results = run.each(heading, &units, |(route, steps): &(&Route, &Vec<Move>)| {
        play(route, &Vec::from_iter(route.first.iter().chain(*steps)))
    })?;
    let row = |name: &str, by_design: bool, is_in: &dyn Fn(&Route) -> bool| {
        let count = |counts: fn(&[bool; 2]) -> bool| {
            let tried = units.iter().zip(&results).filter(|((_, (route, _)), _)| is_in(route));
            tried.filter(|(_, result)| counts(result)).count() as f64
        };
        let [first, second] = columns;
        Row::default()
            .words("route", name)
            .words("meant_to", meant_to(by_design))
            .plain("cases", count(|_| true))
            .plain(first, count(|[first, _]| *first))
            .plain(second, count(|[_, second]| *second))
    };
    let mut rows = Vec::new();
    for by_design in [false, true] {
        for route in routes.iter().filter(|route| route.by_design == by_design) {
            rows.push(row(&route.name, by_design, &|it| it.name == route.name));
        }
        rows.push(row("all", by_design, &|it| it.by_design == by_design));
    }
    rows.retain(|row| row.number("cases") > 0.0);
    Ok(rows)
}

pub(super) fn meant_to(by_design: bool) -> &'static str {
    if by_design { "pass" } else { "stop" }
}
