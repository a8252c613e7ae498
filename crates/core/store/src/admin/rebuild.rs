//! Repair and restore. Both derive the tables anew from a verified log, in one transaction.

use super::backup::problem_in;
use super::derive::{RebuildHooks, RebuildPlan, RebuildReason};
use super::replay::{Criteria, LogSource, Replay};
use super::{Audit, Finding, Progress, check_moved, default_if_damaged, revocations, users};
use crate::anchor::Anchor;
use crate::erasure::SCRUB_TIMEOUT;
use crate::erasure::files::{registered, schedule_scrub, scrub_if_scheduled};
use crate::keys::Keyring;
use crate::log::Checkpoint;
use crate::sql::{Access, Database, Snapshot, sqlite};
use crate::{DATABASE, Error, Result, Site, Transaction, alarms};
use permit_base::files::sync_folder_of;
use permit_base::now_ms;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// What a repair found and did.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
pub struct Repair {
    pub findings: Vec<Finding>,
    /// Texts with no valid record, which came back as untrusted notes.
    pub salvaged: u64,
    /// Records whose content was missing or changed.
    pub lost: u64,
    /// The database as it was.
    #[serde(skip)]
    pub kept_copy: PathBuf,
}

/// What a restore or a move did.
#[derive(Debug, Clone, PartialEq)]
pub struct Restored {
    pub records: u64,
    /// The database as it was, if there was one.
    pub kept_copy: Option<PathBuf>,
}

/// Refuses a log that is damaged or rolled back unless `salvage`, which keeps what still verifies.
pub fn repair(
    site: &Site,
    salvage: bool,
    hooks: &RebuildHooks<'_>,
    progress: Progress<'_>,
) -> Result<Repair> {
    let _setup = site.lock_setup()?;
    check_moved(site)?;
    let mut keys = usable_keys(site, salvage)?;
    let mut repair = Repair::default();
    let erased = &registered(site)?;
    let kept_copy = replace_tables(site, |target, kept| {
        let kept = default_if_damaged(Database::open_copy(kept).map(Some))?;
        let source = kept.as_ref().map(|kept| kept.begin(Access::Read)).transpose()?;
        let mut file = Audit::default();
        source.iter().try_for_each(|source| file.add_file(source))?;
        repair.findings = file.findings;

        let mut plans = Vec::new();
        for user in users(site, source.as_ref())? {
            let anchor = Anchor::open(site, &user)?.read()?;
            let log_source = LogSource::Live(anchor.as_ref());
            let criteria = Criteria { keys: &keys, user: &user, log_source };
            let replay = match &source {
                Some(source) => Replay::run(source, criteria, progress)?,
                None => Replay::of_nothing(),
            };
            let reason = match &replay.doubt {
                Some(doubt) if !salvage => return Err(Error::NeedsSalvage(doubt.clone())),
                Some(_) => RebuildReason::Salvage,
                None => RebuildReason::Repair,
            };
            let earlier = anchor.into_iter().chain(replay.checkpoint.clone()).collect();
            plans.push(RebuildPlan { user, replay, reason, earlier, erased });
        }
        rebuild_all(plans, target, &mut keys, hooks, &mut repair, progress)
    })?;
    let _stays_scheduled = scrub_if_scheduled(site, SCRUB_TIMEOUT);
    Ok(Repair { kept_copy, ..repair })
}

/// `other_keys` are those of the home that the backup came from, if that is not this one.
pub fn restore_backup(
    site: &Site,
    from: &Path,
    other_keys: Option<&Path>,
    hooks: &RebuildHooks<'_>,
    progress: Progress<'_>,
) -> Result<Restored> {
    let _setup = site.lock_setup()?;
    check_moved(site)?;
    let backup = Database::open_copy(from).map_err(|error| match error {
        Error::Damaged(problem) => Error::BadBackup(problem),
        other => other,
    })?;
    let had_database = match site.is_shared() {
        true => {
            !default_if_damaged(Database::open(site)?.begin(Access::Read)?.user_names())?.is_empty()
        }
        false => site.home().join(DATABASE).exists(),
    };
    let mut keys = usable_keys(site, other_keys.is_some() || !had_database)?;
    if let Some(path) = other_keys {
        keys.adopt(&Keyring::load(path)?);
    }
    let source = backup.begin(Access::Read)?;
    if let Some(problem) = problem_in(&source, &keys, progress)? {
        return Err(Error::BadBackup(problem));
    }
    let mut records = 0;
    let erased = &registered(site)?;
    let kept_copy = replace_tables(site, |target, _| {
        let mut plans = Vec::new();
        let mut revoked = HashMap::new();
        for user in users(site, Some(&source))? {
            let criteria = Criteria { keys: &keys, user: &user, log_source: LogSource::Backup };
            let replay = Replay::run(&source, criteria, progress)?;
            records += replay.ledger.tree.size();
            let grants = replay.ledger.head.state.grants.keys().copied();
            revoked.insert(user.clone(), revocations::read(target, &user, grants)?);
            let latest = default_if_damaged(target.user(&user))?;
            let latest =
                latest.and_then(|row| Checkpoint::verify(&row.checkpoint, &user, keys.verifiers()));
            let earlier = Anchor::open(site, &user)?.read()?.into_iter().chain(latest).collect();
            plans.push(RebuildPlan {
                user,
                replay,
                reason: RebuildReason::Restore,
                earlier,
                erased,
            });
        }
        let configure = |restored: &mut Transaction<'_>, lost_pins| {
            let records = revoked.get(restored.author.user).map_or(&[][..], Vec::as_slice);
            revocations::revoke_again(restored, records)?;
            (hooks.configure)(restored, lost_pins)
        };
        let hooks = RebuildHooks { today: hooks.today.clone(), configure: &configure };
        rebuild_all(plans, target, &mut keys, &hooks, &mut Repair::default(), progress)
    })?;
    if !had_database {
        std::fs::remove_file(&kept_copy).map_err(Error::file(&kept_copy))?;
    }
    let _stays_scheduled = scrub_if_scheduled(site, SCRUB_TIMEOUT);
    Ok(Restored { records, kept_copy: had_database.then_some(kept_copy) })
}

