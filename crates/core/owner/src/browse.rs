//! What the owner looks through, by the page. None of it takes longer in a larger store.

use crate::report::{Item, as_text, each_as_text};
use crate::{Owner, Result};
use permit_kernel::{
    BlockRef, Day, Facts, Origin, PaneId, Readable, ReadableId, Untrusted, UntrustedId,
};
use permit_store::{BlockGroup, ImportProgress, Paged, ReviewState, is_import_head};
use serde::Serialize;
use std::collections::BTreeSet;

/// The open panes and a mark of the history: enough to tell that something has happened, and cheap
/// enough to poll.
#[derive(Debug, Clone, PartialEq)]
pub struct Snapshot {
    /// Oldest first.
    pub open_panes: Vec<PaneId>,
    /// It grows whenever the history changes.
    pub transcript: u64,
}

/// The tools that take something without asking.
#[derive(Debug, Clone, PartialEq)]
pub struct AutoApprovals {
    pub of_confirmed_values: BTreeSet<String>,
    pub of_any_literal: BTreeSet<String>,
    pub of_round_trips: BTreeSet<String>,
    /// Whether every tool takes what the owner typed.
    pub typed_values_pass: bool,
    /// The live declared values.
    pub declared: Vec<String>,
}

/// One of [`Owner::notes`], as it is listed.
#[derive(Serialize)]
pub struct Note {
    #[serde(serialize_with = "as_text")]
    id: UntrustedId,
    text: String,
    origin: &'static str,
    day: Day,
    #[serde(serialize_with = "each_as_text")]
    parents: Vec<BlockRef>,
}

impl From<Untrusted> for Note {
    fn from(note: Untrusted) -> Self {
        Self {
            id: note.id,
            text: note.payload.map(|payload| payload.datum.text).unwrap_or_default(),
            origin: if note.origin == Origin::Salvage { "salvage" } else { "note" },
            day: note.day,
            parents: Vec::from_iter(note.parents),
        }
    }
}

impl From<&Note> for Item {
    fn from(Note { id, text, origin, day, .. }: &Note) -> Self {
        let note = Some(format!("unconfirmed {origin}, {day}"));
        Self { id: id.to_string(), note, text: Some(text.clone()) }
    }
}

/// What every tool takes, in a sentence.
pub fn what_every_tool_takes(typed_values_pass: bool) -> &'static str {
    match typed_values_pass {
        true => "Every tool takes declared values, and words just typed in its conversation.",
        false => "Declared and typed values need your decision too, since `first_use` is on.",
    }
}

/// What one tool takes beside its confirmed values, a phrase for each.
pub fn what_a_tool_takes(any_literal: bool, round_trip: bool) -> Vec<&'static str> {
    let literals = any_literal.then_some("whatever the agent writes itself");
    literals.into_iter().chain(round_trip.then_some("ids from its server's output")).collect()
}

impl Owner {
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.read(|view| {
            let state = view.state();
            let starts_and_ends =
                (2 * state.counters.handles).saturating_sub(state.running.len() as u64);
            Snapshot {
                open_panes: state.undecided_panes().collect(),
                transcript: view.transcript_mark() + starts_and_ends + view.erasures(),
            }
        })
    }

    /// One block of the readable tier, withdrawn or not.
    pub fn readable_block(&self, id: ReadableId) -> Result<Option<Readable>> {
        self.read(|view| view.readable(id))
    }

    pub fn untrusted_block(&self, id: UntrustedId) -> Result<Option<Untrusted>> {
        self.read(|view| view.untrusted(id))
    }

    /// A page of the readable tier, newest first.
    pub fn blocks_in(
        &self,
        group: &BlockGroup,
        before: u64,
        limit: usize,
    ) -> Result<Paged<Readable>> {
        self.upkeep()?;
        self.read(|view| view.blocks_in(group, before, limit))
    }

    /// A page of the untrusted tier, newest first.
    pub fn untrusted_before(&self, before: u64, limit: usize) -> Result<Paged<Untrusted>> {
        self.read(|view| view.untrusted_before(before, limit))
    }

    /// Whether [`Owner::review`] would let the agent recall its text, which it cannot now.
    pub fn can_confirm(&self, block: &Untrusted) -> Result<bool> {
        let is_unconfirmed = |state| state != ReviewState::Confirmed;
        Ok(block.origin.can_be_reviewed()
            && !is_import_head(block)
            && self.read(|view| view.review_state(block))?.is_some_and(is_unconfirmed))
    }

    /// Counts the next few hundred records of an import.
    pub fn import_progress(
        &self,
        import: UntrustedId,
        after: Option<UntrustedId>,
    ) -> Result<ImportProgress> {
        self.read(|view| view.import_progress(import, after))
    }

    /// Whether no agent has had a tool's output yet, or no pane has opened.
    pub fn is_new(&self) -> Result<bool> {
        self.read(|view| view.state().counters.handles == 0 || view.state().counters.panes == 0)
    }

    /// A page of [`Owner::notes`].
    pub fn notes_before(&self, before: u64, limit: usize) -> Result<Paged<Untrusted>> {
        self.read(|view| view.notes_before(before, limit))
    }

    /// Which tools take what with no pane.
    pub fn auto_approvals(&self) -> Result<AutoApprovals> {
        self.upkeep()?;
        self.read(|view| {
            let (policy, settings) = (view.policy(), &view.policy().settings);
            let behind_servers =
                policy.tools().filter(|tool| tool.is_data()).map(|t| t.name.into());
            let data_tools = behind_servers.chain(self.config().proxy.data_tools.iter().cloned());
            let data_tools = BTreeSet::from_iter(data_tools);
            let declared = policy.declared.values().filter_map(|id| view.readable(*id));
            let declared = declared.filter(|block| view.state().is_live(block));
            AutoApprovals {
                of_confirmed_values: view.granted_tools().into_iter().collect(),
                of_any_literal: data_tools
                    .iter()
                    .filter(|_| !settings.strict_data_tools)
                    .cloned()
                    .collect(),
                of_round_trips: match settings.round_trip_all {
                    true => data_tools,
                    false => settings.round_trip.clone(),
                },
                typed_values_pass: !settings.first_use,
                declared: declared.map(|block| block.datum.text).collect(),
            }
        })
    }

    /// The notes that the owner has neither confirmed nor rejected, newest first.
    pub fn notes(&self, limit: usize) -> Result<Vec<Untrusted>> {
        self.upkeep()?;
        self.read(|view| view.notes(limit))
    }
}
