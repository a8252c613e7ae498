//! The owner's work on a whole home, and a user's audit. None of it needs a store that opens.

mod reports;

pub(crate) use reports::alarms_as_json;
pub use reports::{Backup, Summary, Verification, losses};

use crate::account::{check_active, check_owner};
use crate::credentials::Credentials;
use crate::{Home, Owner, Result};
use permit_base::now_ms;
use permit_engine::for_owner::step_alone;
use permit_kernel::{Event, Facts};
use permit_store::admin::{self, RebuildHooks};
use permit_store::{Kind, RegistryEntry, Site, Store, Transaction, day_in};
use std::path::Path;

pub use permit_store::admin::{Audit, Finding, Losses, Progress, Repair, Restored};
pub use permit_store::{Alarm, Consistency, Evidence, Inclusion};

/// How many findings a kept summary lists. The rest are counted.
const KEPT_FINDINGS: usize = 50;

impl Owner {
    /// Runs [`verify`], and keeps its summary, since an audit takes as long as the log is.
    pub fn audit_and_keep(&self, progress: Progress<'_>) -> Result<()> {
        // The summary speaks of the store as it was when the audit began.
        let home = self.home();
        let time = now_ms();
        let size = self.revision().ok();
        let alarms = Some(alarms(home)?.len());
        let mut summary = Summary::of(&verify(home, progress)?);
        (summary.time, summary.size, summary.alarms) = (time, size, alarms);
        summary.findings.truncate(KEPT_FINDINGS);
        let entry = RegistryEntry::about(home.user(), serde_json::json!(summary).to_string());
        Ok(home.site()?.registry(Kind::Audits).put(&entry)?)
    }
}

/// What [`Owner::audit_and_keep`] last kept, unless the store was rebuilt since.
pub fn last_summary(home: &Home) -> Option<Summary> {
    let entry = home.site().ok()?.registry(Kind::Audits).get(home.user()).ok()??;
    serde_json::from_str(&entry.value).ok()
}

/// Replays the log and compares the tables with it. It writes nothing. The owner's covers every user.
pub fn verify(home: &Home, progress: Progress<'_>) -> Result<Audit> {
    if home.is_owner() {
        return Ok(admin::verify(home.site()?, progress)?);
    }
    check_active(home)?;
    Ok(admin::verify_user(home.site()?, home.user(), progress)?)
}

/// Derives the tables anew from the log. A damaged or rolled-back log is refused unless `salvage`.
pub fn repair(home: &Home, salvage: bool, progress: Progress<'_>) -> Result<Repair> {
    with_rebuild_hooks(home, |site, hooks| admin::repair(site, salvage, hooks, progress))
}

/// Returns the new verifier key.
pub fn rotate_key(home: &Home) -> Result<String> {
    Ok(admin::rotate_key(check_owner(home)?.site()?)?)
}

/// Writes one audited SQLite file, without the keys. It never overwrites.
pub fn back_up(home: &Home, to: &Path, progress: Progress<'_>) -> Result<Backup> {
    admin::back_up(check_owner(home)?.site()?, to, progress)?;
    Ok(Backup::of(home, to))
}

/// `keys` is the `keys.json` of the home that made the backup, if that is not this one.
pub fn restore_backup(
    home: &Home,
    from: &Path,
    keys: Option<&Path>,
    progress: Progress<'_>,
) -> Result<Restored> {
    with_rebuild_hooks(home, |site, hooks| admin::restore_backup(site, from, keys, hooks, progress))
}

/// Moves the store from the home's file to the database that `[store]` names.
pub fn move_to_postgres(home: &Home, progress: Progress<'_>) -> Result<Restored> {
    let moved =
        with_rebuild_hooks(home, |site, hooks| admin::move_to_postgres(site, hooks, progress))?;
    Credentials::of(home).register_stored_token().map(|()| moved)
}

/// The signed checkpoint, with proofs that it includes `record` and extends the log of size `since`.
pub fn evidence(home: &Home, record: Option<u64>, since: Option<u64>) -> Result<Evidence> {
    check_active(home)?;
    Ok(Store::open(home.site()?, home.user(), "admin")?
        .read(|view| view.evidence(record, since))??)
}

/// The alarms since the last repair or restore.
pub fn alarms(home: &Home) -> Result<Vec<Alarm>> {
    Ok(permit_store::alarms(home.site()?, home.user())?)
}

/// A rebuilt store gets today's settings at once, since its own may be older and looser.
fn with_rebuild_hooks<T>(
    home: &Home,
    rebuild: impl FnOnce(&Site, &RebuildHooks<'_>) -> permit_store::Result<T>,
) -> Result<T> {
    let config = home.load_config()?;
    let configure = |transaction: &mut Transaction<'_>, lost_pins: bool| {
        let pins = &transaction.view().policy().pins;
        let unpinned = config.servers.keys().filter(|name| lost_pins && !pins.contains_key(*name));
        // With nothing pinned, whatever the server offers next is put to the owner.
        let blank =
            |name: &String| Event::Offer { server: name.clone(), definitions: Default::default() };
        let events: Vec<_> =
            [Event::Configure(config.settings())].into_iter().chain(unpinned.map(blank)).collect();
        events
            .into_iter()
            .try_for_each(|event| transaction.commit(step_alone(transaction.view(), event).changes))
    };
    let today = day_in(&home.time_zone(&config), now_ms());
    Ok(rebuild(check_owner(home)?.site()?, &RebuildHooks { today, configure: &configure })?)
}
