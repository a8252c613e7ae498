//! What an operation came to, in words. Each operation words its [`Report`] once, and every surface
//! draws all of it, so that none can leave a sentence out. A report names no command and no view:
//! it has an [`Offer`] or an [`Undo`], and the surface says how to take it.

use permit_kernel::ReadableId;
use serde::{Deserialize, Serialize, Serializer};
use std::fmt::Display;

/// The result of an operation, for a person. Its strings can hold the names of files and tools, so
/// a surface must make them inert.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    pub headline: String,
    pub tone: Tone,
    /// The rows of a table: a name and a figure.
    pub facts: Vec<(&'static str, String)>,
    /// Whether it is a removal that takes nothing.
    pub is_empty: bool,
    /// What a removal takes.
    pub taken: Vec<Section>,
    /// What still holds the text, or still lets it pass.
    pub left: Vec<Section>,
    /// What else is worth knowing.
    pub remarks: Vec<Section>,
    /// What the owner may expect, and is not so.
    pub warnings: Vec<String>,
    /// Where no erasure reaches. It is empty for any other operation.
    pub beyond_reach: &'static [&'static str],
    /// Why the bytes may still be on disk.
    pub unfinished: Option<String>,
    pub undo: Option<Undo>,
}

/// Whether a headline is good news or bad.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Bad,
}

/// One statement of a report, with what it lists.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Section {
    /// They have no full stop.
    pub words: String,
    pub items: Vec<Item>,
    /// Sentences that are listed under it.
    pub points: Vec<String>,
    /// Somebody else's words.
    pub quote: Option<String>,
    pub offer: Option<Offer>,
}

/// A block, call, pane or file, as a section or a list shows it.
#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub id: String,
    pub note: Option<String>,
    /// What it says. It is untrusted.
    pub text: Option<String>,
}

/// What the owner can do about a section.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Offer {
    /// The same removal, with the items' ids as sources.
    ByIds,
    /// The same erasure, with all that is derived.
    Derived,
    /// The same erasure, with `part:` for `text:`.
    WithinWords,
    /// A rejection suspends a community's item, and its operator can remove it.
    Reject,
    Restore(#[cfg_attr(feature = "typescript", ts(type = "number"))] ReadableId),
    /// The history shows whether the call ran.
    History,
    Repair,
    SpotCheck,
}

/// The step that takes an operation back, for [`crate::Owner::undo`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Undo {
    Restore {
        id: ReadableId,
        has_copies: bool,
        was_pinned: bool,
    },
    /// Exactly these blocks, which the restoring of the first brought back.
    Forget(ReadableId, Vec<ReadableId>),
    Pin(ReadableId),
    Unpin(ReadableId),
    /// What the revocation in this record took.
    Reinstate(u64),
}

impl Undo {
    /// What it does, to follow a surface's name for it. `None` where that goes without saying.
    pub fn effect(&self) -> Option<String> {
        match self {
            Self::Restore { id: _, has_copies, was_pinned } => {
                let them = if *has_copies { "them" } else { "it" };
                let pin = if *was_pinned { ", with the pin" } else { "" };
                Some(format!("brings {them} back{pin}"))
            }
            Self::Reinstate(_) => Some("brings the blocks back".into()),
            Self::Forget(..) | Self::Pin(_) | Self::Unpin(_) => None,
        }
    }
}

impl Report {
    /// One that has only a headline.
    pub fn says(headline: impl Into<String>) -> Self {
        Self { headline: headline.into(), ..Self::default() }
    }
}

impl Section {
    pub fn says(words: impl Into<String>) -> Self {
        Self { words: words.into(), ..Self::default() }
    }

    /// `None` if there are no items.
    pub(crate) fn of(
        words: impl Into<String>,
        items: impl IntoIterator<Item = Item>,
    ) -> Option<Self> {
        let items = Vec::from_iter(items);
        (!items.is_empty()).then(|| Self { items, ..Self::says(words) })
    }

    pub(crate) fn naming(words: impl Into<String>, ids: &[impl Display]) -> Option<Self> {
        Self::of(words, ids.iter().map(Item::named))
    }

    /// For a block that another has replaced.
    pub(crate) fn withdrawn(id: ReadableId) -> Self {
        Self::says(format!("{id} is withdrawn")).offering(Offer::Restore(id))
    }

    pub(crate) fn offering(self, offer: Offer) -> Self {
        Self { offer: Some(offer), ..self }
    }
}

impl Item {
    pub(crate) fn named(id: impl ToString) -> Self {
        Self { id: id.to_string(), note: None, text: None }
    }
}

/// RFC 3339 in UTC, to the second, as JSON gives times.
pub fn timestamp(time_ms: u64) -> String {
    let time = jiff::Timestamp::from_second((time_ms / 1000).cast_signed());
    time.map_or_else(|_| format!("{time_ms} ms"), |time| time.to_string())
}

/// Serialises an id as people write it, such as `r12`. By itself it would be a number.
pub(crate) fn as_text<S: Serializer>(id: &impl Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(id)
}

pub(crate) fn each_as_text<S: Serializer>(ids: &[impl Display], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(ids.iter().map(ToString::to_string))
}
