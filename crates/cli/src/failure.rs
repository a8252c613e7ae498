//! Errors as the owner sees them: a cause and a next step, both inert.

use crate::output::tell;
use clap::error::ErrorKind;
use permit_kernel::Refusal;

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    pub hint: String,
    code: u8,
}

impl Failure {
    pub fn new(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { cause: cause.into(), hint: hint.into(), code: 1 }
    }

    pub fn with_code(self, code: u8) -> Self {
        Self { code, ..self }
    }

    pub fn report(&self) -> u8 {
        tell(&format!("error: {}\nhint: {}", inert(&self.cause), inert(&self.hint)));
        self.code
    }
}

/// Later lines are indented, so that quoted text cannot pass for a message of its own.
fn inert(text: &str) -> String {
    let rows = text.lines().filter(|row| !row.trim().is_empty()).map(|row| {
        let words = row.trim_start_matches(' ');
        " ".repeat(row.len() - words.len()) + &permit_display::line(words.trim_end_matches(' '))
    });
    rows.collect::<Vec<_>>().join("\n  ")
}

/// Prints help, the version, or what is wrong with the command line.
pub fn report_usage(error: &clap::Error) -> u8 {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        let _closed_pipe = error.print();
    } else {
        let text = error.render().to_string();
        let lines = text.lines().filter(|line| !line.starts_with("For more"));
        let text = lines.collect::<Vec<_>>().join("\n");
        let cause = text.strip_prefix("error: ").unwrap_or(&text);
        Failure::new(cause, "Add --help to see what the command takes.").report();
    }
    if error.use_stderr() { 2 } else { 0 }
}

impl From<permit_engine::Error> for Failure {
    fn from(error: permit_engine::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<permit_base::text::Error> for Failure {
    fn from(error: permit_base::text::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<permit_protocol::risk::Error> for Failure {
    fn from(error: permit_protocol::risk::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<permit_protocol::arguments::Error> for Failure {
    fn from(error: permit_protocol::arguments::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<permit_eval::Error> for Failure {
    fn from(error: permit_eval::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<permit_sim::Error> for Failure {
    fn from(error: permit_sim::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<permit_chat::Error> for Failure {
    fn from(error: permit_chat::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<permit_gateway::Error> for Failure {
    fn from(error: permit_gateway::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.to_string(), refusal.hint())
    }
}

impl From<permit_sequencer::Error> for Failure {
    fn from(error: permit_sequencer::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<permit_member::Error> for Failure {
    fn from(error: permit_member::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}
