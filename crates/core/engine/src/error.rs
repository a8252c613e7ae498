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
    Embedding(#[from] permit_embed::Error),
    #[error("another process is using a different embedding model on this home, or repairing it")]
    OtherModel,
    #[error(transparent)]
    Community(#[from] permit_member::Error),
    #[error(transparent)]
    Model(#[from] permit_models::Error),
    #[error("the process is stopping")]
    Stopping,
    /// Something that the program's own design rules out.
    #[error("internal error: {0}")]
    Internal(&'static str),
}

impl From<permit_base::Error> for Error {
    fn from(error: permit_base::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        if error.is_panic() { Self::Internal("a task panicked") } else { Self::Stopping }
    }
}

impl Error {
    /// The owner's next step.
    pub fn hint(&self) -> String {
        match self {
            Self::Store(error) => error.hint(),
            Self::Refused(refusal) => refusal_hint(refusal),
            Self::Config { .. } => "Correct the file. docs/configuration.md lists every key.",
            Self::Variable(_) => "Set it where permit is started, such as in the host's `env`.",
            Self::NoHome => "Name a folder with --home or PERMIT_HOME.",
            Self::Unrecorded(error) => return error.hint(),
            Self::Embedding(error) => error.hint(),
            Self::OtherModel => "Restart the permit processes that are older than the change.",
            Self::Community(error) => error.hint(),
            Self::Model(error) => return error.hint(),
            Self::Stopping => "Start it again. `permit log --all` shows how far the work got.",
            Self::Internal(_) => {
                "This is a fault in permit: report it. `permit log --all` shows how far the work got."
            }
        }
        .into()
    }

    /// The kernel's refusal, if this is one. A surface may word its own next step for it.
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
            Self::Unrecorded(_) | Self::Stopping | Self::Internal(_) => {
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

/// A next step that holds on every surface, since it names no command.
fn refusal_hint(refusal: &Refusal) -> &'static str {
    match refusal {
        Refusal::EmptyText => "Give the words to store.",
        Refusal::TextTooLarge => "Split it into smaller blocks.",
        Refusal::NoSuchBlock(_) => "Search the memory for the block, and use the id that it has.",
        Refusal::Lapsed(_) => "Confirm the value again when it is next needed.",
        Refusal::Forgotten(_) => "Restore it first.",
        Refusal::NotTyped(_) => "Correct it, and accept the edit on its pane.",
        Refusal::NotConfirmed(_) => {
            "Have the agent remember the words, accept its note, and publish that."
        }
        Refusal::ReviewSize => "Review fewer blocks at a time.",
        Refusal::TooMuchPinned => "Pin a shorter block, or unpin another.",
        Refusal::NoSuchNote(_) => "Look at the list of notes again.",
        Refusal::TooManyPanes => "Answer some of them first.",
        Refusal::NotOpen(_) => "If it ever was, the history shows what became of it.",
        Refusal::WrongDigest(_) | Refusal::WrongAnswer(_) | Refusal::WrongDecider(_) => {
            "Look at the pane again."
        }
        Refusal::WrongGrant(_) => "Free or limit only arguments that it shows, or accept it once.",
        Refusal::TooManyGrants => "Revoke one that you no longer need, or accept this call once.",
        Refusal::NoSuchGrant(_) => "Look at the list of what is allowed again.",
        Refusal::OnlyDismiss(_) => "Dismiss it.",
        Refusal::NotRunning(_) => "The log shows how it ended.",
    }
}
