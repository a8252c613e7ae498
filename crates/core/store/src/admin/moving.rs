//! Moving a home from its file to PostgreSQL. Each log goes on, with a record of the move.

use super::derive::{RebuildHooks, RebuildPlan, RebuildReason};
use super::rebuild::{anchor_all, kept_copy_path, rebuild_all};
use super::replay::{Criteria, LogSource, Replay};
use super::{Progress, Repair, Restored, users};
use crate::anchor::Anchor;
use crate::erasure::files::registered;
use crate::keys::Keyring;
use crate::sql::{Access, Database, sqlite};
use crate::{DATABASE, Error, FOR_EVER, Kind, OWNER, RegistryEntry, Result, Site};
use permit_base::files::sync_folder_of;

/// While it is filed, nobody uses what PostgreSQL holds, and the move may be made again.
const MOVE: &str = "move";

/// Otherwise a home would begin a second, empty memory beside its own.
pub(crate) fn check_moved(site: &Site) -> Result<()> {
    let is_unmoved = site.is_shared()
        && (site.home().join(DATABASE).exists()
            || site.registry(Kind::PendingWork).get(MOVE)?.is_some());
    if is_unmoved { Err(Error::NotMoved) } else { Ok(()) }
}

/// It moves only a memory that passes the audit. If it is cut off, it can be run again.
pub fn move_to_postgres(
    to: &Site,
    hooks: &RebuildHooks<'_>,
    progress: Progress<'_>,
) -> Result<Restored> {
    if !to.is_shared() {
        return Err(Error::CannotMove("permit.toml names no database under [store]"));
    }
    let from = Site::from(to.home());
    let path = to.home().join(DATABASE);
    let _here = from.lock_setup()?;
    let _there = to.lock_setup()?;
    let pending = to.registry(Kind::PendingWork);
    let was_cut_off = pending.get(MOVE)?.is_some();
    if !path.exists() {
        return match was_cut_off && !Anchor::users(&from)?.is_empty() {
            true => pending.remove(MOVE).map(|_| Restored { records: 0, kept_copy: None }),
            false => Err(Error::CannotMove("this home has no memory.db")),
        };
    }
    let old = Database::open(&from)?;
    let new = Database::open(to)?;
    let source = old.begin(Access::Write)?;
    let target = new.begin(Access::Write)?;
    if !(was_cut_off || target.user_names()?.is_empty() && Anchor::users(to)?.is_empty()) {
        return Err(Error::CannotMove("that database, or its anchor, has a memory already"));
    }

    let mut keys = Keyring::load(&from.keys_path())?;
    let erased = &registered(&from)?;
    let mut plans = Vec::new();
    let mut records = 0;
    let mut report = Repair::default();
    for user in users(&from, Some(&source))? {
        let anchor = Anchor::open(&from, &user)?.read()?;
        let criteria =
            Criteria { keys: &keys, user: &user, log_source: LogSource::Live(anchor.as_ref()) };
        let replay = Replay::run(&source, criteria, progress)?;
        records += replay.ledger.tree.size();
        plans.push(RebuildPlan {
            user,
            replay,
            reason: RebuildReason::Move,
            earlier: Vec::new(),
            erased,
        });
    }
    if let Some(doubt) = plans.iter().find_map(|plan| plan.replay.doubt.as_deref()) {
        return Error::tampered(doubt);
    }
    let signed = rebuild_all(plans, &target, &mut keys, hooks, &mut report, progress)?;
    if let Some(finding) = report.findings.first() {
        return Error::tampered(finding.to_string());
    }

    pending
        .put(&RegistryEntry { name: MOVE.into(), ..RegistryEntry::about(OWNER, String::new()) })?;
    for kind in Kind::PERSONAL.into_iter().chain(Kind::OF_THE_HOME) {
        if kind != Kind::PendingWork {
            to.registry(kind).remove_all(None, FOR_EVER)?;
        }
        from.registry(kind).all(None)?.iter().try_for_each(|it| to.registry(kind).put(it))?;
    }
    target.commit()?;
    anchor_all(to, &signed)?;

    // Still under the write lock, so that a running process writes nothing more to the file.
    let kept_copy = kept_copy_path(&path);
    for (file, kept) in sqlite::File::files_of(&path).iter().zip(sqlite::File::files_of(&kept_copy))
    {
        std::fs::rename(file, kept).map_err(Error::file(file))?;
    }
    sync_folder_of(&path)?;
    pending.remove(MOVE)?;
    Ok(Restored { records, kept_copy: Some(kept_copy) })
}
