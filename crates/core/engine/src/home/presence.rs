//! Tells the other processes of a home whether an agent is connected, and when one was last active.
//!
//! Each connection holds a shared lock on one file, which the system drops when its process dies.
//! The file's time is that of the last activity. All of it only informs the user, so no failure
//! here stops an agent.

use super::Home;
use permit_base::files::private;
use permit_base::milliseconds;
use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// Activity is noted no more often than this.
const PRECISION: Duration = Duration::from_secs(10);

/// An agent counts as connected until this is dropped.
#[must_use]
pub struct Presence {
    _lock: Option<File>,
}

impl Home {
    pub fn announce_agent(&self) -> Presence {
        self.note_agent_active();
        Presence {
            _lock: File::open(self.presence_path()).ok().filter(|it| it.lock_shared().is_ok()),
        }
    }

    pub fn note_agent_active(&self) {
        let age = self.presence_time().and_then(|time| time.elapsed().ok());
        if age.is_none_or(|age| age > PRECISION) {
            let file = private().open(self.presence_path());
            let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        }
    }

    /// Whether an agent of this user is connected to a process on this machine.
    pub fn has_agent(&self) -> bool {
        // Another process that only looks, as this one does, would refuse the shared lock too.
        File::open(self.presence_path()).is_ok_and(|file| {
            matches!(file.try_lock(), Err(TryLockError::WouldBlock))
                && file.try_lock_shared().is_ok()
        })
    }

    /// When one last connected, or made a call.
    pub fn agent_active_ms(&self) -> Option<u64> {
        self.presence_time()?.duration_since(SystemTime::UNIX_EPOCH).ok().map(milliseconds)
    }

    fn presence_time(&self) -> Option<SystemTime> {
        self.presence_path().metadata().and_then(|file| file.modified()).ok()
    }

    fn presence_path(&self) -> PathBuf {
        self.own_folder().join("agent.lock")
    }
}
