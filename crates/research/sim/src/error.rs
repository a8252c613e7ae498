//! Why a study cannot run.

use permit_protocol::{arguments, risk};
use std::io;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Risk(#[from] risk::Error),
    #[error(transparent)]
    Arguments(#[from] arguments::Error),
    #[error("the simulator's model has no cap on a pool's seats")]
    PoolCap,
    #[error("this game has too many positions for the exact solver")]
    TooLarge,
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Risk(error) => error.hint(),
            Self::Arguments(error) => error.hint(),
            Self::PoolCap => "Leave the cap out. It can only hinder the adversary.",
            Self::TooLarge => {
                "Lower the reach, the seats or the hostile identities. `permit plan` has no such limit."
            }
            Self::Write { .. } => "Name a folder that you may write to.",
        }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Write { path: path.into(), source }
    }
}
