//! What can end a turn early. It is for the user: the model is told none of it.

use crate::ConversationId;

pub type Result<T> = std::result::Result<T, Error>;

/// Why a turn or a stored conversation failed. [`Error::hint`] gives the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Engine(#[from] permit_engine::Error),
    #[error(transparent)]
    Model(#[from] permit_models::Error),
    #[error("no model is configured for the agent")]
    NoModel,
    #[error("the message is empty")]
    Empty,
    #[error("this turn and the tools' definitions do not fit the model's context of {0} tokens")]
    TooLong(usize),
    #[error("there is no conversation {0}")]
    NoConversation(ConversationId),
    #[error("conversation {0} was continued in another process")]
    Overtaken(ConversationId),
    #[error("a stored conversation cannot be read or written: {0}")]
    Format(#[from] serde_json::Error),
}

impl Error {
    pub fn hint(&self) -> String {
        let hint = match self {
            Self::Engine(error) => return error.hint(),
            Self::Model(error) => return error.hint(),
            Self::Overtaken(id) => {
                return format!("`permit chat --resume {id}` goes on from there.");
            }
            Self::NoModel => {
                "Add [models.agent] to permit.toml, with `provider` (openai, anthropic or ollama) \
                 and `model`. `permit status` shows where the file is."
            }
            Self::Empty => "Say what the agent is to do.",
            Self::TooLong(_) => {
                "Ask for less or use fewer servers. If the model takes more, raise `context_tokens` \
                 under [models.agent]."
            }
            Self::NoConversation(_) => "`permit chat --list` shows those that there are.",
            Self::Format(_) => "A newer permit may have written it: upgrade, or start a new one.",
        };
        hint.into()
    }
}
