//! The decision pane.

use crate::canvas::{Canvas, Style, Tone};
use crate::names::{Places, count, headline, list, question, tool_of};
use crate::provenance::{Provenance, draw_unusual_name};
use crate::{definitions, keeping, names, sharing};
use permit_kernel::{
    Label, Obstacle, Operation, Pane, PaneValue, Repeated, Request, Scope, Standing, Subject,
    Written,
};
use serde_json::Value;

/// A longer pane may scroll its top out of sight, so it ends by asking again.
const SCREEN_ROWS: usize = 22;

/// All of a pane, with provenance.
pub fn pane(pane: &Pane, style: Style) -> String {
    let values = Values::of(pane);
    let mut canvas = Canvas::new(style);
    canvas.rule(&format!("Decision {} · {}", pane.id, crate::line(&pane.day.0)));
    canvas.say(0, Tone::Strong, &headline(pane));
    if let Some(tool) = tool_of(pane) {
        draw_unusual_name(&mut canvas, 0, tool);
    }
    match &pane.subject {
        Subject::Call { calls, batch: true, .. } => values.draw_batch(&mut canvas, calls.len()),
        Subject::Call { .. } | Subject::Release { .. } => values.draw(&mut canvas),
        Subject::Keep { .. } => values.draw_review(&mut canvas),
        Subject::Definitions { server, pinned, offered } => {
            definitions::draw(&mut canvas, server, pinned, offered);
        }
        Subject::Publish { warnings } => sharing::draw_consent(&mut canvas, pane, warnings),
        Subject::Blocked { obstacle, .. } => draw_blocked(&mut canvas, &pane.request, obstacle),
    }
    values.provenance.draw(&mut canvas);
    if let Some(instruction) = &pane.instruction {
        canvas.gap();
        let words = format!("Your latest instruction ({}, {})", instruction.id, instruction.day);
        canvas.say(0, Tone::Strong, &words);
        canvas.zone(2, &instruction.text);
    }
    let is_long = canvas.rows_so_far() > SCREEN_ROWS;
    // Each value of a call says it for itself, which serves while all are in sight.
    let is_call = matches!(pane.subject, Subject::Call { .. });
    if let Some(kept) = keeping::kept(pane).filter(|_| is_long || !is_call) {
        canvas.gap();
        canvas.say(0, Tone::Normal, &format!("Once keeps nothing. {kept}"));
    }
    if canvas.rows_so_far() > SCREEN_ROWS {
        canvas.gap();
        canvas.say(0, Tone::Strong, &format!("{}{}", question(pane), values.reminder()));
    }
    canvas.rule(&format!("End of {}", pane.id));
    canvas.finish()
}

/// One value, with the blocks that it would replace.
pub fn value(pane: &Pane, place: usize, style: Style) -> String {
    let mut canvas = Canvas::new(style);
    canvas.say(0, Tone::Normal, &Places::of(pane).name(place));
    pane.values.get(place).into_iter().for_each(|value| canvas.zone(0, &value.datum.text));
    draw_replaced(&mut canvas, pane, place);
    canvas.finish()
}

/// A pane's values, with what it takes to name and explain each.
pub(crate) struct Values<'a> {
    pub pane: &'a Pane,
    pub places: Places<'a>,
    pub provenance: Provenance<'a>,
}

impl<'a> Values<'a> {
    pub fn of(pane: &'a Pane) -> Self {
        Self { pane, places: Places::of(pane), provenance: Provenance::of(pane) }
    }

    /// Those that need a decision come first.
    fn draw(&self, canvas: &mut Canvas) {
        if self.pane.values.is_empty() {
            canvas.say(
                0,
                Tone::Normal,
                "It has no arguments. The call itself needs your decision.",
            );
        } else if self.pane.gated().next().is_none() {
            canvas.say(0, Tone::Normal, "Every value passes. The call itself needs your decision.");
        }
        for gated in [true, false] {
            let all = self.pane.values.iter().enumerate();
            let group = all.filter(|(_, value)| value.standing.is_gated() == gated);
            for (nth, (place, value)) in group.enumerate() {
                if gated || nth == 0 {
                    canvas.gap();
                }
                self.draw_value(canvas, place, value);
            }
        }
    }

