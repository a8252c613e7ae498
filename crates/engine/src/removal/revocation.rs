//! The report of a revocation.

use super::{Offer, Report, Section, brought_first};
use permit_store::lineage::Revocation;

impl Report {
    pub fn of_revocation(revocation: &Revocation, is_foreseen: bool) -> Self {
        // No `..`: a new field must be given its words.
        let Revocation { withdrawn, set_aside, panes, calls, typed, held_elsewhere, record: _ } =
            revocation;
        let tense = |foreseen, done| if is_foreseen { foreseen } else { done };
        let aside = tense("To set aside", "Set aside");
        let taken = [
            Section::naming(tense("To withdraw", "Withdrawn"), withdrawn),
            Section::naming(
                format!("{aside}, so that no handle or search reaches them"),
                set_aside,
            ),
            Section::naming(tense("Panes to close", "Panes closed"), panes),
        ];
        let taken = Vec::from_iter(taken.into_iter().flatten());
        let by_ids = [
            Section::naming("Your own words, which stay unless you name them", typed),
            Section::naming(brought_first(held_elsewhere), &held_elsewhere.records),
        ];
        let left = Vec::from_iter(by_ids.into_iter().flatten().map(|it| it.offering(Offer::ByIds)));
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
            beyond_reach: &[],
            unfinished: None,
        }
    }
}
