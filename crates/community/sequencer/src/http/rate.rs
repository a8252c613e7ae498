//! How much each key may ask for, by the generic cell rate algorithm.

use permit_member::{Key, Refusal, WRITE_ENTRIES};
use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A key that was idle may spend this much at once.
const BURST: u32 = 4 * WRITE_ENTRIES as u32;

pub(super) struct RateLimiter {
    each: Duration,
    /// When each key will have paid off what it spent.
    clear_at: Mutex<HashMap<Key, Instant>>,
    reading: Mutex<HashSet<Key>>,
}

/// Marks a key as reading a page, until it is dropped.
pub(super) struct PageGuard<'a>(&'a RateLimiter, Key);

impl Drop for PageGuard<'_> {
    fn drop(&mut self) {
        self.0.reading.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.1);
    }
}

impl RateLimiter {
    pub fn new(per_second: u32) -> Self {
        Self {
            each: Duration::from_secs(1) / per_second.max(1),
            clear_at: Mutex::default(),
            reading: Mutex::default(),
        }
    }

    /// A key reads one page at a time, so that it cannot queue enough of them to hold up the writes.
    pub fn begin_page(&self, key: Key) -> Result<PageGuard<'_>, Refusal> {
        let is_new = self.reading.lock().unwrap_or_else(PoisonError::into_inner).insert(key);
        is_new.then(|| PageGuard(self, key)).ok_or(Refusal::TooFast)
    }

    pub fn spend(&self, key: Key, amount: u32) -> Result<(), Refusal> {
        let mut all = self.clear_at.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        // Anybody can make keys, so the idle ones go before the table grows.
        if all.len() == all.capacity() {
            all.retain(|_, clear_at| *clear_at > now);
            let kept = all.len();
            all.reserve(kept);
        }
        let clear_at = all.get(&key).map_or(now, |time| now.max(*time)) + self.each * amount;
        if clear_at - now > self.each * BURST {
            return Err(Refusal::TooFast);
        }
        all.insert(key, clear_at);
        Ok(())
    }
}
