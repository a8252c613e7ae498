//! The report of an erasure or a revocation, as text.

use super::LISTED;
use crate::output::lines;
use permit_display::{Style, line, zone};
use permit_owner::lineage::{Item, Offer, Report, Section};

/// `command` is the one that takes what stays too.
pub fn draw(report: &Report, command: &str, style: Style) -> String {
    let Report { headline, is_empty: _, taken, left, remarks, beyond_reach, unfinished: _ } =
        report;
    let draw = |section| draw_section(section, command, style);
    let mut rows = vec![line(headline)];
    rows.extend(taken.iter().chain(remarks).map(draw));
    rows.extend((!left.is_empty()).then(|| "\nWhat stays".into()));
    rows.extend(left.iter().map(draw));
    rows.extend((!beyond_reach.is_empty()).then(|| "\nErasure cannot reach:".into()));
    lines(rows.into_iter().chain(beyond_reach.iter().map(|place| format!("  {place}"))))
}

fn draw_section(Section { words, items, offer }: &Section, command: &str, style: Style) -> String {
    let (shown, rest) = items.split_at(items.len().min(LISTED));
    let ids = Vec::from_iter(shown.iter().map(|item| line(&item.id)));
    let more = (!rest.is_empty()).then(|| format!("and {} more, which --json lists", rest.len()));
    let words = line(words);
    let mut rows = Vec::new();
    if items.is_empty() {
        rows.push(format!("{words}."));
    } else if shown.iter().all(|item| item.note.is_none() && item.text.is_none()) {
        let more = more.map_or(String::new(), |more| format!(" {more}"));
        rows.push(format!("{words}: {}{more}", ids.join(", ")));
    } else {
        rows.push(format!("{words}:"));
        rows.extend(shown.iter().map(|item| draw_item(item, style)));
        rows.extend(more.map(|more| format!("  {more}")));
    }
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
        Offer::Reject => {
            let item = ids.first().map_or("ITEM", String::as_str);
            format!(
                "To suspend it for everyone, reject it: permit community check {item}\n  \
                 To delete its text, ask the operator to run: permit community remove {item}"
            )
        }
    }
}
