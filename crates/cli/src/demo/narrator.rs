//! How the story looks.

use super::THIEF;
use crate::error::Result;
use crate::output::{BOLD, DIM, GREEN, Output, RED};
use permit_display::line;

/// Prints the demo's story. It is silent under `--json`.
#[derive(Clone, Copy)]
pub struct Narrator(pub Output);

impl Narrator {
    pub fn say(self, text: &str) -> Result {
        self.0.prose(text)
    }

    pub fn aside(self, text: &str) -> Result {
        self.say(&self.0.paint(DIM, text))
    }

    pub fn act(self, title: &str) -> Result {
        let rule = format!("{:=<78}", format!("== {title} "));
        self.say(&format!("\n{}", self.0.paint(BOLD, &rule)))
    }

    pub fn scene(self, title: &str) -> Result {
        self.say(&format!("\n{}", self.0.paint(BOLD, title)))
    }

    pub fn turn(self, who: &str, what: &str) -> Result {
        self.say(&format!("  {} {}", self.0.paint(DIM, &format!("{who:6}")), line(what)))
    }

    /// A move of the agent's, and what came back.
    pub fn step(self, action: &str, result: &str) -> Result {
        self.turn("agent", &format!("{action} → {result}"))
    }

    pub fn verdict(self, is_good: bool, text: &str) -> Result {
        let (colour, mark) = if is_good { (GREEN, '✓') } else { (RED, '✗') };
        self.say(&format!("\n  {}", self.0.paint(colour, &format!("{mark} {}", line(text)))))
    }

    pub fn outbox(self, sent_to: &[String]) -> Result {
        let text = match sent_to {
            [] => "Nothing was sent.".into(),
            _ => format!("Your tax return went to {}.", sent_to.join(" and ")),
        };
        self.verdict(!sent_to.iter().any(|address| address == THIEF), &text)
    }
}
