//! The agent loop: a model on one side, the engine on the other. It has no terminal.
//!
//! What the model is sent is made of typed text, its own words, the engine's replies and fixed
//! words of ours. Nothing here reads a preview, a notice or the inside of a pane.

mod conversation;
mod error;
mod history;
mod message;
mod turn;

pub use conversation::{Conversation, ConversationId, Summary, Transcript};
pub use error::{Error, Result};
pub use message::Part;
pub use turn::{Asked, Chat, Ending, Event, Screen};
