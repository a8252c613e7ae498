//! What can go wrong, and what to do next.

use crate::Violation;
use rusqlite::ErrorCode;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

/// Why the store could not do something. [`Error::hint`] gives the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the store does not match its signed log: {0}")]
    Tampered(String),
    #[error("the write is refused: {0}")]
    Unattested(#[from] Violation),
    #[error(transparent)]
    System(#[from] permit_base::Error),
    #[error("another process has kept the database locked for a minute")]
    Busy,
    #[error("the database is damaged: {0}")]
    Damaged(String),
    #[error("the database cannot be read or written: {0}")]
    Database(String),
    #[error("PostgreSQL cannot be used: {0}")]
    Postgres(String),
    #[error(
        "this program was built without PostgreSQL, which is the feature `postgres` of permit-memory"
    )]
    PostgresNotBuilt,
    #[error("this home's memory has not been moved to the PostgreSQL database that [store] names")]
    NotMoved,
    #[error("the memory cannot be moved: {0}")]
    CannotMove(&'static str),
    #[error("user {0} was erased")]
    ErasedUser(String),
    #[error("{DATABASE} was replaced or removed while this process had it open", DATABASE = crate::DATABASE)]
    Replaced,
    #[error("the keys in {} cannot be used: {problem}", path.display())]
    Keys { path: PathBuf, problem: String },
    #[error("the log holds a signed record that is newer than this program")]
    NewerRecord,
    #[error("{} is not a permit database", .0.display())]
    Foreign(PathBuf),
    #[error("{} already exists", .0.display())]
    Exists(PathBuf),
    #[error("the log cannot be trusted as it is: {0}")]
    NeedsSalvage(String),
    #[error("the backup does not verify: {0}")]
    BadBackup(String),
    #[error("the log has {size} records, so it has no {wanted}")]
    BeyondLog { wanted: String, size: u64 },
    #[error("the log has nothing that matches {0}")]
    NoMatch(String),
    #[error("record {0} is not a revocation")]
    NoRevocation(u64),
    #[error("{0} is a value that permit.toml declares, so it would still be there")]
    Declared(permit_kernel::ReadableId),
    #[error("these are too many texts to look for at once")]
    TooMuchToErase,
    #[error("another program is still reading the database as it was")]
    StillRead,
    #[error("PostgreSQL keeps the deleted rows for a standby{}", on_slot(.0.as_deref()))]
    HeldForStandby(Option<String>),
    #[error("{0:?} is not a user name")]
    UserName(String),
    #[error("this cannot be stored: {0}")]
    Unstorable(#[from] serde_json::Error),
}

impl Error {
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Tampered(_) => {
                "`permit audit verify` names what differs. Then run `permit audit repair`, or \
                 `permit backup restore FILE`."
            }
            Self::Unattested(_) => "Nothing changed. This is a fault in the program: report it.",
            Self::System(error) => error.hint(),
            Self::Busy => "Wait for the other `permit` command to end, and try again.",
            Self::Damaged(_) => "Run `permit audit repair`, or `permit backup restore FILE`.",
            Self::Database(_) => {
                "Check the disk's free space and the file's permissions. Earlier writes are safe."
            }
            Self::Postgres(_) => {
                "Check that it is running, and the URLs under [store] in permit.toml. Earlier writes \
                 are safe."
            }
            Self::PostgresNotBuilt => "Turn that feature on in Cargo.toml, and build again.",
            Self::NotMoved => "Run `permit store move` where its memory.db is.",
            Self::CannotMove(_) => "Nothing changed. docs/teams.md has the steps of a move.",
            Self::ErasedUser(_) => "The name is never used again, so choose another.",
            Self::Replaced => "Run `permit audit verify`, then start this process again.",
            Self::Keys { .. } => {
                "Put back your copy of the file. With none, `permit audit repair --salvage` makes new \
                 keys and keeps what the outside checkpoint vouches for."
            }
            Self::NewerRecord => "Upgrade permit. The file is untouched.",
            Self::Foreign(_) => "Check the path. The file is untouched.",
            Self::Exists(_) => "Choose another name.",
            Self::NeedsSalvage(_) => {
                "Run `permit backup restore FILE`. With no backup, `permit audit repair --salvage` \
                 keeps what still verifies; text forgotten after that point comes back."
            }
            Self::BadBackup(_) => {
                "Nothing changed. For a backup from another home, give its keys.json with --keys."
            }
            Self::BeyondLog { .. } => "Records count from 0, and sizes from 1.",
            Self::NoMatch(_) => {
                "`permit recall`, `permit notes` and `permit log --all` show ids and names."
            }
            Self::NoRevocation(_) => "`permit log` shows the number in the revocation's notice.",
            Self::Declared(_) => "Nothing changed. Take it out of permit.toml, then erase it.",
            Self::TooMuchToErase => "Nothing changed. Erase them in parts.",
            Self::StillRead => "Let it finish, or close it. The next permit command goes on.",
            Self::HeldForStandby(_) => {
                "End the standby's long queries, start it, or drop its slot. The next permit \
                 command goes on."
            }
            Self::UserName(_) => "Use 1 to 64 of a-z, 0-9, `-` and `_`.",
            Self::Unstorable(_) => "Nothing changed. Send something simpler.",
        }
    }

    pub fn file(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| permit_base::Error::file(path)(source).into()
    }

    pub(crate) fn conflicting_row() -> Self {
        Self::Tampered("a row that the log does not know is in the way of a write".into())
    }

    pub(crate) fn tampered<T>(problem: impl Into<String>) -> Result<T> {
        Err(Self::Tampered(problem.into()))
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => permit_base::Error::DiskFull.into(),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Busy,
            Some(ErrorCode::ConstraintViolation) => Self::conflicting_row(),
            // Our statements are fixed, so a missing table or a wrong type is the file's fault.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
            | None => Self::Damaged(error.to_string()),
            Some(_) => Self::Database(error.to_string()),
        }
    }
}

fn on_slot(slot: Option<&str>) -> String {
    slot.map_or(String::new(), |slot| format!(", on the replication slot {slot}"))
}
