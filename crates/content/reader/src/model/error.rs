//! Why there is no answer. The words may tell of the store, so they never go to the agent.

pub(super) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub(super) enum Error {
    /// The model or its program erred. Another try may do better.
    Mistake(String),
    /// An allowance is spent.
    Limit(String),
    /// The model's server or the store is out of order.
    Fatal(String),
}

impl Error {
    pub fn mistake(words: impl Into<String>) -> Self {
        Self::Mistake(words.into())
    }

    pub fn limit(what: String) -> Self {
        Self::Limit(format!("the reader model reached its limit of {what}"))
    }

    pub fn into_message(self) -> String {
        let (Self::Mistake(words) | Self::Limit(words) | Self::Fatal(words)) = self;
        words
    }
}
