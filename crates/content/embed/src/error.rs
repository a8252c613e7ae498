//! What can go wrong with the model's files, and what the owner can do about it.

use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

/// Why a model cannot be loaded or fetched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the embedding model's {} cannot be used: {problem}", path.display())]
    Unfit { path: PathBuf, problem: String },
    #[error("cannot download the model's {file}: {problem}")]
    Download { file: &'static str, problem: String },
    #[error("the hub sent a {0} that is not the one this version of permit was tested with")]
    Digest(&'static str),
    #[error("HF_HUB_OFFLINE is set, and the model's {0} is not in the Hugging Face cache")]
    Offline(&'static str),
    #[error(transparent)]
    Write(#[from] permit_base::Error),
}

impl Error {
    /// The owner's next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Unfit { .. } => {
                "Run `permit embeddings download`, or correct or remove `embedding_model` in \
                 permit.toml. docs/recall.md says which models fit."
            }
            Self::Download { .. } => {
                "Check the network, HF_ENDPOINT and HF_TOKEN, and try again. Finished files are kept."
            }
            Self::Digest(_) => "It was not kept. Check HF_ENDPOINT and any proxy, and try again.",
            Self::Offline(_) => {
                "Unset it, or name a model's folder as `embedding_model` in permit.toml."
            }
            Self::Write(error) => error.hint(),
        }
    }
}
