//! Tells typing from pasting, between the terminal and the line editor. The editor is given a
//! placeholder for each paste, and never a byte of one.

use crate::terminal::PASTE_PAUSE;
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use permit_chat::Part;
use reedline::{
    Completer, CompletionResult, CompletionStatus, EditCommand, EditMode, Emacs, PromptEditMode,
    ReedlineEvent, ReedlineRawEvent,
};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Keys that come closer together than this are judged as one burst.
const BURST: Duration = Duration::from_millis(12);
/// Fingers can roll over this many keys in one burst.
const ROLLOVER: usize = 3;
/// The mark before a paste, as it arrives if its escape byte was read alone.
const TORN_MARK: &str = "[200~";
/// Starts of `TERM` for the terminals that mark pastes.
const BRACKETING_TERMINALS: [&str; 13] = [
    "alacritty",
    "contour",
    "foot",
    "ghostty",
    "gnome",
    "kitty",
    "konsole",
    "rxvt",
    "screen",
    "st-",
    "tmux",
    "vte",
    "xterm",
];

/// The line editor's key bindings, with pastes set aside. Clones share their pastes.
#[derive(Clone)]
pub struct Keys {
    marks_pastes: bool,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    emacs: Emacs,
    /// All of the session's, since the history can bring a placeholder back.
    pastes: Vec<String>,
    /// The editor is handing over events that it read ahead, after a change of size.
    is_read_ahead: bool,
    has_dropped: bool,
}

impl Keys {
    pub fn new(term: &str) -> Self {
        let marks_pastes = BRACKETING_TERMINALS.iter().any(|kind| term.starts_with(kind));
        Self { marks_pastes, state: Arc::default() }
    }

    /// The line, with the pastes in place of their placeholders.
    pub fn parts(&self, mut line: &str) -> Vec<Part> {
        let (state, mut parts) = (self.state(), Vec::new());
        loop {
            let found = (1..).zip(&state.pastes).filter_map(|(number, text)| {
                let (before, after) = line.split_once(&placeholder(number))?;
                Some((before, after, number, text))
            });
            let Some((before, after, number, text)) = found.min_by_key(|it| it.0.len()) else {
                parts.push(Part::Typed(line.into()));
                return parts;
            };
            let paste = Part::Pasted { text: text.clone(), about: format!("paste {number}") };
            parts.extend([Part::Typed(before.into()), paste]);
            line = after;
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where the paste starts in a burst, if there is one. It takes all that follows, since the
    /// mark that ends it may have been part of the pasted text.
    fn paste_start(&self, burst: &[Event]) -> Option<usize> {
        let marked = burst.iter().position(|event| matches!(event, Event::Paste(_)));
        let keys = burst.get(..marked.unwrap_or(burst.len())).unwrap_or_default();
        let text = text_of(keys);
        // Nobody types on in the instant after Enter.
        let lines = if marked.is_some() { &text } else { text.trim_end_matches('\n') };
        let is_too_fast = !self.marks_pastes && text.chars().count() > ROLLOVER;
        if is_too_fast || lines.contains('\n') || text.contains(TORN_MARK) {
            Some(0)
        } else {
            marked
        }
    }
}

impl EditMode for Keys {
    fn parse_event(&mut self, event: ReedlineRawEvent) -> ReedlineEvent {
        let (mut state, first) = (self.state(), Event::from(event));
        if let Event::Resize(columns, rows) = first {
            state.is_read_ahead = true;
            return ReedlineEvent::Resize(columns, rows);
        }
        if state.is_read_ahead {
            state.has_dropped = true;
            return ReedlineEvent::None;
        }
        let mut burst: Vec<_> = std::iter::once(first).chain(arriving(BURST)).collect();
        let paste = self.paste_start(&burst).map(|start| {
            burst.extend(arriving(PASTE_PAUSE));
            state.pastes.push(text_of(&burst.split_off(start)));
            ReedlineEvent::Edit(vec![EditCommand::InsertString(placeholder(state.pastes.len()))])
        });
        let typed = burst.into_iter().filter_map(|event| event.try_into().ok());
        let events: Vec<_> = typed.map(|key| state.emacs.parse_event(key)).chain(paste).collect();
        // The search of the history takes only single events.
        <[_; 1]>::try_from(events).map_or_else(ReedlineEvent::Multiple, |[only]| only)
    }

    fn edit_mode(&self) -> PromptEditMode {
        PromptEditMode::Emacs
    }
}

/// It completes nothing: this is the editor's only hook before each read. Keys that the editor
/// read ahead, while it waited for the cursor's position or the end of a resize, have lost their
/// timing. They are dropped, with the rest of the paste that they may be part of.
impl Completer for Keys {
    fn complete(&mut self, _: &str, _: usize) -> CompletionResult {
        CompletionResult::fresh(Vec::new())
    }

    fn poll_completion(&mut self) -> CompletionStatus {
        let mut state = self.state();
        state.is_read_ahead = false;
        if std::mem::take(&mut state.has_dropped) || event::poll(Duration::ZERO).unwrap_or(false) {
            arriving(PASTE_PAUSE).for_each(drop);
        }
        CompletionStatus::Idle
    }
}

/// It has no size in it, since what is left of an edited one is typed text.
fn placeholder(number: usize) -> String {
    format!("⟨paste {number}⟩")
}

/// Events until a pause. A poll whose time runs out before it starts looks at nothing, hence two.
fn arriving(pause: Duration) -> impl Iterator<Item = Event> {
    let is_ready = move || (0..2).any(|_| event::poll(pause / 2).unwrap_or(false));
    std::iter::from_fn(move || is_ready().then(event::read)?.ok())
}

/// Terminals send a carriage return for each line feed. Keys that edit are left out.
fn text_of(events: &[Event]) -> String {
    let mut text = String::new();
    for event in events {
        match event {
            Event::Paste(pasted) => text.push_str(pasted),
            Event::Key(KeyEvent { code, modifiers, .. }) => {
                text.extend(match (code, modifiers.difference(KeyModifiers::SHIFT)) {
                    (KeyCode::Char(c), KeyModifiers::NONE) => Some(*c),
                    (KeyCode::Char('j'), KeyModifiers::CONTROL) => Some('\n'),
                    (KeyCode::Enter, _) => Some('\r'),
                    (KeyCode::Tab, _) => Some('\t'),
                    _ => None,
                });
            }
            _ => {}
        }
    }
    text.replace("\r\n", "\n").replace('\r', "\n")
}
