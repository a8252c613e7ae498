//! Joining, leaving, and keeping up with the community.

use crate::admin::Progress;
use crate::{Memory, Result};
use permit_kernel::Facts;
use permit_member::{Error, Member, Synced};
use std::io::Write;
use std::time::{Duration, Instant};
use tokio::task::spawn_blocking;

/// How often a running process looks whether a sync is due.
const LOOK: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// How long a process that starts waits for its first sync.
const FIRST_SYNC: Duration = Duration::from_secs(2);

/// Methods that reach the server block, and must not be called from async code.
impl Memory {
    pub fn join_community(&self, url: &str, invitation: &str, allow_http: bool) -> Result<()> {
        let cursor = self.read(|view| view.size())?;
        Ok(Member::join(&self.home().own_folder(), url, invitation, allow_http, cursor)
            .map(drop)?)
    }

    /// By the community's sign-in provider. `show` gets the address that the person must open.
    pub fn join_community_by_provider(
        &self,
        url: &str,
        allow_http: bool,
        show: &dyn Fn(&str),
    ) -> Result<()> {
        let (folder, cursor) = (self.home().own_folder(), self.read(|view| view.size())?);
        Ok(Member::join_by_provider(&folder, url, allow_http, cursor, show).map(drop)?)
    }

    /// The inner result says whether the server was told.
    pub fn leave_community(&self) -> Result<Result<()>> {
        self.post_quietly();
        Ok(Member::leave(&self.home().own_folder())?.map_err(Into::into))
    }

    /// When it returns `Ok`, this home's own events are logged, and all logged events applied.
    pub fn sync_community(&self, progress: Progress<'_>) -> Result<Synced> {
        let mut member = self.community_view().open()?.ok_or(Error::NotAMember)?;
        let was_alarmed = member.standing()?.alarm.is_some();
        self.post(&mut member)?;
        let synced = member.sync(progress);
        if let (Err(Error::Alarm(cause)), false) = (&synced, was_alarmed) {
            let message = "ALARM: your community's server failed a check, so nothing that it confirmed \
                           passes the gate any more. Run `permit community status`.";
            self.notify(message.into(), Some(cause.clone()))?;
        }
        Ok(synced?)
    }

    /// Spares a member the panes of its first moments, unless the server is slow.
    pub async fn greet_community(&self) {
        if self.sync_pause().is_some() {
            let _ = tokio::time::timeout(FIRST_SYNC, self.sync_aside()).await;
        }
    }

    /// Never returns. A decision is sent at once, since a rejection protects the others.
    pub async fn follow_community(&self) {
        let (mut last, mut seen, mut reported) = (Instant::now(), None, None);
        loop {
            tokio::time::sleep(LOOK).await;
            let Some(pause) = self.sync_pause() else { continue };
            let panes = crate::engine::blocking(|| {
                self.read(|view| (view.state().counters.panes, view.state().live_panes.clone()))
                    .ok()
            });
            if panes == seen && last.elapsed() < pause {
                continue;
            }
            let trouble = self.sync_aside().await.err().map(|error| error.to_string());
            if let Some(cause) = trouble.as_ref().filter(|_| trouble != reported) {
                let _ = writeln!(std::io::stderr(), "warning: {}", permit_display::line(cause));
            }
            (last, seen, reported) = (Instant::now(), panes, trouble);
        }
    }

    async fn sync_aside(&self) -> Result<Synced> {
        let memory = self.clone();
        let synced = spawn_blocking(move || memory.sync_community(&mut |_, _| {})).await;
        synced.unwrap_or(Err(crate::Error::Interrupted))
    }

    /// `None` if this home is no member.
    fn sync_pause(&self) -> Option<Duration> {
        let charter = self.community_view().with(|member| member.replica().charter()).ok()??;
        let shortest_ms =
            charter.map_or(u64::MAX, |it| it.epoch_ms).min(self.community_view().max_age_ms());
        Some(Duration::from_millis(shortest_ms / 2).min(LONGEST_PAUSE))
    }
}
