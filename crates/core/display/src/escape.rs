//! Makes every character visible, so that texts draw the same only if they differ in how the lines of
//! prose end.

use crate::lookalike;
use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::props::{
    DefaultIgnorableCodePoint, Emoji, GeneralCategory, GeneralCategoryGroup,
};
use icu_properties::{CodePointMapData, CodePointSetData};
use serde_json::Value;
use std::borrow::Cow;
use std::fmt;
use unicode_width::UnicodeWidthChar;

pub(crate) const EMPTY: &str = "⟨empty⟩";
/// Our own notation and the frame of a pane, which no text may draw.
const RESERVED: [char; 5] = ['⟨', '⟩', '␣', '↪', '━'];
/// Symbols that fonts draw as nothing.
const BLANK_SYMBOLS: [char; 3] = ['\u{2800}', '\u{FFFC}', '\u{1D159}'];
/// No script stacks more marks on a letter. A taller stack covers the rows around it.
const MARKS: usize = 4;

/// Any text as one inert line, with nothing cut. Look-alike letters are spelled out.
pub fn line(text: &str) -> String {
    if text.is_empty() {
        return EMPTY.into();
    }
    let mut glyphs: Vec<_> = glyphs(text, true).collect();
    show_blanks(glyphs.iter_mut());
    show_blanks(glyphs.iter_mut().rev());
    glyphs.iter().map(Glyph::to_string).collect()
}

/// JSON text on one line, with control, bidirectional and invisible characters escaped.
pub fn json(value: &Value) -> String {
    let mut text = String::new();
    for c in value.to_string().chars() {
        if is_hidden(c) {
            text.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            text.push(c);
        }
    }
    text
}

/// A text as a zone draws it. In prose, a line ends with LF or CR LF, and the last one need not. A lone
/// CR stays, and so does a line end after a single word, such as an address, where it matters.
pub(crate) fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    let body = text.strip_suffix('\n').map_or(text, |it| it.strip_suffix('\r').unwrap_or(it));
    if !body.trim().contains([' ', '\n']) {
        return text.into();
    }
    if !body.contains("\r\n") {
        return body.into();
    }
    // Mail often ends with several.
    body.trim_end_matches("\r\n").replace("\r\n", "\n").into()
}

/// Whether the text holds look-alikes, or characters that hide or reorder others.
pub(crate) fn is_suspect(text: &str) -> bool {
    lookalike::suspects(text).next().is_some() || glyphs(text, false).any(Glyph::is_alarming)
}

/// How one character is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Glyph {
    Itself(char),
    Spelled(char),
    /// A space where it would go unseen.
    Blank,
}

impl Glyph {
    pub const SPACE: Self = Self::Itself(' ');

    /// The most columns that a terminal gives it. Terminals disagree on marks and emoji.
    pub fn width(self) -> usize {
        match self {
            Self::Itself(c) if c.is_ascii() => 1,
            Self::Itself(c) if CodePointSetData::new::<Emoji>().contains(c) => 2,
            Self::Itself(c) => c.width_cjk().unwrap_or(1).max(1),
            Self::Spelled(_) => self.to_string().chars().count(),
            Self::Blank => 1,
        }
    }

    /// Tabs and line ends are spelled out too, but honest text is full of them.
    pub fn is_alarming(self) -> bool {
        matches!(self, Self::Spelled(c) if !matches!(c, '\t' | '\r' | '\n'))
    }

    /// Whether it is drawn on the glyph before it.
    pub fn clings(self) -> bool {
        matches!(self, Self::Itself(c) if is_mark(c))
    }
}

impl fmt::Display for Glyph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Itself(c) => c.fmt(f),
            Self::Blank => f.write_str("␣"),
            Self::Spelled('\t') => f.write_str("⟨TAB⟩"),
            Self::Spelled('\n') => f.write_str("⟨LF⟩"),
            Self::Spelled('\r') => f.write_str("⟨CR⟩"),
            Self::Spelled('\u{1B}') => f.write_str("⟨ESC⟩"),
            Self::Spelled(c) => write!(f, "⟨U+{:04X}⟩", u32::from(c)),
        }
    }
}

/// One glyph for each character of `text`.
pub(crate) fn glyphs(text: &str, spell_lookalikes: bool) -> impl Iterator<Item = Glyph> {
    let suspects = lookalike::suspects(if spell_lookalikes { text } else { "" });
    let mut lookalikes = suspects.flat_map(|suspect| suspect.offsets).peekable();
    // The last letter beyond ASCII that was drawn, with its marks.
    let mut cluster = String::new();
    text.char_indices().map(move |(at, c)| {
        let spelled = lookalikes.next_if_eq(&at).is_some()
            || is_hidden(c)
            || (!c.is_ascii() && (RESERVED.contains(&c) || !extends(&mut cluster, c)));
        if spelled || c.is_ascii() {
            cluster.clear();
        }
        if spelled { Glyph::Spelled(c) } else { Glyph::Itself(c) }
    })
}

/// Whether `c` can follow `cluster` as itself. Of the spellings that look the same, such as `é`
/// and `e` with an accent, only the composed one can.
fn extends(cluster: &mut String, c: char) -> bool {
    if is_mark(c) && !(1..=MARKS).contains(&cluster.chars().count()) {
        return false;
    }
    cluster.push(c);
    let composed = ComposingNormalizerBorrowed::new_nfc().is_normalized(cluster);
    if !is_mark(c) {
        cluster.clear();
        cluster.push(c);
    }
    composed
}

/// Makes the first run of spaces visible.
pub(crate) fn show_blanks<'a>(glyphs: impl Iterator<Item = &'a mut Glyph>) {
    glyphs.take_while(|glyph| **glyph == Glyph::SPACE).for_each(|glyph| *glyph = Glyph::Blank);
}

pub(crate) fn is_mark(c: char) -> bool {
    !c.is_ascii() && GeneralCategoryGroup::Mark.contains(category(c))
}

fn is_hidden(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_control();
    }
    GeneralCategoryGroup::Other.union(GeneralCategoryGroup::Separator).contains(category(c))
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
        || BLANK_SYMBOLS.contains(&c)
}

fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}
