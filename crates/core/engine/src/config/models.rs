//! The `[models]` table. No client is built until a model is asked something.

use permit_models::ModelConfig;
use serde::Deserialize;

/// The `[models]` table.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Models {
    pub agent: Option<ModelConfig>,
    pub reader: Option<ModelConfig>,
    pub verifier: Option<ModelConfig>,
}

/// Which model a verifier uses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Judge {
    #[default]
    Verifier,
    /// The agent's own model, in a fresh context.
    Agent,
}

impl Judge {
    /// The name of its table.
    pub fn name(self) -> &'static str {
        match self {
            Self::Verifier => "verifier",
            Self::Agent => "agent",
        }
    }
}

impl Models {
    pub fn judge(&self, judge: Judge) -> Option<&ModelConfig> {
        match judge {
            Judge::Verifier => self.verifier.as_ref(),
            Judge::Agent => self.agent.as_ref(),
        }
    }

    /// Those that are set, each with the name of its table.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &ModelConfig)> {
        let all = [("agent", &self.agent), ("reader", &self.reader), ("verifier", &self.verifier)];
        all.into_iter().filter_map(|(role, model)| Some((role, model.as_ref()?)))
    }

    pub(super) fn check(&self) -> Result<(), String> {
        self.iter().try_for_each(|(role, model)| {
            model.check().map_err(|problem| format!("[models.{role}] {problem}"))
        })
    }
}
