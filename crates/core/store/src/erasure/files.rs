//! Erasure's work outside the tables. Callers hold the setup lock.

use crate::log::Record;
use crate::sql::Database;
use crate::{DATABASE, Error, Kind, OWNER, RegistryEntry, Result, Site};
use hex::FromHex;
use permit_base::files::sync_folder_of;
use permit_base::random;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// It is filed from before an erasure commits until no file holds the bytes.
const SCRUB: &str = "scrub";

/// The commitments of what was erased, kept outside the database so that no restore undoes it.
pub(crate) type ErasedCommitments = HashSet<[u8; 32]>;

pub(super) fn register(site: &Site, records: &[Arc<Record>]) -> Result<()> {
    let commitments = Vec::from_iter(records.iter().map(|record| hex::encode(record.commitment)));
    let name = hex::encode(random::<16>()?);
    site.registry(Kind::ErasedRecords)
        .put(&RegistryEntry { name, ..RegistryEntry::about(OWNER, commitments.join(" ")) })
}

pub(crate) fn registered(site: &Site) -> Result<ErasedCommitments> {
    let erasures = site.registry(Kind::ErasedRecords).all(None)?;
    let commitments = erasures.iter().flat_map(|erasure| erasure.value.split(' '));
    Ok(commitments.filter_map(|commitment| FromHex::from_hex(commitment).ok()).collect())
}

pub(crate) fn schedule_scrub(site: &Site) -> Result<()> {
    site.registry(Kind::PendingWork)
        .put(&RegistryEntry { name: SCRUB.into(), ..RegistryEntry::about(OWNER, String::new()) })
}

pub(crate) fn scrub_if_scheduled(site: &Site, timeout: Duration) -> Result<()> {
    let pending = site.registry(Kind::PendingWork);
    let Some(scheduled) = pending.get(SCRUB)? else { return Ok(()) };
    // One for each of the two databases.
    let before: [Option<u64>; 2] = serde_json::from_str(&scheduled.value).unwrap_or_default();
    let [mut in_data, mut in_registry] = before;
    let scrubbed = Database::open(site)?.scrub(timeout, &mut in_data).and_then(|()| {
        site.servers().map_or(Ok(()), |servers| servers.registry.scrub(timeout, &mut in_registry))
    });
    if scrubbed.is_err() && [in_data, in_registry] != before {
        pending.put(&RegistryEntry {
            value: serde_json::to_string(&[in_data, in_registry])?,
            ..scheduled
        })?;
    }
    scrubbed.and_then(|()| pending.remove(SCRUB).map(drop))
}

/// What repairs and restores kept of the database, or left behind when they were cut off.
pub fn old_copies(home: &Path) -> Result<Vec<String>> {
    let files = std::fs::read_dir(home).map_err(Error::file(home))?.flatten();
    let is_copy = |name: &String| {
        let suffix = name.strip_prefix(DATABASE).unwrap_or_default();
        suffix.starts_with(".before-") || suffix.starts_with(".partial-")
    };
    let names = files.filter_map(|file| file.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(is_copy).collect();
    names.sort();
    Ok(names)
}

pub(crate) fn remove(home: &Path, names: &[String]) -> Result<()> {
    for path in names.iter().map(|name| home.join(name)) {
        std::fs::remove_file(&path).map_err(Error::file(&path))?;
    }
    Ok(sync_folder_of(&home.join(DATABASE))?)
}
