//! Keeping an open memory in step with `permit.toml`.

use super::Memory;
use crate::engine::blocking;
use crate::{Config, Error, Home, Result};
use permit_kernel::Event;
use std::sync::OnceLock;

/// One reading of the file, linked to the next that differed. Earlier readings are kept, so that
/// work under way can go on borrowing its settings.
pub(super) struct Reading {
    text: String,
    config: Config,
    next: OnceLock<Box<Reading>>,
}

impl Reading {
    pub fn first(home: &Home) -> Result<Self> {
        let text = Config::read(home)?;
        Ok(Self { config: Config::of_file(home, &text)?, text, next: OnceLock::new() })
    }

    /// The same, for another user of the home.
    pub fn for_user(&self, user: &str) -> Self {
        let Self { text, config, .. } = self.latest();
        Self { text: text.clone(), config: config.clone().for_user(user), next: OnceLock::new() }
    }

    pub fn config(&self) -> &Config {
        &self.latest().config
    }

    fn latest(&self) -> &Self {
        std::iter::successors(Some(self), |it| it.next.get().map(Box::as_ref))
            .last()
            .unwrap_or(self)
    }

    /// `None` if the file is as it was.
    fn again(&self, home: &Home) -> Result<Option<Self>> {
        let text = Config::read(home)?;
        if text == self.text {
            return Ok(None);
        }
        // An editor empties or moves the file as it saves, and the defaults may be the looser.
        if text.is_empty() {
            let place = home.config_path().display().to_string();
            let problem = "the file is empty or gone; for the defaults, write a comment in it";
            return Err(Error::Config { place, problem: problem.into() });
        }
        let mut config = Config::of_file(home, &text)?;
        // What these name is opened once.
        config.store.clone_from(&self.config.store);
        config.team.clone_from(&self.config.team);
        config.memory.embedding_model.clone_from(&self.config.memory.embedding_model);
        Ok(Some(Self { text, config, next: OnceLock::new() }))
    }
}

impl Memory {
    /// The settings as [`Memory::follow_settings`] last found them.
    pub fn config(&self) -> &Config {
        self.shared.settings.config()
    }

    /// Takes up and logs any edit of `permit.toml`. It fails while the file has a mistake, so
    /// whatever acts for an agent calls it first.
    pub fn follow_settings(&self) -> Result<()> {
        // It reads again after each change, in case another process logged a newer one meanwhile.
        loop {
            let latest = self.shared.settings.latest();
            let Some(next) = latest.again(self.home())? else { return Ok(()) };
            let configure = Event::Configure(next.config.settings());
            blocking(|| self.write_as_configured(|stepper| stepper.step(configure)))?;
            self.community_view().configure(&next.config);
            let _ = latest.next.set(Box::new(next));
        }
    }

    /// For the owner's work, and for storing what has already run: a mistake in the file must not
    /// lose either, so the last good settings serve.
    pub(super) fn follow_settings_if_sound(&self) {
        let _ = self.follow_settings();
    }
}
