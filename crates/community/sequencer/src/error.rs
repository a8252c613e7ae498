//! What can go wrong on the operator's side.

use permit_member::Refusal;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the server or an operator's command failed. [`Error::hint`] gives the next step.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no community was founded in this home")]
    NotFounded,
    #[error("a community was founded in this home, or in that database, already")]
    Founded,
    #[error("the community's database is not the log that this key signed: {0}")]
    Tampered(String),
    #[error("the community's database cannot be used: {0}")]
    Database(String),
    #[error("the server has stopped working on its log")]
    Stopped,
    #[error(transparent)]
    Community(#[from] permit_member::Error),
}

impl Error {
    pub fn hint(&self) -> &'static str {
        match self {
            Self::NotFounded => {
                "Run `permit community init`, or copy `community/issuer.json` here."
            }
            Self::Founded => "Use another home, and another database or schema.",
            Self::Tampered(_) => {
                "Restore the database up to its last commit. Members treat a shorter log as a fork."
            }
            Self::Database(_) => "Check that it is running, has room, and that the URL is right.",
            Self::Stopped => "Start it again.",
            Self::Community(error) => error.hint(),
        }
    }

    pub fn refusal(&self) -> Option<Refusal> {
        if let Self::Community(permit_member::Error::Refused(why)) = self {
            Some(*why)
        } else {
            None
        }
    }
}

impl From<Refusal> for Error {
    fn from(why: Refusal) -> Self {
        Self::Community(why.into())
    }
}

impl From<permit_base::Error> for Error {
    fn from(error: permit_base::Error) -> Self {
        Self::Community(error.into())
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error.to_string())
    }
}

impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Self {
        Self::Database(permit_base::with_causes(&error))
    }
}
