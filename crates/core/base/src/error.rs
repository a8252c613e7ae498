//! What the system can refuse.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the disk is full, so nothing was written")]
    DiskFull,
    #[error("{}: {source}", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("{} has format {found}, which is newer than this program", path.display())]
    NewerFormat { path: PathBuf, found: u64 },
    #[error("the system gives no random bytes: {0}")]
    Randomness(getrandom::Error),
}

impl Error {
    /// For `map_err`, on an operation on this path.
    pub fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| match source.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::File { path: path.to_owned(), source },
        }
    }

    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::DiskFull => "Free some space and try again. Earlier writes are safe.",
            Self::File { .. } => "Check the path, its permissions and the disk's free space.",
            Self::NewerFormat { .. } => "Upgrade permit. The file is untouched.",
            Self::Randomness(_) => "Check that the sandbox allows the getrandom system call.",
        }
    }
}

/// An error's message, followed by that of each of its causes.
pub fn with_causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    Vec::from_iter(chain.map(ToString::to_string)).join(": ")
}

/// The message of an error's innermost cause, which is the one that says what went wrong.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
