//! Evicts what the quota has no room for, and tells the owner of all that is not tool output.

use super::Stepper;
use crate::Result;
use permit_kernel::{Event, EvictionClass, Notice};
use permit_store::Eviction;

impl Stepper<'_, '_> {
    /// It ends every write. The agent is told nothing.
    pub(super) fn keep_to_quota(&mut self, quota_mib: u32) -> Result<()> {
        let quota = u64::from(quota_mib) << 20;
        while let Some(Eviction { class, through, blocks, bytes }) =
            self.transaction.due_eviction(quota)?
        {
            self.step(Event::Evict { through, bytes, only: Some(class) })?;
            let what = match class {
                EvictionClass::Output => continue,
                EvictionClass::Notes => "notes",
                EvictionClass::Pastes => "pastes",
            };
            let message = format!(
                "The untrusted tier has no room for more {what}, so the oldest were evicted: \
                 {blocks}, up to {through}. What you have confirmed stays. To keep more, raise \
                 `untrusted_quota_mib` under [memory] in permit.toml, which is {quota_mib}."
            );
            self.step(Event::Notice(Notice { message, quote: None }))?;
        }
        Ok(self.transaction.sweep_copies(quota)?)
    }
}
