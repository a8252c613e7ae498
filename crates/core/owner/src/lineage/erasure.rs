//! The report of an erasure.

use super::brought_first;
use crate::report::{Item, Offer, Report, Section};
use permit_store::erasure::{BEYOND_REACH, EraseOptions, Erased, Erasure, Left, Published, Reason};
use permit_store::lineage::Id;

impl Report {
    pub fn of_erasure(erasure: &Erasure, options: EraseOptions) -> Self {
        // No `..`, here or below: a new field must be given its words.
        let Erasure {
            blocks,
            panes,
            previews,
            notices,
            calls,
            memos,
            policies,
            closed_panes,
            ended_grants,
            unrecognised_repeats,
            left,
            old_files,
            unfinished,
        } = erasure;
        let tense = |foreseen, done| if options.dry_run { foreseen } else { done };
        let counts = [
            (blocks.len(), "block"),
            (*panes, "pane"),
            (*previews, "preview"),
            (*notices, "notice"),
            (*calls, "call record"),
            (*memos, "conversation passage"),
            (*policies, "old settings record"),
        ];
        let counts = counts.into_iter().filter(|(count, _)| *count > 0);
        let all = Vec::from_iter(counts.map(|(count, noun)| permit_display::count(count, noun)))
            .join(", ");
        let mut left = sections_of(left);
        let mut taken = vec![
            Section::of(tense("Blocks to destroy", "Blocks destroyed"), blocks.iter().map(erased)),
            Section::naming(tense("Panes to close", "Panes closed"), closed_panes),
            Section::naming(tense("Grants to end", "Grants ended"), ended_grants),
        ];
        let files = || old_files.iter().map(Item::named);
        if options.keep_old_files {
            left.extend(Section::of("Kept, though it may hold the text", files()));
        } else {
            let deleted =
                tense("Old copy of the database to delete", "Old copy of the database deleted");
            taken.push(Section::of(deleted, files()));
        }
        let headline = match (all.is_empty(), left.is_empty()) {
            (true, true) => "No record is left to erase.".into(),
            (true, false) => "No record matches exactly, but see what stays.".into(),
            (false, _) => format!("{} {all}.", tense("This would erase", "Erased")),
        };
        let taken = Vec::from_iter(taken.into_iter().flatten());
        Self {
            headline,
            is_empty: all.is_empty() && taken.is_empty(),
            taken,
            left,
            remarks: Vec::from_iter(Section::naming(
                "Panes whose calls have run. If the agent asks for one again, reject it",
                unrecognised_repeats,
            )),
            beyond_reach: BEYOND_REACH,
            unfinished: unfinished.clone(),
            ..Self::default()
        }
    }
}

fn erased(Erased { id, reason, text }: &Erased) -> Item {
    let reason = match reason {
        Reason::Named => "as asked",
        Reason::Copy => "an equal copy",
        Reason::Derived => "derived from it",
        Reason::Quotes => "quotes it, in its text or in the request behind it",
    };
    Item { id: id.to_string(), note: Some(reason.into()), text: text.clone() }
}

fn sections_of(left: &Left) -> Vec<Section> {
    let Left {
        held_elsewhere,
        versions,
        mentions,
        derived,
        derived_left: _,
        overlaps,
        common_overlaps,
        overlaps_cut_short,
        near_misses,
        other_near_misses,
        other_overlaps,
        published,
        excerpts,
    } = left;
    let quoting = |words: &str, ids: &[Id], offer| {
        let item = |id| Item { text: excerpts.get(id).cloned(), ..Item::named(id) };
        Section::of(words, ids.iter().map(item)).map(|section| section.offering(offer))
    };
    let within_words = (*other_near_misses > 0).then(|| {
        let words = "Previews, notices or conversation passages with it inside a longer word";
        Section::says(format!("{words}: {other_near_misses}")).offering(Offer::WithinWords)
    });
    let by_words = |words: &str, count: usize| {
        let remedy = "To erase these, name the words that they hold with text:WORDS";
        (count > 0).then(|| Section::says(format!("{words}: {count}. {remedy}")))
    };
    let sections = [
        quoting(&brought_first(held_elsewhere), &held_elsewhere.records, Offer::ByIds),
        quoting("Other versions, from before or after a correction", versions, Offer::ByIds),
        quoting("Still holding the text among other words", mentions, Offer::ByIds),
        quoting(
            "Holding a passage of it, as a second reading of a mail does",
            overlaps,
            Offer::ByIds,
        ),
        by_words(
            "Sharing only passages that many records hold, such as a signature",
            common_overlaps.len(),
        ),
        overlaps_cut_short.then(|| {
            Section::says("So much goes that only its start was compared with other blocks")
        }),
        quoting("Derived from it", derived, Offer::Derived),
        quoting(
            "Near misses, inside a longer word or punctuated otherwise",
            near_misses,
            Offer::ByIds,
        ),
        within_words,
        by_words(
            "Previews, notices or conversation passages with a part or another spelling of it",
            *other_overlaps,
        ),
    ];
    sections.into_iter().flatten().chain(in_the_community(published)).collect()
}

fn in_the_community(published: &[Published]) -> impl Iterator<Item = Section> {
    let logged = published.iter().filter_map(|Published { item, promoted }| {
        let note =
            if *promoted { "promoted, so your agent still recalls it" } else { "not promoted" };
        Some(Item { note: Some(note.into()), ..Item::named(item.as_ref()?) })
    });
    let logged =
        Section::of("Published to your community, of which every member has a copy", logged);
    let waits = published.iter().any(|it| it.item.is_none()).then(|| {
        Section::says(
            "You agreed to publish it, and it goes out with the next sync. The community's operator \
             can then remove it",
        )
    });
    logged.map(|section| section.offering(Offer::Reject)).into_iter().chain(waits)
}
