//! Moving a home from its file to PostgreSQL. Each log goes on, with a record of the move.

use super::derive::{Occasion, Plan, RebuildHooks};
use super::rebuild::{anchor_all, aside, carry_out};
use super::replay::{Outside, Replay, Standard};
use super::{Progress, Repair, Restored, users};
use crate::anchor::Anchor;
use crate::erasure::files::registered;
use crate::keys::Keyring;
use crate::sql::{Access, Database, sqlite};
use crate::{DATABASE, Error, FOR_EVER, Filed, Kind, OWNER, Result, Site};
use permit_base::files::sync_folder_of;

/// While it is filed, nobody uses what PostgreSQL holds, and the move may be made again.
const MOVE: &str = "move";

/// Otherwise a home would begin a second, empty memory beside its own.
pub(crate) fn check_moved(site: &Site) -> Result<()> {
    let is_unmoved = site.is_shared()
        && (site.home().join(DATABASE).exists()
            || site.registry(Kind::Chores).get(MOVE)?.is_some());
    if is_unmoved { Err(Error::NotMoved) } else { Ok(()) }
}

/// It moves only a memory that passes the audit. If it is cut off, it can be run again.
pub fn move_to_postgres(
    to: &Site,
    aftercare: &RebuildHooks<'_>,
    progress: Progress<'_>,
) -> Result<Restored> {
    if !to.is_shared() {
        return Err(Error::CannotMove("permit.toml names no database under [store]"));
    }
    let (from, path) = (Site::from(to.home()), to.home().join(DATABASE));
    let (_here, _there) = (from.lock_setup()?, to.lock_setup()?);
    let chores = to.registry(Kind::Chores);
    let was_cut_off = chores.get(MOVE)?.is_some();
    if !path.exists() {
        return match was_cut_off && !Anchor::users(&from)?.is_empty() {
            true => chores.remove(MOVE).map(|_| Restored { records: 0, kept_copy: None }),
            false => Err(Error::CannotMove("this home has no memory.db")),
        };
    }
    let (old, new) = (Database::open(&from)?, Database::open(to)?);
    let (source, target) = (old.begin(Access::Write)?, new.begin(Access::Write)?);
    if !(was_cut_off || target.user_names()?.is_empty() && Anchor::users(to)?.is_empty()) {
        return Err(Error::CannotMove("that database, or its anchor, has a memory already"));
    }

    let (mut keys, erased) = (Keyring::load(&from.keys_path())?, &registered(&from)?);
    let (mut plans, mut records, mut report) = (Vec::new(), 0, Repair::default());
    for user in users(&from, Some(&source))? {
        let anchor = Anchor::open(&from, &user)?.read()?;
        let standard =
            Standard { keys: &keys, user: &user, outside: Outside::Anchor(anchor.as_ref()) };
        let replay = Replay::run(&source, standard, progress)?;
        records += replay.ledger.tree.size();
        plans.push(Plan { user, replay, occasion: Occasion::Move, earlier: Vec::new(), erased });
    }
    if let Some(doubt) = plans.iter().find_map(|plan| plan.replay.doubt.as_deref()) {
        return Error::tampered(doubt);
    }
    let signed = carry_out(plans, &target, &mut keys, aftercare, &mut report, progress)?;
    if let Some(finding) = report.findings.first() {
        return Error::tampered(finding.to_string());
    }

    chores.put(&Filed { name: MOVE.into(), ..Filed::about(OWNER, String::new()) })?;
    for kind in Kind::PERSONAL.into_iter().chain(Kind::OF_THE_HOME) {
        if kind != Kind::Chores {
            to.registry(kind).remove_all(None, FOR_EVER)?;
        }
        from.registry(kind).all(None)?.iter().try_for_each(|it| to.registry(kind).put(it))?;
    }
    target.commit()?;
    anchor_all(to, &signed)?;

    // Still under the write lock, so that a running process writes nothing more to the file.
    let kept_copy = aside(&path);
    for (file, kept) in sqlite::File::files_of(&path).iter().zip(sqlite::File::files_of(&kept_copy))
    {
        std::fs::rename(file, kept).map_err(Error::file(file))?;
    }
    sync_folder_of(&path)?;
    chores.remove(MOVE)?;
    Ok(Restored { records, kept_copy: Some(kept_copy) })
}
