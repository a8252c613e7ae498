//! What an erasure or a revocation takes and what it leaves, in words. Every surface shows all of
//! one [`Report`], so that none can leave out what stays.

mod erasure;
mod operations;
mod revocation;

pub use permit_store::erasure::{BEYOND_REACH, EraseOptions, Erased, Erasure, Reason};
pub use permit_store::lineage::*;

use serde::Serialize;

#[derive(Debug, Clone, PartialEq)]
pub struct Report {
    pub headline: String,
    /// Whether it takes nothing.
    pub is_empty: bool,
    pub taken: Vec<Section>,
    /// What still holds the text, or still lets it pass.
    pub left: Vec<Section>,
    /// What is worth knowing, and nothing can change.
    pub remarks: Vec<Section>,
    /// Where no erasure reaches.
    pub beyond_reach: &'static [&'static str],
    /// Why the bytes may still be on disk.
    pub unfinished: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Section {
    /// They have no full stop, and can hold the names of files and tools.
    pub words: String,
    pub items: Vec<Item>,
    pub offer: Option<Offer>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub id: String,
    pub note: Option<String>,
    /// What it says. It is untrusted.
    pub text: Option<String>,
}

/// How a section's items can go too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Offer {
    /// The same act, with their ids as sources.
    ByIds,
    /// The same erasure, with all that is derived.
    Derived,
    /// The same erasure, with `part:` for `text:`.
    WithinWords,
    /// A rejection suspends a community's item, and its operator can remove it.
    Reject,
}

impl Section {
    fn says(words: impl Into<String>) -> Self {
        Self { words: words.into(), items: Vec::new(), offer: None }
    }

    /// `None` if there are no items.
    fn of(words: impl Into<String>, items: impl IntoIterator<Item = Item>) -> Option<Self> {
        let items = Vec::from_iter(items);
        (!items.is_empty()).then(|| Self { items, ..Self::says(words) })
    }

    fn naming(words: impl Into<String>, ids: &[Id]) -> Option<Self> {
        Self::of(words, ids.iter().map(Item::named))
    }

    fn offering(self, offer: Offer) -> Self {
        Self { offer: Some(offer), ..self }
    }
}

impl Item {
    fn named(id: impl ToString) -> Self {
        Self { id: id.to_string(), note: None, text: None }
    }
}

fn brought_first(held: &HeldElsewhere) -> String {
    let imports = Vec::from_iter(held.imports.iter().map(Id::to_string)).join(", ");
    format!("Left, since another file brought them first (import {imports})")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
