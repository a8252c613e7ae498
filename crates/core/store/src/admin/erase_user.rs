//! Erasing a user: every row, the log too, and all that the registry has of them but the name.

use super::check_moved;
use crate::anchor::Anchor;
use crate::erasure::{SCRUB_TIMEOUT, files};
use crate::sql::{Access, Database};
use crate::{Error, FOR_EVER, Kind, OWNER, RegistryEntry, Result, Site};

/// The name stays taken, so that no restore or rollback brings the user back, or their rows to another.
pub(crate) fn check_not_erased(site: &Site, user: &str) -> Result<()> {
    match user != OWNER && site.registry(Kind::ErasedUsers).get(user)?.is_some() {
        true => Err(Error::ErasedUser(user.into())),
        false => Ok(()),
    }
}

/// It works on a log that does not verify too, and can be run again if it is cut off. It returns why
/// the bytes may still be on disk, though nothing can read them through us.
pub fn erase_user(site: &Site, user: &str) -> Result<Option<String>> {
    let _setup = site.lock_setup()?;
    check_moved(site)?;
    let anchor = Anchor::open(site, user)?;
    let database = Database::open(site)?;
    site.registry(Kind::ErasedUsers).put(&RegistryEntry::about(user, String::new()))?;
    for kind in Kind::PERSONAL {
        site.registry(kind).remove_all(Some(user), FOR_EVER)?;
    }
    files::schedule_scrub(site)?;
    let snapshot = database.begin_for(Some(user), Access::Write)?;
    if let Some(row) = snapshot.user(user)? {
        snapshot.tables(row.number).delete_all()?;
    }
    snapshot.commit()?;
    anchor.remove()?;
    let cleared = [
        files::old_copies(site.home()).and_then(|old| files::remove(site.home(), &old)),
        files::scrub_if_scheduled(site, SCRUB_TIMEOUT),
    ];
    Ok(cleared.into_iter().find_map(Result::err).map(|error| error.to_string()))
}
