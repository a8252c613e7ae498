//! Keeping an open memory in step with `permit.toml`.

use super::{Caller, Memory};
use crate::blocking::blocking;
use crate::config::Config;
use crate::home::Home;
use crate::{Error, Result};
use permit_kernel::{Event, Settings};
use std::sync::OnceLock;

/// One version of the file, linked to the next that differed. Earlier versions are kept, so that
/// work under way can go on borrowing its settings.
pub(super) struct SettingsFile {
    text: String,
    config: Config,
    next: OnceLock<Box<SettingsFile>>,
}

impl SettingsFile {
    pub fn read(home: &Home) -> Result<Self> {
        Self::parse(home, Config::read(&home.config_path())?)
    }

    fn parse(home: &Home, text: String) -> Result<Self> {
        let config = Config::of_file(&home.config_path(), &text, home.user())?;
        Ok(Self { text, config, next: OnceLock::new() })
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
    fn read_again(&self, home: &Home) -> Result<Option<Self>> {
        let text = Config::read(&home.config_path())?;
        if text == self.text {
            return Ok(None);
        }
        // An editor empties or moves the file as it saves, and the defaults may be the looser.
        if text.is_empty() {
            let place = home.config_path().display().to_string();
            let problem = "the file is empty or gone; for the defaults, write a comment in it";
            return Err(Error::Config { place, problem: problem.into() });
        }
        let mut next = Self::parse(home, text)?;
        let config = &mut next.config;
        // What these name is opened once.
        config.store.clone_from(&self.config.store);
        config.team.clone_from(&self.config.team);
        config.memory.embedding_model.clone_from(&self.config.memory.embedding_model);
        Ok(Some(next))
    }
}

impl Memory {
    /// The settings as they were when the file was last looked at.
    pub fn config(&self) -> &Config {
        self.0.settings.config()
    }

    /// Takes up and logs any edit of `permit.toml`. It fails while the file has a mistake, so
    /// whatever acts for an agent calls it first.
    pub(crate) fn follow_settings(&self) -> Result<()> {
        // It reads again after each change, in case another process logged a newer one meanwhile.
        loop {
            let latest = self.0.settings.latest();
            let Some(next) = latest.read_again(self.home())? else { return Ok(()) };
            blocking(|| self.configure(next.config.settings()))?;
            self.community_view().configure(&next.config);
            let _ = latest.next.set(Box::new(next));
        }
    }

    /// Logs the settings that the kernel knows.
    pub(super) fn configure(&self, settings: Settings) -> Result<()> {
        let event = Event::Configure(settings);
        self.write_as_configured(&Caller::default(), |stepper| stepper.step(event).map(drop))
    }

    /// For the owner's work, and for storing what has already run: a mistake in the file must not
    /// lose either, so the last good settings serve.
    pub(super) fn follow_settings_if_sound(&self) {
        let _ = self.follow_settings();
    }
}
