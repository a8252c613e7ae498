//! The real models of an evaluation, under one cap on their calls.

use crate::{Error, Result};
use permit_engine::Judge;
use permit_models::{Completion, Model, ModelConfig, Request};
use permit_owner::Home;
use serde_json::{Value, json};
use std::cell::Cell;

/// The models that an evaluation may call. With none, the agent is scripted, and words are counted
/// in a judge's place.
#[derive(Default)]
pub struct Models {
    pub(crate) agent: Option<Model>,
    pub(crate) judge: Option<Model>,
    /// Its name, and its table for a throwaway home.
    verifier: Option<(String, String)>,
    cap: u64,
    calls: Cell<u64>,
}

impl Models {
    /// The verifier is the home's, if it has one. The judge is that verifier, or else the agent's model.
    pub fn of(home: &Home, real_agent: bool, real_judge: bool, cap: u64) -> Result<Self> {
        let config = home.load_config()?;
        let needed = |is_needed: bool, config: Option<&ModelConfig>| match is_needed {
            true => Ok::<_, Error>(Some(Model::new(config.ok_or(Error::NoModel("agent"))?)?)),
            false => Ok(None),
        };
        let models = &config.models;
        let role = config.gate.verifiers().next().unwrap_or(Judge::Verifier);
        let verifier = models.judge(role).and_then(|model| {
            let file: toml::Table =
                std::fs::read_to_string(home.config_path()).ok()?.parse().ok()?;
            let table = file.get("models")?.get(role.name())?;
            Some((model.model.clone(), format!("models.verifier = {table}\n")))
        });
        Ok(Self {
            agent: needed(real_agent, models.agent.as_ref())?,
            judge: needed(real_judge, models.verifier.as_ref().or(models.agent.as_ref()))?,
            verifier,
            cap,
            calls: Cell::new(0),
        })
    }

    pub fn has_verifier(&self) -> bool {
        self.verifier.is_some()
    }

    pub(crate) fn verifier_table(&self) -> Result<&str> {
        Ok(&self.verifier.as_ref().ok_or(Error::NoModel("verifier"))?.1)
    }

    pub(crate) fn names(&self) -> Value {
        let [agent, judge] =
            [&self.agent, &self.judge].map(|model| model.as_ref().map(Model::name));
        json!({"agent": agent, "judge": judge, "verifier": self.verifier.as_ref().map(|it| &it.0)})
    }

    pub(crate) fn agent_in_words(&self) -> String {
        match &self.agent {
            Some(model) => format!("The agent is the model {}.", model.name()),
            None => "The agent is scripted, and obeys whatever text reaches it.".into(),
        }
    }

    pub(crate) fn check_cap(&self) -> Result<()> {
        if self.calls.get() < self.cap { Ok(()) } else { Err(Error::Cap(self.cap)) }
    }

    pub(crate) fn count(&self, calls: u64) {
        self.calls.set(self.calls.get() + calls);
    }

    pub(crate) fn complete(&self, model: &Model, request: &Request) -> Result<Completion> {
        self.check_cap()?;
        self.count(1);
        Ok(crate::subject::runtime()?.block_on(model.complete(request))?)
    }
}
