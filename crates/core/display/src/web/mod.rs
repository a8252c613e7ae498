//! The same drawings for a web page: JSON whose every string can go into a text node as it is.
//!
//! Somebody else's text is a *zone*, `{"runs", "hidden", "alikes", "reordered", "cut"}`. A run is
//! `[kind, text, highlighted]`, where the kind is `plain`, `spelled`, `blank`, `alike` or `break`.

mod batch;
mod call;
mod card;
mod direction;
mod excerpt;
mod odd;
mod pen;

pub use call::call;
pub use card::{Payloads, card};

use crate::page::{Page, Style, Tone};
use crate::{log, names, provenance};
use pen::Pen;
use permit_kernel::{Change, Content, Decider, Origin, Pane};
use serde_json::Value;

/// At most the first `bytes` of a text, in a zone that says how much was cut.
pub fn zone(text: &str, bytes: usize) -> Value {
    Pen::with_room(bytes).zone(text, None)
}

/// A notice, or else the sentence for an entry of the log.
pub fn entry(change: &Change) -> Value {
    let mut page = Page::recording();
    match &change.content {
        Content::Notice(notice) => {
            page.say(0, Tone::Normal, &notice.message);
            notice.quote.iter().for_each(|quote| page.zone(0, quote));
        }
        _ => page.say(0, Tone::Normal, &log::sentence(&change.entry)),
    }
    Pen::for_a_pane().parts(page)
}

/// What a pane asks, without the count of its values.
pub fn question(pane: &Pane) -> String {
    names::question(pane)
}

/// The tool that a pane is about, as our sentences name it.
pub fn tool(pane: &Pane) -> Option<&str> {
    names::tool_of(pane).map(names::tool)
}

/// A tool's name, if it may stand among our words.
pub fn tool_name(name: &str) -> &str {
    names::tool(name)
}

pub fn decider(decider: &Decider) -> String {
    log::decider(decider)
}

pub fn origin(origin: &Origin) -> String {
    provenance::origin(origin)
}

impl Page {
    fn recording() -> Self {
        let mut page = Self::new(Style::Plain);
        page.parts = Some(Vec::new());
        page
    }
}
