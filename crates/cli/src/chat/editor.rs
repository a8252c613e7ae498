//! The line editor. Its history lasts for the session, and is never written to a file.

use super::keys::Keys;
use crate::error::Result;
use crate::terminal::terminal_error;
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use permit_chat::Part;
use permit_display::Style;
use reedline::{
    Prompt, PromptEditMode, PromptHistorySearch, Reedline, Signal, SimpleMatchHighlighter,
    ValidationResult, Validator,
};
use std::borrow::Cow;
use std::sync::{Arc, atomic::AtomicBool};

/// Reads one message at a time from the terminal.
pub struct Editor {
    reedline: Reedline,
    keys: Keys,
    is_dumb: bool,
}

impl Editor {
    /// Pastes are marked until it is dropped, so also under a pane. `wake` ends a read.
    pub fn new(style: Style, wake: Arc<AtomicBool>) -> Result<Self> {
        let term = std::env::var("TERM").unwrap_or_default();
        let (keys, is_dumb) = (Keys::new(&term), term == "dumb");
        if !is_dumb {
            crossterm::execute!(std::io::stderr(), EnableBracketedPaste).map_err(terminal_error)?;
        }
        let reedline = Reedline::create()
            .with_edit_mode(Box::new(keys.clone()))
            .with_completer(Box::new(keys.clone()))
            .with_validator(Box::new(Prompts))
            .with_highlighter(Box::<SimpleMatchHighlighter>::default())
            .with_ansi_colors(style == Style::Ansi)
            .with_break_signal(wake);
        Ok(Self { reedline, keys, is_dumb })
    }

    /// It starts and ends with a typed part, which may be empty. None at the end of input.
    pub fn read(&mut self) -> Result<Option<Vec<Part>>> {
        loop {
            match self.reedline.read_line(&Prompts).map_err(terminal_error)? {
                Signal::Success(line) if !line.trim().is_empty() => {
                    return Ok(Some(self.keys.parts(&line.replace("\\\n", "\n"))));
                }
                Signal::Success(_) | Signal::CtrlC(_) => {}
                _ => return Ok(None),
            }
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if !self.is_dumb {
            let _unreportable = crossterm::execute!(std::io::stderr(), DisableBracketedPaste);
        }
    }
}

/// The prompts, and the rule that a final backslash continues a line.
struct Prompts;

impl Validator for Prompts {
    fn validate(&self, line: &str) -> ValidationResult {
        if line.ends_with('\\') { ValidationResult::Incomplete } else { ValidationResult::Complete }
    }
}

impl Prompt for Prompts {
    fn render_prompt_left(&self) -> Cow<'_, str> {
        "".into()
    }

    fn render_prompt_right(&self) -> Cow<'_, str> {
        "".into()
    }

    fn render_prompt_indicator(&self, _: PromptEditMode) -> Cow<'_, str> {
        "you> ".into()
    }

    fn render_prompt_multiline_indicator(&self) -> Cow<'_, str> {
        "...> ".into()
    }

    fn render_prompt_history_search_indicator(&self, search: PromptHistorySearch) -> Cow<'_, str> {
        format!("(search: {}) ", search.term).into()
    }
}
