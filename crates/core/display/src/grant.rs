//! What a grant allows, in words. Its exact values are those of the pane on which it is made.

use crate::Details;
use crate::canvas::{Canvas, Style, Tone};
use crate::names::{self, Places, count, list_at_most};
use crate::order::Order;
use crate::provenance::draw_unusual_name;
use crate::records::is_id;
use permit_kernel::{Argument, Grant, JsonType, Pane, PaneValue, Standing};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// All that `grant` allows, if it is made on `pane` without the rows `left_out`.
pub fn grant(pane: &Pane, grant: &Grant, left_out: &BTreeSet<usize>, style: Style) -> String {
    let mut canvas = Canvas::new(style);
    draw(&mut canvas, pane, grant, left_out);
    canvas.finish()
}

/// The same for scripts. A later call must have the exact values of one of `rows`.
pub fn grant_json(pane: &Pane, grant: &Grant, left_out: &BTreeSet<usize>) -> Value {
    let exact = |value: &&PaneValue| {
        json!({
            "at": value.at,
            "is_key": value.is_key,
            "text": value.datum.text,
            "type": value.datum.json_type.name(),
            "fixed": value.standing == Standing::Fixed,
        })
    };
    let rows = exact_rows(pane, grant, left_out).into_iter().map(
        |(call, values)| json!({"call": call, "exact": values.iter().map(exact).collect::<Value>()}),
    );
    let ceilings = grant.ceilings.iter();
    let ceilings = ceilings.map(|it| json!({"argument": it.argument.to_string(), "most": it.most}));
    json!({
        "tool": grant.tool,
        "per_day": grant.per_day,
        "free": grant.free.iter().map(ToString::to_string).collect::<Value>(),
        "servers": grant.servers,
        "ceilings": ceilings.collect::<Value>(),
        "rows": rows.collect::<Value>(),
    })
}

/// An argument of a pane's call, which a grant may loosen.
pub struct GrantArgument {
    pub argument: Argument,
    /// As our sentences may name it, in backticks.
    pub name: String,
    /// The least ceiling that covers its shown values, if all are amounts.
    pub amount: Option<u64>,
}

/// In the order in which the pane shows them. What the settings fix is not among them.
pub fn grant_arguments(pane: &Pane, details: &Details) -> Vec<GrantArgument> {
    let mut all = Vec::<GrantArgument>::new();
    let values = Order::of(pane, details).places.into_iter().filter_map(|it| pane.values.get(it));
    for value in values.filter(|value| value.standing != Standing::Fixed) {
        let Some(argument) = value.argument() else { continue };
        let amount = value.datum.amount().filter(|_| !is_id(value));
        match all.iter_mut().find(|known| known.argument == *argument) {
            Some(known) => known.amount = known.amount.zip(amount).map(|(a, b)| a.max(b)),
            None => {
                let name = names::argument(argument);
                all.push(GrantArgument { argument: argument.clone(), name, amount });
            }
        }
    }
    all
}

pub(crate) fn draw(canvas: &mut Canvas, pane: &Pane, grant: &Grant, left_out: &BTreeSet<usize>) {
    let (tool, uses) = (names::tool(&grant.tool), count(grant.per_day, "call"));
    canvas.say(0, Tone::Strong, &format!("Up to {uses} a day to {tool} will run unasked, where:"));
    draw_unusual_name(canvas, 2, &grant.tool);
    draw_exact(canvas, pane, &exact_rows(pane, grant, left_out));
    for ceiling in &grant.ceilings {
        let name = names::argument(&ceiling.argument);
        canvas.say(2, Tone::Normal, &format!("{name} is any amount from 0 to {}", ceiling.most));
    }
    for argument in &grant.free {
        draw_free(canvas, pane, grant, argument);
    }
    let other = if pane.values.is_empty() { "" } else { " other" };
    canvas.say(2, Tone::Normal, &format!("There is no{other} argument."));
}

