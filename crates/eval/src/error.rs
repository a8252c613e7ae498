//! Why an evaluation could not run.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Engine(#[from] permit_engine::Error),
    #[error("{place} is not LoCoMo data: {problem}")]
    Data { place: String, problem: String },
    #[error("cannot make a throwaway home: {0}")]
    Scratch(#[from] std::io::Error),
    #[error("the FTS5 baseline failed: {0}")]
    Baseline(#[from] rusqlite::Error),
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> String {
        match self {
            Self::Engine(error) => error.hint(),
            Self::Data { .. } => {
                "Give data/locomo10.json from snap-research/locomo, or a folder with one JSON file \
                 for each conversation."
                    .into()
            }
            Self::Scratch(_) | Self::Baseline(_) => "Check TMPDIR and the free space.".into(),
        }
    }
}
