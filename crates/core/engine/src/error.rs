//! What can go wrong, what the owner can do about it, and what little the agent is told.

use permit_kernel::Refusal;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Store(#[from] permit_store::Error),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{place}: {problem}")]
    Config { place: String, problem: String },
    #[error("the environment variable {0}, which permit.toml names, is not set to any text")]
    Variable(String),
    #[error("this system has no data folder to keep the memory in")]
    NoHome,
    #[error("a tool was called, but what came of it could not be stored: {0}")]
    Unrecorded(Box<Error>),
    #[error(transparent)]
    Exchange(#[from] permit_import_export::Error),
    #[error(
        "the import stopped, since imports have filled their part of the {quota_mib} MiB quota"
    )]
    ImportTooLarge { quota_mib: u32 },
    #[error("that file is part of this memory's own database")]
    OwnDatabase,
    #[error(transparent)]
    Embedding(#[from] permit_embed::Error),
    #[error("another process is using a different embedding model on this home, or repairing it")]
    OtherModel,
    #[error(transparent)]
    Community(#[from] permit_member::Error),
    #[error(transparent)]
    Model(#[from] permit_models::Error),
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
    Stranger,
    #[error("the work was interrupted")]
    Interrupted,
}

impl From<permit_base::Error> for Error {
    fn from(error: permit_base::Error) -> Self {
        Self::Store(error.into())
    }
}

impl Error {
    /// The owner's next step.
    pub fn hint(&self) -> String {
        match self {
            Self::Store(error) => error.hint(),
            Self::Refused(refusal) => refusal.hint(),
            Self::Config { .. } => "Correct the file. docs/configuration.md lists every key.",
            Self::Variable(_) => "Set it where permit is started, such as in the host's `env`.",
            Self::NoHome => "Name a folder with --home or PERMIT_HOME.",
            Self::Unrecorded(error) => return error.hint(),
            Self::Exchange(error) => error.hint(),
            Self::ImportTooLarge { .. } => {
                "What fitted is kept, and no note or import was evicted. Raise \
                 `untrusted_quota_mib` under [memory] in permit.toml, or erase an import, and \
                 import again: that stores only the rest."
            }
            Self::OwnDatabase => "To move a memory, use `permit backup`.",
            Self::Embedding(error) => error.hint(),
            Self::OtherModel => "Restart the permit processes that are older than the change.",
            Self::Community(error) => error.hint(),
            Self::Model(error) => return error.hint(),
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
            Self::Stranger => {
                "Ask the operator to add you. The provider must have verified your email."
            }
            Self::Interrupted => "`permit log --all` shows how far it got.",
        }
        .into()
    }

    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Self::Refused(refusal) => Some(refusal),
            _ => None,
        }
    }

    /// The only words of an error that may reach the agent: its cause could quote the database.
    pub fn for_agent(&self) -> &'static str {
        use permit_store::Error as Store;
        match self {
            Self::Unrecorded(_) | Self::Interrupted => {
                "The memory failed while this was under way, so it may have run. Do not repeat it. \
                 Ask the user to run `permit status`."
            }
            Self::Config { .. } => {
                "permit.toml has a mistake, so nothing ran. Ask the user to run `permit status`."
            }
            Self::Store(Store::System(permit_base::Error::DiskFull)) => {
                "The disk is full, so nothing was stored and nothing ran. Ask the user to free some \
                 space."
            }
            Self::Store(Store::Tampered(_) | Store::Damaged(_) | Store::Replaced) => {
                "The memory's database is damaged or was tampered with, so nothing was stored and \
                 nothing ran. Ask the user to run `permit audit verify`."
            }
            _ => {
                "The memory cannot be used now, and nothing ran. Ask the user to run `permit status`."
            }
        }
    }
}