    fn draw_batch(&self, canvas: &mut Canvas, calls: usize) {
        canvas.say(0, Tone::Normal, "One answer decides all the calls. They run in this order.");
        let mut values = self.pane.values.iter().enumerate().peekable();
        for call in 0..calls {
            let in_call = |(_, value): &(usize, &PaneValue)| value.call == call;
            let empty = if values.peek().is_some_and(in_call) { "" } else { " has no arguments" };
            canvas.gap();
            canvas.say(0, Tone::Strong, &format!("Call {} of {calls}{empty}", call + 1));
            while let Some((place, value)) = values.next_if(in_call) {
                self.draw_value(canvas, place, value);
            }
        }
    }

    fn draw_review(&self, canvas: &mut Canvas) {
        canvas.say(
            0,
            Tone::Normal,
            "What you accept can be recalled. It lets no value reach a tool.",
        );
        for (place, value) in self.pane.values.iter().enumerate() {
            canvas.gap();
            self.draw_value(canvas, place, value);
            draw_replaced(canvas, self.pane, place);
        }
    }

    fn draw_value(&self, canvas: &mut Canvas, place: usize, value: &PaneValue) {
        let name = format!("{} ({})", self.places.name(place), value.datum.json_type.name());
        let reason = self.reason(value);
        if value.standing.is_gated() {
            canvas.say(0, Tone::Alert, &format!("▶ DECIDE {name}"));
            canvas.zone(2, &value.datum.text);
            canvas.say(2, Tone::Normal, &reason);
            self.history(value).iter().for_each(|sentence| canvas.say(2, Tone::Normal, sentence));
            if let Some(standing) = sharing::standing(self.pane, value) {
                let is_disputed = value.listing.as_ref().is_some_and(|listing| listing.disputed);
                canvas.say(2, if is_disputed { Tone::Alert } else { Tone::Normal }, &standing);
            }
        } else {
            canvas.say(0, Tone::Normal, &format!("✓ {name} passes: {reason}"));
            canvas.zone(2, &value.datum.text);
        }
        if self.places.path(value).is_none() {
            canvas.quote(2, "Its place, as a JSON Pointer:", &value.at);
        }
    }

    pub fn reason(&self, value: &PaneValue) -> String {
        match value.standing {
            Standing::FromHandle => self.provenance.summary(&value.from),
            Standing::Unknown => match &value.written {
                Some(Written { id, day }) => format!(
                    "Written by the agent. You wrote it on {day} ({id}), but not just now in this \
                     conversation."
                ),
                None => "Written by the agent. It matches nothing that you typed.".into(),
            },
            Standing::FirstUse(id) => {
                format!("You typed or declared it ({id}), but `first_use` asks until it is kept.")
            }
            Standing::Typed(id) => format!("you typed or declared it ({id})"),
            Standing::Confirmed(id) => format!("confirmed before for this use ({id})"),
            Standing::Community => "the community confirmed it for this tool".into(),
            Standing::Fixed => "fixed by your settings".into(),
            Standing::DataLiteral => "the agent's own words, to a data tool".into(),
        }
    }

    /// Whether a gated value was confirmed before, and whether it would be now.
    pub fn history(&self, value: &PaneValue) -> Vec<String> {
        let for_reading = self.pane.scope() == Some(Scope::Read);
        let before = match (value.confirmed_before, for_reading) {
            (true, true) => "Confirmed before for reading.",
            (true, false) => "Confirmed before for this use.",
            (false, true) => "Not confirmed for reading so far.",
            (false, false) => "Not confirmed for this use so far.",
        };
        [before.into()].into_iter().chain(keeping::fate(self.pane, value)).collect()
    }

    fn reminder(&self) -> String {
        let gated: Vec<_> = self.pane.gated().map(|(place, _)| place).collect();
        if gated.is_empty() {
            return String::new();
        }
        let names = list(gated.iter().map(|place| self.places.name(*place)));
        format!(" Above, {} to decide: {names}.", count(gated.len(), "value"))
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
    if let Obstacle::Misfit(reason) = obstacle {
        canvas.zone(2, reason);
    }
    let written = match request {
        Request::Agent(
            Operation::Call { arguments, .. }
            | Operation::Map { each: Repeated::Call { arguments, .. }, .. },
        ) => Value::Object(arguments.clone()).to_string(),
        Request::Agent(Operation::Remember { text, .. }) => text.clone(),
        _ => return,
    };
    canvas.quote(0, "The agent wrote:", &written);
}
