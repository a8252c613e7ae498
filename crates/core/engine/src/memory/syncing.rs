//! Keeping up with the community.

use super::Memory;
use crate::blocking::blocking;
use crate::{Result, telemetry};
use permit_kernel::Facts;
use permit_member::{Error, Synced};
use permit_store::admin::Progress;
use std::time::{Duration, Instant};
use tokio::task::spawn_blocking;

/// How often a running process looks whether a sync is due.
const POLL: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// How long a process that starts waits for its first sync.
const FIRST_SYNC: Duration = Duration::from_secs(2);

impl Memory {
    /// Sends this user's own events, and applies all that the community has logged. It blocks on the
    /// server, so async code must not call it.
    pub fn sync_community(&self, progress: Progress<'_>) -> Result<Synced> {
        let mut member = self.community_view().open()?.ok_or(Error::NotAMember)?;
        let was_alarmed = member.standing()?.alarm.is_some();
        self.fill_outbox(&mut member)?;
        let synced = member.sync(progress);
        if let (Err(Error::Alarm(cause)), false) = (&synced, was_alarmed) {
            let message = "ALARM: your community's server failed a check, so nothing that it confirmed \
                           passes the gate any more. Run `permit community status`.";
            self.notify(message.into(), Some(cause.clone()))?;
        }
        Ok(synced?)
    }

    /// Syncs once, unless the server is slow, to spare a member the panes of its first moments.
    pub async fn sync_community_briefly(&self) {
        if self.sync_pause().is_some() {
            let _ = tokio::time::timeout(FIRST_SYNC, self.sync_in_background()).await;
        }
    }

    /// Syncs for ever. A decision is sent at once, since a rejection protects the others.
    pub async fn follow_community(&self) {
        let mut last_sync = Instant::now();
        let mut seen = None;
        let mut reported = None;
        loop {
            tokio::time::sleep(POLL).await;
            let Some(pause) = self.sync_pause() else { continue };
            let panes = blocking(|| {
                self.read(|view| (view.state().counters.panes, view.state().live_panes.clone()))
                    .ok()
            });
            if panes == seen && last_sync.elapsed() < pause {
                continue;
            }
            let error = self.sync_in_background().await.err().map(|error| error.to_string());
            if let Some(cause) = error.as_ref().filter(|_| error != reported) {
                telemetry::warn(cause);
            }
            last_sync = Instant::now();
            seen = panes;
            reported = error;
        }
    }

    async fn sync_in_background(&self) -> Result<Synced> {
        let memory = self.clone();
        spawn_blocking(move || memory.sync_community(&mut |_, _| {})).await?
    }

    /// `None` if this home is no member.
    fn sync_pause(&self) -> Option<Duration> {
        let charter = self.community_view().with(|member| member.replica().charter()).ok()??;
        let shortest_ms =
            charter.map_or(u64::MAX, |it| it.epoch_ms).min(self.community_view().max_age_ms());
        Some(Duration::from_millis(shortest_ms / 2).min(LONGEST_PAUSE))
    }
}
