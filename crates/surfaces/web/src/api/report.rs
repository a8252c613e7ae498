//! The owner's reports as the page draws them, with the page's own words for each next step.

use permit_display::web::{Zone, zone};
use permit_display::{line, list_at_most};
use permit_owner::report::{self as owner, Offer, Tone, Undo};
use serde::Serialize;

/// How many of a section's items are drawn, and how many of their ids it offers at once.
pub(super) const DRAWN: usize = 20;
const OFFERED: usize = 1000;
const TEXT_BYTES: usize = 240;

/// An [`owner::Report`], made inert.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Report {
    headline: String,
    tone: Tone,
    facts: Vec<(&'static str, String)>,
    is_empty: bool,
    sections: Vec<Section>,
    left: Vec<Section>,
    beyond_reach: Vec<&'static str>,
    unfinished: Option<String>,
    #[cfg_attr(test, ts(type = "unknown"))]
    undo: Option<Undo>,
    /// The headline and the remarks as one paragraph, for when nothing stays.
    summary: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Section {
    words: String,
    items: Vec<Item>,
    more: usize,
    ids: Vec<String>,
    points: Vec<String>,
    quote: Option<Zone>,
    offer: Option<Offer>,
    advice: Option<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Item {
    id: String,
    note: Option<String>,
    text: Option<Zone>,
}

impl From<owner::Report> for Report {
    fn from(report: owner::Report) -> Self {
        let owner::Report {
            headline,
            tone,
            facts,
            is_empty,
            taken,
            left,
            mut remarks,
            warnings,
            beyond_reach,
            unfinished,
            undo,
        } = report;
        let undoing = undo.as_ref().and_then(Undo::effect).map(|effect| format!("Undo {effect}"));
        let sentences = warnings.into_iter().chain(undoing);
        remarks.extend(sentences.map(|words| owner::Section::says(words.trim_end_matches('.'))));
        let headline = line(&headline);
        let remarks = Vec::from_iter(remarks.iter().map(section));
        let unfinished = unfinished.map(|why| {
            format!(
                "Its bytes may still be on disk: {}. Remove the cause, and erase it again.",
                line(&why)
            )
        });
        Self {
            summary: headline.clone() + &String::from_iter(remarks.iter().map(summary)),
            headline,
            tone,
            facts: facts.into_iter().map(|(name, figure)| (name, line(&figure))).collect(),
            is_empty,
            sections: taken.iter().map(section).chain(remarks).collect(),
            left: left.iter().map(section).collect(),
            beyond_reach: beyond_reach.into(),
            unfinished,
            undo,
        }
    }
}

fn section(owner::Section { words, items, points, quote, offer }: &owner::Section) -> Section {
    let item = |owner::Item { id, note, text }: &owner::Item| Item {
        id: line(id),
        note: note.as_deref().map(line),
        text: text.as_ref().map(|text| zone(text, TEXT_BYTES)),
    };
    Section {
        words: line(words),
        items: items.iter().take(DRAWN).map(item).collect(),
        more: items.len().saturating_sub(DRAWN),
        ids: items.iter().take(OFFERED).map(|item| line(&item.id)).collect(),
        points: points.iter().map(|point| line(point)).collect(),
        quote: quote.as_ref().map(|text| zone(text, permit_member::TEXT_BYTES)),
        offer: *offer,
        advice: offer.and_then(advice),
    }
}

fn summary(Section { words, ids, advice, .. }: &Section) -> String {
    let colon = if ids.is_empty() { "" } else { ": " };
    let advice = advice.map(|advice| format!(" {advice}")).unwrap_or_default();
    format!(" {words}{colon}{}.{advice}", list_at_most(DRAWN, ids.iter()))
}

/// `None` where the page draws a button or a link.
fn advice(offer: Offer) -> Option<&'static str> {
    match offer {
        Offer::Restore(_) => Some("You can restore it under Memory, Forgotten."),
        Offer::History => Some("History shows whether it ran."),
        Offer::Repair => {
            Some("In a terminal, `permit audit repair` rebuilds the tables from the log.")
        }
        Offer::SpotCheck => Some("Judge each below."),
        Offer::ByIds | Offer::Derived | Offer::WithinWords | Offer::Reject => None,
    }
}
