//! The owner's reports as text, with the command that takes each next step.

use super::{GREEN, RED, lines, paint, wrapped};
use permit_display::{Style, line, zone};
use permit_owner::lineage::LISTED;
use permit_owner::report::{Item, Offer, Report, Section, Tone, Undo};

const LEAST_NAME_COLUMNS: usize = 35;

/// All but the warnings, which go to standard error, and `unfinished`, which is an error.
pub fn draw(report: &Report, style: Style) -> String {
    let Report {
        headline,
        tone,
        facts,
        is_empty: _,
        taken,
        left,
        remarks,
        warnings: _,
        beyond_reach,
        unfinished: _,
        undo,
    } = report;
    let headline = if facts.is_empty() { line(headline) } else { wrapped(&line(headline), "") };
    let headline = match tone {
        Tone::Plain => headline,
        Tone::Good => paint(style, GREEN, &headline),
        Tone::Bad => paint(style, RED, &headline),
    };
    let mut rows = vec![headline + &undo.as_ref().and_then(undo_advice).unwrap_or_default()];
    let width = facts.iter().map(|(name, _)| name.len() + 2).fold(LEAST_NAME_COLUMNS, usize::max);
    rows.extend(facts.iter().map(|(name, figure)| format!("  {name:width$}{}", line(figure))));
    let command = if beyond_reach.is_empty() { "revoke" } else { "erase" };
    let draw = |section| draw_section(section, command, style);
    rows.extend(taken.iter().chain(remarks).map(draw));
    rows.extend((!left.is_empty()).then(|| "\nWhat stays".into()));
    rows.extend(left.iter().map(draw));
    rows.extend((!beyond_reach.is_empty()).then(|| "\nErasure cannot reach:".into()));
    lines(rows.into_iter().chain(beyond_reach.iter().map(|place| format!("  {place}"))))
}

fn undo_advice(undo: &Undo) -> Option<String> {
    let command = match undo {
        Undo::Restore { id, .. } => format!("restore {id}"),
        Undo::Reinstate(record) => format!("revoke --undo {record}"),
        Undo::Forget(..) | Undo::Pin(_) | Undo::Unpin(_) => return None,
    };
    Some(format!(" `permit {command}` {}.", undo.effect()?))
}

/// `command` is the one that takes what stays too.
fn draw_section(section: &Section, command: &str, style: Style) -> String {
    let Section { words, items, points, quote, offer } = section;
    let (shown, rest) = items.split_at(items.len().min(LISTED));
    let ids = Vec::from_iter(shown.iter().map(|item| line(&item.id)));
    let more = (!rest.is_empty()).then(|| format!("and {} more, which --json lists", rest.len()));
    let words = line(words);
    let mut rows = Vec::new();
    if items.is_empty() {
        let stop = if points.is_empty() && quote.is_none() { '.' } else { ':' };
        rows.push(format!("{words}{stop}"));
    } else if shown.iter().all(|item| item.note.is_none() && item.text.is_none()) {
        let more = more.map_or(String::new(), |more| format!(" {more}"));
        rows.push(format!("{words}: {}{more}", ids.join(", ")));
    } else {
        rows.push(format!("{words}:"));
        rows.extend(shown.iter().map(|item| draw_item(item, style)));
        rows.extend(more.map(|more| format!("  {more}")));
    }
    rows.extend(points.iter().map(|point| format!("  {}", line(point))));
    rows.extend(quote.iter().map(|quote| zone(quote, style)));
    rows.extend(offer.map(|offer| format!("  {}", advice(offer, command, &ids))));
    lines(rows)
}

fn draw_item(Item { id, note, text }: &Item, style: Style) -> String {
    let note = note.as_ref().map_or(String::new(), |note| format!("  {}", line(note)));
    let text = text.as_ref().map(|text| zone(text, style));
    lines([format!("  {}{note}", line(id))].into_iter().chain(text))
}

fn advice(offer: Offer, command: &str, ids: &[String]) -> String {
    match offer {
        // A shell would take `$h3` for a variable.
        Offer::ByIds => {
            format!("To {command} these too: permit {command} {}", ids.join(" ").replace('$', ""))
        }
        Offer::Derived => "To erase these too, add --derived.".into(),
        Offer::WithinWords => "To erase it there too, write part: in place of text:".into(),
        Offer::Restore(id) => format!("`permit restore {id}` brings it back."),
        Offer::History => "`permit log` shows whether it ran.".into(),
        Offer::Repair => "`permit audit repair` rebuilds the tables from the log.".into(),
        Offer::SpotCheck => "`permit community check` puts each to you.".into(),
        Offer::Reject => {
            let item = ids.first().map_or("ITEM", String::as_str);
            format!(
                "To suspend it for everyone, reject it: permit community check {item}\n  \
                 To delete its text, ask the operator to run: permit community remove {item}"
            )
        }
    }
}
