//! Backups: one SQLite file, without the keys.

use super::replay::{Criteria, LogSource};
use super::{Audit, Progress, WRITER};
use crate::keys::Keyring;
use crate::sql::{Access, Database, Snapshot};
use crate::{Error, OWNER, Result, Site, Store};
use permit_base::files::{folder_of, sync_folder_of};
use std::path::Path;

/// Writes a copy that has passed the audit, or nothing.
pub fn back_up(site: &Site, to: &Path, progress: Progress<'_>) -> Result<()> {
    if to.exists() {
        return Err(Error::Exists(to.into()));
    }
    let mut store = Store::open(site, OWNER, WRITER)?;
    let copy = tempfile::NamedTempFile::new_in(folder_of(to)).map_err(Error::file(to))?;
    store.database().copy_to(copy.path())?;
    store.trust.keys.refresh()?;
    let database = Database::open_copy(copy.path())?;
    if let Some(problem) = problem_in(&database.begin(Access::Read)?, &store.trust.keys, progress)?
    {
        return Error::tampered(problem);
    }
    drop(database);
    copy.as_file().sync_all().map_err(Error::file(to))?;
    copy.persist_noclobber(to).map_err(|refusal| Error::file(to)(refusal.error))?;
    Ok(sync_folder_of(to)?)
}

/// The first reason not to trust a backup.
pub(super) fn problem_in(
    backup: &Snapshot<'_>,
    keys: &Keyring,
    progress: Progress<'_>,
) -> Result<Option<String>> {
    let mut audit = Audit::default();
    audit.add_file(backup)?;
    for user in &backup.user_names()? {
        audit.add_user(backup, Criteria { keys, user, log_source: LogSource::Backup }, progress)?;
    }
    let empty = (audit.records == 0).then(|| "it holds no log".to_owned());
    Ok(audit.findings.first().map(ToString::to_string).or(empty))
}
