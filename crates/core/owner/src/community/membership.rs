//! Joining, leaving, and keeping up with a community.

use crate::{Owner, Result};
use permit_member::{Member, Synced};
use permit_store::admin::Progress;

/// Methods that reach the server block, and must not be called from async code.
impl Owner {
    /// Joins with an invitation.
    pub fn join_community(&self, url: &str, invitation: &str, allow_http: bool) -> Result<()> {
        let cursor = self.read(|view| view.size())?;
        Ok(Member::join(&self.home().own_folder(), url, invitation, allow_http, cursor)
            .map(drop)?)
    }

    /// Joins by the community's sign-in provider. `show` gets the address that the person must open.
    pub fn join_community_by_provider(
        &self,
        url: &str,
        allow_http: bool,
        show: &dyn Fn(&str),
    ) -> Result<()> {
        let (folder, cursor) = (self.home().own_folder(), self.read(|view| view.size())?);
        Ok(Member::join_by_provider(&folder, url, allow_http, cursor, show).map(drop)?)
    }

    pub fn is_member(&self) -> bool {
        self.as_member(|_| Ok(())).is_ok()
    }

    /// Leaves. The inner result says whether the server was told.
    pub fn leave_community(&self) -> Result<Result<()>> {
        self.memory.fill_outbox_quietly();
        Ok(Member::leave(&self.home().own_folder())?.map_err(Into::into))
    }

    /// Sends this user's own events, and applies all that the community has logged.
    pub fn sync_community(&self, progress: Progress<'_>) -> Result<Synced> {
        Ok(self.memory.sync_community(progress)?)
    }

    /// Syncs for ever. Without that, a community's promotions stop passing the gate.
    pub async fn follow_community(&self) {
        self.memory.sync_community_briefly().await;
        self.memory.follow_community().await;
    }
}
