//! Turns the clock, the quota and the death of other processes into events.

use super::Memory;
use crate::Result;
use crate::config::milliseconds;
use permit_kernel::{Day, Event, Facts};
use permit_store::{View, now_ms};
use std::fs::File;

/// A shared lock, held from the intent to run something until its result is stored. The system
/// drops it when the process dies, so work that is running while nobody holds one is abandoned.
pub(crate) struct UnderWay {
    _lock: File,
}

impl Memory {
    /// Logs whatever is due. Every write does so too, apart from noticing interrupted calls.
    pub fn upkeep(&self) -> Result<()> {
        let is_due = |view: &View<'_>| {
            // A new day alone can wait for the next write.
            self.due_end(view, now_ms()).is_some()
                || (!view.state().running.is_empty() && self.nothing_is_under_way())
        };
        if !self.read(is_due)? {
            return Ok(());
        }
        self.write(|stepper| {
            if self.nothing_is_under_way() {
                for handle in stepper.view().state().running.clone() {
                    stepper.step(Event::Abandon(handle))?;
                }
            }
            Ok(())
        })
    }

    /// Call it within the transaction that logs the intent, so that no upkeep comes between.
    pub(crate) fn get_under_way(&self) -> Result<UnderWay> {
        let lock = self.calls_lock().and_then(|file| file.lock_shared().map(|()| file));
        Ok(UnderWay { _lock: lock.map_err(permit_store::Error::file(self.home().root()))? })
    }

    pub(super) fn due(&self, view: &View<'_>, now_ms: u64) -> Option<Event> {
        let today = day_of(now_ms);
        (view.state().day != today)
            .then_some(Event::Day(today))
            .or_else(|| self.due_end(view, now_ms))
    }

    pub(super) fn due_eviction(&self, view: &View<'_>) -> Option<Event> {
        view.due_eviction(u64::from(self.config().memory.untrusted_quota_mib) << 20)
    }

    fn due_end(&self, view: &View<'_>, now_ms: u64) -> Option<Event> {
        let life_ms = milliseconds(self.config().gate.expire);
        view.due_lapse(now_ms).or_else(|| view.due_expiry(now_ms, life_ms))
    }

    fn nothing_is_under_way(&self) -> bool {
        self.calls_lock().is_ok_and(|file| file.try_lock().is_ok())
    }

    fn calls_lock(&self) -> std::io::Result<File> {
        File::options()
            .create(true)
            .read(true)
            .append(true)
            .open(self.home().root().join("calls.lock"))
    }
}

pub(crate) fn today() -> Day {
    day_of(now_ms())
}

fn day_of(time_ms: u64) -> Day {
    let time = jiff::Timestamp::from_millisecond(time_ms.cast_signed()).unwrap_or_default();
    Day(jiff::tz::Offset::UTC.to_datetime(time).date().to_string())
}
