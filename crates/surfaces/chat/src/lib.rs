//! The agent loop: a model on one side, the engine on the other. It has no terminal and no rule.
//!
//! What the model is sent is made of typed text, its own words, the engine's replies and fixed
//! words of ours. Nothing here reads a preview, a notice or the inside of a pane.

mod agent;
mod conversation;
mod error;
mod history;
mod message;

pub use agent::{Agent, Asked, Ending, Event, Surface};
pub use conversation::{Conversation, ConversationId, Summary};
pub use error::{Error, Result};
pub use message::Part;
