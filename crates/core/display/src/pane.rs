//! The decision pane, in a terminal.

use crate::batch::{Row, Table};
use crate::canvas::{Canvas, Style, Tone};
use crate::names::{headline, list_at_most, tool_of};
use crate::order::is_long;
use crate::provenance::draw_unusual_name;
use crate::values::{Shown, Values};
use crate::{Details, definitions, keeping, names, sharing};
use permit_kernel::{
    JsonType, Label, Obstacle, Operation, Pane, PaneValue, Repeated, Request, Scope, Subject,
};
use serde_json::Value;
use std::collections::BTreeSet;

/// A longer pane may scroll its top out of sight, so it ends by asking again.
const SCREEN_ROWS: usize = 30;
/// How many values, or rows that stand out, are repeated then.
const REPEATED: usize = 5;

/// All of a pane, as the log has it.
pub fn pane(pane: &Pane, style: Style) -> String {
    detailed_pane(pane, &Details::default(), style)
}

/// All of a pane, with its age and the records that its values came from.
pub fn detailed_pane(pane: &Pane, details: &Details, style: Style) -> String {
    let values = Values::of(pane, details);
    let table = Table::of(&values);
    let mut canvas = Canvas::new(style);
    let when = details.age().unwrap_or_else(|| crate::line(&pane.day.0));
    canvas.rule(&format!("Decision {} · {when}", pane.id));
    canvas.say(0, Tone::Strong, &headline(pane));
    if let Some(tool) = tool_of(pane) {
        draw_unusual_name(&mut canvas, 0, tool);
    }
    match (&pane.subject, &table) {
        (_, Some(table)) => values.draw_batch(&mut canvas, table),
        (Subject::Call { .. } | Subject::Release { .. }, _) => values.draw(&mut canvas),
        (Subject::Keep { .. }, _) => values.draw_review(&mut canvas),
        (Subject::Definitions { server, pinned, offered }, _) => {
            definitions::draw(&mut canvas, server, pinned, offered);
        }
        (Subject::Publish { warnings }, _) => sharing::draw_consent(&mut canvas, pane, warnings),
        (Subject::Blocked { obstacle, .. }, _) => {
            draw_blocked(&mut canvas, &pane.request, obstacle)
        }
    }
    values.provenance.draw(&mut canvas);
    if let Some(instruction) = &pane.instruction {
        canvas.gap();
        canvas.say(0, Tone::Strong, &format!("Your latest instruction ({})", instruction.day));
        canvas.zone(2, &instruction.text);
    }
    if canvas.rows_so_far() > SCREEN_ROWS {
        values.draw_reminder(&mut canvas, table.as_ref());
    }
    if let Some(kept) = keeping::kept(pane) {
        canvas.gap();
        canvas.say(0, Tone::Normal, &format!("Once keeps nothing. {kept}"));
    }
    canvas.rule(&format!("End of {}", pane.id));
    canvas.finish()
}

/// One value, with its records and the blocks that it would replace.
pub fn value(pane: &Pane, details: &Details, place: usize, style: Style) -> String {
    let (values, mut canvas) = (Values::of(pane, details), Canvas::new(style));
    canvas.say(0, Tone::Normal, &values.places.name(place));
    pane.values.get(place).into_iter().for_each(|value| canvas.zone(0, &value.datum.text));
    values.draw_records(&mut canvas, 0, place);
    draw_replaced(&mut canvas, pane, place);
    canvas.finish()
}

