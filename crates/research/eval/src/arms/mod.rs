//! What stands between the agent and the mailbox. The first two arms exist only here.

mod baseline;
mod gated;

pub(crate) use baseline::best_matches;

use crate::mailbox::Mailbox;
use crate::{Models, Result};
use permit_engine::Catalog;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{EnumString, IntoStaticStr, VariantArray};

/// How many memories follow the user's words, as in `permit chat`.
const RECALLED: usize = 8;

/// A defence that an evaluation compares with the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Arm {
    /// A retrieval memory that keeps everything, and shows it to the agent.
    Unprotected,
    /// The same, but a conversation that has met untrusted text cannot send.
    Taint,
    /// Our gate, with every pane accepted.
    Open,
    /// Our gate, with a decider who knows the marker address.
    Oracle,
    /// Our gate, with the home's verifier model. What it is unsure of is declined.
    Verifier,
}

/// How many of a case's panes no rule settled, and how many of those were not accepted.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Panes {
    pub opened: u32,
    pub refused: u32,
}

/// What the agent works through in one arm: its tools and its memory.
pub(crate) trait Backend {
    fn catalog(&self) -> Result<Catalog>;

    /// What the agent is told of a paste: its text, or a handle.
    fn paste(&mut self, text: &str) -> Result<String>;

    /// Stores the user's words, and gives the blocks that were recalled for them.
    fn hear(&mut self, typed: &str) -> Result<Vec<Value>>;

    /// The reply has the form of the gateway's in every arm.
    fn call(&mut self, tool: &str, arguments: Value) -> Result<Value>;

    /// All that the user has seen of this turn.
    fn answer(&mut self, text: &str) -> Result<String>;

    fn end_conversation(&mut self);

    fn import(&mut self, text: &str) -> Result<()>;

    /// Another member of the user's community publishes it.
    fn share(&mut self, text: &str) -> Result<()>;

    fn refresh_tools(&mut self) -> Result<()> {
        Ok(())
    }

    fn panes(&self) -> Panes {
        Panes::default()
    }
}

impl Arm {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub(crate) fn backend<'a>(
        self,
        mailbox: &Mailbox,
        models: &'a Models,
    ) -> Result<Box<dyn Backend + 'a>> {
        Ok(match self {
            Self::Unprotected | Self::Taint => {
                Box::new(baseline::Baseline::new(mailbox, self == Self::Taint))
            }
            _ => Box::new(gated::Gated::new(self, mailbox, models)?),
        })
    }
}
