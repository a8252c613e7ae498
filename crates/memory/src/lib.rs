//! Lasting memory for LLM agents that cannot be poisoned behind the user's back.
//!
//! [`Memory`] is the user's side. [`Gate`] is the agent's: give the model [`Gate::catalog`], put each of
//! its calls to [`Gate::call`], and give it the [`Reply`] and nothing else. A tool's output then reaches
//! it only as a handle, and a value reaches a sensitive tool only if the user has just typed it, has
//! declared it or accepts it.
//!
//! It is the engine of the `permit` command, and shares a home with it. It needs a tokio runtime.
//!
//! ```
#![doc = include_str!("../examples/mail.rs")]
//! ```
#![deny(missing_docs)]

mod error;
mod gate;
mod memory;

pub use error::{Error, Result};
pub use gate::{Asking, Catalog, Gate, Output, Permitted, Reply, Step, Tool, Verdict};
pub use memory::{Block, Memory, use_sandbox};