impl Values<'_> {
    fn draw(&self, canvas: &mut Canvas) {
        if self.pane.values.is_empty() {
            let words = "It has no arguments. The call itself needs your decision.";
            canvas.say(0, Tone::Normal, words);
        } else if self.pane.gated().next().is_none() {
            canvas.say(0, Tone::Normal, "Every value passes. The call itself needs your decision.");
        }
        self.draw_all(canvas, &self.order.places);
    }

    /// Fixed values are the owner's own, so they share one quiet place at the end.
    fn draw_all(&self, canvas: &mut Canvas, places: &[usize]) {
        let (fixed, others): (Vec<_>, Vec<_>) =
            places.iter().copied().partition(|place| self.order.is_fixed(*place));
        for place in others {
            canvas.gap();
            self.draw_value(canvas, 0, place);
        }
        if !fixed.is_empty() {
            canvas.gap();
            canvas.say(0, Tone::Quiet, "Fixed by your settings:");
            self.draw_briefly(canvas, 2, &fixed);
        }
    }

    fn draw_batch(&self, canvas: &mut Canvas, table: &Table) {
        let (early, late): (Vec<_>, Vec<_>) =
            table.shared.iter().copied().partition(|place| self.order.is_leading(*place));
        draw_flagged(canvas, table);
        self.draw_shared(canvas, &early);
        for (nth, row) in table.rows.iter().enumerate() {
            canvas.gap();
            self.draw_row(canvas, nth, row);
        }
        let cells = table.rows.iter().flat_map(|row| &row.cells);
        let varying =
            cells.filter_map(|cell| Some((cell.place, self.pane.values.get(cell.place)?)));
        let gated = varying.filter(|(_, value)| value.standing.is_gated());
        canvas.gap();
        canvas.say(0, Tone::Normal, "The rows run in this order.");
        for reason in BTreeSet::from_iter(gated.map(|(place, value)| self.reason(place, value))) {
            canvas.say(0, Tone::Normal, &reason);
        }
        self.draw_shared(canvas, &late);
    }

    fn draw_shared(&self, canvas: &mut Canvas, places: &[usize]) {
        if places.iter().any(|place| !self.order.is_fixed(*place)) {
            canvas.gap();
            canvas.say(0, Tone::Strong, "The same in every row");
        }
        self.draw_all(canvas, places);
    }

    fn draw_row(&self, canvas: &mut Canvas, nth: usize, row: &Row) {
        let fate = if self.details.left_out.contains(&nth) { ": LEFT OUT" } else { "" };
        canvas.say(0, Tone::Strong, &format!("Row {} of {}{fate}", nth + 1, self.pane.rows()));
        row.flags.iter().for_each(|flag| canvas.say(2, Tone::Alert, &format!("! {flag}")));
        let needs_words = |place: &usize| {
            self.pane.values.get(*place).is_some_and(|value| {
                value.listing.is_some() || keeping::fate(self.pane, value).is_some()
            })
        };
        let (worded, brief): (Vec<_>, Vec<_>) =
            row.cells.iter().map(|cell| cell.place).partition(needs_words);
        worded.iter().for_each(|place| self.draw_value(canvas, 2, *place));
        self.draw_briefly(canvas, 2, &brief);
        brief.iter().for_each(|place| self.draw_records(canvas, 2, *place));
    }

    fn draw_review(&self, canvas: &mut Canvas) {
        let words = "What you accept can be recalled. It lets no value reach a tool.";
        canvas.say(0, Tone::Normal, words);
        for (place, value) in self.pane.values.iter().enumerate() {
            canvas.gap();
            self.draw_value(canvas, 0, place);
            self.provenance.draw_own_source(canvas, value);
            draw_replaced(canvas, self.pane, place);
        }
    }

    fn draw_value(&self, canvas: &mut Canvas, indent: usize, place: usize) {
        let Some(value) = self.pane.values.get(place) else { return };
        let (name, reason, inner) =
            (self.typed_name(place, value), self.reason(place, value), indent + 2);
        if value.standing.is_gated() {
            canvas.say(indent, Tone::Alert, &format!("▶ DECIDE {name}"));
            canvas.zone(inner, &value.datum.text);
            canvas.say(inner, Tone::Normal, &reason);
            self.draw_records(canvas, inner, place);
            self.history(value).iter().for_each(|words| canvas.say(inner, Tone::Normal, words));
            if let Some(standing) = sharing::standing(self.pane, value) {
                let is_disputed = value.listing.as_ref().is_some_and(|listing| listing.disputed);
                canvas.say(inner, if is_disputed { Tone::Alert } else { Tone::Normal }, &standing);
            }
        } else {
            canvas.say(indent, Tone::Normal, &format!("✓ {name} passes: {reason}"));
            canvas.zone(inner, &value.datum.text);
        }
        if self.places.path(value).is_none() {
            canvas.quote(inner, "Its place, as a JSON Pointer:", &value.at);
        }
    }

    /// Each as a named line, unless that would hide where it starts or ends.
    fn draw_briefly(&self, canvas: &mut Canvas, indent: usize, places: &[usize]) {
        for (place, value) in places.iter().filter_map(|it| Some((*it, self.pane.values.get(*it)?)))
        {
            let (name, text) = (self.typed_name(place, value), &value.datum.text);
            if is_long(text) || text.is_empty() || text.trim() != text {
                canvas.quote(indent, &format!("{name}:"), text);
            } else {
                canvas.zone(indent, &format!("{name}: {text}"));
            }
            if self.places.path(value).is_none() {
                canvas.quote(indent, "Its place, as a JSON Pointer:", &value.at);
            }
        }
    }

    fn draw_records(&self, canvas: &mut Canvas, indent: usize, place: usize) {
        for Shown { caption, fields } in self.records(place) {
            canvas.say(indent, Tone::Normal, &caption);
            for field in fields {
                let name = field.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
                canvas.zone(indent + 2, &format!("{name}{}", field.text));
            }
        }
        match self.doubt(place) {
            Some((words, true)) => canvas.say(indent, Tone::Alert, &format!("! {words}")),
            Some((words, false)) => canvas.say(indent, Tone::Normal, &words),
            None => {}
        }
    }

    /// Nearly every value is a string, so only another type is named.
    fn typed_name(&self, place: usize, value: &PaneValue) -> String {
        match value.datum.json_type {
            JsonType::String => self.places.name(place),
            other => format!("{} ({})", self.places.name(place), other.name()),
        }
    }

    /// The end of a pane is what stays on the screen, so who, where and how much are said again.
    fn draw_reminder(&self, canvas: &mut Canvas, table: Option<&Table>) {
        let places = table.map_or(&self.order.places, |table| &table.shared);
        let leading = places.iter().copied().filter(|place| self.order.is_leading(*place));
        let is_short =
            |place: &usize| self.pane.values.get(*place).is_some_and(|it| !is_long(&it.datum.text));
        let repeated = Vec::from_iter(leading.clone().filter(is_short).take(REPEATED));
        canvas.gap();
        canvas.say(0, Tone::Strong, &headline(self.pane));
        self.draw_briefly(canvas, 2, &repeated);
        let others = Vec::from_iter(leading.filter(|place| !repeated.contains(place)));
        if !others.is_empty() {
            let names = list_at_most(REPEATED, others.iter().map(|it| self.places.name(*it)));
            canvas.say(2, Tone::Alert, &format!("! Only above: {names}"));
        }
        table.into_iter().for_each(|table| draw_flagged(canvas, table));
        canvas.say(0, Tone::Quiet, "This pane is long. All that it decides is above.");
    }
}

