//! The agent's own words, drawn as they arrive.

use crate::canvas::{COLUMNS, Style, Tone, painted};
use crate::escape::{Glyph, glyphs, is_mark};
use unicode_width::UnicodeWidthChar;

/// It starts every row, and no row of a pane, preview or notice.
const MARK: &str = "» ";
const MARK_COLUMNS: usize = 2;
/// Asks for an emoji in colour. Nothing is decided on prose, so it can go unseen.
const EMOJI_STYLE: char = '\u{FE0F}';

/// Draws a stream of the agent's words: inert, marked and wrapped,
/// and the same wherever the text is cut into pieces.
pub struct Prose {
    style: Style,
    width: usize,
    /// Held back until it is whole, for wrapping and for finding look-alikes.
    word: String,
    /// Spaces and line feeds that are drawn only if a word follows them.
    spaces: usize,
    breaks: usize,
    /// The columns used after the mark, once there is a row.
    column: Option<usize>,
}

impl Prose {
    /// `columns` is the terminal's width, if known: a row that it wrapped would have no mark.
    pub fn new(style: Style, columns: Option<usize>) -> Self {
        let columns = columns.map_or(COLUMNS, |columns| columns.saturating_sub(2).min(COLUMNS));
        let width = columns.saturating_sub(MARK_COLUMNS).max(1);
        Self { style, width, word: String::new(), spaces: 0, breaks: 0, column: None }
    }

    /// What to print for this piece. It may end in the middle of a row.
    pub fn push(&mut self, piece: &str) -> String {
        let mut drawn = String::new();
        for c in piece.chars().filter(|c| !matches!(*c, '\r' | EMOJI_STYLE)) {
            // Scripts of wide characters have no spaces to wait for.
            if matches!(c, ' ' | '\t' | '\n') || (c.width() == Some(2) && !is_mark(c)) {
                self.draw_word(&mut drawn);
            }
            match c {
                ' ' => self.spaces += 1,
                '\t' => self.spaces += 4,
                '\n' => (self.spaces, self.breaks) = (0, self.breaks + 1),
                _ => self.word.push(c),
            }
        }
        drawn
    }

    /// The rest, up to the end of its row. Further pieces start a new row.
    pub fn finish(&mut self) -> String {
        let mut drawn = String::new();
        self.draw_word(&mut drawn);
        drawn.extend(self.column.take().map(|_| '\n'));
        (self.spaces, self.breaks) = (0, 0);
        drawn
    }

    fn draw_word(&mut self, drawn: &mut String) {
        if self.word.is_empty() {
            return;
        }
        let word: Vec<_> = glyphs(&std::mem::take(&mut self.word), true).collect();
        let length: usize = word.iter().map(|glyph| glyph.width()).sum();
        let mut spaces = std::mem::take(&mut self.spaces).min(self.width / 2);
        match (self.column, std::mem::take(&mut self.breaks)) {
            (None, _) | (_, 1) => self.start_row(drawn),
            (Some(column), 0) if column + spaces + length <= self.width => {}
            (_, 0) => {
                spaces = 0;
                self.start_row(drawn);
            }
            // One empty row at most, so that blank lines cannot scroll a pane away.
            _ => (0..2).for_each(|_| self.start_row(drawn)),
        }
        for glyph in std::iter::repeat_n(Glyph::SPACE, spaces).chain(word) {
            if self.column.is_some_and(|column| column > 0 && column + glyph.width() > self.width) {
                self.start_row(drawn);
            }
            self.column = self.column.map(|column| column + glyph.width());
            let tone = if let Glyph::Spelled(_) = glyph { Tone::Spelled } else { Tone::Normal };
            drawn.push_str(&painted(self.style, tone, &glyph.to_string()));
        }
    }

    fn start_row(&mut self, drawn: &mut String) {
        drawn.extend(self.column.replace(0).map(|_| '\n'));
        drawn.push_str(&painted(self.style, Tone::Quiet, MARK));
    }
}
