//! The owner's review of untrusted blocks, and the readable blocks that they replace.

use super::Turn;
use crate::limits::{BLOCK_BYTES, REVIEW_BLOCKS};
use crate::{
    Answer, BlockRef, Datum, Entry, Next, Pane, PaneValue, Readable, Refusal, Replaced, Request,
    Scope, Standing, Subject, UntrustedId, Withdrawer,
};

impl Turn<'_> {
    pub(super) fn review(&mut self, blocks: Vec<UntrustedId>) -> Result<Next, Refusal> {
        if !(1..=REVIEW_BLOCKS).contains(&blocks.len()) {
            return Err(Refusal::ReviewSize);
        }
        let request = Request::Review(blocks.clone());
        if let Some(status) = self.world.live_pane(&request) {
            return Ok(Next::Wait(status.pane.id));
        }
        let (mut values, mut replaces, mut room) = (Vec::new(), Vec::new(), BLOCK_BYTES);
        for (place, id) in blocks.into_iter().enumerate() {
            let (value, old) = self.proposal(place, id).ok_or(Refusal::NoSuchNote(id))?;
            let shown = old.iter().map(|old| &old.datum).chain([&value.datum]);
            let bytes = shown.map(|datum| datum.text.len()).sum();
            room = room.checked_sub(bytes).ok_or(Refusal::ReviewSize)?;
            values.push(value);
            replaces.extend(old);
        }
        Ok(self.open(request, Subject::Keep { replaces }, values, Vec::new()))
    }

    /// Whether a block that the pane would replace holds these bytes already. If they are accepted,
    /// that block stays, and serves as their copy.
    pub(super) fn stays(&self, pane: &Pane, datum: &Datum) -> bool {
        pane.replaces().iter().any(|old| old.datum == *datum && self.world.live(old.id).is_some())
    }

    /// It follows the copies, so that nothing is withdrawn before its replacement is readable.
    pub(super) fn withdraw_replaced(&mut self, pane: &Pane, answer: &Answer) {
        for id in pane.outdated_by(answer) {
            if self.world.live(id).is_some() {
                self.log(Entry::Withdrawn { id, by: Withdrawer::Owner });
            }
        }
    }

    /// A block as the value at this place, and its live readable parents.
    fn proposal(&self, place: usize, id: UntrustedId) -> Option<(PaneValue, Vec<Replaced>)> {
        let block = self.world.facts.untrusted(id).filter(|it| it.origin.can_be_reviewed())?;
        let datum = block.payload?.datum;
        let replaces = block.parents.iter().filter_map(|parent| {
            let BlockRef::Readable(parent) = parent else { return None };
            let Readable { id, label, day, datum, .. } = self.world.live(*parent)?;
            Some(Replaced { value: place, id, label, day, datum })
        });
        Some((self.to_keep(place, id, datum), replaces.collect()))
    }

    /// A block's bytes, as the value at this place of a pane that would make them readable.
    pub(super) fn to_keep(&self, place: usize, id: UntrustedId, datum: Datum) -> PaneValue {
        PaneValue {
            call: place,
            confirmed_before: self.world.confirmed(&Scope::Read, &datum).is_some(),
            listing: self.world.community.listing(&Scope::Read, &datum),
            ..PaneValue::new(datum, Standing::FromHandle, vec![id])
        }
    }
}
