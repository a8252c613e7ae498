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

impl From<permit_owner::Error> for Failure {
    fn from(error: permit_owner::Error) -> Self {
        let command = error.refusal().and_then(command_after);
        Self::new(error.to_string(), command.map_or_else(|| error.hint(), Into::into))
    }
}

impl From<permit_engine::Error> for Failure {
    fn from(error: permit_engine::Error) -> Self {
        permit_owner::Error::from(error).into()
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

impl From<permit_server::Error> for Failure {
    fn from(error: permit_server::Error) -> Self {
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
        permit_owner::Error::from(refusal).into()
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

/// The next step after a refusal, where a command takes it.
fn command_after(refusal: &Refusal) -> Option<&'static str> {
    Some(match refusal {
        Refusal::NoSuchBlock(_) => "`permit recall` shows ids.",
        Refusal::Forgotten(_) => "`permit restore` brings it back.",
        Refusal::NotTyped(_) => "`permit correct` puts the edit on a pane.",
        Refusal::TooMuchPinned => "Pin a shorter block, or free some room with `permit unpin`.",
        Refusal::NoSuchNote(_) => "`permit notes` lists them.",
        Refusal::TooManyPanes => "Answer some in `permit review`.",
        Refusal::NotOpen(_) => "It was answered or has expired. `permit log` shows which.",
        Refusal::WrongDigest(_) | Refusal::WrongAnswer(_) | Refusal::WrongDecider(_) => {
            "Look at it again in `permit review`."
        }
        Refusal::OnlyDismiss(_) => "Dismiss it with `permit review reject`.",
        Refusal::NotRunning(_) => "`permit log --all` shows how it ended.",
        _ => return None,
    })
}