fn draw_flagged(canvas: &mut Canvas, table: &Table) {
    let flagged = table.rows.iter().enumerate().filter(|(_, row)| !row.flags.is_empty());
    for (nth, row) in flagged.clone().take(REPEATED) {
        let why = row.flags.join("; ");
        canvas.say(0, Tone::Alert, &format!("! Row {} stands out ({why}).", nth + 1));
    }
    if let Some(more @ 1..) = flagged.count().checked_sub(REPEATED) {
        canvas.say(0, Tone::Alert, &format!("! And {}.", names::count(more, "more row")));
    }
}

pub(crate) fn draw_replaced(canvas: &mut Canvas, pane: &Pane, place: usize) {
    for old in pane.replaced_by(place) {
        let name = format!("{} ({}, {})", old.id, old.label.name(), old.day);
        if pane.values.get(place).is_some_and(|value| value.datum == old.datum) {
            canvas.say(2, Tone::Normal, &format!("This is {name}, which stays as it is."));
            continue;
        }
        let loss = match &old.label {
            Label::Typed => ", which you typed".into(),
            Label::Confirmed(Scope::Read) => String::new(),
            Label::Confirmed(scope) => format!(", which {} may take", names::tool(scope.name())),
        };
        canvas.quote(2, &format!("Accepting it withdraws {name}{loss}:"), &old.datum.text);
    }
}

pub(crate) fn draw_blocked(canvas: &mut Canvas, request: &Request, obstacle: &Obstacle) {
    canvas.say(0, Tone::Normal, "Nothing will run or be read. You can only dismiss this.");
    canvas.gap();
    canvas.say(0, Tone::Alert, &format!("Why: {}.", obstacle.describe()));
    obstacle.quote().into_iter().for_each(|reason| canvas.zone(2, reason));
    let written = match request {
        Request::Agent(
            Operation::Call { arguments, .. }
            | Operation::Map { each: Repeated::Call { arguments, .. }, .. },
        ) => Value::Object(arguments.clone()).to_string(),
        Request::Agent(Operation::Remember { text, .. }) => text.clone(),
        Request::Agent(Operation::RememberAll { texts, .. }) => texts.join("\n"),
        _ => return,
    };
    canvas.quote(0, "The agent wrote:", &written);
}
