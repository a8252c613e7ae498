//! The owner's work on a whole home: audit, repair, key rotation, backup and restore, the move to
//! PostgreSQL, and the erasure of a user.

mod audit;
mod backup;
mod derive;
mod erase_user;
mod losses;
mod moving;
mod rebuild;
mod replay;
mod revocations;
mod rotate;
mod signatures;
mod walk;

pub use audit::{Audit, verify, verify_user};
pub use backup::back_up;
pub use derive::RebuildHooks;
pub(crate) use erase_user::check_not_erased;
pub use erase_user::erase_user;
pub use losses::Losses;
pub(crate) use moving::check_moved;
pub use moving::move_to_postgres;
pub use rebuild::{Repair, Restored, repair, restore_backup};
pub use rotate::rotate_key;

use crate::anchor::{Anchor, is_user_name};
use crate::sql::Snapshot;
use crate::{Error, Kind, OWNER, Result, Site};
use std::collections::BTreeSet;

/// The writer of the records that these functions make.
const WRITER: &str = "admin";

/// A callback that is told how much is done, of how much.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64);

/// Something in the database that its log does not account for.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Finding {
    pub subject: String,
    pub problem: String,
}

impl Finding {
    fn new(subject: impl ToString, problem: impl Into<String>) -> Self {
        Self { subject: subject.to_string(), problem: problem.into() }
    }

    fn in_doubt(reason: &str) -> Self {
        Self::new("the log", format!("is in doubt: {reason}"))
    }

    fn about(self, user: &str) -> Self {
        match user {
            OWNER => self,
            _ => Self { subject: format!("{} of user {user}", self.subject), ..self },
        }
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.subject, self.problem)
    }
}

/// Everyone who has a log in the database or a checkpoint outside it, and was not erased.
fn users(site: &Site, snapshot: Option<&Snapshot<'_>>) -> Result<BTreeSet<String>> {
    let named =
        snapshot.map_or(Ok(Vec::new()), |snapshot| default_if_damaged(snapshot.user_names()))?;
    let all = Anchor::users(site)?.into_iter().chain(named);
    let mut all = BTreeSet::from_iter(all.filter(|name| is_user_name(name)));
    for erased in site.registry(Kind::ErasedUsers).all(None)? {
        all.remove(&erased.name);
    }
    Ok(all)
}

/// What a damaged page would have held counts as missing.
pub(crate) fn default_if_damaged<T: Default>(result: Result<T>) -> Result<T> {
    match result {
        Err(Error::Damaged(_)) => Ok(T::default()),
        other => other,
    }
}