/// Returns each user's new checkpoint and its note.
pub(super) fn rebuild_all(
    plans: Vec<RebuildPlan<'_>>,
    target: &Snapshot<'_>,
    keys: &mut Keyring,
    hooks: &RebuildHooks<'_>,
    report: &mut Repair,
    progress: Progress<'_>,
) -> Result<Vec<(Checkpoint, String)>> {
    target.wipe()?;
    let signed = plans.into_iter().map(|plan| plan.derive(target, keys, hooks, report, progress));
    let signed = signed.collect::<Result<_>>()?;
    keys.save()?;
    Ok(signed)
}

/// A file that cannot be used is kept beside the new one, in case someone can mend it.
fn usable_keys(site: &Site, may_replace: bool) -> Result<Keyring> {
    let path = site.keys_path();
    match Keyring::load(&path) {
        Err(Error::Keys { .. }) if may_replace => {
            if path.exists() {
                std::fs::copy(&path, kept_copy_path(&path)).map_err(Error::file(&path))?;
            }
            let mut keys = Keyring::generate(&path)?;
            // The registry is read with the keys in the file.
            if site.is_shared() {
                keys.save()?;
            }
            Ok(keys)
        }
        loaded => loaded,
    }
}

/// Runs `build` with every other writer kept out. It is given the open transaction in which to make
/// the new tables, and a copy of the database as it is. Returns where that copy is kept.
fn replace_tables(
    site: &Site,
    build: impl FnOnce(&Snapshot<'_>, &Path) -> Result<Vec<(Checkpoint, String)>>,
) -> Result<PathBuf> {
    let home = site.home();
    let path = site.home().join(DATABASE);
    let old = match Database::open(site) {
        Err(Error::Damaged(_)) if !site.is_shared() => None,
        opened => Some(opened?),
    };
    let lock = default_if_damaged(old.as_ref().map(|old| old.begin(Access::Write)).transpose())?;
    let is_sound =
        lock.as_ref().is_some_and(|lock| lock.integrity_errors().is_ok_and(|all| all.is_empty()));
    let kept = copy_of(site, &path)?;
    // The new tables may hold erased content for a moment.
    if !registered(site)?.is_empty() {
        schedule_scrub(site)?;
    }

    let kept_copy = kept_copy_path(&path);
    let build_in = |target: Snapshot<'_>| {
        let signed = build(&target, &kept)?;
        kept.persist(&kept_copy).map_err(|refusal| Error::file(&kept_copy)(refusal.error))?;
        sync_folder_of(&kept_copy)?;
        target.commit().map(|()| signed)
    };
    // Running processes follow a change within the file, but damaged pages need a new file.
    let signed = match lock {
        Some(lock) if is_sound => build_in(lock)?,
        _held_until_replaced => {
            let replacement = temporary(home)?;
            let new = Database::open_file(&replacement)?;
            let signed = build_in(new.begin(Access::Write)?)?;
            drop(new);
            let [_, wal, shared] = sqlite::File::files_of(&path);
            let [_, kept_wal, _] = sqlite::File::files_of(&kept_copy);
            // Neither need exist.
            let _ = (std::fs::rename(wal, kept_wal), std::fs::remove_file(shared));
            replacement.persist(&path).map_err(|refusal| Error::file(&path)(refusal.error))?;
            sync_folder_of(&path)?;
            signed
        }
    };
    anchor_all(site, &signed)?;
    alarms::clear(site)?;
    Ok(kept_copy)
}

pub(super) fn anchor_all(site: &Site, signed: &[(Checkpoint, String)]) -> Result<()> {
    for (checkpoint, note) in signed {
        let mut anchor = Anchor::open(site, &checkpoint.user)?;
        anchor.advance(checkpoint, note)?;
        anchor.sync_with_name()?;
    }
    Ok(())
}

fn copy_of(site: &Site, path: &Path) -> Result<TempPath> {
    let copy = temporary(site.home())?;
    let database = if site.is_shared() { Database::open(site) } else { Database::open_copy(path) };
    match database.and_then(|database| database.copy_to(&copy)) {
        Err(Error::Damaged(_)) => drop(std::fs::copy(path, &copy).map_err(Error::file(path))?),
        copied => copied?,
    }
    std::fs::File::open(&copy).and_then(|file| file.sync_all()).map_err(Error::file(&copy))?;
    Ok(copy)
}

fn temporary(home: &Path) -> Result<TempPath> {
    // By this name an erasure finds one that a crash left behind.
    let file = tempfile::NamedTempFile::with_prefix_in(format!("{DATABASE}.partial-"), home);
    Ok(file.map_err(Error::file(home))?.into_temp_path())
}

pub(super) fn kept_copy_path(path: &Path) -> PathBuf {
    path.with_added_extension(format!("before-{}", now_ms()))
}
