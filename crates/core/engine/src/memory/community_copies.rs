//! The community's items as untrusted blocks, for the reader and for panes.

use super::{Memory, Stepper};
use crate::Result;
use permit_kernel::{BlockRef, Datum, Deposit, Facts, Intake, Payload, UntrustedId};
use permit_member::Listed;
use permit_store::MemoKey;

/// How many promoted items, and how many others, one query may read.
const OFFERED: u32 = 10;

impl Memory {
    /// The items that match, as untrusted blocks: the promoted, then candidates by weight, then the
    /// disputed. A fault of the community costs the reader only these.
    pub(crate) fn shared_blocks(&self, words: &str) -> Result<Vec<(BlockRef, Payload)>> {
        let found = self.community_view().with(|member| match member.standing()?.alarm {
            Some(_) => Ok(Vec::new()),
            None => {
                let replica = member.replica();
                Ok([
                    replica.search_promoted(words, OFFERED)?,
                    replica.search_candidates(words, OFFERED)?,
                ]
                .concat())
            }
        });
        let Some(found) = found.ok().flatten().filter(|found| !found.is_empty()) else {
            return Ok(Vec::new());
        };
        self.write(|stepper| {
            let copies = found.into_iter().filter_map(|listed| stepper.copy_of(listed).transpose());
            copies
                .map(|copy| copy.map(|(id, payload)| (BlockRef::Untrusted(id), payload)))
                .collect()
        })
    }
}

impl Stepper<'_, '_> {
    /// An untrusted block with the item's bytes. It is made once, and again if it is gone.
    pub fn copy_of(&mut self, listed: Listed) -> Result<Option<(UntrustedId, Payload)>> {
        let (name, Some(datum)) = (listed.name(), listed.text) else { return Ok(None) };
        let key = MemoKey::CommunityCopy(name.clone());
        let held = |stepper: &Self, id| {
            Some((
                id,
                stepper.view().untrusted(id)?.payload.filter(|payload| payload.datum == datum)?,
            ))
        };
        if let Some(copy) = self.view().memo(&key).and_then(|id| held(self, id.parse().ok()?)) {
            return Ok(Some(copy));
        }
        let Datum { json_type, text } = datum.clone();
        let deposit = Deposit::new(Intake::Community(json_type), text, name);
        if deposit.check().is_err() {
            return Ok(None);
        }
        let id = self.deposit(deposit)?;
        self.keep(&key, &id.to_string()).map(|()| held(self, id))
    }
}