/// The values that a later call must equal, for each row that is granted. Equal rows count once.
fn exact_rows<'a>(
    pane: &'a Pane,
    grant: &Grant,
    left_out: &BTreeSet<usize>,
) -> Vec<(usize, Vec<&'a PaneValue>)> {
    let is_loose = |argument: &Argument| {
        grant.free.contains(argument) || grant.ceilings.iter().any(|it| it.argument == *argument)
    };
    let mut rows = vec![Vec::new(); pane.rows()];
    let order = Order::of(pane, &Details::default());
    let values = order.places.iter().filter_map(|place| pane.values.get(*place));
    for value in values.filter(|value| !value.argument().is_some_and(is_loose)) {
        rows.get_mut(value.call).into_iter().for_each(|row| row.push(value));
    }
    let mut seen = BTreeSet::new();
    let granted = rows.into_iter().enumerate().filter(|(call, _)| !left_out.contains(call));
    granted.filter(|(_, row)| seen.insert(Vec::from_iter(row.iter().copied().map(term)))).collect()
}

/// What the kernel compares of an exact value.
fn term(value: &PaneValue) -> (&str, bool, &permit_kernel::Datum) {
    (&value.at, value.is_key, &value.datum)
}

fn draw_exact(canvas: &mut Canvas, pane: &Pane, rows: &[(usize, Vec<&PaneValue>)]) {
    let places = Places::of(pane);
    let terms = |row: &[&PaneValue]| -> BTreeSet<_> {
        row.iter().map(|it| (it.at.clone(), it.is_key, it.datum.clone())).collect()
    };
    let shared = rows.iter().map(|(_, row)| terms(row)).reduce(|all, row| &all & &row);
    let shared = shared.unwrap_or_default();
    let is_shared =
        |it: &&&PaneValue| shared.contains(&(it.at.clone(), it.is_key, it.datum.clone()));
    for value in rows.first().into_iter().flat_map(|(_, row)| row).filter(is_shared) {
        draw_exact_value(canvas, 2, &places, value);
    }
    if rows.len() < 2 {
        return;
    }
    canvas.say(2, Tone::Normal, &format!("It is like one of these {} rows:", rows.len()));
    for (call, row) in rows {
        let mut own = row.iter().filter(|value| !is_shared(value)).peekable();
        let nothing = if own.peek().is_none() { ", which has no more values" } else { "" };
        canvas.say(4, Tone::Strong, &format!("Row {}{nothing}", call + 1));
        own.for_each(|value| draw_exact_value(canvas, 4, &places, value));
    }
}

fn draw_exact_value(canvas: &mut Canvas, indent: usize, places: &Places<'_>, value: &PaneValue) {
    let path = places.path(value);
    let name = match (&path, value.is_key) {
        (Some(path), false) => format!("`{path}`"),
        (Some(path), true) => format!("The key `{path}`"),
        (None, false) => "A value".into(),
        (None, true) => "A key".into(),
    };
    if value.standing == Standing::Fixed {
        return canvas.say(indent, Tone::Quiet, &format!("{name} is as your settings now fix it"));
    }
    let kind = match value.datum.json_type {
        JsonType::String => String::new(),
        other => format!(" this {}", other.name()),
    };
    canvas.quote(indent, &format!("{name} is exactly{kind}:"), &value.datum.text);
    if path.is_none() {
        canvas.quote(indent + 2, "Its place, as a JSON Pointer:", &value.at);
    }
}

fn draw_free(canvas: &mut Canvas, pane: &Pane, grant: &Grant, argument: &Argument) {
    let name = names::argument(argument);
    let servers = grant.servers.iter().map(|it| names::plain(it).unwrap_or("an oddly named one"));
    let taken = match grant.servers.len() {
        0 => String::new(),
        1 => format!(", or takes from the server {}", list_at_most(1, servers)),
        all => format!(", or takes from the servers {}", list_at_most(all, servers)),
    };
    canvas.say(2, Tone::Normal, &format!("{name} is anything that the agent writes{taken}"));
    let targets = pane.values.iter().filter(|value| value.argument() == Some(argument));
    if !targets.filter_map(|value| value.target.as_ref()).all(|target| target.is_content) {
        let who = if grant.servers.is_empty() { "The agent" } else { "An outsider's text" };
        let words = format!("! {name} may say to whom or how much. {who} could then choose that.");
        canvas.say(4, Tone::Alert, &words);
    }
}
