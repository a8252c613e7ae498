//! One client for OpenAI-compatible, Anthropic and Ollama models.
//!
//! It knows nothing of memory or trust. An answer is whole and well formed, or it is an [`Error`].

mod config;
mod defang;
mod dialect;
mod draft;
mod error;
mod model;
pub mod ollama;
mod receive;
mod request;
mod retry;

pub use config::{ModelConfig, Provider};
pub use defang::defang;
pub use error::Error;
pub use model::Model;
pub use request::{Completion, Message, Request, Tool, ToolCall};
