//! Turns the clock and the death of other processes into events.

use super::Memory;
use super::handover::handed_over_at;
use crate::Result;
use crate::home::should_turn;
use permit_base::milliseconds;
use permit_base::now_ms;
use permit_kernel::{Event, Facts, Handle};
use permit_store::{Lock, View};
use std::cell::LazyCell;

/// Every commit signs the list of the calls whose results are awaited, so it is kept short.
const AWAITED_CALLS: usize = 500;

/// A shared lock, held from the intent to run something until its result is stored. The system
/// drops it when the process dies, so work that is running while nobody holds one is abandoned.
pub(crate) struct UnderWay {
    _lock: Lock,
}

impl Memory {
    /// Logs whatever is due. Every write does so too, apart from noticing interrupted calls.
    pub fn upkeep(&self) -> Result<()> {
        self.follow_settings_if_sound();
        // A new day alone can wait for the next write.
        let is_due = |view: &View<'_>| {
            self.due_end(view, now_ms()).is_some() || !self.abandoned(view).is_empty()
        };
        if !self.read(is_due)? {
            return Ok(());
        }
        self.write(|stepper| {
            let abandoned = self.abandoned(stepper.view());
            abandoned.into_iter().try_for_each(|work| stepper.step(Event::Abandon(work)).map(drop))
        })
    }

    /// Call it within the transaction that logs the intent, so that no upkeep comes between.
    pub(crate) fn get_under_way(&self) -> Result<UnderWay> {
        Ok(UnderWay { _lock: self.home().site()?.lock_shared(&self.calls_lock())? })
    }

    pub(super) fn due(&self, view: &View<'_>, now_ms: u64) -> Option<Event> {
        let today = view.day_at(now_ms);
        should_turn(&view.state().day, &today)
            .then_some(Event::Day(today))
            .or_else(|| self.due_end(view, now_ms))
    }

    fn due_end(&self, view: &View<'_>, now_ms: u64) -> Option<Event> {
        let life_ms = milliseconds(self.config().gate.expire);
        view.due_lapse(now_ms)
            .or_else(|| view.due_grant_end(now_ms))
            .or_else(|| view.due_expiry(now_ms, life_ms))
    }

    /// Work whose process is gone, or whose client has had as long as a pane lives.
    fn abandoned(&self, view: &View<'_>) -> Vec<Handle> {
        let is_idle = LazyCell::new(|| {
            self.home().site().is_ok_and(|site| site.is_unlocked(&self.calls_lock()))
        });
        let oldest = now_ms().saturating_sub(milliseconds(self.config().gate.expire));
        let newest_first = view.state().running.iter().rev().enumerate();
        let given_up =
            newest_first.filter(|(newer, handle)| match handed_over_at(view, **handle) {
                Some(time_ms) => time_ms <= oldest || *newer >= AWAITED_CALLS,
                None => *is_idle,
            });
        given_up.map(|(_, handle)| *handle).collect()
    }

    fn calls_lock(&self) -> String {
        self.home().own_name("calls")
    }
}
