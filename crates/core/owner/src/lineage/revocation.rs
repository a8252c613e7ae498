//! The report of a revocation.

use super::{LISTED, brought_first};
use crate::report::{Item, Offer, Report, Section, Undo};
use permit_display::list_at_most;
use permit_store::lineage::{Ground, InForce, Promotion, Reinstatement, Revocation};

impl Report {
    pub fn of_revocation(revocation: &Revocation, is_foreseen: bool) -> Self {
        // No `..`: a new field must be given its words.
        let Revocation {
            withdrawn,
            set_aside,
            grants,
            panes,
            calls,
            typed,
            held_elsewhere,
            in_force,
            record,
        } = revocation;
        let tense = |foreseen, done| if is_foreseen { foreseen } else { done };
        let aside = tense("To set aside", "Set aside");
        let taken = [
            Section::naming(tense("To withdraw", "Withdrawn"), withdrawn),
            Section::naming(
                format!("{aside}, so that no handle or search reaches them"),
                set_aside,
            ),
            Section::naming(tense("Grants to end, for good", "Grants ended, for good"), grants),
            Section::naming(tense("Panes to close", "Panes closed"), panes),
        ];
        let taken = Vec::from_iter(taken.into_iter().flatten());
        let mut left = Section::in_force(in_force);
        let is_named = |id: &str| left.iter().flat_map(|it| &it.items).any(|item| item.id == id);
        let typed = typed.iter().map(Item::named).filter(|item| !is_named(&item.id));
        let by_ids = [
            Section::of("Your own words, which stay unless you name them", typed),
            Section::naming(brought_first(held_elsewhere), &held_elsewhere.records),
        ];
        left.extend(by_ids.into_iter().flatten().map(|it| it.offering(Offer::ByIds)));
        let ran = Section::naming("Calls that already ran, and cannot be taken back", calls);
        let headline = match taken.is_empty() {
            true => "Nothing is left to revoke.",
            false => tense("This would be revoked.", "Revoked."),
        };
        Self {
            headline: headline.into(),
            is_empty: taken.is_empty(),
            taken,
            left,
            remarks: Vec::from_iter(ran),
            undo: record.map(Undo::Reinstate),
            ..Self::default()
        }
    }

    /// For the undoing of a revocation.
    pub fn of_reinstating(Reinstatement { restored, ended_grants }: &Reinstatement) -> Self {
        let headline = match restored.as_slice() {
            [] => "Nothing is left to bring back.".into(),
            _ => format!("Brought back {}.", list_at_most(LISTED, restored.iter())),
        };
        let words = "Grants that stay ended, until you make them again on a call's pane";
        let remarks = Vec::from_iter(Section::naming(words, ended_grants));
        Self { remarks, ..Self::says(headline) }
    }
}

impl Section {
    /// What outlasts a revocation, or the forgetting of a block.
    pub(crate) fn in_force(in_force: &InForce) -> Vec<Self> {
        let InForce {
            confirmed,
            declared,
            typed,
            grants,
            accepted,
            data_tools,
            promoted,
            recalled,
            values: _,
        } = in_force;
        let blocks = |words, grounds: &[Ground]| Self::of(words, grounds.iter().map(ground));
        let by_ids = |section: Option<Self>| section.map(|it| it.offering(Offer::ByIds));
        let promotion = |Promotion { item, tools }: &Promotion| {
            let note = Some(format!("promoted for {}", tools.join(", ")));
            Item { note, ..Item::named(item) }
        };
        let sections = [
            by_ids(blocks("It still passes, by another confirmation", confirmed)),
            blocks(
                "It still passes to every tool, until you take it out of `declared` in permit.toml",
                declared,
            ),
            by_ids(blocks("It still passes in a conversation in which you typed it lately", typed)),
            by_ids(blocks("It still passes, by a grant", grants)),
            by_ids(Self::naming(
                "It still goes out with a call that was accepted and has not run yet",
                accepted,
            )),
            Self::of(
                "It still passes to a data tool, which takes whatever the agent writes",
                data_tools.iter().map(Item::named),
            ),
            Self::of(
                "It is still recalled and passes, by your community",
                promoted.iter().map(promotion),
            )
            .map(|section| section.offering(Offer::Reject)),
            by_ids(blocks("The agent still recalls the same text, from another block", recalled)),
        ];
        sections.into_iter().flatten().collect()
    }
}

fn ground(Ground { id, tool, argument, text }: &Ground) -> Item {
    let note = tool.as_ref().map(|tool| match argument {
        Some(argument) => format!("for {argument} of {tool}"),
        None => format!("for any argument of {tool}"),
    });
    Item { id: id.to_string(), note, text: Some(text.clone()) }
}
