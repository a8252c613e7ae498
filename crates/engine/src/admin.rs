//! The owner's work on a whole home. None of it needs a store that opens, or a valid configuration.

use crate::memory::today;
use crate::{Home, Result};
use permit_store::{OWNER, Store, admin};
use std::path::Path;

pub use permit_store::admin::{Audit, Finding, Progress, Repair, Restored};
pub use permit_store::{Alarm, Consistency, Evidence, Inclusion};

/// Replays the log and compares the tables with it. It writes nothing.
pub fn verify(home: &Home, progress: Progress<'_>) -> Result<Audit> {
    Ok(admin::verify(home.root(), progress)?)
}

/// Derives the tables anew from the log. A damaged or rolled-back log is refused unless `salvage`.
pub fn repair(home: &Home, salvage: bool, progress: Progress<'_>) -> Result<Repair> {
    Ok(admin::repair(home.root(), salvage, &today(), progress)?)
}

/// Returns the new verifier key.
pub fn rotate_key(home: &Home) -> Result<String> {
    Ok(admin::rotate_key(home.root())?)
}

/// Writes one audited SQLite file, without the keys. It never overwrites.
pub fn back_up(home: &Home, to: &Path, progress: Progress<'_>) -> Result<()> {
    Ok(admin::back_up(home.root(), to, progress)?)
}

/// `keys` is the `keys.json` of the home that made the backup, if that is not this one.
pub fn restore_backup(
    home: &Home,
    from: &Path,
    keys: Option<&Path>,
    progress: Progress<'_>,
) -> Result<Restored> {
    Ok(admin::restore_backup(home.root(), from, keys, &today(), progress)?)
}

/// The signed checkpoint, with proofs that it includes `record` and extends the log of size `since`.
pub fn evidence(home: &Home, record: Option<u64>, since: Option<u64>) -> Result<Evidence> {
    Ok(Store::open(home.root(), OWNER, "admin")?.read(|view| view.evidence(record, since))??)
}

/// The alarms since the last repair or restore.
pub fn alarms(home: &Home) -> Result<Vec<Alarm>> {
    Ok(permit_store::alarms(home.root())?)
}
