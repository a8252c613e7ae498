//! The owner's work on a whole home: audit, repair, key rotation, backup and restore.

mod audit;
mod backup;
mod derive;
mod rebuild;
mod replay;
mod rotate;
mod walk;

pub use audit::{Audit, verify};
pub use backup::back_up;
pub use derive::Aftercare;
pub use rebuild::{Repair, Restored, repair, restore_backup};
pub use rotate::rotate_key;

use crate::sql::Snapshot;
use crate::{Error, OWNER, Result, anchor};
use std::collections::BTreeSet;
use std::path::Path;

/// The writer of the records that these functions make.
const WRITER: &str = "admin";

/// Told how much is done, of how much.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64);

/// Something in the database that its log does not account for.
#[derive(Debug, Clone, PartialEq, Eq)]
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

/// Everyone who has a log in the database or a checkpoint outside it.
fn users(home: &Path, snapshot: Option<&Snapshot<'_>>) -> Result<BTreeSet<String>> {
    let named =
        snapshot.map_or(Ok(Vec::new()), |snapshot| despite_damage(snapshot.user_names()))?;
    let folder = home.join(anchor::FOLDER);
    crate::create_private_folder(&folder)?;
    let files = std::fs::read_dir(&folder).map_err(Error::file(&folder))?.flatten();
    let anchored = files.filter(|file| file.metadata().is_ok_and(|file| file.len() > 0));
    let anchored = anchored.filter_map(|file| file.file_name().into_string().ok());
    Ok(anchored.chain(named).filter(|name| anchor::is_user_name(name)).collect())
}

/// What a damaged page would have held counts as missing.
fn despite_damage<T: Default>(result: Result<T>) -> Result<T> {
    match result {
        Err(Error::Damaged(_)) => Ok(T::default()),
        other => other,
    }
}
