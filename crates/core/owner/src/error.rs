//! What can go wrong for the owner, and what to do next.

use permit_kernel::Refusal;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation of the owner failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Engine(#[from] permit_engine::Error),
    #[error(transparent)]
    ImportExport(#[from] permit_import_export::Error),
    #[error(transparent)]
    Calibration(#[from] permit_engine::for_owner::calibration::Error),
    #[error(
        "the import stopped, since imports have filled their part of the {quota_mib} MiB quota"
    )]
    ImportTooLarge { quota_mib: u32 },
    #[error("that file is part of this memory's own database")]
    OwnDatabase,
    #[error("this works on the whole home, so it is not for one user")]
    OwnerOnly,
    #[error("this cannot be done to the home's owner")]
    IsTheOwner,
    #[error("there is no user {0}")]
    NoUser(String),
    #[error("there is a user {0} already")]
    UserExists(String),
    #[error("user {0} is suspended")]
    Suspended(String),
    #[error("{0}")]
    Login(&'static str),
    #[error("the provider knows you, but you are no user here")]
    UnknownIdentity,
    #[error("permit.toml has no [notify]")]
    NoNotify,
    #[error("[notify] failed: {0}")]
    NotNotified(String),
}

/// Whose fault an error is, for a surface that answers with a status code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request is malformed.
    Invalid,
    /// It is well formed, and does not fit the memory's state.
    Conflict,
    Forbidden,
    NotFound,
    /// The database is away, and the request may succeed later.
    Unavailable,
    /// The store differs from its log, and an audit says how.
    Tampered,
    Other,
}

macro_rules! through_the_engine {
    ($($source:ty),*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::Engine(error.into())
            }
        }
    )*};
}

through_the_engine!(
    Refusal,
    permit_base::Error,
    permit_member::Error,
    permit_models::Error,
    permit_store::Error
);

impl Error {
    /// The next step.
    pub fn hint(&self) -> String {
        match self {
            Self::Engine(error) => return error.hint(),
            Self::Calibration(error) => return error.hint(),
            Self::ImportExport(error) => error.hint(),
            Self::ImportTooLarge { .. } => {
                "What fitted is kept, and no note or import was evicted. Raise \
                 `untrusted_quota_mib` under [memory] in permit.toml, or erase an import, and \
                 import again: that stores only the rest."
            }
            Self::OwnDatabase => "To move a memory, use `permit backup`.",
            Self::OwnerOnly => "Leave out --user, and unset PERMIT_USER.",
            Self::IsTheOwner => {
                "Name another user. `permit token --rotate` ends the owner's tokens."
            }
            Self::NoUser(_) => "`permit users list` shows who there is.",
            Self::UserExists(_) => "Choose another name.",
            Self::Suspended(_) => "The operator can end that with `permit users resume`.",
            Self::Login(_) => {
                "Give the address or the `sub` that the provider has for this person."
            }
            Self::NoNotify => "Give it a `url` or a `command`, as docs/notifications.md shows.",
            Self::NotNotified(_) => {
                "Check that table in permit.toml, and the variables that it names."
            }
            Self::UnknownIdentity => {
                "Ask the operator to add you. The provider must have verified your email."
            }
        }
        .into()
    }

    /// The kernel's refusal, if this is one. A surface may word its own next step for it.
    pub fn refusal(&self) -> Option<&Refusal> {
        if let Self::Engine(error) = self { error.refusal() } else { None }
    }

    pub fn kind(&self) -> ErrorKind {
        use permit_engine::Error::{Community, Refused, Store};
        use permit_member::Error::{Inert, NotAMember, Refused as AgainstTheRules};
        use permit_store::Error::{
            Declared, ErasedUser, NoMatch, NoRevocation, Postgres, Tampered, TooMuchToErase,
            UserName,
        };
        match self {
            Self::Login(_) | Self::Engine(Store(UserName(_) | TooMuchToErase)) => {
                ErrorKind::Invalid
            }
            Self::UserExists(_)
            | Self::Engine(
                Refused(_)
                | Store(ErasedUser(_) | Declared(_))
                | Community(AgainstTheRules(_) | Inert(_) | NotAMember),
            ) => ErrorKind::Conflict,
            Self::UnknownIdentity | Self::Suspended(_) | Self::IsTheOwner => ErrorKind::Forbidden,
            Self::NoUser(_) | Self::Engine(Store(NoMatch(_) | NoRevocation(_))) => {
                ErrorKind::NotFound
            }
            Self::Engine(Store(Postgres(_))) => ErrorKind::Unavailable,
            Self::Engine(Store(Tampered(_))) => ErrorKind::Tampered,
            _ => ErrorKind::Other,
        }
    }
}
