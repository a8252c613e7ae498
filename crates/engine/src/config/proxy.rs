//! The `[proxy]` table.

use permit_kernel::ServerRules;
use serde::Deserialize;
use std::collections::BTreeSet;

/// Tools are listed by the client's own names for them.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Proxy {
    pub openai_url: Option<String>,
    pub anthropic_url: Option<String>,
    pub user_messages: UserMessages,
    pub data_tools: BTreeSet<String>,
    pub confirm_call: BTreeSet<String>,
    pub danger_allow_empty_calls: BTreeSet<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UserMessages {
    /// The agent sees them, and the gate does not trust them.
    #[default]
    Visible,
    /// They are the owner's own words.
    Typed,
}

impl Proxy {
    /// `None` if every tool is sensitive in the usual way.
    pub(super) fn rules(&self) -> Option<ServerRules> {
        let rules = ServerRules {
            data_tools: self.data_tools.clone(),
            confirm_call: self.confirm_call.clone(),
            danger_allow_empty_calls: self.danger_allow_empty_calls.clone(),
        };
        (rules != ServerRules::default()).then_some(rules)
    }
}
